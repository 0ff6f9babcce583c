"""Stretches of a file that were labelled worse than the rest, as when annotators take it in turns."""

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Bools, Floats, Ints
from regild.models.label_noise.model import ASSUMED_ERROR_RATE
from regild.models.label_noise.prior import Prior

_REACH = 30  # rows on each side
_CHANCE = 3  # standard errors of likeness between neighbouring rows that are put down to chance


def carelessness(prior: Prior, labels: csr_array, judged: Bools) -> Floats:
    """For each row, the log of how much more often than usual the rows around it seem to be wrong.

    It is zero throughout if a row's neighbours say nothing about it, as in a shuffled file.
    """
    found, rows = np.zeros(len(judged), np.float32), np.flatnonzero(judged)
    if len(rows) <= 4 * _REACH:
        return found
    columns, labels = prior.labels[rows], labels[rows]
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    scores = csr_array((prior.scores[rows].clip(0, 1).ravel(), columns.clip(min=0).ravel(), starts), labels.shape)
    # How far the given label's score falls short of what the prior expects. A hard text lowers both alike.
    given, expected = scores.multiply(labels).sum(axis=1), scores.multiply(scores).sum(axis=1)
    shortfall = expected - given * expected.mean() / max(given.mean(), 1e-6)
    around = _around(shortfall, columns[:, 0])
    if_guessed = expected.mean() - scores.mean(axis=0) @ labels.mean(axis=0)
    if if_guessed > 0 and shortfall @ around > _CHANCE * np.linalg.norm(shortfall * around):
        guessed = around * (shortfall @ around) / (around @ around) / if_guessed
        found[rows] = np.log1p((guessed / ASSUMED_ERROR_RATE).clip(min=-0.5))
    return found


def _around(values: Floats, topics: Ints) -> Floats:
    """A sum over each row's neighbours, but not those on its topic: in a sorted file they share its difficulties."""
    totals = np.zeros_like(values)
    for distance in range(1, _REACH):
        weights = (topics[distance:] != topics[:-distance]) * np.float32(_REACH - distance)
        totals[distance:] += weights * values[:-distance]
        totals[:-distance] += weights * values[distance:]
    return totals
