"""How alike two documents are: their encoder vectors and their n-grams, in one number."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features import Features
from regild.features.projection import unit_length

_COMMON = 0.04  # a column in more than this share of the rows is quicker to multiply as a dense one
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


def compact(matrix: csr_array) -> tuple[Ints, csr_array]:
    """The columns that are in use, and the matrix without the others."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns = np.flatnonzero(used)
    places = np.empty(matrix.shape[1], np.int32)
    places[columns] = np.arange(len(columns))
    return columns, csr_array((matrix.data, places[matrix.indices], matrix.indptr), (matrix.shape[0], len(columns)))


def sparse_products(left: csr_array, right: csr_array) -> Floats:
    """`left @ right.T` as a dense matrix."""
    counts = np.bincount(right.indices, minlength=right.shape[1])
    threshold = max(1, _COMMON * right.shape[0])
    common, rare = np.flatnonzero(counts > threshold), np.flatnonzero((counts > 0) & (counts <= threshold))
    right_common, right_rare = right[:, common].toarray(), right[:, rare]
    left_common, left_rare = (right_common, right_rare) if left is right else (left[:, common].toarray(), left[:, rare])
    products: Floats = left_common @ right_common.T
    products += (left_rare @ right_rare.T).toarray()
    return products


def inverse_factor(matrix: Floats) -> Floats:
    """The triangular F with `F.T @ F` the inverse of a positive definite matrix, which is overwritten."""
    from scipy.linalg import lapack

    factor = lapack.spotrf(matrix.T, lower=True, overwrite_a=True)[0]
    inverse: Floats = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    return inverse
