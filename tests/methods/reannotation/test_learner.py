"""The label-noise model with many labels, many answers, and a server's background jobs."""

import random

import numpy as np
import pytest
from methods.reannotation.test_ranking import CORPORA, create, every_task, queue, review, truth
from support import topic_rows

from regild import Project
from regild.methods.reannotation import learner
from regild.methods.reannotation.document_setup import DocumentSetup
from regild.methods.reannotation.token_setup import TokenSetup
from regild.models.label_noise.model import NoiseModel


def many_labels(count=120, size=720, noise=0.15):
    rng, rows, gold = random.Random(0), [], {}
    for number in range(size):
        topic = number % count
        words = [f"t{topic}x{rng.randrange(6)}q" for _ in range(4)] + [f"f{rng.randrange(99)}" for _ in range(3)]
        given = (topic + rng.randrange(1, count)) % count if rng.random() < noise else topic
        rows.append({"id": f"d{number}", "text": " ".join(words), "label": f"c{given}"})
        gold[f"d{number}"] = f"c{topic}"
    return rows, gold


def answer_batches(project, gold, batches, size=10):
    for _ in range(batches):
        project.answer_all((case, truth(gold, case)) for case in project.next(size))


def test_random_errors_come_first_among_more_labels_than_the_focus_holds():
    rows, gold = many_labels(104, 1600)
    with create(rows) as project:
        assert sum(case.suggestion == gold[case.id] != case.label for case in project.next(100)) >= 90


def test_a_suggestion_keeps_the_labels_of_a_large_set_that_were_not_weighed():
    rows = [row | {"label": [row["label"]]} for row in many_labels(noise=0)[0]]
    rows[0]["label"] = large = [f"c{number}" for number in range(1, 21)]
    with create(rows) as project:
        (case,) = project.next()
    assert case.id == "d0" and case.suggestion != case.label
    assert len(set(large) & set(case.suggestion)) >= 12  # eight are weighed


def test_what_was_fitted_stays_with_its_labels_when_more_come_into_focus():
    rows, gold = many_labels()
    with create(rows) as project:
        answer_batches(project, gold, 1)
        with project.workspace.synced():
            checkpoint = learner.Learner.of(project.workspace.pool).checkpoint
    focus, fit = checkpoint.model.focus, checkpoint.fit

    def by_label():
        labels = focus.candidates(fit.units).labels
        pulls = focus.aligned(fit.pulls, fit.units, labels)
        return [dict(zip(*row, strict=True)) for row in zip(labels, pulls, strict=True)]

    before = by_label()
    focus.add(range(60))
    for old, new in zip(before, by_label(), strict=True):
        assert new == {label: old.get(label, 0) for label in new}


def test_a_new_label_is_learnt_alike_whatever_other_labels_were_declared():
    rows, gold = topic_rows(150, noise=0)
    for row in rows[2::6]:
        row["text"] += " grant funding awarded"
        gold[row["id"]] = "new"
    scores = []
    for unused in ([], ["idle", "spare"]):
        with create(rows, labels=[*sorted({row["label"] for row in rows}), *unused, "new"]) as project:
            project.answer_all((project.case(row["id"]), gold[row["id"]]) for row in rows[:36])
            scores.append(queue(project))
    assert scores[0] == scores[1]


@every_task
def test_generations_of_answers_give_the_same_order_after_reopening_and_after_an_undo(task, tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "GENERATION", 8)
    rows, gold = CORPORA[task]()
    with create(rows, tmp_path / "p") as project:
        answer_batches(project, gold, 2, 11)
        expected = queue(project)
        answer_batches(project, gold, 1, 15)
        queue(project)
        project.undo()
        assert queue(project) == expected
    for number, path in enumerate(sorted((tmp_path / "p").rglob("*.arrays"))):
        path.write_bytes(path.read_bytes()[: 70 * (number % 2)])
    monkeypatch.setattr(learner, "_DEEPEST", 0)
    with Project.open(tmp_path / "p") as project:
        assert queue(project) == expected


@every_task
def test_a_server_reaches_the_librarys_order_after_a_failed_checkpoint(task, monkeypatch):
    rows, gold = CORPORA[task]()
    for setup in (DocumentSetup, TokenSetup):
        monkeypatch.setattr(setup, "is_quick", lambda _pool: False)
    with create(rows) as library, create(rows, prepare=False) as server:
        jobs = []
        server.workspace.use_background(jobs.append)
        for case in review(server, gold, 12):
            library.answer(library.case(case.id, case.positions), truth(gold, case))
        upgrade, checkpoint = jobs
        assert server.auto_correct(dry_run=True).changed == library.auto_correct(dry_run=True).changed
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(NoiseModel, "extend", lambda *_: 1 / 0)
            checkpoint()
        server.next()
        jobs[2]()
        upgrade()
        lessons = [[(case.id, case.positions) for case in each.next(9, mode="teach")] for each in (server, library)]
        assert lessons[0] == lessons[1]


def test_a_failed_upgrade_is_tried_again_at_the_next_checkpoint(monkeypatch):
    rows, gold = topic_rows(120)
    monkeypatch.setattr(DocumentSetup, "is_quick", lambda _pool: False)
    with create(rows, prepare=False) as server:
        jobs = []
        server.workspace.use_background(jobs.append)
        server.next()
        provisional = learner.Learner.of(server.workspace.pool).setup
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(learner, "_untaught", lambda _setup: 1 / 0)
            jobs.pop()()
        review(server, gold, 12)
        while jobs:
            jobs.pop()()
        assert learner.Learner.of(server.workspace.pool).setup is not provisional


def test_recent_answers_are_fitted_once_while_a_checkpoint_is_under_way(monkeypatch):
    rows, gold = topic_rows(120)
    with create(rows) as project:
        project.workspace.use_background(lambda _job: None)
        answer_batches(project, gold, 1)
        fits, recent = [], NoiseModel.recent
        monkeypatch.setattr(NoiseModel, "recent", lambda *arguments: fits.append(1) or recent(*arguments))
        project.next(5)
        project.next(5)
    assert len(fits) == 1


def test_a_reviewer_who_is_always_right_is_not_taken_for_a_script():
    rows, gold = many_labels(30, 900, noise=0.2)
    with create(rows) as project:
        answer_batches(project, gold, 15)
        status = project.status()
        assert (status.corrected, project.estimate().rubber_stamped) == (150, 0)


def test_status_counts_labels_as_they_would_be_exported():
    rows, gold = topic_rows(150, noise=0.2)
    with create(rows) as project:
        answer_batches(project, gold, 1, 12)
        before = project.status().labels
        action = project.auto_correct().action
        names, counts = np.unique(project.to_pandas()["label"], return_counts=True)
        assert project.status().labels == dict(zip(names, counts, strict=True)) != before
        project.undo(action)
        assert project.status().labels == before
