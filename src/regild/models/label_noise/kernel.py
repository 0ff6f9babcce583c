"""How alike two documents are: their encoder vectors and their n-grams, in one number."""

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


class Centred:
    """Vectors share a large common part, which says nothing about any one text. This hands them out without it."""

    def __init__(self, vectors: Floats, first: int | None = None) -> None:
        """The common part is that of the `first` vectors, or of all."""
        sample = vectors[: first : 1 + len(vectors[:first]) // _CENTRE_SAMPLE]
        self._vectors, self._centre = vectors, sample.sum(axis=0) / (len(sample) + 1)
        self._last: tuple[Ints | None, Floats] = None, self._centre

    def __call__(self, units: Ints) -> Floats:
        last = self._last  # several signals in a row ask about the same units
        if last[0] is not units:
            last = self._last = units, unit_length(self._vectors[units] - self._centre)
        return last[1]


class Space:
    """Hands out the vectors of a few documents at a time, so that a large corpus is never copied."""

    def __init__(self, features: Features, use_dense: bool, first: int | None = None) -> None:
        self.sparse = features.sparse
        self.dense = features.dense if use_dense else np.zeros((self.sparse.shape[0], 0), np.float32)
        self.centred = Centred(self.dense, first)

    def __getitem__(self, units: Ints) -> Vectors:
        return Vectors(self.centred(units), self.sparse[units])
