"""Accuracy and F1 on a test sample, with intervals. Items are resampled whole, as a sentence's tokens go together."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.targets import Labels, agree, is_multi_label

_RESAMPLES = 400
_Z = 1.96


@dataclass(frozen=True)
class Resampled:
    """In each array, row 0 is for the sample itself and the others are for its resamples."""

    accuracy: Floats  # the share of units whose whole label is right
    micro_f1: Floats
    macro_f1: Floats  # over the labels that the sample has or that were predicted
    hits: Floats  # by label, like the rest
    claimed: Floats
    actual: Floats

    @classmethod
    def of(cls, truth: Labels, guesses: Labels, items: Ints, width: int) -> "Resampled":
        """The same items always give the same resamples, so two models can be compared pair by pair."""
        places = np.unique(items, return_inverse=True)[1]
        count = int(places.max()) + 1
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        weights = np.vstack([np.ones(count), draws]).astype(np.float32)[:, places]
        wanted, given = _marks(truth, width), _marks(guesses, width)
        hits, claimed, actual = (np.asarray(weights @ marks, float) for marks in (wanted * given, given, wanted))
        used = claimed + actual
        return cls(
            weights @ agree(truth, guesses) / weights.sum(axis=1, dtype=float),
            ratio(2 * hits.sum(axis=1), used.sum(axis=1)),
            ratio(ratio(2 * hits, used).sum(axis=1), (used > 0).sum(axis=1)),
            hits,
            claimed,
            actual,
        )


def ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    return np.asarray(top / np.maximum(bottom, 1))


def interval(values: Floats, count: float) -> tuple[float, float, float]:
    """(value, low, high): Wilson's 95% interval, for as many independent trials as would vary as the resamples do.

    Resamples alone would claim certainty when the sample has no mistake. `count` is the most trials that it may claim.
    """
    value, variance = float(values[0]), float(values[1:].var())
    if not count:
        return value, 0.0, 1.0
    trials = min(count, value * (1 - value) / variance) if variance > 0 and 0 < value < 1 else count
    middle = (value + _Z**2 / (2 * trials)) / (1 + _Z**2 / trials)
    reach = _Z * np.sqrt(value * (1 - value) / trials + _Z**2 / (4 * trials**2)) / (1 + _Z**2 / trials)
    return value, float(np.clip(middle - reach, 0, value)), float(np.clip(middle + reach, value, 1))


def gain(before: Floats, after: Floats, count: int) -> tuple[float, float, float]:
    """(value, low, high) of a paired difference. Each bound holds with 95% confidence."""
    differences = after - before
    # As if one more unit had been changed, so that two models that agree on a small sample are not proved equal.
    reach = 1.645 * float(np.sqrt(differences[1:].var() + 1 / count**2))
    return float(differences[0]), float(differences[0] - reach), float(differences[0] + reach)


def _marks(labels: Labels, width: int) -> csr_array:
    if is_multi_label(labels):
        return csr_array(labels.astype(np.float32))
    return csr_array((np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1)), (len(labels), width))
