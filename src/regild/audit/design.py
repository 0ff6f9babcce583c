"""Which units an audit draws.

Units are cut into strata by score, and each stratum has a weight. Draws are made one after another, without
replacement, with a chance in proportion to the weight. Scores only set the weights: poor ones cost width, not coverage.
"""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats, Ints

_MOST_STRATA = 12
_DRAWS_PER_STRATUM = 30
_WATCHED_STRATA = 8
# Scores are trusted only so far: every unit is taken to have this share of the average risk.
_PLANNED_DOUBT = 0.25
_WATCHED_DOUBT = 1.0
_SUREST = 0.9
_LARGEST_SHARE = 0.99


class Design(NamedTuple):
    """One entry for each stratum, from the lowest scores to the highest."""

    sizes: Ints
    weights: Floats


class Chances(NamedTuple):
    """One entry for each draw."""

    least: Floats  # the smallest chance that any unit had of being this draw
    worth: Floats  # `least` over the drawn unit's own chance, so at most 1


def stratify(scores: Floats, planned: int | None = None) -> tuple[Ints, Design]:
    """The units by rising score, and the strata that cut that order, for `planned` draws or for an open-ended audit."""
    scores = np.clip(np.nan_to_num(scores.astype(np.float64), nan=0.5), 0, 1)
    order = np.argsort(scores, kind="stable")
    ranked = scores[order]
    count = _WATCHED_STRATA if planned is None else int(np.clip(planned // _DRAWS_PER_STRATUM, 1, _MOST_STRATA))
    doubt = _WATCHED_DOUBT if planned is None else _PLANNED_DOUBT
    mean = float(np.clip(ranked.mean(), 1e-9, 1 - 1e-9))
    # Neyman's rule: draw where the outcome is least certain.
    trusted = np.minimum(ranked, _SUREST)
    spread = np.sqrt(trusted * (1 - trusted) + doubt * mean * (1 - mean))
    shares = np.cumsum(spread) / spread.sum()
    edges = np.unique([0, *np.searchsorted(shares, np.arange(1, count) / count), len(ranked)])
    sizes = np.diff(edges)
    weights = np.add.reduceat(spread, edges[:-1]) / sizes
    if planned is not None:
        # A stratum that is drawn from heavily runs low, and needs more weight to get its share.
        weights = -np.log1p(-np.minimum(weights * planned / spread.sum(), _LARGEST_SHARE))
    return order, Design(sizes, weights / weights.min())


def draw_strata(design: Design, count: int, rng: np.random.Generator, runs: tuple[int, ...] = ()) -> Ints:
    """The stratum of each of `count` draws. Each unit waits an exponential time, and the first to arrive are drawn."""
    strata = np.repeat(np.arange(len(design.sizes)), np.minimum(design.sizes, count))
    arrivals = [
        np.cumsum(rng.exponential(size=(*runs, min(size, count))) / (size - np.arange(min(size, count))), -1) / weight
        for size, weight in zip(design.sizes, design.weights, strict=True)
    ]
    return strata[np.argsort(np.concatenate(arrivals, -1), -1, kind="stable")[..., :count]]


def draw(design: Design, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each draw's stratum, and its place in the order that `stratify` gave."""
    strata = draw_strata(design, count, rng)
    places, starts = np.empty_like(strata), np.cumsum(design.sizes) - design.sizes
    for stratum, (start, size) in enumerate(zip(starts, design.sizes, strict=True)):
        mine = strata == stratum
        places[mine] = start + rng.choice(size, mine.sum(), replace=False)
    return strata, places


def chances(design: Design, strata: Ints) -> Chances:
    drawn = design.weights[strata]
    left = design.sizes @ design.weights - (np.cumsum(drawn, -1) - drawn)
    return Chances(design.weights.min() / left, design.weights.min() / drawn)
