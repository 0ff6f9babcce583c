"""Numerical steps that the models share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from regild.arrays import Floats, Ints
from regild.parallel import single_threaded_blas

_COMMON = 0.04  # a column in more than this share of the rows is quicker to multiply as a dense one


def softmax(logits: Floats) -> Floats:
    """By row. Unlike SciPy's, it takes a matrix with no columns, as before the first label."""
    chances: Floats = np.exp(logits - logits.max(axis=1, keepdims=True, initial=-np.inf))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def inverse_link(logits: Floats, exclusive: bool) -> Floats:
    """Probabilities of one label among many, or of each label in a set."""
    return softmax(logits) if exclusive else expit(logits)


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


@contextmanager
def _scipy_linalg() -> Iterator[Any]:
    import scipy.linalg  # slow to import, and not needed before the first answers

    with single_threaded_blas:
        yield scipy.linalg


def cholesky(matrix: Floats) -> Floats:
    """The lower factor of a positive definite matrix, which is overwritten."""
    with _scipy_linalg() as linalg:
        return np.asarray(linalg.cholesky(matrix, lower=True, overwrite_a=True, check_finite=False))


def solve_triangular(factor: Floats, values: Floats, *, lower: bool) -> Floats:
    with _scipy_linalg() as linalg:
        return np.asarray(linalg.solve_triangular(factor, values, lower=lower, check_finite=False))


def triangular_product(lower: Floats, values: Floats) -> Floats:
    """`lower @ values` in half the time. The values are overwritten."""
    with _scipy_linalg() as linalg:
        return np.asarray(linalg.blas.strmm(1, lower, values, lower=True, overwrite_b=True))


def inverse_factor(matrix: Floats) -> Floats:
    """The triangular F with `F.T @ F` the inverse of a positive definite matrix, which is overwritten."""
    with _scipy_linalg() as linalg:
        factor = linalg.lapack.spotrf(matrix.T, lower=True, overwrite_a=True)[0]
        return np.asarray(linalg.lapack.strtri(factor, lower=True, overwrite_c=True)[0])


def minimum(loss: Callable[[Floats], Any], start: Floats, **options: Any) -> Floats:
    """The point that SciPy's `minimize` finds with these options."""
    from scipy.optimize import minimize  # slow to import

    with single_threaded_blas:
        return np.asarray(minimize(loss, start, **options).x)


def one_hot(columns: Ints, width: int) -> csr_array:
    """A matrix with ones in each row's `columns`."""
    starts = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    indices = columns.ravel().astype(np.int32, copy=False)
    return csr_array((np.ones(columns.size, np.float32), indices, starts), (len(columns), width))


def widen(values: Floats, width: int) -> Floats:
    """Add columns of zeros, for the labels that came later, or cut to this width."""
    if values.shape[-1] >= width:
        return values[..., :width]
    return np.concatenate([values, np.zeros((*values.shape[:-1], width - values.shape[-1]), values.dtype)], axis=-1)


def principal_axes(sample: Floats) -> tuple[Floats, Floats]:
    """The rows' centre, and their axes as columns, from the least spread to the greatest."""
    centre = sample.mean(axis=0)
    return centre, np.linalg.eigh((sample - centre).T @ (sample - centre))[1]
