"""Seeded corpora of any size, for timing only: Zipf-distributed made-up words, with a tenth of the labels wrong."""

import json

import numpy as np

VOCABULARY = 60_000
NOISE = 0.1
SENTENCE_WORDS = 20
_CHUNK = 20_000


def _words(rng):
    syllables = np.array([consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"])
    return np.array(["".join(rng.choice(syllables, rng.integers(1, 5))) for _ in range(VOCABULARY)], object)


def _zipf(rng, shape, size=VOCABULARY):
    return (np.exp(rng.random(shape) * np.log(size + 1)) - 1).astype(int)


def _noisy(rng, gold, classes):
    """Half of the errors go to the next class, as a bad rule would send them. The rest are random."""
    draw = rng.random(gold.shape)
    wrong = np.where(draw < NOISE / 2, gold + 1, rng.integers(classes, size=gold.shape)) % classes
    return np.where(draw < NOISE, wrong, gold)


def documents(size, classes=20, seed=0):
    """Rows of 20 to 60 words, a fifth of them typical of the class."""
    words, rng = _words(np.random.default_rng(0)), np.random.default_rng(seed)
    for start in range(0, size, _CHUNK):
        count = min(_CHUNK, size - start)
        gold = rng.integers(classes, size=count)
        typical = (gold[:, None] * 211 + 500 + _zipf(rng, (count, 60), 200)) % VOCABULARY
        texts = words[np.where(rng.random((count, 60)) < 0.2, typical, _zipf(rng, (count, 60)))]
        lengths, labels = rng.integers(20, 61, count), _noisy(rng, gold, classes)
        for offset in range(count):
            text = " ".join(texts[offset, : lengths[offset]])
            yield {
                "id": f"s{seed}-{start + offset}",
                "text": text,
                "label": f"c{labels[offset]}",
                "gold": f"c{gold[offset]}",
            }


def pairs(size, seed=0):
    """Two fields a row, with who labelled it, a second opinion that is right for 85%, a split and a vendor."""
    rng = np.random.default_rng(seed)
    for row, (annotator, opinion) in zip(documents(size, seed=seed), rng.integers(20, size=(size, 2)), strict=True):
        words = row.pop("text").split()
        yield row | {
            "premise": " ".join(words[10:]),
            "hypothesis": " ".join(words[:10]),
            "annotator": f"a{annotator}",
            "llm": row["gold"] if opinion > 2 else f"c{annotator}",
            "split": "train" if len(words) % 10 else "test",
            "vendor": f"v{annotator % 3}",
        }


def votes(size, seed=0):
    """Three of 40 raters for each row, each right for about 80%."""
    rng = np.random.default_rng(seed)
    for row, draws in zip(documents(size, seed=seed), rng.integers(100, size=(size, 4)).tolist(), strict=True):
        del row["label"]
        labels = [row["gold"] if draw >= 20 else f"c{draw}" for draw in draws[1:]]
        yield row | {"votes": [{"annotator": f"a{(draws[0] + n) % 40}", "label": x} for n, x in enumerate(labels)]}


def label_sets(size, seed=0):
    """Each row has its class, and a third of the classes bring another."""
    for row in documents(size, seed=seed):
        extra = [f"x{row['gold']}"] * (int(row["gold"][1:]) % 3 == 0)
        yield row | {"label": [row["label"], *extra], "gold": [row["gold"], *extra]}


def sentences(size, classes=17, seed=0):
    """`size` tokens. A tag follows from the word, and for every seventh word also from the one before."""
    words, rng = _words(np.random.default_rng(0)), np.random.default_rng(seed)
    numbers = _zipf(rng, (size // SENTENCE_WORDS, SENTENCE_WORDS))
    gold = (numbers + (numbers % 7 == 0) * (np.roll(numbers, 1, axis=1) % 2)) % classes
    names = np.array([f"T{number}" for number in range(classes)], object)
    for row, columns in enumerate(zip(words[numbers], names[_noisy(rng, gold, classes)], names[gold], strict=True)):
        yield {"id": f"s{seed}-{row}"} | dict(zip(("tokens", "tags", "gold"), map(list, columns), strict=True))


def write(rows, path):
    """Write the corpus as JSON Lines without its right labels, and return those by id."""
    gold = {}
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            gold[row["id"]] = row.pop("gold")
            file.write(json.dumps(row) + "\n")
    return gold
