"""Audits of labels that the model has corrected, and of several plans."""

from dataclasses import replace

import numpy as np
import pytest

from regild import InputError, Project
from regild.methods.reannotation import corrections
from regild.methods.reannotation.corrections import Proposal

SIZE = 1000
RIGHT = ["abc"[number % 3] for number in range(SIZE)]
WRONG = ["bca"[number % 3] for number in range(SIZE)]


@pytest.fixture
def make(use_scores, monkeypatch):
    """Makes a project whose first labels are wrong. `correct(units)` has the model change those, for good or ill."""
    use_scores([0.2])

    def made(seed=0, errors=300):
        rows = [{"id": str(n), "text": f"text {n}", "label": (WRONG if n < errors else RIGHT)[n]} for n in range(SIZE)]
        project = Project.create(None, rows, encoder=None, seed=seed)

        def correct(units):
            def propose(pool, among, min_confidence):
                chosen = np.array([unit for unit in sorted(units) if among[unit]], int)
                codes = np.array([pool.space.encode((RIGHT if unit < errors else WRONG)[unit]) for unit in chosen], int)
                return Proposal(chosen, codes, np.full(len(chosen), 0.99), chosen, 0.0, 0.0)

            monkeypatch.setattr(corrections, "propose", propose)
            return project.auto_correct().action

        return project, correct

    return made


def audit(project, count, plan=True):
    if plan:
        project.plan_audit(count)
    project.answer_all((case, RIGHT[int(case.id)]) for case in project.next(count, mode="audit"))
    return project.estimate()


def wrong_in_file(project, errors=300):
    labels = WRONG[:errors] + RIGHT[errors:]
    for change in project.changes():
        labels[int(change["id"])] = change["new_label"]
    return sum(label != right for label, right in zip(labels, RIGHT, strict=True))


def holds(project):
    estimate = project.estimate()
    return estimate.low <= wrong_in_file(project) <= estimate.high


def test_the_audit_counts_what_the_model_fixed_and_broke(make):
    project, correct = make()
    correct(range(50, 360))
    estimate = audit(project, 300)
    left = [int(change["id"]) for change in project.changes() if change["change"] == "auto-corrected"]
    assert holds(project)
    assert estimate.high < 125
    assert estimate.auto_corrected == len(left)
    assert estimate.model_fixed.low <= sum(unit < 300 for unit in left) <= estimate.model_fixed.high
    assert 0 < estimate.model_broke.low <= sum(unit >= 300 for unit in left) <= estimate.model_broke.high
    assert estimate.share_found_low <= 1 - wrong_in_file(project) / 300 <= estimate.share_found_high
    assert "brought one in" in estimate.message


def test_a_clean_audit_does_not_vouch_for_corrections_made_after_it(make):
    project, correct = make(errors=0)
    project.set_target(error_rate=0.03)
    before = audit(project, 300)
    assert before.target.met
    action = correct(range(200))
    after = project.estimate()
    assert after.high == before.high + wrong_in_file(project, 0) == before.high + after.changed_since
    assert (after.target.met, after.model_broke) == (False, None)
    assert "Audit again" in after.message
    project.undo(action)
    assert project.estimate().high == before.high


def test_an_audit_of_corrections_does_not_vouch_for_the_file_without_them(make):
    project, correct = make()
    action = correct(range(300))
    assert audit(project, 200).high < 30
    project.undo(action)
    assert holds(project)
    assert project.estimate().low > 150


def test_a_rerun_that_changes_little_keeps_the_audit(make):
    project, correct = make()
    correct(range(200))
    before = audit(project, 200)
    correct(range(210))
    after = project.estimate()
    assert 0 < after.changed_since <= 10
    assert (after.low, after.high) == (before.low - after.changed_since, before.high + after.changed_since)


@pytest.mark.parametrize("plan", [False, True])
def test_the_interval_holds_when_the_model_is_rerun_in_mid_audit(make, plan):
    misses = 0
    for seed in range(20):
        project, correct = make(seed)
        correct(range(100))
        if plan:
            project.plan_audit(200)
        audit(project, 80, plan=False)
        correct(range(50, 330))  # right on every audited unit, as a model that learnt them by heart would be
        misses += not holds(project)
        estimate = audit(project, 120, plan=False)
        misses += not holds(project)
        assert (estimate.audited, estimate.interval) == (120, "fixed" if plan else "watched")
    assert misses <= 2


def test_a_plan_that_was_drawn_before_the_run_counts_whole(make):
    project, correct = make()
    project.plan_audit(100)
    correct(range(300))
    estimate = audit(project, 100, plan=False)
    assert (estimate.audited, estimate.changed_since, estimate.low) == (100, 0, 0)


