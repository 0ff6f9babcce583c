"""Signs that the user's probabilities are not what they should be."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.targets import predicted

_MOST_LABELS, _SAMPLE = 2000, 20_000
_FEWEST_JUDGED = 100
_BEYOND_CHANCE = 3.0  # standard deviations
# A model that has not seen the labels disagrees with more of them than this. Most tokens are easy.
_FEWEST_DOCUMENT_DOUBTS, _FEWEST_TOKEN_DOUBTS = 0.02, 0.002


def guesses(chances: Floats, *, exclusive: bool) -> csr_array:
    """Units by labels: 1 for each label that the probabilities pick."""
    if not exclusive:
        return csr_array(predicted(chances, True).astype(np.float32))
    picks = np.ones(len(chances), np.float32), chances.argmax(axis=1), np.arange(len(chances) + 1)
    return csr_array(picks, chances.shape)


def agreement_if_in_sample(guessed: csr_array, labels: csr_array, *, tokenised: bool) -> float | None:
    """The share of units whose labels are guessed exactly, if it is too high to be true."""
    doubts = (abs(guessed - labels).sum(axis=1) > 0).mean() if labels.shape[0] >= _FEWEST_JUDGED else 1
    return float(1 - doubts) if doubts < (_FEWEST_TOKEN_DOUBTS if tokenised else _FEWEST_DOCUMENT_DOUBTS) else None


def better_order(guessed: csr_array, labels: csr_array) -> Ints | None:
    """The column that seems to be each label's, if that is clearly not its own.

    Half of the units choose the order and the others judge it, so poor probabilities do not pass for misordered ones.
    """
    size, width = labels.shape
    if width > _MOST_LABELS:
        return None
    halves = np.array_split(np.random.default_rng(0).permutation(size)[:_SAMPLE], 2)
    choosing, judging = ((labels[half].T @ guessed[half]).toarray() for half in halves)
    order = linear_sum_assignment(choosing + 0.5 * np.eye(width), maximize=True)[1]
    moved = np.flatnonzero(order != np.arange(width))
    before, after = judging[moved, moved].sum(), judging[moved, order[moved]].sum()
    return order if after > 2 * before and after - before > _BEYOND_CHANCE * np.sqrt(after + before) else None
