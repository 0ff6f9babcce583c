"""Wrong labels made from a corpus's right ones, for any of the three tasks.

Each kind takes the units, which are documents or tokens, and returns a list of labels for each.
"""

import random
from collections import Counter
from itertools import islice
from typing import NamedTuple

RATE = 0.1


class Unit(NamedTuple):
    row: int
    words: list[str]
    labels: list[str]  # the right ones


def _common(units, count):
    return [label for label, _ in Counter(label for unit in units for label in unit.labels).most_common(count)]


def _telling_words(units, labels, count):
    """Frequent words, among the units with these labels, that are not frequent everywhere."""
    chosen = [unit for unit in units if set(unit.labels) & set(labels)]
    counts = Counter(word for unit in chosen for word in sorted(set(unit.words)))
    return [word for word, seen in counts.most_common() if seen < len(chosen) / 10][:count]


def class_dependent(units, rng):
    """Each label is sometimes mistaken for one particular other."""
    labels = _common(units, None)
    mistaken = dict(zip(labels, labels[1:] + labels[:1], strict=True))
    return [[mistaken[label] if rng.random() < RATE else label for label in unit.labels] for unit in units]


def careless(units, rng):
    """One of five annotators, who took the file in turns of 100 rows, guesses half of the time."""
    return [(rng.choice(units) if unit.row // 100 % 5 == 0 and rng.random() < 0.5 else unit).labels for unit in units]


def keyword(units, rng):
    """Rules give their label to any unit that holds one of five words."""
    labels = _common(units, 4)
    rules = {word: rng.choice(labels) for word in rng.sample(_telling_words(units, labels, 30), 5)}
    return [[rules[word] for word in unit.words if word in rules][:1] + unit.labels for unit in units]


def guideline(units, rng):
    """Under an older guideline, part of the commonest class belonged to the second commonest."""
    first, second = _common(units, 2)
    words = set(rng.sample(_telling_words(units, [first], 30), 8))
    return [
        [second if label == first and words & set(unit.words) else label for label in unit.labels] for unit in units
    ]


KINDS = {"class": class_dependent, "careless": careless, "keyword": keyword, "guideline": guideline}


def with_noise(rows, kind):
    """The rows, with silver labels that are the gold ones spoiled in this way. Where one fits, the first is kept."""
    spoil, rng, numbered = KINDS[kind], random.Random(0), list(enumerate(rows))
    if "tokens" in rows[0]:
        pairs = ((n, word, tag) for n, row in numbered for word, tag in zip(row["tokens"], row["gold"], strict=True))
        tags = (labels[0] for labels in spoil([Unit(n, [word.lower()], [tag]) for n, word, tag in pairs], rng))
        return [row | {"silver": list(islice(tags, len(row["tokens"])))} for row in rows]
    multi = isinstance(rows[0]["gold"], list)
    units = [Unit(n, row["text"].lower().split(), row["gold"] if multi else [row["gold"]]) for n, row in numbered]
    return [
        row | {"silver": sorted(set(labels)) if multi else labels[0]}
        for row, labels in zip(rows, spoil(units, rng), strict=True)
    ]
