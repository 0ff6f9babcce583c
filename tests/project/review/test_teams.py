import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import require_module, topic_rows

from regild import InputError, Project
from regild.audit.agreement import krippendorff_alpha
from regild.corpus.labels import LabelSpace
from regild.project.review.progress import progress
from regild.project.review.span_edits import case_at, hold


@pytest.fixture
def project(tmp_path, db):
    with Project.create(tmp_path / "p", topic_rows(60)[0], encoder=None, db=db) as made:
        yield made


def ids(cases):
    return {case.id for case in cases}


def test_two_reviewers_get_different_cases_and_one_gets_the_same_again(project):
    first, second = project.next(5, reviewer="first"), project.next(5, reviewer="second")
    assert ids(first).isdisjoint(ids(second))
    assert ids(project.next(5, reviewer="first")) == ids(first)


def test_a_lease_expires(project):
    project.configure_team(lease_seconds=0.05)
    first = project.next(60, reviewer="first")
    time.sleep(0.1)
    assert ids(project.next(60, reviewer="second")) == ids(first)


def test_separate_connections_never_serve_a_case_twice(project):
    def review(name):
        served = []
        with Project.open(project.folder) as own:
            while cases := own.next(2, reviewer=name):
                for case in cases:
                    own.answer(case, name)
                    served.append(case.id)
        return served

    with ThreadPoolExecutor(4) as pool:
        served = [item for items in pool.map(review, "abcd") for item in items]
    assert len(served) == len(set(served)) == project.status().corrected == 60


def test_a_disagreement_keeps_both_answers_until_it_is_settled(project):
    case = project.case("d0")
    project.answer(case, "a", reviewer="first")
    project.answer(case, "b", reviewer="second")
    assert (project.case("d0").label, project.status().disputed) == (case.label, 1)
    assert "d0" not in ids(project.next(60, reviewer="third"))
    (dispute,) = project.next(5, mode="settle", reviewer="third")
    assert dispute.opinions == {"first": "a", "second": "b"}
    project.answer(dispute, "a")
    assert (project.case("d0").label, project.status().disputed) == ("a", 0)
    assert project.agreement().reviewers[0].agreement == 0
    project.undo()
    assert project.status().disputed == 1


@pytest.mark.parametrize("mode", ["recheck", "settle"])
def test_a_second_look_overrules_only_what_it_has_seen(project, mode):
    project.configure_team(lease_seconds=1e-6)
    project.answer(project.case("d0"), "a", reviewer="first")
    project.answer(project.case("d0"), "b" if mode == "settle" else "a", reviewer="second")
    (slow,), (quick,) = (project.next(mode=mode, reviewer=name) for name in ("slow", "quick"))
    project.answer(quick, "c")
    project.answer(slow, "d")
    (dispute,) = project.next(mode="settle")
    assert dispute.opinions == {"quick": "c", "slow": "d"}


def test_settling_a_span_starts_no_dispute_beside_it():
    project = Project.create(None, [{"id": "s", "tokens": ["New", "York"], "tags": ["B-LOC", "O"]}], encoder=None)
    project.answer(project.case("s"), ["B-LOC", "O"], reviewer="first")
    project.answer(project.case("s"), ["B-LOC", "I-LOC"], reviewer="second")
    (dispute,) = project.next(mode="settle", reviewer="third")
    project.retag(dispute, [(0, 2, "ORG")])
    assert (project.case("s").tags, project.status().disputed) == (["B-ORG", "I-ORG"], 0)


def test_overlap_asks_one_other_reviewer_without_showing_the_first_answer(project):
    project.configure_team(overlap=0.5)
    for case in project.next(60, reviewer="first"):
        project.answer(case, "a")
    assert project.next(60, reviewer="first") == []
    again = project.next(60, reviewer="second")
    assert 18 <= len(again) <= 42
    assert all(case.label != "a" and case.suggestion is None for case in again)
    for number, case in enumerate(again):
        project.answer(case, "b" if number < 2 else "a")
    assert project.next(60, reviewer="third") == []
    agreement = project.agreement()
    assert (agreement.shared, agreement.disputed) == (len(again), 2)
    assert agreement.reviewers[1].agreement == pytest.approx(1 - 2 / len(again))


