"""A scikit-learn classifier, standing in for the network."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from regild.arrays import Floats, Ints
from regild.errors import InputError
from regild.models.network import Network
from regild.models.targets import TINY, Labels, is_multi_label
from regild.parallel import single_threaded_blas


class FittedEstimator:
    """Multi-label: one copy of the classifier for each label. Labels that it never saw get probability zero."""

    def __init__(self, estimator: Any, labels: Labels, width: int, seed: int) -> None:
        self.multi_label, self._width = is_multi_label(labels), width
        self._columns = [*labels.T.astype(int)] if self.multi_label else [labels]
        self._classes = [np.unique(column) for column in self._columns]
        # Most classifiers refuse a single class, which needs no model anyway.
        self._copies = [_seeded(estimator, seed) if len(classes) > 1 else None for classes in self._classes]

    def fit(self, vectors: Floats) -> "FittedEstimator":
        for copy, column in zip(self._copies, self._columns, strict=True):
            if copy is not None:
                uses_scipy = getattr(copy, "solver", None) == "lbfgs"
                with _guarded(copy), single_threaded_blas if uses_scipy else nullcontext():
                    copy.fit(vectors, column)
        return self

    def partial_fit(self, vectors: Floats, rows: Ints) -> None:
        for copy, column, classes in zip(self._copies, self._columns, self._classes, strict=True):
            if copy is not None and len(rows):
                with _guarded(copy):
                    copy.partial_fit(vectors[rows], column[rows], classes=classes)

    def hidden(self, vectors: Floats) -> Floats:
        return vectors

    def probabilities(self, vectors: Floats) -> Floats:
        found = np.zeros((len(vectors), self._width), np.float32)
        for place, (copy, classes) in enumerate(zip(self._copies, self._classes, strict=True)):
            if not len(classes) or not len(vectors):
                continue
            by_class = np.ones((len(vectors), 1)) if copy is None else _class_probabilities(copy, vectors)
            if self.multi_label:
                found[:, place] = by_class @ classes
            else:
                found[:, classes] = by_class
        return found

    def logits(self, vectors: Floats) -> Floats:
        chances = self.probabilities(vectors).clip(TINY, 1 - TINY)
        return np.asarray(np.log(chances / (1 - chances) if self.multi_label else chances))


class EstimatorTraining:
    """Epochs of `partial_fit`, with the interface of `NetworkTraining`."""

    epochs = Network.epochs

    def __init__(self, estimator: Any, vectors: Floats, labels: Labels, width: int, seed: int) -> None:
        self.model = FittedEstimator(estimator, labels, width, seed)
        self._vectors, self._rng = vectors, np.random.default_rng(seed)

    def epoch(self, rows: Ints | None = None) -> None:
        self.model.partial_fit(self._vectors, self._rng.permutation(len(self._vectors) if rows is None else rows))


def _seeded(estimator: Any, seed: int) -> Any:
    copy = clone(estimator)
    unset = [name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


def _class_probabilities(estimator: Any, vectors: Floats) -> Floats:
    with _guarded(estimator):
        if hasattr(estimator, "predict_proba"):
            return np.asarray(estimator.predict_proba(vectors))
        margins = estimator.decision_function(vectors)
    return expit(np.column_stack([-margins, margins])) if margins.ndim == 1 else softmax(margins, axis=1)


@contextmanager
def _guarded(estimator: Any) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")  # true of every small first batch
            yield
    except ValueError as error:
        name = type(estimator).__name__
        raise InputError(f"The model {name} failed on this corpus ({error}). Change it or its settings.") from error