@pytest.mark.parametrize("errors", [10, 300])
def test_a_second_audit_adds_to_the_first(make, errors):
    for seed in range(8):
        project, _ = make(seed, errors)
        first, small, equal = audit(project, 200), audit(project, 20), audit(project, 200)
        assert (small.audited, equal.audited) == (220, 420)
        assert equal.high - equal.low <= small.high - small.low <= first.high - first.low
        assert equal.high - equal.low < 0.85 * (first.high - first.low)


def test_a_small_plan_does_not_replace_a_long_watched_audit(make):
    project, _ = make()
    watched, planned = audit(project, 300, plan=False), audit(project, 10)
    assert planned.high - planned.low <= watched.high - watched.low


def test_an_audit_case_hides_the_label_and_asks_again_only_where_the_answer_differs(make):
    project, correct = make()
    correct(range(200, 400))
    for case in project.next(40, mode="audit"):
        unit = int(case.id)
        assert (case.blind, case.label, case.auto_label, case.suggestion, case.reasons) == (True, None, None, None, [])
        with pytest.raises(InputError, match="hides its label"):
            project.answer(case, case.suggestion or case.label)
        with pytest.raises(InputError, match="Answer an audit case before"):
            project.follow_up(case)
        project.answer(case, RIGHT[unit])
        again = project.follow_up(case)
        assert (again is not None) == (unit < 200 or 300 <= unit < 400)
        if again:
            assert (again.label, again.opinions) == (WRONG[unit], {"reviewer": RIGHT[unit]})
            project.answer(again, again.label)
            assert (project.case(case.id).label, project.follow_up(case)) == (WRONG[unit], None)
    assert (project.estimate().low, project.status().disputed) == (0, 0)


@pytest.mark.parametrize("is_script", [False, True])
def test_a_script_that_takes_every_suggestion_does_not_pass_for_a_reviewer(make, is_script):
    project, _ = make(errors=100)
    cases = [replace(project.case(str(number)), mode="fix") for n in range(100) for number in (n, n + 100)]
    for case in cases:  # half of the suggestions are wrong
        case.suggestion, case.confidence = "abc"[int(case.id) % 3 - (int(case.id) >= 100)], 0.7
    action = project.answer_all((case, case.suggestion if is_script else RIGHT[int(case.id)]) for case in cases)
    project.set_target(error_rate=0.05)
    estimate = audit(project, 200)
    assert (estimate.rubber_stamped, estimate.target.met) == (200 * is_script, not is_script)
    assert estimate.high >= wrong_in_file(project, 100) == 100 * is_script
    project.undo(action)
    assert project.estimate().rubber_stamped == 0


def test_a_blind_token_case_has_no_default(use_scores):
    use_scores([0.1])
    rows = [{"id": str(n), "tokens": ["Oslo", str(n)], "tags": ["B-LOC", "O"]} for n in range(20)]
    project = Project.create(None, rows, encoder=None)
    case = next(case for case in project.next(20, mode="audit") if case.positions == [0])
    assert case.tags == [None, "O"]
    with pytest.raises(InputError, match="no tag yet"):
        project.retag(case)
    project.retag(case, [(0, 1, "PER")])
    again = project.follow_up(case)
    assert (again.label, again.tags, again.opinions) == (["B-LOC"], ["B-LOC", "O"], {"reviewer": ["B-PER"]})


def test_an_entity_that_the_model_wrote_is_one_blind_case(model_says):
    tags = ["O", "B-PER", "O", "O", "B-LOC"]
    rows = [{"id": "s", "tokens": ["Then", "Ana", "de", "Sá", "Porto"], "tags": tags}]
    project = Project.create(None, rows, encoder=None, labels=["O", "B-PER", "I-PER", "B-LOC"])
    model_says({2: "I-PER", 3: "I-PER"})
    project.auto_correct()
    project.plan_audit(5)
    cases = {tuple(case.positions): case for case in project.next(5, mode="audit")}
    assert sorted(cases) == [(0,), (1, 2, 3), (4,)]
    assert (cases[1, 2, 3].tags, cases[1, 2, 3].auto_label) == (["O", None, None, None, "B-LOC"], None)
    project.answer(cases[1, 2, 3], tags[1:4])
    assert project.follow_up(cases[1, 2, 3]).label == ["B-PER", "I-PER", "I-PER"]
    assert project.changes() == []


@pytest.mark.parametrize("seed", range(4))
def test_what_the_model_fixed_and_broke_adds_up_to_its_corrections(make, seed):
    project, correct = make(seed)
    correct(range(100, 350))
    estimate = audit(project, 60)
    assert estimate.model_fixed.best + estimate.model_broke.best == pytest.approx(estimate.auto_corrected, abs=1)


def test_an_audit_that_drew_no_correction_says_nothing_of_them(make):
    project, correct = make()
    correct([0])
    estimate = audit(project, 5)
    assert (estimate.auto_corrected, estimate.model_fixed, estimate.model_broke) == (1, None, None)
    assert "fixed an error" not in estimate.message
