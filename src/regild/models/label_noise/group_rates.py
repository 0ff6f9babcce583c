"""Whether one annotator's or vendor's labels are disputed more often than chance and their topics explain."""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from regild.arrays import Bools, Floats, Ints
from regild.models.label_noise.visible_errors import Disputes, VisibleErrors

_BANDS = 4  # of the model's sureness
_POOLING = 10  # a stratum's rate is drawn towards its band's, as if by this many units
# Texts that are alike to the model can still differ in difficulty, so a group is allowed this much over its peers.
_ALLOWED_ODDS, _ALLOWED_RATE = 1.1, 0.015


class GroupRates(NamedTuple):
    """By group."""

    judged: Ints  # its units on which the model is trusted
    rate: Floats  # of visible errors
    others: Floats  # the same, among all other units
    p_values: Floats  # one-sided, and not adjusted for the number of groups


def group_rates(disputes: Disputes, errors: VisibleErrors, groups: Ints, clusters: Ints) -> GroupRates:
    """Each unit is compared with other groups' units that read like the same label, and as surely.

    `groups` count from zero, and a unit in none has -1. The units of one cluster, such as a sentence or the copies of a
    text, do not count as independent.
    """
    count, kept = int(groups.max(initial=0)) + 2, errors.doubt < 1
    groups, disputed, bands = groups[kept] + 1, disputes.disputed[kept], (errors.doubt[kept] * _BANDS).astype(int)
    seen, found = _among_others(bands, groups, disputed)
    usual = (found + 0.5) / (seen + 1)
    seen, found = _among_others((disputes.likeliest[kept] + 1) * _BANDS + bands, groups, disputed)
    usual = (found + _POOLING * usual) / (seen + _POOLING)
    allowed = _ALLOWED_ODDS * usual / (1 + (_ALLOWED_ODDS - 1) * usual) + _ALLOWED_RATE

    sizes, observed, expected, excess = (
        np.bincount(groups, values, count) for values in (None, disputed, allowed, disputed - errors.own_mistakes[kept])
    )
    together = np.bincount(groups[disputed], _cell_sizes(clusters[kept][disputed], groups[disputed]), count)
    scale = np.maximum(observed, 1) / np.maximum(together, 1)
    # The expectation rests on the others' disputes, which may be few. Two counts are compared by their ratio.
    rest, share = observed.sum() - observed + 1, expected / np.maximum(sizes, 1)
    room = np.maximum(1 - share, 0.1)  # a binomial count varies less than a Poisson one
    p_values = betainc(np.maximum(observed * scale / room, 1e-9), rest * scale / room, expected / (expected + rest))
    p_values[observed <= expected] = 1
    rate, others = excess / np.maximum(sizes, 1), (excess.sum() - excess) / np.maximum(sizes.sum() - sizes, 1)
    p_values[sizes == sizes.sum()] = 1
    return GroupRates(sizes[1:].astype(int), rate[1:].clip(0, 1), others[1:].clip(0, 1), p_values[1:])


def _among_others(strata: Ints, groups: Ints, disputed: Bools) -> tuple[Floats, Floats]:
    """For each unit: how many units of other groups its stratum has, and how many of those are disputed."""
    cells = _cells(strata, groups)
    seen, found = (
        np.bincount(strata, values)[strata] - np.bincount(cells, values)[cells] for values in (None, disputed)
    )
    return seen.astype(float), found.astype(float)


def _cell_sizes(left: Ints, right: Ints) -> Ints:
    cells = _cells(left, right)
    return np.bincount(cells)[cells]


def _cells(left: Ints, right: Ints) -> Ints:
    return np.unique(left.astype(np.int64) * (right.max(initial=0) + 1) + right, return_inverse=True)[1]
