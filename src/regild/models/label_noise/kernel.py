"""How alike two documents are: their encoder vectors and their n-grams, in one number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features import Features
from regild.features.projection import unit_length

_CENTRE_SAMPLE = 20_000


class Vectors(NamedTuple):
    dense: Floats  # centred, then of unit length; has no columns without an encoder
    sparse: csr_array


def remembering(vectors: Callable[[Ints], Floats]) -> Callable[[Ints], Floats]:
    """Several signals in a row ask about the same units, so the last answer is kept."""
    last: tuple[Ints, Floats] | None = None

    def remembered(units: Ints) -> Floats:
        nonlocal last
        if (known := last) is None or known[0] is not units:  # another thread may replace it
            known = last = units, vectors(units)
        return known[1]

    return remembered


def centred(vectors: Floats, first: int | None = None) -> Callable[[Ints], Floats]:
    """Some units' vectors, without the large part that the `first` or all share, which says nothing about a text."""
    sample = vectors[: first : 1 + len(vectors[:first]) // _CENTRE_SAMPLE]
    centre = sample.sum(axis=0) / (len(sample) + 1)
    return remembering(lambda units: unit_length(vectors[units] - centre))


class Space:
    """Hands out the vectors of a few documents at a time, so that a large corpus is never copied."""

    def __init__(self, features: Features, use_dense: bool, first: int | None = None) -> None:
        self.sparse = features.sparse
        self.dense = features.dense if use_dense else np.zeros((self.sparse.shape[0], 0), np.float32)
        self.centred = centred(self.dense, first)

    def __getitem__(self, units: Ints) -> Vectors:
        return Vectors(self.centred(units), self.sparse[units])
