"""The closed forms for label sets, against a sum over every set."""

from itertools import product

import numpy as np
import pytest

from regild.models.label_noise.posterior import ASSUMED_SLIP_RATE, LabelSets

UNITS = 300
every_case = pytest.mark.parametrize(("size", "seed"), list(product([1, 2, 5], range(4))))


def random_case(size, seed):
    rng = np.random.default_rng(seed)
    given, other = (rng.random((2, UNITS, size)) < 0.3).astype("f4")
    return rng.normal(-1, 3, (UNITS, size)), rng.normal(0, 3, 3), given, other


def enumerated(logits, bonuses, given):
    """Every set, and units by sets: its chance."""
    sets = np.array(list(product([0, 1], repeat=logits.shape[1])))
    sizes, is_given = sets.sum(axis=1), (given[:, None] == sets).all(axis=2)
    weights = np.exp(logits @ sets.T + bonuses[0] * (sizes == 0) + bonuses[1] * (sizes == 1) + bonuses[2] * is_given)
    return sets, weights / weights.sum(axis=1, keepdims=True)


@every_case
def test_the_chance_of_each_set(size, seed):
    logits, bonuses, given, _ = random_case(size, seed)
    sets, chances = enumerated(logits, bonuses, given)
    found = [LabelSets(logits, bonuses, given).of(np.tile(each, (UNITS, 1))) for each in sets]
    assert np.transpose(found) == pytest.approx(chances)


@every_case
def test_the_best_other_set_is_the_likeliest(size, seed):
    logits, bonuses, given, _ = random_case(size, seed)
    sets, chances = enumerated(logits, bonuses, given)
    belief = LabelSets(logits, bonuses, given)
    best = np.where((given[:, None] == sets).all(axis=2), 0, chances).max(axis=1)
    assert belief.of(belief.best_other(given, np.ones(given.shape, bool))) == pytest.approx(best)


@every_case
def test_the_gradient_matches_small_steps(size, seed):
    logits, bonuses, given, truth = random_case(size, seed)

    def loss(step):
        return -np.log(LabelSets(logits + step[:size], bonuses + step[size:], given).of(truth))

    slopes = [(loss(step) - loss(-step)) / 2e-5 for step in 1e-5 * np.eye(size + 3)]
    assert np.hstack(LabelSets(logits, bonuses, given).misses(truth)) == pytest.approx(np.transpose(slopes), abs=1e-5)


def test_an_answer_is_weighed_by_bayes_rule():
    logits, bonuses, given, answers = random_case(5, 0)
    sets, chances = enumerated(logits, bonuses, given)
    slips = ASSUMED_SLIP_RATE / 4 + ASSUMED_SLIP_RATE * (answers == given)
    chances *= np.where(answers[:, None] == sets, 1, slips[:, None]).prod(axis=2)
    right = chances[(answers[:, None] == sets).all(axis=2)] / chances.sum(axis=1)
    after = LabelSets(logits, bonuses, given).after(np.ones((UNITS, 1), bool), answers, given)
    assert after.of(answers) == pytest.approx(right, rel=1e-4)
