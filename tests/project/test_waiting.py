"""Slow reading in a server does not keep its reviewers waiting."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import topic_rows

from regild import Project
from regild.project.crawl import duplicates
from regild.project.learn import curve, drift
from regild.project.review import search


@pytest.fixture
def served():
    rows = topic_rows(120)[0]
    with Project.create(None, [*rows[:99], rows[0] | {"id": "copy"}], encoder=None) as project:
        project.add(rows[99:])
        for case in project.next(10, mode="holdout"):
            project.answer(case, case.label)
        yield project


@pytest.mark.parametrize(
    ("call", "module", "work"),
    [
        ("duplicates", duplicates, "duplicate_groups"),
        ("drift", drift, "drift"),
        ("learning_curve", curve, "learning_curve"),
    ],
)
def test_cases_are_served_during_a_slow_panel(served, monkeypatch, call, module, work):
    expected, compute = getattr(served, call)(), getattr(module, work)
    assert expected
    served.workspace.use_background(lambda refit: refit())
    with ThreadPoolExecutor(1) as reviewer:

        def compute_after_a_review(*arguments, **options):
            (case,) = reviewer.submit(served.next).result(timeout=20)
            served.answer(case, case.suggestion)
            reviewer.submit(served.status).result(timeout=20)
            return compute(*arguments, **options)

        monkeypatch.setattr(module, work, compute_after_a_review)
        assert getattr(served, call)() == expected


def test_a_servers_panels_follow_answers_and_imports(served):
    served.workspace.use_background(lambda refit: refit())
    assert [group.conflict for group in served.duplicates("text")] == [False]
    served.answer(served.case("copy"), "other")
    assert [group.conflict for group in served.duplicates("text")] == [True]
    served.add([{"id": "third", "text": served.case("copy").text}])
    assert [group.size for group in served.duplicates("text")] == [3]


def test_a_score_filter_gives_way_between_its_turns(served, monkeypatch):
    expected, free = served.search(min_score=0.2).total, []

    def review(_seconds):
        reviewer = threading.Thread(target=served.status)
        reviewer.start()
        reviewer.join(timeout=5)
        free.append(not reviewer.is_alive())

    monkeypatch.setattr(search, "_TURN", 50)
    monkeypatch.setattr(search.time, "sleep", review)
    assert served.search(min_score=0.2).total == expected > 0
    assert len(free) >= 3 and all(free)
