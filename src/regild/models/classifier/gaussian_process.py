"""Gaussian-process regression of labels on texts: exact, for a few thousand examples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints, highest
from regild.models.classifier.neighbour_smoother import Points
from regild.models.linear_algebra import inverse_factor, sparse_products, triangular_product

MOST_WEIGHTS = 25_000_000  # n-grams by labels
_OWN, _SMOOTHED, _NGRAMS, _CONSTANT = 0.22, 0.33, 0.45, 0.1  # the kernel's parts
_SHARPNESS = 1.5


class Examples(NamedTuple):
    points: Points
    sparse: csr_array


def closeness(left: Points, right: Points) -> Floats:
    """The kernel, without its n-grams."""
    own, smoothed = left.own @ right.own.T, left.smoothed @ right.smoothed.T
    for part, weight in ((own, _OWN), (smoothed, _SMOOTHED)):
        part *= _SHARPNESS
        part += np.float32(np.log(weight) - _SHARPNESS)
        np.exp(part, out=part)
    own += smoothed
    own += _CONSTANT
    return own


def kernel(left: Examples, right: Examples) -> Floats:
    products = sparse_products(left.sparse, right.sparse)
    products *= _NGRAMS
    products += closeness(left.points, right.points)
    return products


def kept_columns(sparse: csr_array, columns: Ints) -> csr_array:
    """`sparse[:, columns]` and one more column, for all other entries, in a third of the time."""
    places = np.full(sparse.shape[1], len(columns), np.int32)
    places[columns] = np.arange(len(columns))
    return csr_array((sparse.data, places[sparse.indices], sparse.indptr), (sparse.shape[0], len(columns) + 1))


def commonest_columns(sparse: csr_array, label_count: int) -> Ints:
    """The columns in use, or as many of them as there is room to keep weights for."""
    counts = np.bincount(sparse.indices, minlength=sparse.shape[1])
    return np.sort(highest(counts.astype(np.float32), MOST_WEIGHTS // max(label_count, 1), counts > 0))


@dataclass(frozen=True)
class Regression:
    """What prediction needs. The examples' n-grams are summed into weights, and cannot be read back one by one."""

    own: Floats  # the examples' points
    smoothed: Floats
    duals: Floats  # examples by labels
    columns: Ints
    weights: Floats  # those n-gram columns, and a last row of zeros, by labels

    def dense_scores(self, points: Points) -> Floats:
        return closeness(points, Points(self.own, self.smoothed)) @ self.duals

    def ngram_scores(self, sparse: csr_array) -> Floats:
        return np.asarray(kept_columns(sparse, self.columns) @ self.weights)


class GaussianProcess:
    """The examples, solved. `noise` is each one's variance, which is higher for labels that are less sure."""

    def __init__(self, examples: Examples, noise: Floats, label_count: int) -> None:
        self.examples, self._columns = examples, commonest_columns(examples.sparse, label_count)
        self._sparse = examples.sparse[:, self._columns]
        kept = Examples(examples.points, self._sparse)
        matrix = kernel(kept, kept)
        np.fill_diagonal(matrix, _OWN + _SMOOTHED + _NGRAMS + _CONSTANT + noise)
        self._factor = inverse_factor(matrix)

    def solve(self, targets: Floats) -> Floats:
        return self._factor.T @ (self._factor @ targets)

    def regression(self, duals: Floats) -> Regression:
        weights = np.zeros((len(self._columns) + 1, duals.shape[1]), np.float32)
        weights[:-1] = self._sparse.T @ (_NGRAMS * duals)
        return Regression(*self.examples.points, duals, self._columns, weights)

    def misses(self, duals: Floats) -> Floats:
        """Each example's targets, less what all the other examples predict for it."""
        return np.asarray(duals / np.einsum("ij,ij->j", self._factor, self._factor)[:, None])

    def covariance(self, others: Examples) -> Floats:
        """How much is still unknown about these texts, and how much of that each pair has in common."""
        explained = triangular_product(self._factor, kernel(others, self.examples).T)
        matrix = kernel(others, others)
        matrix -= explained.T @ explained
        return matrix
