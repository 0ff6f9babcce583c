"""Which units an audit draws.

Units are cut into strata by score and label, and each stratum has a weight. Draws are made one after another, without
replacement, with a chance in proportion to the weight. So poor scores cost width, not coverage.
"""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats, Ints

_MOST_BANDS, _DRAWS_PER_BAND, _DRAWS_PER_STRATUM = 8, 40, 20
# An upper bound on rare errors is only as good as the least chance of a draw, and a target waits on that bound.
_PLANNED_EVEN_SHARE, _WATCHED_EVEN_SHARE = 0.5, 0.7
_NEYMAN_SHARE = 0.3
_TOP_SHARE = 0.1  # ranks within about this share of the top count alike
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


def stratify(scores: Floats, labels: Ints, planned: int | None = None) -> tuple[Ints, Design]:
    """The units in order of stratum, and the strata, for `planned` draws or for an open-ended audit."""
    scores = np.clip(np.nan_to_num(scores.astype(np.float64), nan=0.5), 0, 1)
    order = np.argsort(scores, kind="stable")
    effort = _effort(scores[order], _WATCHED_EVEN_SHARE if planned is None else _PLANNED_EVEN_SHARE)
    count = _MOST_BANDS if planned is None else int(np.clip(planned // _DRAWS_PER_BAND, 1, _MOST_BANDS))
    strata: Ints = ((np.cumsum(effort) - effort / 2) * count).astype(np.int64)
    if planned is not None:
        strata = _split_by_label(strata, labels[order], effort * planned)
        regrouped = np.argsort(strata, kind="stable")
        order, strata, effort = order[regrouped], strata[regrouped], effort[regrouped]
    starts = np.flatnonzero(np.diff(strata, prepend=-1))
    sizes = np.diff(starts, append=len(strata))
    weights = np.add.reduceat(effort, starts) / sizes
    if planned is not None:
        # A stratum that is drawn from heavily runs low, and needs more weight to get its share.
        weights = -np.log1p(-np.minimum(weights * planned, _LARGEST_SHARE))
    return order, Design(sizes, weights / weights.min())


def _effort(ranked: Floats, even_share: float) -> Floats:
    """Each unit's share of the draws, by rising score.

    Neyman's rule draws where the outcome is least certain. But scores that have seen no answer can be far too low, so
    their order is trusted more than their values, and `even_share` of the draws ignore them.
    """
    trusted = np.clip(ranked, 1e-9, _SUREST)
    spread = np.sqrt(trusted * (1 - trusted))
    by_rank = 1 / (_TOP_SHARE + 1 - np.searchsorted(ranked, ranked) / len(ranked))
    guided = _NEYMAN_SHARE * spread / spread.sum() + (1 - _NEYMAN_SHARE) * by_rank / by_rank.sum()
    effort: Floats = even_share / len(ranked) + (1 - even_share) * guided
    return effort


def _split_by_label(bands: Ints, labels: Ints, expected_draws: Floats) -> Ints:
    """Systematic errors fool a model, but they follow the label. So a label that is common in a band stands alone."""
    width = int(labels.max()) + 1
    draws = np.bincount(bands * width + labels, expected_draws, (bands[-1] + 1) * width).reshape(-1, width)
    alone = draws >= _DRAWS_PER_STRATUM
    # The other labels share a stratum. If that would be too small, they join the smallest that stands alone.
    enough = (draws * ~alone).sum(axis=1) >= _DRAWS_PER_STRATUM
    others = np.where(enough, width, np.where(alone, draws, np.inf).argmin(axis=1))
    strata: Ints = bands * (width + 1) + np.where(alone[bands, labels], labels, others[bands])
    return strata


def draw_strata(design: Design, count: int, rng: np.random.Generator, audits: int = 1) -> Ints:
    """The stratum of each of `count` draws, with a row for each of some independent audits."""
    left, rows = np.tile(design.sizes.astype(np.float64), (audits, 1)), np.arange(audits)
    strata = np.empty((count, audits), np.int64)
    for chosen, luck in zip(strata, rng.random((count, audits, 1)), strict=True):
        ends = np.cumsum(left * design.weights, axis=1)
        chosen[:] = (ends > luck * ends[:, -1:]).argmax(axis=1)
        left[rows, chosen] -= 1
    return strata.T


def draw(design: Design, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Each draw's stratum, and its place in the order that `stratify` gave."""
    strata = draw_strata(design, count, rng)[0]
    places, starts = np.empty_like(strata), np.cumsum(design.sizes) - design.sizes
    for stratum, (start, size) in enumerate(zip(starts, design.sizes, strict=True)):
        mine = strata == stratum
        places[mine] = start + rng.choice(size, mine.sum(), replace=False)
    return strata, places


def chances(design: Design, strata: Ints) -> Chances:
    drawn = design.weights[strata]
    left = design.sizes @ design.weights - (np.cumsum(drawn, -1) - drawn)
    return Chances(design.weights.min() / left, design.weights.min() / drawn)
