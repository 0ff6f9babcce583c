"""Evidence besides the text: each kind helps when it is good, and earns no weight when it is not."""

import random
import shutil

import numpy as np
import pytest
from support import TOPICS

from regild import Project

WORDS = {topic: text.split() for topic, text in TOPICS.items()}


def vague(size=900, noise=lambda _number: 0.15):
    """Texts that only hint at their topic."""
    rng, rows, gold = random.Random(0), [], {}
    for number in range(size):
        gold[str(number)] = topic = rng.choice(list(WORDS))
        words = [rng.choice(WORDS[topic if rng.random() < 0.35 else rng.choice(list(WORDS))]) for _ in range(5)]
        label = rng.choice([other for other in WORDS if other != topic]) if rng.random() < noise(number) else topic
        rows.append({"id": str(number), "text": " ".join(words), "label": label})
    return rows, gold


def review(rows, gold, count=100, **options):
    cases = []
    with Project.create(None, rows, encoder=None, **options) as project:
        while len(cases) < count:
            cases += (batch := project.next(10))
            project.answer_all((case, gold[case.id]) for case in batch)
    return sum(case.label != gold[case.id] for case in cases), " ".join(r for case in cases for r in case.reasons)


def test_a_good_opinion_finds_more_and_a_random_one_costs_little():
    (rows, gold), rng = vague(), random.Random(1)
    alone, _ = review(rows, gold)
    good = [row | {"llm": gold[row["id"]] if rng.random() < 0.85 else rng.choice(list(WORDS))} for row in rows]
    found, reasons = review(good, gold, opinion_column="llm")
    assert found >= alone + 20 and "The opinion “llm” is" in reasons
    assert review([row | {"llm": rng.choice(list(WORDS))} for row in rows], gold, opinion_column="llm")[0] >= alone - 8


def test_a_bad_vendor_raises_suspicion_of_its_rows():
    rows, gold = vague(1500, lambda number: 0.5 if number % 5 == 0 else 0.03)
    found, reasons = review([row | {"vendor": f"v{int(row['id']) % 5}"} for row in rows], gold)
    assert found >= review(rows, gold)[0] + 15
    assert "Rows whose vendor is “v0” hold unusually many doubtful labels." in reasons


def test_pairs_are_judged_by_how_their_fields_relate():
    rng, rows, gold = random.Random(0), [], {}
    for number in range(400):
        first, second = rng.choice(list(WORDS)), rng.choice(list(WORDS))
        gold[str(number)] = label = "same" if first == second else "different"
        label = label if number % 10 else "different" if label == "same" else "same"
        left, right = (" ".join(rng.sample(WORDS[topic], 3)) for topic in (first, second))
        rows.append({"id": str(number), "left": left, "right": right, "label": label})
    assert review(rows, gold, 40, text_column="left,right")[0] >= 36


def test_exclusions_do_not_make_the_ranking_depend_on_the_cache(tmp_path):
    def queue():
        with Project.open(tmp_path / "p") as project:
            return np.array([(int(case.id), case.score) for case in project.next(20)])

    with Project.create(tmp_path / "p", vague(300)[0], encoder=None) as project:
        project.exclude(project.next(60))
    expected = queue()
    shutil.rmtree(tmp_path / "p" / "cache")
    assert queue() == pytest.approx(expected, abs=1e-4)
