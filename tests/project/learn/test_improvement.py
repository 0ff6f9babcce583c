import re

from simulation import documents, sentences, source

from regild import Project
from regild.project.learn.improvement import improvement
from regild.report import render_report


def helped(project):
    with project.workspace.synced():
        return improvement(project.workspace)


def with_splits(rows, train):
    return [row | {"split": "train" if number < train else "test"} for number, row in enumerate(rows)]


def test_corrections_are_scored_on_the_test_split():
    rows = documents(300)
    swapped = [row | {"gold": "money"} if row["gold"] == "sport" and n < 180 else row for n, row in enumerate(rows)]
    project = Project.create(None, with_splits(source(swapped, labelled=True), 210), encoder=None)
    assert helped(project) is None
    action = project.answer_all((project.case(row["id"]), row["gold"]) for row in rows[:180] + rows[290:])
    found = helped(project)
    assert (found.measure, found.by_reviewers, found.tested, found.test_reviewed) == ("accuracy", 60, 90, 10)
    assert found.imported.value < 0.75
    assert found.corrected.value == 1
    assert 0 < found.gain.low < found.gain.value == 1 - found.imported.value
    assert re.search("It helped: .*checked 10 of the 90 test labels", render_report(project))
    project.undo(action)
    assert helped(project) is None


def test_entities_are_scored_by_span():
    rows = [row | {"tokens": [*row["tokens"][:4], f"w{n}", row["tokens"][5]]} for n, row in enumerate(sentences(90))]
    cut = [row | {"gold": ["O", "O", "B-PER", "O", "O", "B-LOC"]} if n < 60 else row for n, row in enumerate(rows)]
    project = Project.create(None, with_splits(source(cut, labelled=True), 60), encoder=None)
    project.answer_all((project.case(row["id"]), row["gold"]) for row in rows[:60])
    found = helped(project)
    # Five tags in six were right, but only one entity in two.
    assert (found.measure, found.imported.value, found.corrected.value) == ("span F1", 0.5, 1)


def test_the_models_corrections_are_named_and_are_never_test_labels():
    rows = documents(400)
    noisy = [row | {"gold": "money"} if row["gold"] == "sport" and n % 4 == 0 else row for n, row in enumerate(rows)]
    project = Project.create(None, with_splits(source(noisy, labelled=True), 300), encoder=None)
    project.answer_all((project.case(row["id"]), row["gold"]) for row in rows[:200])
    changed = project.auto_correct(include_test=True).changed
    found = helped(project)
    assert 0 < found.by_model < changed
    assert found.corrected.value < 0.95
    assert f"{found.by_model} by the model" in found.statement
    assert "Changed by the model" in render_report(project)
