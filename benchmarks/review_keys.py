"""Key presses for each corrected token, with and without pattern fixes.

A simulated reviewer knows the right tags and presses the review page's keys. It opens every group that is offered,
unticks each member that the correction does not fit, and goes on for as long as the page would.
"""

from collections import Counter

from common import as_source, load, parser, print_table

from regild import Project
from regild.project.review.patterns import pattern_screen

ROWS_ON_SCREEN = 15  # in a window 800 pixels high
DIGIT_KEYS = 10


def keys_for_tag(tag, counts):
    """A digit for a common tag. Otherwise L, letters until the tag heads the list, and Enter."""
    by_count = [name for name, _ in counts.most_common()]
    if tag in by_count[:DIGIT_KEYS]:
        return 1
    heads = (next((name for name in by_count if name.startswith(tag[:size])), tag) for size in range(1, len(tag)))
    return 2 + next((size for size, head in enumerate(heads, 1) if head == tag), len(tag))


def simulate(rows, wanted, use_patterns):
    """Counts of keys, corrections, and tokens read."""
    gold, tally = {row["id"]: row["gold"] for row in rows}, Counter()

    def right(case):
        return [gold[case.id][position] for position in case.positions]

    with Project.create(None, as_source(rows), encoder=None) as project:
        counts = Counter({label.name: label.count for label in project.label_table()})
        while tally["corrections"] < wanted and (cases := project.next_mixed(1)):
            case, tags = cases[0], right(cases[0])
            action = project.answer(case, tags)
            tally["keys"] += 1 if tags in (case.label, case.suggestion) else keys_for_tag(tags[0], counts)
            tally.update(read=1, corrections=tags != case.label)
            if not (use_patterns and tags != case.label and (offers := project.patterns(action))):
                continue
            pattern = offers[0].pattern
            tally["keys"] += 1  # P
            while tally["corrections"] < wanted:
                offer, members, _ = pattern_screen(project.workspace, pattern, ROWS_ON_SCREEN)
                if not (members and offer.supported):
                    break
                ticked = [member for member in members if right(member) == [pattern.new]]
                unticked = [member for member in members if member not in ticked]
                project.apply_pattern(pattern, ticked, unticked=unticked)
                tally.update(keys=len(unticked) + 1, read=len(members), corrections=len(ticked), grouped=len(ticked))
    return tally


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpus", default="ud-en-ewt-revised", help="one with a plain tag for each token")
    arguments.add_argument("--corrections", type=int, default=1000)
    options = arguments.parse_args()
    rows = load(options.data, options.corpus)
    tallies = {name: simulate(rows, options.corrections, name == "with") for name in ("without", "with")}
    cost = {name: tally["keys"] / tally["corrections"] for name, tally in tallies.items()}
    print_table(
        ["pattern fixes", "corrections", "made in groups", "tokens read", "keys", "keys a correction"],
        [
            [name, *(tally[count] for count in ("corrections", "grouped", "read", "keys")), f"{cost[name]:.2f}"]
            for name, tally in tallies.items()
        ],
    )
    print(f"\n{cost['without'] / cost['with']:.2f} times fewer keys with pattern fixes")


if __name__ == "__main__":
    main()
