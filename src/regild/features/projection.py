"""Dense vectors made from sparse ones, for tokens and for corpora without an encoder."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints, highest
from regild.parallel import map_threads, single_threaded_blas

WIDTH = 128
SAMPLE = 10_000  # rows are enough to fit it
_COLUMNS, _BLOCK = 16_384, 2_500


@dataclass(frozen=True)
class Projection:
    """Latent semantic analysis over the heaviest columns."""

    columns: Ints
    axes: Floats  # those columns by at most WIDTH

    @classmethod
    def fit(cls, sparse: csr_array) -> "Projection":
        from scipy.linalg import qr  # slow to import; NumPy's works in double precision and takes thrice as long

        sample = sparse[:: 1 + sparse.shape[0] // SAMPLE]
        columns = np.sort(highest(np.bincount(sample.indices, sample.data, sample.shape[1]).astype(float), _COLUMNS))
        blocks = [sample[start : start + _BLOCK][:, columns] for start in range(0, sample.shape[0] or 1, _BLOCK)]
        axes = np.random.default_rng(0).standard_normal((len(columns), min(WIDTH, len(columns))), np.float32)
        for _ in range(2):  # subspace iteration
            spread = reduce(np.add, map_threads(partial(_spread, axes), blocks))
            with single_threaded_blas:
                axes = qr(spread, mode="economic", check_finite=False)[0]
        return cls(columns, np.ascontiguousarray(axes))

    def transform(self, sparse: csr_array) -> Floats:
        dense = np.empty((sparse.shape[0], self.axes.shape[1]), np.float32)

        def fill(start: int) -> None:
            dense[start : start + _BLOCK] = unit_length(sparse[start : start + _BLOCK][:, self.columns] @ self.axes)

        list(map_threads(fill, range(0, len(dense), _BLOCK)))
        return dense


def _spread(axes: Floats, block: csr_array) -> Floats:
    return np.asarray(block.T @ (block @ axes))


def unit_length(vectors: Floats) -> Floats:
    """Float32 rows of length one. Rows of zeros all become the same vector."""
    scaled = np.array(vectors, np.float32)
    scaled[~scaled.any(axis=1)] = 1
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None]
    return scaled
