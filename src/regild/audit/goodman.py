"""Intervals for the shares of several categories that hold all at once."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from regild.arrays import Floats, Ints


def goodman(counts: Sequence[int] | Ints, confidence: float = 0.95) -> tuple[Floats, Floats]:
    """Goodman's lower and upper bounds, from the counts in a uniform sample."""
    seen = np.asarray(counts, np.float64)
    total = seen.sum()
    quantile = NormalDist().inv_cdf(1 - (1 - confidence) / (2 * len(seen))) ** 2
    reach = np.sqrt(quantile * (quantile + 4 * seen * (total - seen) / max(total, 1)))
    centre, scale = 2 * seen + quantile, 2 * (total + quantile)
    return np.clip((centre - reach) / scale, 0, 1), np.clip((centre + reach) / scale, 0, 1)