def test_overlap_is_a_share(project):
    with pytest.raises(InputError, match="0 to 1"):
        project.configure_team(overlap=10)


def test_alpha_equals_an_independent_implementation():
    krippendorff = require_module("krippendorff")
    rng = np.random.default_rng(0)
    table = np.where(rng.random((4, 60)) < 0.7, rng.integers(3, size=60), rng.integers(3, size=(4, 60))).astype(float)
    table[rng.random(table.shape) < 0.4] = np.nan
    units, raters = np.nonzero(~np.isnan(table.T))
    expected = krippendorff.alpha(table, level_of_measurement="nominal")
    assert krippendorff_alpha(units, table[raters, units].astype(int), LabelSpace("abc")) == pytest.approx(expected)


def test_label_sets_that_overlap_agree_in_part():
    space = LabelSpace(exclusive=False)
    codes = np.array([space.encode(labels) for labels in (["a", "b"], ["b", "c"], [], [])])
    # Within the units the distances are 2/3 and 0. Between them there are four more, each of 1.
    assert krippendorff_alpha(np.array([0, 0, 1, 1]), codes, space) == pytest.approx(1 - 3 * (2 / 3) / (2 / 3 + 4))


def dispute(project, *names):
    for name in names:
        project.answer(project.case(name), "sport", reviewer="first")
        project.answer(project.case(name), "money", reviewer="second")


def test_a_party_is_served_a_dispute_only_on_asking_and_then_after_the_others(project):
    dispute(project, "d0")
    assert "d0" not in ids(project.next_mixed(60, reviewer="first"))
    project.answer(project.case("d1"), "sport", reviewer="second")
    project.answer(project.case("d1"), "money", reviewer="third")
    assert [case.id for case in project.next(5, mode="settle", reviewer="first")] == ["d1", "d0"]
    found = progress(project.workspace, "second")
    assert (found.disputes, found.own_disputes) == (0, 2)
    project.skip(project.next(mode="settle", reviewer="first")[0])
    assert progress(project.workspace, "first").disputes == 0


def test_asking_to_settle_takes_the_disputes_that_were_only_fetched_ahead(project):
    dispute(project, "d0", "d1", "d2")
    ahead = [case for case in project.next_mixed(60, reviewer="third") if case.mode == "settle"]
    hold(project.workspace, ahead, "third", "screen")
    assert ids(ahead) == {"d0", "d1", "d2"}
    assert ids(project.next(2, mode="settle", reviewer="lead")) == {"d0", "d1"}
    assert ids(project.next_mixed(60, reviewer="third")) & ids(ahead) == {"d2"}
    assert ids(project.next(5, mode="settle", reviewer="other lead")) == {"d2"}


def test_an_answer_from_browse_overrules_and_is_no_opinion(project):
    project.answer(project.case("d0"), "a", reviewer="first")
    dispute(project, "d1")
    for hit in project.search(limit=3).hits:
        project.answer(hit.case, "b", reviewer="lead")
    assert [project.case(name).label for name in ("d0", "d1", "d2")] == ["b"] * 3
    agreement = project.agreement()
    assert (agreement.shared, agreement.disputed) == (1, 0)
    assert {one.name: one.answers for one in agreement.reviewers} == {"first": 2, "second": 1, "lead": 1}
    assert [(one.before, one.after) for one in project.history(row=0)[0].changes] == [("a", "b")]


def test_browse_shows_a_dispute_and_does_not_overrule_what_came_later(project):
    dispute(project, "d0")
    shown = case_at(project.workspace, 0, reviewer="lead")
    assert shown.opinions == {"first": "sport", "second": "money"}
    project.answer(project.case("d0"), "a", reviewer="third")
    project.answer(shown, "b")
    assert project.next(mode="settle")[0].opinions == {"third": "a", "lead": "b"}


def test_changing_a_token_beside_a_served_one_overrules_the_tag_that_was_shown():
    project = Project.create(None, [{"id": "s", "tokens": ["a", "b"], "tags": ["X", "X"]}], encoder=None)
    project.answer(project.case("s", [0]), ["Y"], reviewer="first")
    project.retag(project.next(reviewer="second")[0], [(0, 1, "Z")])
    assert project.case("s").tags == ["Z", "X"]
