from collections import Counter

import numpy as np
import pytest
from simulation import accuracy, documents, mixtures, project_of, review, sentences
from sklearn.linear_model import LogisticRegression

from regild.methods.query import default
from regild.methods.query.shortlist import Shortlist, greedy_batch
from regild.methods.trainer import ANSWER_NOISE


@pytest.mark.parametrize(("make", "count"), [(documents, 10), (mixtures, 25), (sentences, 25)])
def test_each_task_is_learnt_from_no_labels(make, count):
    rows = make(200)
    project = project_of(rows)
    served = [(case.id, *case.positions) for _ in range(2) for case in review(project, rows, count)]
    assert len(set(served)) == 2 * count
    assert accuracy(project, make(60, seed=1)) > 0.9


def test_the_first_batch_covers_the_topics():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"t{n % 20}w{word}" for word in rng.permutation(8)[:5]) for n in range(400)]
    project = project_of([{"id": str(n), "text": text, "gold": ""} for n, text in enumerate(texts)])
    assert len({int(case.id) % 20 for case in project.next(20, mode="learn")}) >= 19  # a random batch has about 13


def test_with_one_class_so_far_it_looks_elsewhere_and_is_not_certain():
    rows = documents(150)
    project = project_of(rows)
    project.answer_all((project.case(f"d{number}"), "sport") for number in range(0, 15, 3))
    [prediction] = project.predict(["shares bank profit"])
    assert prediction.label == "sport"
    assert prediction.confidence < 0.9
    assert all(int(case.id[1:]) % 3 for case in project.next(2, mode="learn"))


def test_a_topic_that_is_added_midway_is_asked_about_and_learnt():
    rows, later = documents(150), documents(60, ("cooking", "sport", "money"), seed=1, prefix="n")
    project = project_of(rows)
    review(project, rows, 30)
    project.add([{"id": row["id"], "text": row["text"]} for row in later])
    gold = {row["id"]: row["gold"] for row in rows + later}
    assert Counter(gold[case.id] for case in review(project, rows + later, 4))["cooking"] >= 2
    assert accuracy(project, documents(40, ("cooking", "science"), seed=2)) > 0.9


def test_every_unit_is_served_once_even_one_at_a_time():
    rows = documents(25)
    project = project_of(rows)
    served = [case.id for _ in range(27) for case in review(project, rows, 1)]
    assert sorted(served) == sorted(row["id"] for row in rows)


def test_the_same_seed_and_answers_give_the_same_order():
    rows = documents(120, stray=3)
    first, second = (
        [case.id for _ in range(3) for case in review(each, rows, 7)] for each in map(project_of, [rows] * 2)
    )
    assert first == second


def test_pages_like_the_uninformative_ones_come_last():
    rows = documents(90) + [
        {"id": f"junk{number}", "text": f"please log in with your password to continue, code {number}", "gold": "sport"}
        for number in range(30)
    ]
    project = project_of(rows)
    project.exclude([project.case("junk0"), project.case("junk1")])
    served = [case.id for _ in range(3) for case in review(project, rows, 30)]
    assert not [name for name in served if name.startswith("junk")]
    assert len(project.next(50, mode="learn")) == 28


def test_a_case_shows_the_guess_and_similar_labelled_items():
    rows = documents(120)
    project = project_of(rows)
    review(project, rows, 20)
    gold, cases = {row["id"]: row["gold"] for row in rows}, project.next(10, mode="learn")
    assert [case.suggestion for case in cases] == [gold[case.id] for case in cases]
    assert all(case.score == pytest.approx(1 - case.confidence) for case in cases)
    assert all(case.suggestion in case.reasons[0] for case in cases)
    assert any(case.neighbours and case.neighbours[0].label == case.suggestion for case in cases)


def test_a_chosen_model_drives_the_default_strategy():
    rows = documents(120)
    project = project_of(rows, model=LogisticRegression(C=10))
    for _ in range(2):
        review(project, rows, 15)
    assert accuracy(project, documents(30, seed=1)) > 0.9


def test_screening_a_large_pool_keeps_the_doubtful_units(monkeypatch):
    rows, picks = documents(900, stray=4), []
    for exact in (900, 300):
        monkeypatch.setattr(default, "_EXACT", exact)
        monkeypatch.setattr(default, "_SKETCH", 300)
        project = project_of(rows)
        project.answer_all((project.case(row["id"]), row["gold"]) for row in rows[:60])
        picks.append(np.mean([case.score for case in project.next(20, mode="learn")]))
    assert picks[1] > 0.9 * picks[0]


def test_the_greedy_batch_equals_brute_force():
    rng = np.random.default_rng(0)
    vectors, doubts = rng.normal(size=(40, 12)), rng.random(40).astype(np.float32)
    covariance = (vectors @ vectors.T / 12).astype(np.float32)

    def doubt_left(picks):
        known = covariance[np.ix_(picks, picks)] + ANSWER_NOISE * np.eye(len(picks))
        return doubts @ np.diag(covariance - covariance[:, picks] @ np.linalg.solve(known, covariance[picks]))

    expected = []
    for _ in range(8):
        expected.append(min(set(range(40)) - set(expected), key=lambda unit: doubt_left([*expected, unit])))
    assert greedy_batch(covariance, doubts, 8).tolist() == expected


def test_a_shortlist_learns_from_answers_as_a_new_fit_would():
    rng = np.random.default_rng(0)
    vectors, targets = rng.normal(size=(30, 8)), rng.random((12, 3))
    prior, numbers = vectors @ vectors.T / 8, np.arange(30)
    first = Shortlist(numbers, np.zeros((30, 3)), prior).given(numbers < 5, targets[:5])
    second = first.given(first.units < 12, targets[5:])
    weights = np.linalg.solve(prior[:12, :12] + ANSWER_NOISE * np.eye(12), prior[:12, 12:]).T
    assert second.units.tolist() == list(range(12, 30))
    assert second.scores == pytest.approx(weights @ targets, abs=1e-5)
    assert second.covariance == pytest.approx(prior[12:, 12:] - weights @ prior[:12, 12:], abs=1e-5)


def test_single_cases_seldom_wait_for_a_fit_and_come_in_a_fixed_order(monkeypatch):
    rows, fits, rank = documents(400, stray=3), [], default.VarianceReduction.rank
    monkeypatch.setattr(
        default.VarianceReduction, "rank", lambda self, state: fits.append(len(state.labelled)) or rank(self, state)
    )
    orders = []
    for project in map(project_of, [rows] * 2):
        project.answer_all((project.case(row["id"]), row["gold"]) for row in rows[:100])
        fits.clear()
        orders.append([case.id for _ in range(110) for case in review(project, rows, 1)])
        assert fits == [100, 200]
    assert orders[0] == orders[1]
    project.answer(project.next(mode="learn")[0], "cooking")  # a new label is beyond the shortlist
    for _ in range(12):
        review(project, rows, 1)
    assert fits == [100, 200, 220]
