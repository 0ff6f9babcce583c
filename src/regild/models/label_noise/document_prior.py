"""Kernel ridge regression on the imported labels, with each document left out of its own prediction.

With A = K + ridge * I, the left-out prediction of Y is Y - inv(A) Y / diag(inv(A)). That needs no folds, and a class
of one member is no trouble. Its cost is cubic, so a large corpus gets one linear model over all documents, and a
kernel model of what is left over in each block of similar ones.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features import Features
from regild.models.label_noise.kernel import Space
from regild.models.label_noise.prior import NEIGHBOURS, NONE, Prior, best_columns
from regild.models.linear_algebra import inverse_factor, sparse_products
from regild.parallel import map_threads
from regild.progress import step

EXACT_SIZE = 4096  # labelled documents
_BLOCK_WORK = 1e11  # blocks shrink as the corpus grows, to keep documents x block size squared near this
_SMALLEST_BLOCK = 1024
DENSE_SHARE, SHARPNESS, CONSTANT, RIDGE = 0.4, 2.0, 0.1, 2.0
_LINEAR_RIDGE = 5.0
_CHUNK = 8192
_RELATED = 0.1  # the least kernel value at which a document is shown as similar


def fit_exactly(space: Space, labels: csr_array, train: Ints) -> Prior:
    """A prior for the `train` documents alone, which are at most `EXACT_SIZE`."""
    prior = Prior.blank(*labels.shape)
    if len(train):
        _fit_block(prior, space, labels, train, None)
    return prior


def fit_document_prior(features: Features, labels: csr_array, train: Ints) -> Prior:
    space, size = Space(features, features.semantic), labels.shape[0]
    exact = len(train) <= EXACT_SIZE
    prior = fit_exactly(space, labels, train if exact else train[:0])
    if not len(train) or (exact and len(train) == size):
        return prior
    linear = _Linear(Space(features, True), labels, train)
    others = np.setdiff1d(np.arange(size), train, assume_unique=True)
    for units in _chunks(others):
        prior.record(units, linear.vectors(units) @ linear.weights)
    if not exact:
        most = int(np.clip(np.sqrt(_BLOCK_WORK / len(train)), _SMALLEST_BLOCK, EXACT_SIZE))
        import scipy.linalg  # noqa: F401 - `map_threads` can limit only a BLAS that is already loaded

        with step("Comparing labels", len(train)) as advance:
            blocks = _blocks(features.dense, train, most)
            for count in map_threads(lambda units: _fit_block(prior, space, labels, units, linear), blocks):
                advance(count)
    return prior


class _Linear:
    """Ridge regression on the dense vectors."""

    def __init__(self, space: Space, labels: csr_array, train: Ints) -> None:
        self.space = space
        width = space.dense.shape[1] + 1
        covariance, moments = _LINEAR_RIDGE * np.eye(width), np.zeros((width, labels.shape[1]))
        for units in _chunks(train):
            vectors = self.vectors(units)
            covariance += vectors.T @ vectors
            moments += (labels[units].T @ vectors).T
        self.inverse = np.linalg.inv(covariance).astype(np.float32)
        self.weights = (self.inverse @ moments).astype(np.float32)

    def vectors(self, units: Ints) -> Floats:
        return np.pad(self.space.centred(units), ((0, 0), (0, 1)), constant_values=1)

    def left_out(self, units: Ints, targets: Floats, columns: Ints) -> Floats:
        vectors = self.vectors(units)
        leverage = np.einsum("ij,ij->i", vectors @ self.inverse, vectors)[:, None]
        return np.asarray((vectors @ self.weights[:, columns] - leverage * targets) / (1 - leverage))


def _fit_block(prior: Prior, space: Space, labels: csr_array, units: Ints, linear: _Linear | None) -> int:
    columns = np.unique(labels[units].indices) if labels.shape[1] > len(units) // 16 else np.arange(labels.shape[1])
    targets = labels[units][:, columns].toarray()
    dense, sparse = space[units]
    kernel = sparse_products(sparse, sparse)
    if dense.shape[1]:
        kernel *= 1 - DENSE_SHARE
        closeness = dense @ dense.T
        closeness *= SHARPNESS
        closeness += np.log(DENSE_SHARE) - SHARPNESS
        kernel += np.exp(closeness, out=closeness)
        del closeness
    own = kernel.diagonal().copy()
    np.fill_diagonal(kernel, 0)
    nearest = best_columns(kernel, NEIGHBOURS)
    related = np.take_along_axis(kernel, nearest, axis=1) >= _RELATED
    prior.neighbours[units, : nearest.shape[1]] = np.where(related, units[nearest], NONE)
    np.fill_diagonal(kernel, own + RIDGE)
    kernel += CONSTANT
    factor = inverse_factor(kernel)
    residuals = targets if linear is None else targets - linear.left_out(units, targets, columns)
    misses = factor.T @ (factor @ residuals) / np.einsum("ij,ij->j", factor, factor)[:, None]
    prior.record(units, targets - misses, columns)
    return len(units)


def _blocks(dense: Floats, units: Ints, most: int) -> Iterator[Ints]:
    """Cut the units across their direction of greatest spread, again and again, into equal blocks."""
    parts = -(-len(units) // most)
    if parts == 1:
        yield np.sort(units)
        return
    sample = dense[units[:: 1 + len(units) // 2000]]
    sample = sample - sample.mean(axis=0)
    direction = sample[0]
    for _ in range(8):  # power iteration
        direction = (sample @ direction) @ sample
        direction /= np.linalg.norm(direction) + 1e-12
    ordered = units[np.argsort(np.concatenate([dense[chunk] @ direction for chunk in _chunks(units)]), kind="stable")]
    cut = len(units) * (parts // 2) // parts
    yield from _blocks(dense, ordered[:cut], most)
    yield from _blocks(dense, ordered[cut:], most)


def _chunks(units: Ints) -> Iterator[Ints]:
    return (units[start : start + _CHUNK] for start in range(0, len(units), _CHUNK))
