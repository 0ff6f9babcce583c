"""Kernel ridge regression on the imported labels, with each document left out of its own prediction.

With A = K + ridge * I, the left-out prediction of Y is Y - inv(A) Y / diag(inv(A)). That needs no folds, and a class
of one member is no trouble. Its cost is cubic, so a large corpus gets one linear model over all documents, and a
kernel model of what is left over in each block of similar ones. Those are fitted to the features' basis and kept,
so that added documents cost only a few blocks more.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64

from regild.arrays import Floats, Ints
from regild.features import Features
from regild.features.cache import Arrays
from regild.features.growth import LARGE
from regild.models.label_noise.kernel import Space, centred
from regild.models.label_noise.prior import NEIGHBOURS, NONE, Prior, best_columns
from regild.models.linear_algebra import inverse_factor, sparse_products, widen
from regild.parallel import map_threads
from regild.progress import step

EXACT_SIZE = 4096  # labelled documents
_BLOCK_WORK = 1e11  # blocks shrink as the corpus grows, to keep documents x block size squared near this
_SMALLEST_BLOCK = 1024
DENSE_SHARE, SHARPNESS, CONSTANT, RIDGE = 0.4, 2.0, 0.1, 2.0
_LINEAR_RIDGE = 5.0
_COMPANY = 10_000  # earlier documents that share the blocks of the added ones
_MOST_STALE = 0.02  # of the documents in the kept fit
_CHUNK = 8192
_RELATED = 0.1  # the least kernel value at which a document is shown as similar

# Gives the arrays that were kept under a key, or else computes them.
Keep: TypeAlias = Callable[[str, Callable[[], Arrays]], Arrays]


def fit_exactly(space: Space, labels: csr_array, train: Ints) -> Prior:
    """A prior for the `train` documents alone, which are at most `EXACT_SIZE`."""
    prior = Prior.blank(*labels.shape)
    if len(train):
        _fit_block(prior, space, labels, train, None)
    return prior


def fit_document_prior(
    features: Features, labels: csr_array, train: Ints, keep: Keep | None = None, departed: Ints | None = None
) -> Prior:
    """With `keep`, every entry of `labels` must be 0 or 1.

    The `departed` were labelled, and are now deleted, replaced or excluded. While they are few, the kept fit has them.
    """
    size, basis = labels.shape[0], features.basis
    early, late = np.split(train, [train.searchsorted(basis)])
    if keep is None or basis < LARGE or len(early) <= max(EXACT_SIZE, 2 * len(late)):
        return _fit_whole(features, labels, train)
    stale = early[:0] if departed is None else departed[departed < basis]
    taught = np.sort(np.append(early, stale)) if len(stale) <= _MOST_STALE * len(early) else early
    marks = labels[taught]
    key = xxh3_64(b"".join(part.astype(np.int32).tobytes() for part in (taught, marks.indices, marks.indptr)))

    def fit_basis() -> Arrays:
        own = labels[:, : marks.indices.max(initial=0) + 1]  # so that a later label changes nothing
        linear, prior = _Linear(features, basis).fit(own, taught), Prior.blank(basis, own.shape[1])
        _fit_large(prior, linear, own, taught, _others(range(basis), taught), _block_size(len(taught)))
        return prior._asdict() | {"inverse": linear.inverse, "weights": linear.weights}

    kept, prior = keep(key.hexdigest(), fit_basis), Prior.blank(*labels.shape)
    linear = _Linear(features, basis)
    linear.inverse, linear.weights = kept["inverse"], widen(kept["weights"], labels.shape[1])
    # By themselves, a batch's labels would bear out a mistake that runs all through it.
    company = np.random.default_rng(0).choice(early, min(len(early), _COMPANY) if len(late) else 0, replace=False)
    _fit_large(prior, linear, labels, np.union1d(company, late), _others(range(basis, size), late), _SMALLEST_BLOCK)
    width = kept["labels"].shape[1]
    prior.labels[:basis, :width], prior.labels[:basis, width:] = kept["labels"], NONE
    prior.scores[:basis], prior.neighbours[:basis] = widen(kept["scores"], prior.scores.shape[1]), kept["neighbours"]
    return prior


def _fit_whole(features: Features, labels: csr_array, train: Ints) -> Prior:
    size, exact = labels.shape[0], len(train) <= EXACT_SIZE
    prior = fit_exactly(Space(features, features.semantic), labels, train if exact else train[:0])
    if len(train) and not (exact and len(train) == size):
        linear, others = _Linear(features, size).fit(labels, train), _others(range(size), train)
        _fit_large(prior, linear, labels, train[:0] if exact else train, others, _block_size(len(train)))
    return prior


def _fit_large(prior: Prior, linear: _Linear, labels: csr_array, train: Ints, others: Ints, most: int) -> None:
    """The linear model alone judges the `others`."""
    for units in _chunks(others):
        prior.record(units, linear.vectors(units) @ linear.weights)
    if len(train):
        import scipy.linalg  # noqa: F401 - `map_threads` can limit only a BLAS that is already loaded

        space = Space(linear.features, linear.features.semantic, linear.size)
        with step("Comparing labels", len(train)) as advance:
            blocks = _blocks(linear.features.dense, train, most)
            for count in map_threads(lambda units: _fit_block(prior, space, labels, units, linear), blocks):
                advance(count)


def _others(units: range, train: Ints) -> Ints:
    return np.setdiff1d(np.arange(units.start, units.stop), train, assume_unique=True)


def _block_size(labelled: int) -> int:
    return int(np.clip(np.sqrt(_BLOCK_WORK / labelled), _SMALLEST_BLOCK, EXACT_SIZE))


class _Linear:
    """Ridge regression on the dense vectors. It learns nothing from the documents after the first `size`."""

    inverse: Floats
    weights: Floats

    def __init__(self, features: Features, size: int) -> None:
        self.features, self.size, self._centred = features, size, centred(features.dense, size)

    def fit(self, labels: csr_array, train: Ints) -> _Linear:
        width = self.features.dense.shape[1] + 1
        covariance, moments = _LINEAR_RIDGE * np.eye(width), np.zeros((width, labels.shape[1]))
        for units in _chunks(train):
            vectors = self.vectors(units)
            covariance += vectors.T @ vectors
            moments += (labels[units].T @ vectors).T
        self.inverse = np.linalg.inv(covariance).astype(np.float32)
        self.weights = (self.inverse @ moments).astype(np.float32)
        return self

    def vectors(self, units: Ints) -> Floats:
        return np.pad(self._centred(units), ((0, 0), (0, 1)), constant_values=1)

    def left_out(self, units: Ints, targets: Floats, columns: Ints) -> Floats:
        vectors = self.vectors(units)
        leverage = (np.einsum("ij,ij->i", vectors @ self.inverse, vectors) * (units < self.size))[:, None]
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
