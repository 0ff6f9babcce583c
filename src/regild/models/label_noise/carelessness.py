"""Stretches of a file that were labelled worse than the rest, as when annotators take it in turns."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import LabelSpace
from regild.models.label_noise.group_rates import group_rates
from regild.models.label_noise.prior import ASSUMED_ERROR_RATE, Prior
from regild.models.label_noise.visible_errors import compare, estimate
from regild.parallel import map_threads

_GROUP_SAMPLE, _FALSE_ALARMS = 100_000, 0.1
_CHUNK = 20_000
_REACH = 30  # rows on each side
_CHANCE = 3  # standard errors of likeness between neighbouring rows that are put down to chance


def carelessness(prior: Prior, labels: csr_array, judged: Bools) -> Floats:
    """For each row, the log of how much more often than usual the rows around it seem to be wrong.

    It is zero throughout if a row's neighbours say nothing about it, as in a shuffled file.
    """
    found, rows = np.zeros(len(judged), np.float32), np.flatnonzero(judged)
    if len(rows) <= 4 * _REACH:
        return found
    given, expected, guessed_right = _fits(prior, labels, rows)
    # How far the given label's score falls short of what the prior expects. A hard text lowers both alike.
    shortfall = expected - given * expected.mean() / max(given.mean(), 1e-6)
    around, if_guessed = _around(shortfall, prior.labels[rows, 0]), expected.mean() - guessed_right.mean()
    if if_guessed > 0 and shortfall @ around > _CHANCE * np.linalg.norm(shortfall * around):
        guessed = around * (shortfall @ around) / (around @ around) / if_guessed
        found[rows] = np.log1p((guessed / ASSUMED_ERROR_RATE).clip(min=-0.5))
    return found


def _fits(prior: Prior, labels: csr_array, rows: Ints) -> Floats:
    """The score of each row's given labels, of those that the prior expects, and of labels guessed at random."""
    shares = labels[rows].mean(axis=0)

    def fits(chunk: Ints) -> Floats:
        columns, scores = prior.labels[chunk], prior.scores[chunk].clip(0, 1)
        owners, own = labels[chunk].tocoo().coords
        given = np.bincount(owners, _dots(columns[owners] == own[:, None], scores[owners]), len(chunk))
        return np.stack([given, _dots(scores, scores), _dots(shares[columns], scores)], dtype=np.float32)

    return np.hstack(list(map_threads(fits, np.array_split(rows, 1 + len(rows) // _CHUNK))))


def _dots(left: Floats | Bools, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def _around(values: Floats, topics: Ints) -> Floats:
    """A sum over each row's neighbours, but not those on its topic: in a sorted file they share its difficulties."""
    totals = np.zeros_like(values)
    for distance in range(1, _REACH):
        weights = (topics[distance:] != topics[:-distance]) * np.float32(_REACH - distance)
        totals[distance:] += weights * values[:-distance]
        totals[:-distance] += weights * values[distance:]
    return totals


def group_carelessness(
    prior: Prior, space: LabelSpace, given: Ints, judged: Bools, groups: Ints, copies: Ints
) -> Floats:
    """For each group, such as an annotator's rows, the log of how much more often than the others it seems wrong.

    It is zero unless that is beyond chance.
    """
    units = np.flatnonzero(judged & (given >= 0))
    units = units[:: 1 + len(units) // _GROUP_SAMPLE]
    if len(units) <= 4 * _REACH:
        return np.zeros(0, np.float32)
    disputes = compare(prior.labels[units], prior.scores[units], space.matrix(given[units]), space.exclusive)
    found = group_rates(disputes, estimate(disputes), groups[units], copies[units])
    odds = logit(found.rate.clip(0.02, 0.9)) - logit(found.others.clip(0.02, 0.9))
    return np.asarray(odds.clip(0) * (found.p_values * (found.judged > 0).sum() < _FALSE_ALARMS), np.float32)
