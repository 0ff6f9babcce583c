"""How well people agree. Each function takes arrays with an entry for each label that someone gave a unit."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Ints
from regild.corpus.labels import LabelSpace

_CHUNK = 2000  # labels, or sets of labels, that are compared with all others at once


class Tallies(NamedTuple):
    """By person."""

    answers: Ints
    shared: Ints  # answers about a unit that has another
    compared: Ints  # those other answers
    matched: Ints


def tally(units: Ints, people: Ints, codes: Ints) -> Tallies:
    others = np.bincount(units)[units] - 1
    alike = units.astype(np.int64) * (codes.max(initial=0) + 1) + codes
    _, kinds, counts = np.unique(alike, return_inverse=True, return_counts=True)
    weights = np.ones(len(units)), others > 0, others, counts[kinds] - 1
    return Tallies(*(np.bincount(people, weight).astype(int) for weight in weights))


def krippendorff_alpha(units: Ints, codes: Ints, space: LabelSpace) -> float | None:
    """1 is full agreement and 0 is chance. None when no unit has two answers, or all answers are the same.

    The distance between label sets is Jaccard's. For single labels that is the nominal distance: 0 or 1.
    """
    sizes = np.bincount(units)[units]
    if not (paired := sizes > 1).any():
        return None
    from scipy.sparse import csr_array  # slow to import, and a lone reviewer never needs it

    units, sizes = units[paired], sizes[paired]
    used, kinds, totals = np.unique(codes[paired], return_inverse=True, return_counts=True)
    if len(used) == 1:
        return None
    coincidences = csr_array(
        csr_array((1 / (sizes - 1), (kinds, units))) @ csr_array((sizes * 0 + 1.0, (units, kinds)))
    )
    sets = space.matrix(used).astype(float)
    lengths = sets.sum(axis=1)
    # Pairs of answers, less their likeness. Two empty sets share no label, and yet are alike.
    observed = (sizes / (sizes - 1)).sum() - coincidences.diagonal()[lengths == 0].sum()
    expected = float(len(units)) ** 2 - (totals[lengths == 0] ** 2).sum()
    for start in range(0, len(used), _CHUNK):
        common = (sets[start : start + _CHUNK] @ sets.T).tocoo()
        first, second = common.row + start, common.col
        likeness = common.data / (lengths[first] + lengths[second] - common.data)
        observed -= likeness @ coincidences[first, second] if common.nnz else 0
        expected -= likeness @ (totals[first] * totals[second])
    return float(1 - (len(units) - 1) * observed / expected)
