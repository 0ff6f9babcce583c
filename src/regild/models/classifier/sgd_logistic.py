"""Logistic regression by stochastic gradients, for the labels that are too many for the Gaussian process."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.classifier.centroids import Centroids
from regild.models.classifier.gaussian_process import commonest_columns, kept_columns
from regild.models.linear_algebra import compact, inverse_link
from regild.models.targets import losses
from regild.parallel import map_threads
from regild.progress import step

_EPOCHS, _FEWEST_STEPS = 2, 400
_DENSE_RATE, _NGRAM_RATE, _BIAS_RATE = 2.0, 1.0, 0.3
_MOST_WORK = 3e10  # n-gram entries by labels in one epoch; past this centroids must do
_MANY_LABELS, _FEW_EXAMPLES = 200, 100  # with more labels, and fewer examples of each, centroids do better
_SAMPLE = 20_000
_SCALES = (1, 2, 4, 8, 16, 32)


def fit_base_model(
    dense: Floats, sparse: csr_array, units: Ints, targets: csr_array, exclusive: bool
) -> "SgdLogistic | Centroids":
    """`targets` has a row for each of `units`."""
    sizes = np.bincount(targets.indices)
    small = np.count_nonzero(sizes) > _MANY_LABELS and np.median(sizes[targets.indices]) < _FEW_EXAMPLES
    work = np.diff(sparse.indptr)[units].sum(dtype=np.float64) * targets.shape[1]
    if small or work > _MOST_WORK:
        with step("Training the classifier"):
            return Centroids.fit(dense, sparse, units, targets)
    return SgdLogistic.fit(dense, sparse, units, targets, exclusive)


@dataclass(frozen=True)
class SgdLogistic:
    centre: Floats
    dense: Floats  # dense columns by labels
    bias: Floats
    columns: Ints
    weights: Floats  # those n-gram columns, and a last row of zeros, by labels

    @classmethod
    def fit(cls, dense: Floats, sparse: csr_array, units: Ints, targets: csr_array, exclusive: bool) -> "SgdLogistic":
        """`targets` has a row for each of `units`. The cost is linear in them."""
        sample, width = units[:: 1 + len(units) // _SAMPLE], targets.shape[1]
        columns = commonest_columns(sparse[sample], width)
        shares = (targets.sum(axis=0) + 0.1) / (len(units) + 1)
        model = cls(
            dense[sample].mean(axis=0),
            np.zeros((dense.shape[1], width), np.float32),
            np.log(shares if exclusive else shares / (1 - shares)).astype(np.float32),
            columns,
            np.zeros((len(columns) + 1, width), np.float32),
        )
        size, rng = int(np.clip(len(units) // 200, 32, 1024)), np.random.default_rng(0)
        epochs = int(np.clip(_FEWEST_STEPS * size // len(units), _EPOCHS, 5 * _EPOCHS))
        history = _History(np.full(len(model.weights), 0.01, np.float32), np.full(width, 0.01, np.float32))

        def gather(places: Ints) -> _Batch:
            rows = units[places]
            used, ngrams = compact(kept_columns(sparse[rows], columns))
            return _Batch(dense[rows] - model.centre, used, ngrams, targets[places].toarray())

        with step("Training the classifier", epochs * len(units)) as advance:
            for _ in range(epochs):
                # Each step needs the one before, but other cores can get the next batches ready.
                for batch in map_threads(gather, np.array_split(rng.permutation(len(units)), -(-len(units) // size))):
                    model._descend(batch, history, exclusive)
                    advance(len(batch.dense))
        return model

    def probabilities(self, dense: Floats, sparse: csr_array, exclusive: bool) -> Floats:
        logits = (dense - self.centre) @ self.dense + self.bias + kept_columns(sparse, self.columns) @ self.weights
        return inverse_link(logits, exclusive)

    def sharpened(self, dense: Floats, sparse: csr_array, targets: Floats, exclusive: bool) -> "SgdLogistic":
        """The model with its weights at the scale that suits these unseen examples.

        With many labels and few examples of each, training ranks them well but stops long before it is sure.
        """

        def scaled(scale: int) -> SgdLogistic:
            return replace(self, dense=scale * self.dense, weights=scale * self.weights)

        def loss(scale: int) -> float:
            chances = scaled(scale).probabilities(dense, sparse, exclusive)
            return float(losses(chances, targets.argmax(axis=1) if exclusive else targets > 0).mean())

        return scaled(min(_SCALES, key=loss))

    def moved(self, old_buckets: Ints, new_buckets: Ints) -> "SgdLogistic":
        """The same weights for another vocabulary. Each has a hash bucket for each column, ascending."""
        _, kept, columns = np.intersect1d(old_buckets[self.columns], new_buckets, True, return_indices=True)
        return replace(self, columns=columns, weights=self.weights[np.append(kept, -1)])

    def relabelled(self, places: list[int]) -> "SgdLogistic":
        """The same model with each label in its new place. A place between them gets a label that never applies."""
        if places == list(range(len(places))):
            return self
        sources = np.full(max(places) + 1, -1)
        sources[places] = np.arange(len(places))
        bias = np.where(sources < 0, np.float32(-100), self.bias[sources])
        return replace(self, dense=self.dense[:, sources], bias=bias, weights=self.weights[:, sources].copy())

    def _descend(self, batch: "_Batch", history: "_History", exclusive: bool) -> None:
        """One step of AdaGrad, with a rate for each n-gram and, for the dense weights, one for each label."""
        dense, used, ngrams, targets = batch
        present = self.weights[used]
        logits = dense @ self.dense + self.bias + ngrams @ present
        errors = inverse_link(logits, exclusive) - targets
        gradient = ngrams.T @ errors
        history.ngrams[used] += np.einsum("ij,ij->i", gradient, gradient)
        self.weights[used] = present - gradient * (_NGRAM_RATE / np.sqrt(history.ngrams[used]))[:, None]
        self.weights[-1] = 0
        history.labels += np.einsum("ij,ij->j", errors, errors)
        rates = 1 / np.sqrt(history.labels)
        self.dense[:] -= dense.T @ (errors * (_DENSE_RATE * rates))
        self.bias[:] -= errors.sum(axis=0) * (_BIAS_RATE * rates / np.sqrt(len(errors)))


class _Batch(NamedTuple):
    dense: Floats  # centred
    used: Ints  # the rows of weights that `ngrams` has columns for
    ngrams: csr_array
    targets: Floats


@dataclass
class _History:
    """Sums of squared gradients."""

    ngrams: Floats
    labels: Floats
