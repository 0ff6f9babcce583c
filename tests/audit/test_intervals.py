from itertools import permutations, product

import numpy as np
import pytest
from scipy.stats import binomtest, hypergeom

from regild.audit import confidence_sequence, fixed_sample
from regild.audit.design import Design, chances, draw, draw_strata, stratify
from regild.audit.forecast import forecast
from regild.audit.goodman import goodman
from regild.audit.shares import percent

TAIL = 0.025
SIZE = 20_000


def corpus(kind):
    """(scores, wrong)"""
    rng = np.random.default_rng(1)
    risk = rng.beta(0.1, 1.5, SIZE)
    scores, chance = {
        "calibrated": (risk, risk),
        "useless": (risk, 0.3),
        "backwards": (1 - risk, risk),
        "rare errors hide under low scores": (risk, 0.004 * (risk < 0.01)),
        "rare errors everywhere": (risk / 20, risk / 20 + 0.002),
        "clean": (risk, 0),
        "all wrong": (risk, 1),
    }[kind]
    return scores, rng.random(SIZE) < chance


KINDS = [
    "calibrated",
    "useless",
    "backwards",
    "rare errors hide under low scores",
    "rare errors everywhere",
    "clean",
    "all wrong",
]


@pytest.mark.parametrize("count", [60, 500])
@pytest.mark.parametrize("kind", KINDS)
def test_a_planned_interval_holds_whatever_the_scores(kind, count):
    scores, wrong = corpus(kind)
    rng = np.random.default_rng(0)
    order, design = stratify(scores, np.arange(SIZE) % 3, count)
    strata = draw_strata(design, count, rng, 2000)
    drawn = np.stack([(strata == stratum).sum(1) for stratum in range(len(design.sizes))], 1)
    errors = np.add.reduceat(wrong[order].astype(int), np.cumsum(design.sizes) - design.sizes)
    seen = rng.hypergeometric(errors, design.sizes - errors, drawn)
    low, high = (
        bound(design.sizes, drawn, seen, TAIL) for bound in (fixed_sample.lower_bound, fixed_sample.upper_bound)
    )
    assert np.mean((low <= wrong.sum()) & (wrong.sum() <= high)) >= 0.94


@pytest.mark.parametrize("kind", KINDS)
def test_a_watched_interval_holds_at_every_look_whatever_the_scores(kind):
    scores, wrong = corpus(kind)
    rng = np.random.default_rng(0)
    order, design = stratify(scores, np.arange(SIZE) % 3)
    strata = draw_strata(design, 400, rng, 400)
    places, starts = np.empty_like(strata), np.cumsum(design.sizes) - design.sizes
    for audit, stratum in product(range(400), range(len(starts))):
        mine = strata[audit] == stratum
        places[audit, mine] = starts[stratum] + rng.choice(design.sizes[stratum], mine.sum(), replace=False)
    hits, (least, worth) = wrong[order[places]], chances(design, strata)
    draws = confidence_sequence.Draws(least, worth * hits, np.cumsum(hits, 1) - hits)
    for evidence in (confidence_sequence.evidence_below, confidence_sequence.evidence_above):
        assert np.mean(evidence(draws, wrong.sum(), SIZE) >= -np.log(TAIL)) <= TAIL


@pytest.mark.parametrize(("size", "count"), [(20_000, 400), (800, 400), (5000, 50), (60, 59)])
def test_one_stratum_covers_every_true_count(size, count):
    seen = np.arange(count + 1)[:, None]
    arguments = np.array([size]), np.full_like(seen, count), seen, TAIL
    totals = np.unique(np.geomspace(1, size, 25).astype(int))[:, None]
    covered = (fixed_sample.lower_bound(*arguments) <= totals) & (totals <= fixed_sample.upper_bound(*arguments))
    assert (hypergeom.pmf(seen.T, size, totals, count) * covered).sum(1).min() >= 0.94


@pytest.mark.parametrize("seen", [0, 1, 5, 100, 500, 1000])
def test_one_stratum_is_close_to_the_exact_binomial_interval(seen):
    arguments = np.array([10**8]), np.array([1000]), np.array([seen]), TAIL
    bounds = fixed_sample.lower_bound(*arguments) / 10**8, fixed_sample.upper_bound(*arguments) / 10**8
    assert bounds == pytest.approx(binomtest(seen, 1000).proportion_ci(), abs=0.0005)


def test_a_stratum_with_no_draw_could_hold_anything_and_one_drawn_whole_is_known():
    arguments = np.array([50, 20]), np.array([0, 20]), np.array([0, 7]), TAIL
    assert (fixed_sample.lower_bound(*arguments), fixed_sample.upper_bound(*arguments)) == (7, 57)


def test_draws_are_made_with_the_chances_that_they_claim():
    design, rng = Design(np.array([3, 1]), np.array([1.0, 4.0])), np.random.default_rng(0)
    pairs = [tuple(draw(design, 2, rng)[1]) for _ in range(4000)]
    for pair in permutations(range(4), 2):
        least, worth = chances(design, np.array(pair) // 3)
        assert pairs.count(pair) / len(pairs) == pytest.approx(np.prod(least / worth), abs=0.02)
    assert chances(design, np.array([1, 0])).least == pytest.approx([1 / 7, 1 / 3])


@pytest.mark.parametrize("scores", [[0.0], [1.0] * 9, [0.0] * 500, [np.nan, np.inf, -3, 40, 0.2] * 40])
@pytest.mark.parametrize("planned", [None, 1])
def test_every_unit_can_be_drawn_whatever_its_score(scores, planned):
    order, design = stratify(np.array(scores), np.zeros(len(scores), int), planned)
    places = draw(design, len(scores), np.random.default_rng(0))[1]
    assert sorted(order[places]) == list(range(len(scores)))
    assert np.isfinite(design.weights).all()


def test_a_clean_watched_sample_gives_a_bound_near_the_least_that_any_method_could():
    draws = confidence_sequence.Draws(1 / (SIZE - np.arange(500)), np.zeros(500), np.zeros(500))
    exact = binomtest(0, 500).proportion_ci().high * SIZE
    assert confidence_sequence.lower_bound(draws, 0, SIZE, SIZE, TAIL) == 0
    assert exact < confidence_sequence.upper_bound(draws, 0, SIZE, SIZE, TAIL) < 1.4 * exact


def test_goodman_is_wilson_with_the_risk_split_between_the_categories():
    counts = np.array([5, 11, 19, 30, 58, 67, 92, 118, 173, 297])
    low, high = goodman(counts, 0.9)
    for count, bounds in zip(counts, zip(low, high, strict=True), strict=True):
        assert bounds == pytest.approx(binomtest(int(count), 870).proportion_ci(0.99, method="wilson"))


def test_the_forecast_fixes_first_only_while_there_is_too_much_left():
    common = {"unreviewed": 50_000, "allowed": 500, "allowed_per_find": 0, "evidence": 0, "tail": TAIL}
    dirty, clean = forecast(remaining=2000, hit_rate=0.8, **common), forecast(remaining=0, hit_rate=0.001, **common)
    assert dirty.fixes > 1500 / 0.8
    assert clean.fixes == 0
    assert np.log(1 / TAIL) / 0.01 < clean.audits < 1000


@pytest.mark.parametrize(
    ("share", "words"),
    [(0, "0%"), (1, "100%"), (0.5, "50%"), (0.1234, "12.3%"), (0.00042, "0.042%"), (0.9999, "99.9%"), (0.00999, "1%")],
)
def test_percent(share, words):
    assert percent(share) == words
