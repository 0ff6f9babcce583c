"""What tests in every folder share."""

import importlib.util
import json
import os
import random
import subprocess
import sys
from hashlib import blake2b

import pytest

TOPICS = {
    "sport": "match goal coach league striker season cup referee stadium penalty",
    "money": "shares bank profit market investor loan interest budget bond inflation",
    "science": "telescope genome laboratory theory particle orbit fossil molecule enzyme quantum",
}
FILLER = "the a today after before new old said report week big small people again yesterday"


class ListContent:
    """A `regild.corpus.content.Content` of items in memory."""

    def __init__(self, items):
        self.items = items
        self.tokenised = bool(items) and items[0].tokens is not None
        self.field_names = tuple(dict.fromkeys(name for item in items for name in item.fields or ()))
        words = repr([item.tokens or item.text for item in items])
        self.fingerprint = blake2b(words.encode(), digest_size=12).hexdigest()

    def __len__(self):
        return len(self.items)

    def texts(self, start=0):
        return (item.text for item in self.items[start:])

    def fields(self, start=0):
        return (item.field_texts(self.field_names) for item in self.items[start:])

    def sentences(self, start=0):
        return (item.tokens or [] for item in self.items[start:])


def require(condition, reason):
    """Skip on a bare machine, and fail in CI, where everything is installed."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_module(name):
    require(importlib.util.find_spec(name), f"{name} is not installed")
    return importlib.import_module(name)


def topic_rows(size=120, noise=0.1, seed=0):
    """(rows, gold): an easy single-label corpus in which a share of the labels is wrong."""
    rng, rows, gold = random.Random(seed), [], {}
    wrong = set(rng.sample(range(size), round(size * noise)))
    for number in range(size):
        topic = list(TOPICS)[number % len(TOPICS)]
        words = rng.sample(TOPICS[topic].split(), 5) + rng.sample(FILLER.split(), 4)
        rng.shuffle(words)
        label = rng.choice([other for other in TOPICS if other != topic]) if number in wrong else topic
        rows.append({"id": f"d{number}", "text": " ".join(words), "label": label})
        gold[f"d{number}"] = topic
    return rows, gold


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def run_regild(*arguments, **options):
    """The real command in a new process. The `cli` fixture is quicker."""
    command = [sys.executable, "-m", "regild", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
