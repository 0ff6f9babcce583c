"""Wrong labels made from a corpus's right ones, in ways that the default ranking was not developed on."""

import random
from collections import Counter

RATE = 0.1


def _common(rows, count):
    return [label for label, _ in Counter(row["gold"] for row in rows).most_common(count)]


def _telling_words(rows, labels, count):
    """Frequent words, among the rows with these labels, that are not frequent everywhere."""
    counts = Counter(word for row in rows if row["gold"] in labels for word in sorted(set(row["text"].lower().split())))
    size = sum(row["gold"] in labels for row in rows)
    return [word for word, seen in counts.most_common() if seen < size / 10][:count]


def class_dependent(rows, rng):
    """Each label is sometimes mistaken for one particular other."""
    labels = _common(rows, None)
    mistaken = dict(zip(labels, labels[1:] + labels[:1], strict=True))
    return [mistaken[row["gold"]] if rng.random() < RATE else row["gold"] for row in rows]


def careless(rows, rng):
    """One of five annotators, who took the file in turns of 100 rows, guesses half of the time."""
    guesses = [rng.choice(rows)["gold"] for _ in rows]
    return [guesses[n] if n // 100 % 5 == 0 and rng.random() < 0.5 else row["gold"] for n, row in enumerate(rows)]


def keyword(rows, rng):
    """Rules overrule the label of any text that holds one of five words."""
    labels = _common(rows, 4)
    rules = {word: rng.choice(labels) for word in rng.sample(_telling_words(rows, labels, 30), 5)}
    return [next((rules[word] for word in row["text"].lower().split() if word in rules), row["gold"]) for row in rows]


def guideline(rows, rng):
    """Under an older guideline, part of the commonest class belonged to the second commonest."""
    first, second = _common(rows, 2)
    words = set(rng.sample(_telling_words(rows, [first], 30), 8))
    return [
        second if row["gold"] == first and words & set(row["text"].lower().split()) else row["gold"] for row in rows
    ]


KINDS = {"class": class_dependent, "careless": careless, "keyword": keyword, "guideline": guideline}


def with_noise(rows, kind):
    """Single-label rows whose silver labels are the gold ones, spoiled in this way."""
    return [row | {"silver": label} for row, label in zip(rows, KINDS[kind](rows, random.Random(0)), strict=True)]
