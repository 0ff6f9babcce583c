"""Random work by a team, against a plain model of the answer log."""

import random

import pytest
from support import read_jsonl, topic_rows

from regild import Project

REVIEWERS, NAMES = ("first", "second", "third"), ("a", "b", "c")
MODES = ("fix", "learn", "audit", "recheck", "holdout", "settle")


def make_rows(task, numbers, rng):
    """A third of the rows are unlabelled."""
    texts = topic_rows(60)[0]
    for number in numbers:
        words = texts[number]["text"].split()[:3]
        row = {
            "single": {"text": " ".join(words), "label": rng.choice(NAMES)},
            "multi": {"text": " ".join(words), "labels": sorted(rng.sample(NAMES, rng.randrange(3)))},
            "tokens": {"tokens": words, "tags": rng.choice([["B-a", "I-a", "O"], ["O", "B-b", "B-c"]])},
        }[task]
        yield {"id": f"d{number}"} | row | ({list(row)[1]: None} if number % 3 == 2 else {})


class Model:
    def __init__(self, task):
        self.task, self.given, self.log = task, {}, {}  # by (id, position); and by action

    def add(self, rows):
        for row in rows:
            label = list(row.values())[2]
            for position, part in enumerate((label or [None] * 3) if self.task == "tokens" else [label]):
                self.given[row["id"], position] = sorted(part) if isinstance(part, list) else part
        return rows

    def answers(self, unit):
        standing = {}
        for action, (case, labels) in self.log.items():
            if labels and unit in labels:
                if case.mode in ("recheck", "settle"):
                    standing = {name: one for name, one in standing.items() if one[0] > case.revision}
                standing[case.reviewer] = action, labels[unit]
        return [label for _, label in standing.values()]

    def is_disputed(self, unit):
        return len(set(map(str, self.answers(unit)))) > 1

    def label(self, unit):
        return self.given[unit] if self.is_disputed(unit) else [*self.answers(unit), self.given[unit]][0]

    @property
    def units(self):
        excluded = {case.id for case, labels in self.log.values() if labels is None}
        return [unit for unit in self.given if unit[0] not in excluded]


def units_of(case):
    return [(case.id, position) for position in case.positions or [0]]


def act(project, model, case, rng):
    if rng.random() < 0.08:
        model.log[project.exclude(case)] = case, None
        return
    if model.task == "tokens":
        label = parts = [rng.choice(["O", "B-a", "B-b"]) for _ in case.positions]
    else:
        label = rng.choice(NAMES) if model.task == "single" else sorted(rng.sample(NAMES, rng.randrange(3)))
        parts = [label]
    model.log[project.answer(case, label)] = case, dict(zip(units_of(case), parts, strict=True))


def check(project, model):
    status, units = project.status(), model.units
    assert (status.units, status.disputed) == (len(units), sum(map(model.is_disputed, units)))
    assert status.reviewed == sum(bool(model.answers(unit)) for unit in units)
    corrected = sum(model.given[unit] not in (None, model.label(unit)) for unit in units)
    assert status.corrected == project.estimate().found == project.overview().curve[-1][1] == corrected


@pytest.mark.parametrize("task", ["single", "multi", "tokens"])
def test_the_project_agrees_with_the_model(tmp_path, db, task):
    rng, model, held = random.Random(0 if db else 1), Model(task), []
    rows = model.add(list(make_rows(task, range(12), rng)))
    first = Project.create(tmp_path / "p", rows, task=task, encoder=None, db=db, overlap=0.5, lease_seconds=1e-6)
    with first, Project.open(tmp_path / "p") as second:
        for step in range(90):
            project, roll = rng.choice([first, second]), rng.random()
            if step in (30, 50):
                project.add(model.add(list(make_rows(task, range(step, step + 4), rng))))
            elif step == 70:
                project.purge("d1")
                model.given = {unit: label for unit, label in model.given.items() if unit[0] != "d1"}
                held = [case for case in held if case.id != "d1"]
            elif roll < 0.4 or not held:
                mode, reviewer = rng.choice((*MODES, None)), rng.choice(REVIEWERS)
                cases = project.next(2, mode=mode, reviewer=reviewer) if mode else project.next_mixed(2, reviewer)
                for case in cases:
                    assert set(units_of(case)) <= set(model.units)
                    if case.method and case.mode != "recheck":
                        assert not any(map(model.answers, units_of(case)))
                held += cases
            elif roll < 0.9 or not model.log:
                act(project, model, held.pop(rng.randrange(len(held))), rng)
            else:
                del model.log[project.undo(rng.choice(list(model.log)))]
            check(project, model)
    with Project.open(tmp_path / "p") as project:
        check(project, model)
        project.export(tmp_path / "out.jsonl")
    exported = Model(task)
    exported.add([{key: row.get(key) for key in rows[0]} for row in read_jsonl(tmp_path / "out.jsonl")])
    assert exported.given == {unit: model.label(unit) for unit in model.units}
