from collections import Counter

from support import topic_rows

from regild import Project


def work(project, gold, count, reviewer=None):
    """Answer as the page does: ask for three, and answer the first."""
    cases = []
    while len(cases) < count and (ahead := project.next_mixed(3, reviewer=reviewer)):
        assert len({case.id for case in ahead}) == len(ahead)
        project.answer(ahead[0], gold[ahead[0].id])
        cases.append(ahead[0])
    return cases


def modes(cases):
    return Counter(case.mode for case in cases)


def test_it_only_fixes_until_there_is_a_reason_not_to():
    rows, gold = topic_rows()
    project = Project.create(None, rows, encoder=None)
    assert project.next_mixed(5) == project.next(5)
    assert modes(work(project, gold, 45)) == {"fix": 45}


def test_a_plan_is_mixed_in_until_it_is_done():
    rows, gold = topic_rows(200)
    project = Project.create(None, rows, encoder=None)
    project.plan_audit(10)
    assert project.next_mixed(6) == project.next_mixed(6)
    assert 5 <= modes(work(project, gold, 20))["audit"] <= 10
    assert project.estimate().interval == "fixed"
    assert modes(work(project, gold, 5)) == {"fix": 5}


def test_a_team_audits_no_more_than_the_plan():
    rows, gold = topic_rows(200)
    project = Project.create(None, rows, encoder=None)
    project.plan_audit(6)
    held = modes(project.next_mixed(4, reviewer="away"))["audit"]
    assert modes(work(project, gold, 30, "present"))["audit"] <= 6 - held
    work(project, gold, 10, "away")
    assert (project.estimate().interval, project.estimate().audited) == ("fixed", 6)


def test_a_dispute_comes_up_soon():
    rows, gold = topic_rows()
    project = Project.create(None, rows, encoder=None)
    project.answer(project.case("d0"), "sport", reviewer="a")
    project.answer(project.case("d0"), "money", reviewer="b")
    assert [case.id for case in work(project, gold, 10, "c") if case.mode == "settle"] == ["d0"]


def test_a_probable_slip_comes_up_again():
    rows, gold = topic_rows(300)
    project = Project.create(None, rows, encoder=None)
    slip = next(case for case in project.next(30) if case.label != gold[case.id])
    project.answer(slip, next(label for label in project.labels if label not in (slip.label, gold[slip.id])))
    assert [case.id for case in work(project, gold, 60) if case.mode == "recheck"] == [slip.id]


def test_labelling_and_fixing_share_the_queue_until_all_is_answered():
    rows, gold = topic_rows(40)
    project = Project.create(None, [*rows[:20], *(row | {"label": None} for row in rows[20:])], encoder=None)
    first = modes(work(project, gold, 10))
    assert 3 <= first["fix"] <= 7
    work(project, gold, 1000)
    assert [project.left(mode) for mode in ("fix", "learn", "audit", "settle")] == [0] * 4
