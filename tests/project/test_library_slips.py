"""Mistakes that are easy to make in a notebook."""

import pytest
from support import topic_rows

import regild
from regild import InputError, Pattern, Project


def project_of(seed):
    return Project.create(None, topic_rows(9, seed=seed)[0], encoder=None, prepare=False)


@pytest.mark.parametrize("call", ["answer", "skip", "exclude", "note"])
def test_a_case_of_another_corpus_changes_nothing(call):
    project, foreign = project_of(0), project_of(1).case("d0")
    with pytest.raises(InputError, match="not in this project"):
        getattr(project, call)(foreign, *(["sport"] if call == "answer" else []))
    assert project.history() == []


@pytest.mark.parametrize(
    "call",
    [
        lambda project, case: project.retag(case, [(0, 1, "Y")]),
        lambda project, case: project.apply_pattern(Pattern("X", "Y"), [case]),
        lambda project, case: project.apply_pattern(Pattern("X", "Y"), [], unticked=[case]),
    ],
)
def test_a_sentence_of_another_corpus_changes_nothing(call):
    project, other = (
        Project.create(None, [{"id": "s", "tokens": [word], "tags": ["X"]}], encoder=None, prepare=False)
        for word in ("ours", "theirs")
    )
    with pytest.raises(InputError, match="not in this project"):
        call(project, other.case("s"))
    assert project.history() == []


def test_a_case_fits_a_second_project_of_the_same_corpus():
    project = project_of(0)
    project.answer(project_of(0).case("d0"), "art")
    assert project.case("d0").label == "art"


@pytest.mark.parametrize(
    ("slip", "remedy"),
    [
        (lambda: Project("news.regild"), "Project.open"),
        (lambda: Project.create(None, [{"text": "a"}], seed=-1), "zero or more"),
        (lambda: (project := project_of(0)).undo(project.case("d0")), "number that the answer returned"),
    ],
)
def test_a_slip_names_its_remedy(slip, remedy):
    with pytest.raises(InputError, match=remedy):
        slip()


def test_names_complete_before_they_are_imported():
    assert {"Project", "find"} <= set(dir(regild))
    assert regild.__version__[0].isdigit()
