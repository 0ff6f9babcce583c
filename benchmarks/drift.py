"""Whether drift names a class that was withheld, and stays quiet about a batch drawn like the old data.

Each trial withholds one of Reuters' ten largest classes. The project holds 2,000 stories of the other classes, of
which 300 get labels. Two batches of 300 are added: the first like the old data, the second with 10% from the withheld
class. A class is named when the alarm is raised and most of the largest cluster is of that class.
"""

import random
from collections import Counter

from common import as_source, load, parser, print_table

from regild import Project

OLD, LABELLED, BATCH, WITHHELD = 2000, 300, 300, 30


def drifts(old, batches, gold):
    with Project.create(None, as_source(old, None), task="single") as project:
        for _ in range(LABELLED // 100):
            project.answer_all((case, gold[case.id]) for case in project.next(100, mode="learn"))
        return [project.add(as_source(batch, None)).drift for batch in batches]


def main():
    rows = load(parser(__doc__).parse_args().data, "reuters-tool")
    gold, results = {row["id"]: row["gold"] for row in rows}, []
    for trial, (name, _) in enumerate(Counter(gold.values()).most_common(10)):
        shuffled = random.Random(trial).sample(rows, len(rows))
        others, withheld = ([row for row in shuffled if (row["gold"] == name) == wanted] for wanted in (False, True))
        mixed = others[OLD + BATCH : OLD + 2 * BATCH - WITHHELD] + withheld[:WITHHELD]
        quiet, loud = drifts(others[:OLD], [others[OLD : OLD + BATCH], mixed], gold)
        largest = loud.clusters[0] if loud.alarm and loud.clusters else None
        named = bool(largest) and 2 * sum(gold[member] == name for member in largest.ids) > len(largest.ids)
        words = ", ".join(largest.words[:4]) if largest else ""
        results.append((name, named, f"{loud.unfamiliar:.0%}", words, quiet.alarm, f"{quiet.unfamiliar:.0%}"))
    print_table(("withheld", "named", "unfamiliar", "words", "false alarm", "unfamiliar without it"), results)
    print(f"\nNamed in {sum(r[1] for r in results)} of 10; no false alarm in {sum(not r[4] for r in results)} of 10.")


if __name__ == "__main__":
    main()
