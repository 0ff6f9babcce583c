"""Small corpora, and a reviewer who knows their labels."""

import random

from support import FILLER, TOPICS

from regild import Project

COOKING = "recipe oven flour butter garlic simmer saucepan dough vinegar parsley"
WORDS = {name: words.split() for name, words in (TOPICS | {"cooking": COOKING}).items()}


def documents(size, topics=tuple(TOPICS), seed=0, own=4, stray=0, prefix="d"):
    """Rows with `gold`. Each text has `own` words of its topic and `stray` words of any."""
    rng, rows = random.Random(seed), []
    for number in range(size):
        topic = topics[number % len(topics)]
        words = rng.sample(WORDS[topic], own) + rng.sample(FILLER.split(), 4)
        words += [rng.choice(WORDS[rng.choice(topics)]) for _ in range(stray)]
        rows.append({"id": f"{prefix}{number}", "text": " ".join(rng.sample(words, len(words))), "gold": topic})
    return rows


def mixtures(size, seed=0, fewest=1):
    rng, rows = random.Random(seed), []
    for number in range(size):
        topics = sorted(rng.sample(list(TOPICS), rng.randint(fewest, 2)))
        words = [word for topic in topics for word in rng.sample(WORDS[topic], 4)] + rng.sample(FILLER.split(), 4)
        rows.append({"id": f"d{number}", "text": " ".join(rng.sample(words, len(words))), "gold": topics})
    return rows


def sentences(size, seed=0):
    rng, rows = random.Random(seed), []
    for number in range(size):
        name = [rng.choice(["Ada", "Bo", "Cy", "Dee"]), rng.choice(["Lind", "Moss", "Nagy"])]
        tokens = [*rng.sample(FILLER.split(), 2), *name, "visited", rng.choice(["Oslo", "Lima", "Pune"])]
        rows.append({"id": f"s{number}", "tokens": tokens, "gold": ["O", "O", "B-PER", "I-PER", "O", "B-LOC"]})
    return rows


def source(rows, labelled=False):
    content, column = ("tokens", "tags") if "tokens" in rows[0] else ("text", "label")
    return [{"id": row["id"], content: row[content], column: row["gold"] if labelled else None} for row in rows]


def project_of(rows, folder=None, labelled=False, **options):
    task = "tokens" if "tokens" in rows[0] else "multi" if isinstance(rows[0]["gold"], list) else "single"
    return Project.create(folder, source(rows, labelled), **{"task": task, "encoder": None} | options)


def review(project, rows, count, mode="learn", method=None):
    gold, cases = {row["id"]: row["gold"] for row in rows}, project.next(count, mode=mode, method=method)
    if cases:
        project.answer_all((case, [gold[case.id][at] for at in case.positions] or gold[case.id]) for case in cases)
    return cases


def contents(rows):
    return [row.get("tokens") or row["text"] for row in rows]


def accuracy(predictor, rows):
    predictions = predictor.predict(contents(rows))
    return sum(one.label == row["gold"] for one, row in zip(predictions, rows, strict=True)) / len(rows)
