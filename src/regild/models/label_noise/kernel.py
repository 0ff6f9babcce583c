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


class Space:
    """Hands out the vectors of a few documents at a time, so that a large corpus is never copied."""

    def __init__(self, features: Features, use_dense: bool) -> None:
        self.sparse = features.sparse
        self.dense = features.dense if use_dense else np.zeros((self.sparse.shape[0], 0), np.float32)
        # Encoder vectors share a large common part, which says nothing about any one text.
        sample = self.dense[:: 1 + len(self.dense) // _CENTRE_SAMPLE]
        self._centre = sample.sum(axis=0) / (len(sample) + 1)

    def centred(self, units: Ints) -> Floats:
        return unit_length(self.dense[units] - self._centre)

    def __getitem__(self, units: Ints) -> Vectors:
        return Vectors(self.centred(units), self.sparse[units])
