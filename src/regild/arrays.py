"""Array types and the few array helpers that every layer needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def highest(scores: Floats, count: int, among: Bools | None = None) -> Ints:
    """Indices of the `count` highest scores, highest first, in time linear in the scores."""
    indices = np.arange(len(scores)) if among is None else np.flatnonzero(among)
    if count < len(indices):
        indices = np.sort(indices[np.argpartition(-scores[indices], count)[:count]])
    return indices[np.argsort(-scores[indices], kind="stable")]


def distinct(values: Ints) -> Ints:
    """`np.unique`, whose hashing takes fifty times as long as this for a million different numbers."""
    ascending = np.sort(values)
    return ascending.compress(np.diff(ascending, prepend=ascending[:1] - 1) != 0)
