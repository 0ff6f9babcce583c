"""How many labels look wrong before any answer, from a model that has not seen them.

A model and a label disagree when either is wrong. The model's mistakes thin out as it grows surer, and slips do not,
so the disagreement that is left among the surest units is the rate of slips. Errors that follow a rule are learnt by
the model, and errors on borderline texts look like its own mistakes, so neither is counted.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Bools, Floats, Ints
from regild.models.label_noise.prior import KEPT_LABELS, NONE, best_columns

_TRUSTED = 0.75  # the surest share of the units, from which the rate is estimated
_TRUSTED_OF_EACH = 0.3  # and at least this share of the units that read like each label
# The model's own mistakes grow as this power of a unit's rank. A set is many decisions, so there they start sooner.
_POWER, _SET_POWER = 3, 1.5
_POOLING = 10  # each label's rate is drawn towards the common one, as if by this many units
_ROUNDS = 30
_APPLIES = 0.5  # the score from which a label belongs to a set
_SELDOM = 0.1  # if a smaller share of the units has no label, the best label is always in the set
_CHUNK = 50_000


class Disputes(NamedTuple):
    """By unit: what a model that did not see its label makes of it."""

    likeliest: Ints  # the model's best label
    disputed: Bools
    margin: Floats  # how far the model is from changing its mind
    gap: Floats  # how much better its own choice scores than the given one
    surplus: Ints  # the given label that it would most like to take away, or NONE
    missing: Ints  # the label that it would most like to give, or NONE


class VisibleErrors(NamedTuple):
    rate: float
    doubt: Floats  # by unit: from 0 where the model is surest; it is trusted below 1
    own_mistakes: Floats  # by unit: the chance that the model disputes a right label
    shares: Floats  # by unit: its expected part of the visible errors, which sums to one if there are any


def best_labels(probabilities: Floats) -> tuple[Ints, Floats]:
    """A classifier's probabilities, as the labels and scores that `compare` takes."""
    labels = best_columns(probabilities, KEPT_LABELS)
    return labels, np.take_along_axis(probabilities, labels, axis=1)


def compare(labels: Ints, scores: Floats, given: csr_array, exclusive: bool) -> Disputes:
    """`labels` and `scores` are each unit's best, highest first, as in a `Prior`. Any other label scores zero."""
    never_empty = exclusive or (np.diff(given.indptr) == 0).sum() < _SELDOM * len(labels)
    chunks = (slice(start, start + _CHUNK) for start in range(0, max(len(labels), 1), _CHUNK))
    parts = (_compare(labels[rows], scores[rows], given[rows], exclusive, never_empty) for rows in chunks)
    return Disputes(*map(np.concatenate, zip(*parts, strict=True)))


def estimate(disputes: Disputes, exclusive: bool = True) -> VisibleErrors:
    """Fits the chance of a dispute as each label's rate of slips, plus the model's mistakes at that rank."""
    kinds, size = disputes.likeliest + 1, len(disputes.margin)
    if not size:
        return VisibleErrors(0.0, *np.zeros((3, 0)))
    doubt = np.minimum(
        _ranks(disputes.margin, np.zeros(size, int)) / _TRUSTED, _ranks(disputes.margin, kinds) / _TRUSTED_OF_EACH
    )
    trusted, sizes, rise = doubt < 1, np.bincount(kinds), doubt ** (_POWER if exclusive else _SET_POWER)
    weights = trusted * (1 - 0.7 * rise)  # disputes vary more where the model is less sure
    totals, disputed, rises = (np.bincount(kinds, weights * values) for values in (1, disputes.disputed, rise))
    together, squares, slope = (weights * rise) @ disputes.disputed, (weights * rise) @ rise, 0.0
    for _ in range(_ROUNDS):
        left = disputed - slope * rises
        rates = (left + _POOLING * left.sum() / totals.sum()) / (totals + _POOLING)
        slope = max(0.0, (together - rates @ rises) / squares) if size > _POOLING else 0.0
    rates = rates.clip(0, 1)
    rate = min(float(sizes @ rates / size), float(disputes.disputed.mean()))
    slips = np.maximum(rates[kinds], rate / 10)
    chances = disputes.disputed * slips / (slips + slope * rise + 1e-9)
    return VisibleErrors(rate, doubt, slope * rise, chances / max(chances.sum(), 1e-9))


def _compare(labels: Ints, scores: Floats, given: csr_array, exclusive: bool, never_empty: bool) -> Disputes:
    size, listed = len(labels), labels != NONE
    rows, owners = np.arange(size), np.repeat(np.arange(size), np.diff(given.indptr))
    matches = labels[owners] == given.indices[:, None]
    has, unlisted = np.zeros(labels.shape, bool), np.full(size, NONE)
    entries, places = np.nonzero(matches)
    has[owners[entries], places] = True
    absent = ~matches.any(axis=1)
    unlisted[owners[absent]] = given.indices[absent]

    wanted = np.zeros_like(listed) if exclusive else listed & (scores >= _APPLIES)
    wanted[:, 0] |= listed[:, 0] & never_empty
    lacking, spare = wanted & ~has, has & ~wanted
    first, last = lacking.argmax(axis=1), labels.shape[1] - 1 - spare[:, ::-1].argmax(axis=1)
    missing = np.where(lacking.any(axis=1), labels[rows, first], NONE)
    surplus = np.where((unlisted == NONE) & spare.any(axis=1), labels[rows, last], unlisted)
    even = 0 if exclusive else _APPLIES
    high = np.where(missing != NONE, scores[rows, first], even)
    low = np.where(surplus == NONE, even, scores[rows, last] * (unlisted == NONE))
    if exclusive:
        margin = scores[:, 0] - (scores[:, 1] if scores.shape[1] > 1 else 0)
    else:
        margin = np.abs(scores - _APPLIES).min(axis=1)
    return Disputes(labels[:, 0], (missing != NONE) | (surplus != NONE), margin, high - low, surplus, missing)


def _ranks(margins: Floats, kinds: Ints) -> Floats:
    """From 0 for the widest margin of its kind to 1 for the narrowest. Ties are broken by lot, not by file order."""
    order = np.lexsort((np.random.default_rng(0).random(len(kinds)), -margins, kinds))
    sizes = np.bincount(kinds)
    ranks = np.empty(len(kinds))
    ranks[order] = np.arange(len(kinds)) - (np.cumsum(sizes) - sizes)[kinds[order]]
    return np.asarray((ranks + 0.5) / sizes[kinds])
