"""The interval for an audit whose size was fixed in advance.

Given how many draws fell in each stratum, they are a stratified random sample. The interval inverts a score test:
each candidate total is judged by the variance and skewness that it would itself imply. So a large stratum in which
no error was seen still counts for the errors that it could hide, which a normal interval forgets.
"""

from statistics import NormalDist

import numpy as np

from regild.arrays import Floats, Ints

_HALVINGS = 30
# Counts move in steps. Allowing half a step would match an exact interval, and none would match a mid-p interval.
_STEP_ALLOWANCE = 0.25
_ROUNDING = 1e-3


def lower_bound(sizes: Ints, drawn: Ints, wrong: Ints, tail: float, weights: Floats | float = 1.0) -> Floats:
    """Too high with chance about `tail`. The last axis is the stratum, and any others are separate audits.

    With `weights`, it bounds the weighted sum of the strata's totals.
    """
    z = NormalDist().inv_cdf(1 - tail)
    seen = wrong / np.maximum(drawn, 1)
    masses = sizes * weights
    stands_for = masses / np.maximum(drawn, 1)
    # One more error in a stratum's sample stands for this many among its undrawn units.
    step = stands_for * (1 - drawn / np.maximum(sizes, 1))
    spread = masses * step * (1 + 1 / np.maximum(drawn, 1))  # a rate fitted to few draws understates the variance

    def likeliest_rates(pull: Floats) -> Floats:
        """The most likely rates among those with one total. The harder the pull, the lower that total."""
        a = pull[..., None] * step
        rates = 2 * seen / (1 + a + np.sqrt(np.maximum((1 + a) ** 2 - 4 * a * seen, 0)))
        capped: Floats = np.minimum(rates, seen)
        return capped

    kept, refused = np.full(seen.shape[:-1], -25.0), np.full(seen.shape[:-1], 25.0)  # logarithms of the pull
    for _ in range(_HALVINGS):
        middle = (kept + refused) / 2
        rates = likeliest_rates(np.exp(middle))
        parts = spread * rates * (1 - rates)
        variance = np.maximum(parts.sum(-1), 1e-300)
        skew = (parts * (1 - 2 * rates) * (step - weights)).sum(-1) / variance
        normal = z * np.sqrt(variance)
        allowed = np.maximum(normal + skew * (z * z - 1) / 6, normal / 2)
        allowed += _STEP_ALLOWANCE * (parts * stands_for).sum(-1) / variance
        too_low = (masses * (seen - rates)).sum(-1) > allowed + _ROUNDING
        kept, refused = np.where(too_low, kept, middle), np.where(too_low, middle, refused)
    total = (masses * likeliest_rates(np.exp(refused))).sum(-1)
    bound: Floats = np.round(np.maximum(total, (weights * wrong).sum(-1)))
    return bound


def upper_bound(sizes: Ints, drawn: Ints, wrong: Ints, tail: float, weights: Floats | float = 1.0) -> Floats:
    bound: Floats = np.sum(sizes * weights) - lower_bound(sizes, drawn, drawn - wrong, tail, weights)
    return bound
