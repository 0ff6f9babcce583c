"""Dense vectors made from sparse ones, for tokens and for corpora without an encoder."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints, highest

WIDTH = 128
_COLUMNS, _SAMPLE, _BLOCK = 16_384, 10_000, 50_000


@dataclass(frozen=True)
class Projection:
    """Latent semantic analysis over the heaviest columns."""

    columns: Ints
    axes: Floats  # those columns by at most WIDTH

    @classmethod
    def fit(cls, sparse: csr_array) -> "Projection":
        sample = sparse[:: 1 + sparse.shape[0] // _SAMPLE]
        columns = np.sort(highest(np.bincount(sample.indices, sample.data, sample.shape[1]).astype(float), _COLUMNS))
        sample = sample[:, columns]
        axes = np.random.default_rng(0).standard_normal((len(columns), min(WIDTH, len(columns))), np.float32)
        for _ in range(2):  # subspace iteration
            axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
        return cls(columns, np.ascontiguousarray(axes))

    def transform(self, sparse: csr_array) -> Floats:
        dense = np.empty((sparse.shape[0], self.axes.shape[1]), np.float32)
        for start in range(0, len(dense), _BLOCK):
            dense[start : start + _BLOCK] = unit_length(sparse[start : start + _BLOCK][:, self.columns] @ self.axes)
        return dense


def unit_length(vectors: Floats) -> Floats:
    """Float32 rows of length one. Rows of zeros all become the same vector."""
    scaled = np.array(vectors, np.float32)
    scaled[~scaled.any(axis=1)] = 1
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None]
    return scaled
