import pytest

from regild import Pattern, Project


@pytest.fixture
def project():
    rows = [{"id": str(n), "text": f"text {n}", "label": label} for n, label in enumerate("abcabc")]
    return Project.create(None, rows, encoder=None, prepare=False)


def confirm_all(project):
    return project.answer_all((case, case.label) for case in map(project.case, "012345"))


def reviewed(project):
    return [hit.case.id for hit in project.search(state="reviewed").hits]


def test_answers_that_name_a_merged_label_lapse_when_the_merge_is_undone(project):
    merge = project.rename_label("b", "a")
    action = confirm_all(project)
    assert project.estimate().interval == "census"
    project.undo(merge)
    assert (reviewed(project), project.estimate().high, project.changes()) == (["2", "5"], None, [])
    said = next(each for each in project.history() if each.number == action).changes
    assert [(change.before, change.after) for change in said[:3]] == [("a", "a or b"), ("b", "a or b"), ("c", "c")]
    project.undo(action)
    assert reviewed(project) == []


def test_a_correction_into_a_merged_label_is_kept_but_is_no_review(project):
    merge = project.rename_label("b", "a")
    project.answer(project.case("2"), "a")
    project.undo(merge)
    assert (project.case("2").label, project.status().partly_reviewed, project.left("fix")) == ("a", 1, 6)


def test_they_count_again_once_the_labels_are_merged_again(project):
    merge = project.rename_label("b", "a")
    confirm_all(project)
    project.undo(merge)
    project.rename_label("a", "b")
    assert len(reviewed(project)) == 6


@pytest.mark.parametrize("undo_rename", [False, True])
def test_they_lapse_under_a_later_name_too(project, undo_rename):
    merge, rename = project.rename_label("b", "a"), project.rename_label("a", "z")
    confirm_all(project)
    if undo_rename:
        project.undo(rename)
    project.undo(merge)
    assert reviewed(project) == ["2", "5"]


def test_answers_from_before_the_merge_stand_unless_they_were_replaced(project):
    project.answer(project.case("0"), "b")
    project.answer(project.case("1"), "c")
    merge = project.rename_label("b", "a")
    project.answer(project.case("1"), "a")
    project.undo(merge)
    assert (reviewed(project), project.case("0").label, project.case("1").label) == (["0"], "b", "b")


def test_a_multi_label_pattern_reviews_only_the_label_that_it_changes():
    rows = [{"id": str(n), "text": f"text {n}", "labels": ["a", "b"] if n else ["a", "c"]} for n in range(50)]
    project, pattern = Project.create(None, rows, encoder=None), Pattern(old="a", new=None)
    action = project.apply_pattern(pattern, project.pattern_members(pattern))
    status = project.status()
    assert (status.reviewed, status.partly_reviewed, project.left("fix"), project.estimate().high) == (0, 50, 50, None)
    assert {(str(change["new_label"]), change["reviewer"]) for change in project.changes()[1:]} == {
        ("['b']", "reviewer")
    }
    project.plan_audit(20)
    project.answer_all(((case, ["d"]) for case in project.next(20, mode="audit")), reviewer="another")
    estimate = project.estimate()
    assert (estimate.high, estimate.changed_since, project.status().disputed) == (30, 0, 0)
    assert estimate.low > 20
    project.undo(action)
    assert (project.status().partly_reviewed, len(project.changes())) == (0, 20)


def test_patterns_can_be_weighed_after_an_answer_has_lapsed():
    rows = [{"id": str(n), "text": f"text {n}", "labels": [name]} for n, name in enumerate("abcccc")]
    project = Project.create(None, rows, encoder=None)
    merge = project.rename_label("b", "a")
    project.answer(project.case("2"), ["a"])
    project.undo(merge)
    project.answer(project.case("3"), ["a"])
    assert {case.id for case in project.pattern_members(Pattern(old="c", new="a"))} == {"4", "5"}
