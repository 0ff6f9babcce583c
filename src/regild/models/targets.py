"""Labels as plain arrays, and how a model's probabilities compare with them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regild.arrays import Bools, Floats

# One column number for each unit (single-label), or a 0/1 matrix of units by labels (multi-label).
Labels: TypeAlias = NDArray[Any]

TINY = 1e-7  # probabilities are clipped to this before a logarithm


def is_multi_label(labels: Labels) -> bool:
    return labels.ndim == 2


def label_count(labels: Labels) -> int:
    return labels.shape[1] if is_multi_label(labels) else int(labels.max(initial=0)) + 1


def indicators(labels: Labels, width: int) -> Bools:
    """Units by labels, in either task."""
    marks: Bools = labels.astype(bool) if is_multi_label(labels) else labels[:, None] == np.arange(width)
    return marks


def label_sets(labels: Labels) -> NDArray[np.intp]:
    """A class for each unit, numbered from zero: its label, or its whole set of labels."""
    keys = np.packbits(labels.astype(bool), axis=1) if is_multi_label(labels) else labels
    return np.unique(keys, axis=0, return_inverse=True)[1].reshape(len(labels))


def predicted(probabilities: Floats, multi_label: bool) -> Labels:
    labels: Labels = probabilities > 0.5 if multi_label else probabilities.argmax(axis=1)
    return labels


def agree(first: Labels, second: Labels) -> Bools:
    """Whether every label of a unit matches."""
    same: Bools = (first == second).all(axis=1) if is_multi_label(first) else first == second
    return same


def support(probabilities: Floats, labels: Labels) -> Floats:
    """The probability of each unit's label. Multi-label: of its least likely decision, present or absent."""
    chances: Floats = _chances(probabilities, labels).min(axis=1, initial=1)
    return chances


def losses(probabilities: Floats, labels: Labels) -> Floats:
    """Cross-entropy, or the mean binary cross-entropy over the labels."""
    loss: Floats = -np.log(np.maximum(_chances(probabilities, labels), TINY)).mean(axis=1)
    return loss


def _chances(probabilities: Floats, labels: Labels) -> Floats:
    if is_multi_label(labels):
        return np.where(labels, probabilities, 1 - probabilities)
    return np.take_along_axis(probabilities, labels[:, None], axis=1)
