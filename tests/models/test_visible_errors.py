import numpy as np
import pytest
from scipy.sparse import csr_array

from regild.models.label_noise.group_rates import group_rates
from regild.models.label_noise.visible_errors import best_labels, compare, estimate


def simulated(rng, size, rates, sharpness=6.0):
    """(disputes, which labels are wrong), with a calibrated model of the true label."""
    logits = rng.normal(size=(size, 5)) * np.reshape(sharpness, (-1, 1))
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    truth = (chances.cumsum(axis=1) < rng.random((size, 1))).sum(axis=1).clip(max=4)
    wrong = rng.random(size) < rates
    given = np.where(wrong, (truth + rng.integers(1, 5, size)) % 5, truth)
    return compare(*best_labels(chances), csr_array(np.eye(5)[given]), True), wrong


@pytest.mark.parametrize("rate", [0, 0.05, 0.2, 0.4, 0.8])
def test_the_models_own_mistakes_are_not_counted(rate):
    disputes, wrong = simulated(np.random.default_rng(0), 10_000, rate)
    assert estimate(disputes).rate == pytest.approx(wrong.mean(), rel=0.1, abs=0.005)
    assert rate > 0 or disputes.disputed.mean() > 0.1


def test_sets_of_labels_are_compared_label_by_label():
    labels, scores = np.array([[0, 1]] * 4), np.array([[0.9, 0.8], [0.9, 0.1], [0.9, 0.1], [0.9, 0.7]])
    given = csr_array(np.array([[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 0, 0]]))
    disputes = compare(labels, scores, given, False)
    assert disputes.disputed.tolist() == [False, True, True, True]
    assert (disputes.surplus.tolist(), disputes.missing.tolist()) == ([-1, 1, 2, -1], [-1, -1, -1, 1])
    assert disputes.gap == pytest.approx([0, 0.4, 0.5, 0.2])


def test_a_careless_group_stands_out_and_one_with_harder_texts_does_not():
    groups = np.arange(6000) % 6
    rates, sharpness = np.where(groups == 0, 0.3, 0.05), np.where(groups == 1, 2.0, 6.0)
    disputes, _ = simulated(np.random.default_rng(0), 6000, rates, sharpness)
    assert disputes.disputed[groups == 1].mean() > 2 * disputes.disputed[groups == 2].mean()
    found = group_rates(disputes, estimate(disputes), groups, np.arange(6000))
    assert (found.p_values < 0.05).tolist() == [True] + [False] * 5
    assert (found.rate[0], found.others[0]) == pytest.approx((0.3, 0.05), abs=0.04)


def test_one_slip_in_many_copies_counts_once():
    disputes, _ = simulated(np.random.default_rng(0), 2000, 0.05)
    errors = estimate(disputes)
    groups = np.zeros(2000, int)
    groups[np.flatnonzero(disputes.disputed & (errors.doubt < 0.5))[:20]] = 1
    assert group_rates(disputes, errors, groups, np.arange(2000)).p_values[1] < 1e-6
    assert group_rates(disputes, errors, groups, np.where(groups, -1, np.arange(2000)) + 1).p_values[1] > 0.01
