"""Teaching, and the corrections that it leads to."""

import random

import pytest
from support import TOPICS, read_jsonl, topic_rows

from regild import Project
from regild.corpus.iob import invalid_positions, transitions

FIRST = ["Ada", "Bela", "Cyd", "Dov", "Eli", "Fay", "Gus", "Hal"]
LAST = ["Ames", "Bloch", "Cruz", "Diaz", "Engel", "Frey", "Grau", "Holm"]
PLAIN = ["we", "met", "saw", "today", "again", "the", "small", "new", "train", "left", "late", "early"]


def ruled_rows(size=600):
    """Half of the science texts carry a phrase that a rule took for money."""
    rows, gold = topic_rows(size, noise=0)
    for row in rows[2::6]:
        row.update(text=row["text"] + " grant funding awarded", label="money")
    return rows, gold


def ruled_sets(size=600):
    rows, gold = ruled_rows(size)
    return [row | {"label": [row["label"]]} for row in rows], {name: [label] for name, label in gold.items()}


def names(size=300):
    """Three-word names, of which the tagger missed every third."""
    rng, rows, gold = random.Random(0), [], {}
    for number in range(size):
        before, after = rng.sample(PLAIN, rng.randint(1, 4)), rng.sample(PLAIN, 3)
        tokens = [*before, rng.choice(FIRST), "van", rng.choice(LAST), *after]
        gold[f"s{number}"] = tags = ["O"] * len(before) + ["B-PER", "I-PER", "I-PER"] + ["O"] * 3
        rows.append({"id": f"s{number}", "tokens": tokens, "tags": tags if number % 3 else ["O"] * len(tags)})
    return rows, gold


CORPORA = {"single": ruled_rows, "multi": ruled_sets, "tokens": names}


def teach(project, gold, count):
    served = []
    for _ in range(count):
        served += project.next(mode="teach")
        case = served[-1]
        project.answer(case, [gold[case.id][place] for place in case.positions] or gold[case.id])
    return served


def wrong_in_export(project, gold, folder):
    project.export(folder / "out.jsonl")
    return sum(row.get("tags", row.get("label")) != gold[row["id"]] for row in read_jsonl(folder / "out.jsonl"))


@pytest.mark.parametrize("task", CORPORA)
def test_forty_answers_correct_most_of_a_hundred_errors(task, tmp_path):
    rows, gold = CORPORA[task]()
    with Project.create(None, rows, encoder=None) as project:
        assert (project.auto_correct().changed, wrong_in_export(project, gold, tmp_path)) == (0, 100)
        teach(project, gold, 40)
        project.auto_correct()
        assert wrong_in_export(project, gold, tmp_path) <= 10


def test_random_errors_are_corrected_after_answers_that_were_not_chosen(tmp_path):
    rows, gold = topic_rows(150, noise=0.2)
    with Project.create(None, rows, encoder=None) as project:
        project.answer_all((project.case(row["id"]), gold[row["id"]]) for row in rows[:40])
        project.auto_correct()
        assert wrong_in_export(project, gold, tmp_path) == 0


def test_right_labels_that_the_texts_hardly_explain_are_left_alone():
    rng, words = random.Random(0), " ".join(TOPICS.values()).split()
    rows = [{"id": str(n), "text": " ".join(rng.sample(words, 6)), "label": rng.choice("ab")} for n in range(500)]
    with Project.create(None, rows, encoder=None) as project:
        for _ in range(4):
            teach(project, {row["id"]: row["label"] for row in rows}, 12)
            assert project.auto_correct().changed == 0


@pytest.mark.parametrize("task", CORPORA)
def test_the_same_answers_give_the_same_lessons_after_reopening_and_correcting(task, tmp_path):
    rows, gold = CORPORA[task](150)
    with Project.create(tmp_path / "one", rows, encoder=None) as project:
        expected = [(case.id, case.positions) for case in teach(project, gold, 26)]
    with Project.create(tmp_path / "two", rows, encoder=None) as project:
        found = teach(project, gold, 15)
        project.auto_correct()
    with Project.open(tmp_path / "two") as project:
        found += teach(project, gold, 11)
    assert [(case.id, case.positions) for case in found] == expected


def test_a_large_batch_is_distinct_and_runs_to_the_end():
    with Project.create(None, ruled_rows(700)[0], encoder=None) as project:
        assert len({case.id for case in project.next(800, mode="teach")}) == 700


def test_a_missed_name_is_one_case_and_suggestions_keep_the_tags_valid(tmp_path):
    rows, gold = names()
    with Project.create(None, rows, encoder=None) as project:
        teach(project, gold, 10)
        cases = project.next(150)
        assert all(case.suggestion == ["B-PER", "I-PER", "I-PER"] for case in cases[:20])
        project.answer_all((case, case.suggestion) for case in cases)
        project.export(tmp_path / "out.jsonl")
    assert not any(invalid_positions(row["tags"], "IOB2") for row in read_jsonl(tmp_path / "out.jsonl"))


def test_an_answer_inside_a_name_makes_the_model_open_that_name():
    rows, gold = names()
    rows = [row | {"tags": gold[row["id"]]} for row in rows]
    rows.append({"id": "odd", "tokens": ["we", "met", "small", "train", "today"], "tags": ["O"] * 5})
    with Project.create(None, rows, encoder=None) as project:
        project.answer_all((project.case(row["id"]), row["tags"]) for row in rows[:4])
        project.answer(project.case("odd", [3]), ["I-PER"])
        project.auto_correct()
        assert project.to_polars()["tags"].to_list()[-1] == ["O", "O", "B-PER", "I-PER", "O"]


@pytest.mark.parametrize(
    ("scheme", "tags", "followers"),
    [
        ("IOB2", "O B-X I-X I-Y", ["1100", "1110", "1110", "1101"]),
        ("IOB1", "O B-X I-X I-Y", ["1011", "1111", "1111", "1011"]),
        ("IOBES", "O B-X I-X E-X S-X", ["11001", "00110", "00110", "11001", "11001"]),
    ],
)
def test_which_tags_may_follow_which(scheme, tags, followers):
    assert ["".join(str(int(allowed)) for allowed in row) for row in transitions(tags.split(), scheme)] == followers
