"""next, answer and undo, on both databases."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import topic_rows

from regild import InputError, Project, ProjectError
from regild.integrations.label_studio.lookup import assess_cases

SENTENCES = [
    {"id": "s1", "tokens": ["Ana", "Ruiz", "left", "Lyon"], "tags": ["B-PER", "I-PER", "O", "B-LOC"]},
    {"id": "s2", "tokens": ["Lyon", "won"], "tags": ["B-ORG", "O"]},
]


@pytest.fixture
def project(tmp_path, db):
    with Project.create(tmp_path / "p", topic_rows(30)[0], encoder=None, db=db) as made:
        yield made


def test_every_item_is_served_once_and_then_the_queue_is_empty(project):
    served = []
    while cases := project.next(7):
        assert len(cases) == min(7, 30 - len(served))
        for case in cases:
            project.answer(case, case.label)
        served += [case.id for case in cases]
    assert sorted(served) == sorted(f"d{number}" for number in range(30))


def test_an_answer_outlives_the_project_object(project):
    (case,) = project.next()
    project.answer(case, "brand new", note="odd")
    with Project.open(project.folder) as again:
        assert again.case(case.id).label == "brand new"
        assert "brand new" in again.labels
        assert case.id not in [other.id for other in again.next(30)]


def test_undo_walks_back_one_action_at_a_time(project):
    case = project.case("d0")
    first, second = project.answer(case, "a"), project.answer(case, "b")
    assert (project.undo(), project.case("d0").label) == (second, "a")
    assert (project.undo(), project.case("d0").label) == (first, case.label)
    assert project.undo() is None
    assert project.labels == ["money", "science", "sport"]
    assert project.left() == 30


def test_undo_by_a_reviewer_leaves_others_alone(project):
    project.answer(project.case("d0"), "a", reviewer="first")
    project.answer(project.case("d1"), "b", reviewer="second")
    project.undo(reviewer="first")
    assert (project.case("d0").label != "a", project.case("d1").label) == (True, "b")


def test_a_retried_call_is_recorded_once(project):
    project.answer(project.case("d1"), "a")
    actions = {project.answer(project.case("d0"), "a", key="save") for _ in range(2)}
    assert {project.undo(key="undo") for _ in range(2)} == actions
    assert project.status().reviewed == 1


def test_a_skipped_case_goes_to_others_only(project):
    (case,) = project.next(reviewer="first")
    project.skip(case)
    assert case.id in [other.id for other in project.next(30, reviewer="second")]
    project.next(0, reviewer="second")
    assert len(rest := project.next(30, reviewer="first")) == 29
    assert case.id not in [other.id for other in rest]
    assert (project.status().skipped, project.status().reviewed) == (1, 0)


def test_an_excluded_item_is_served_to_no_one(project):
    project.exclude(project.case("d3"), reviewer="first")
    assert "d3" not in [case.id for case in project.next(30, reviewer="second")]
    assert (project.status().excluded, project.status().units) == (1, 29)
    project.undo()
    assert project.status().excluded == 0


def test_a_rename_merges_labels_without_counting_as_corrections(project):
    project.answer(project.case("d0"), "sport")
    before = project.status()
    project.define_label("sport", "Games")
    project.rename_label("sport", "money")
    after = project.status()
    assert after.labels == {
        "money": before.labels["sport"] + before.labels["money"],
        "science": before.labels["science"],
    }
    assert (after.corrected, project.case("d0").label) == (before.corrected, "money")
    assert project.label_table()[0].definition == "Games"
    project.undo()
    assert project.status() == before


@pytest.mark.parametrize("label", [None, "", ["a", "b"], 1.5])
def test_an_answer_of_the_wrong_shape_is_refused(label):
    project = Project.create(None, topic_rows(6)[0], encoder=None)
    with pytest.raises(InputError):
        project.answer(project.case("d0"), label)
    assert project.status().reviewed == 0


def test_unknown_names_are_errors_that_list_the_choices():
    project = Project.create(None, topic_rows(6)[0], encoder=None)
    with pytest.raises(InputError, match="recheck"):
        project.next(mode="mend")
    with pytest.raises(InputError, match="retag"):
        project.next(method="badge")
    with pytest.raises(InputError, match="badge"):
        project.next(mode="learn", method="retag")


def test_a_closed_project_says_so(project):
    case = project.case("d0")
    project.close()
    with pytest.raises(ProjectError, match="closed"):
        project.answer(case, "a")


def test_hostile_strings_are_stored_as_text(tmp_path, db):
    text = "'); DROP TABLE items; -- %s :x \\ \U0001f600"
    with Project.create(
        tmp_path / "p", [{"id": text, "text": text + "\0", "label": text}], task="single", encoder=None, db=db
    ) as made:
        made.answer(made.case(text), text + "!", reviewer=text, note="\0\ud800")
        assert (made.case(text).text, made.case(text).label) == (text + "\ufffd", text + "!")


def test_an_entity_is_one_case():
    project = Project.create(None, SENTENCES, encoder=None)
    cases = {(case.id, tuple(case.positions)): case for case in project.next(10)}
    assert set(cases) == {("s1", (0, 1)), ("s1", (2,)), ("s1", (3,)), ("s2", (0,)), ("s2", (1,))}
    name = cases["s1", (0, 1)]
    assert (name.label, name.tags) == (["B-PER", "I-PER"], SENTENCES[0]["tags"])
    with pytest.raises(InputError, match="2 tokens"):
        project.answer(name, ["O"])
    project.answer(name, ["O", "I-PER"])  # invalid, and stored as given
    assert project.case("s1").label == ["O", "I-PER", "O", "B-LOC"]


def test_renaming_an_entity_kind_renames_its_tags():
    project = Project.create(None, SENTENCES, encoder=None)
    project.rename_label("PER", "PERSON")
    assert project.case("s1", [0, 1]).label == ["B-PERSON", "I-PERSON"]


def test_a_case_that_fits_no_item_never_reaches_the_log():
    project = Project.create(None, SENTENCES, encoder=None)
    case = project.case("s2", [1])
    case.positions = [9]
    with pytest.raises(InputError, match="positions"):
        project.answer(case, ["O"])
    assert project.status().reviewed == 0


def test_no_label_applies_is_a_label_and_null_is_not():
    rows = [{"text": "a b", "labels": []}, {"text": "b c", "labels": None}, {"text": "c d", "labels": ["y", "x"]}]
    project = Project.create(None, rows, encoder=None)
    assert {case.id: case.label for case in project.next(5)} == {"1": [], "3": ["x", "y"]}
    assert [(case.id, case.label) for case in project.next(5, mode="learn")] == [("2", None)]
    project.answer(project.case("3"), ["y", "x"])
    assert project.status().confirmed == 1


def test_an_answer_does_not_wait_for_a_model(project):
    case = project.case("d0")
    with project.workspace.synced():  # held for as long as `next` is fitting
        saver = threading.Thread(target=project.answer, args=(case, "a"))
        saver.start()
        saver.join(20)
        assert not saver.is_alive()
    assert project.case("d0").label == "a"


STEPS = st.tuples(
    st.sampled_from(["answer", "skip", "exclude", "undo", "rename"]), st.integers(0, 3), st.sampled_from("ab")
)


@given(st.lists(STEPS, max_size=12))
def test_replaying_the_log_gives_the_running_state(steps):
    project = Project.create(None, topic_rows(9)[0], encoder=None)
    for verb, number, name in steps:
        case = project.case(f"d{number}", reviewer=name)
        if verb == "answer":
            project.answer(case, "xy"[number % 2] + name)
        elif verb == "rename":
            project.rename_label(case.label, "x" + name)
        elif verb == "undo":
            project.undo(reviewer=name)
        else:
            getattr(project, verb)(case)
    running = project.workspace
    replayed = Project(type(running)(running.database, running.folder))
    assert replayed.status() == project.status()
    assert [replayed.case(f"d{row}").label for row in range(9)] == [project.case(f"d{row}").label for row in range(9)]


@pytest.mark.parametrize("all_wrong", [False, True])
def test_scores_follow_how_the_served_cases_turned_out(all_wrong):
    project = Project.create(None, topic_rows(60)[0], encoder=None)
    for case in project.next(20):
        project.answer(case, "art" if all_wrong else case.label)
    (shown,) = project.next()
    own = project.case(shown.id)
    assess_cases(project.workspace, [own])
    assert shown.score > own.score if all_wrong else shown.score < own.score
