"""The classifier, whole: vectors in, labels and calibrated confidences out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from regild.arrays import Bools, Floats
from regild.features.cache import Arrays
from regild.models.classifier.calibration import Calibration, LabelSetCalibration, OneLabelCalibration
from regild.models.classifier.centroids import Centroids
from regild.models.classifier.decisions import Decisions, joined
from regild.models.classifier.gaussian_process import Examples, GaussianProcess, Regression
from regild.models.classifier.neighbour_smoother import NeighbourSmoother, Points
from regild.models.classifier.sgd_logistic import SgdLogistic

_BLOCK = 2048
_SAVED_AS = {"smoother": "terrain", "base": "bulk", "base_weight": "bulk_weight"}  # the names in classifier files


@dataclass(frozen=True)
class TrainingSet:
    """What to learn from. The first examples are texts, and any others are the labels' own names."""

    examples: Examples
    targets: Floats  # examples by labels
    noise: Floats
    chosen: Bools  # for each text: whether it was picked for being hard
    guesses: Floats | None  # the base model's, which has seen none of these examples
    base_share: float  # of all labels; its guesses count for no more than that


@dataclass(frozen=True)
class Blend:
    base_weight: Floats
    offered: Bools  # by label: whether it may be predicted


@dataclass(frozen=True)
class LabelModel:
    smoother: NeighbourSmoother
    regression: Regression
    calibration: Calibration
    blend: Blend
    base: SgdLogistic | Centroids | None

    @classmethod
    def fit(
        cls,
        smoother: NeighbourSmoother,
        base: SgdLogistic | Centroids | None,
        training: TrainingSet,
        offered: Bools,
        exclusive: bool,
    ) -> tuple["LabelModel", GaussianProcess]:
        """The Gaussian process learns what the base model, if there is one, gets wrong."""
        targets, guesses, weight = training.targets, training.guesses, 0.0
        gaussian_process = GaussianProcess(training.examples, training.noise, len(offered))
        duals = gaussian_process.solve(targets)
        if guesses is not None:
            solved = gaussian_process.solve(guesses)
            weight = float(np.clip(np.vdot(solved, targets) / (np.vdot(solved, guesses) + 1), 0, training.base_share))
            duals -= weight * solved
        texts = slice(len(training.chosen))
        left_out = _masked((targets - gaussian_process.misses(duals))[texts], offered)
        kind = OneLabelCalibration if exclusive else LabelSetCalibration
        calibration = kind.fit(left_out, targets[texts] > 0, training.chosen)
        return cls(
            smoother,
            gaussian_process.regression(duals),
            calibration,
            Blend(np.array(weight, np.float32), offered),
            base,
        ), gaussian_process

    def scores(self, dense: Floats, sparse: csr_array, points: Points | None = None) -> Floats:
        """Rows by labels: near 1 where the label applies, and near 0 where it does not."""
        points = points or self.smoother.place(dense, sparse)
        return self.complete(self.regression.dense_scores(points), dense, sparse)

    def complete(self, dense_scores: Floats, dense: Floats, sparse: csr_array) -> Floats:
        """Add the parts of the scores that are quick to work out."""
        scores = dense_scores + self.regression.ngram_scores(sparse)
        if self.base is not None:
            guesses = self.base.probabilities(dense, sparse, self.calibration.exclusive)
            scores[:, : guesses.shape[1]] += self.blend.base_weight * guesses
        return _masked(scores, self.blend.offered)

    def judge(self, dense: Floats, sparse: csr_array) -> Decisions:
        return joined(self.calibration.decide(self.scores(dense[rows], sparse[rows])) for rows in blocks(len(dense)))

    def to_arrays(self) -> Arrays:
        parts = {part: value for part, value in vars(self).items() if value is not None}
        return {_key(part, name): array for part, value in parts.items() for name, array in vars(value).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "LabelModel":
        def load(part: str, kind: Any) -> Any:
            return kind(*(arrays[_key(part, field.name)] for field in fields(kind)))

        base = Centroids if _key("base", "scales") in arrays else SgdLogistic
        return cls(
            load("smoother", NeighbourSmoother),
            load("regression", Regression),
            load("calibration", OneLabelCalibration if len(arrays["calibration.slopes"]) == 1 else LabelSetCalibration),
            load("blend", Blend),
            load("base", base) if _key("base", "bias") in arrays else None,
        )


def blocks(count: int) -> Iterator[slice]:
    """At least one, so that an empty input gives an empty output."""
    return (slice(start, start + _BLOCK) for start in range(0, max(count, 1), _BLOCK))


def _key(*names: str) -> str:
    return ".".join(_SAVED_AS.get(name, name) for name in names)


def _masked(scores: Floats, offered: Bools) -> Floats:
    scores[:, ~offered] = -2
    return scores
