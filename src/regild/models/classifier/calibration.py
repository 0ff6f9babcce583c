"""From scores to chances and decisions, fitted to the scores that examples get when each is left out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit, logit

from regild.arrays import Bools, Floats
from regild.models.classifier.decisions import Decisions
from regild.models.linear_algebra import softmax

_USUAL_SLOPE, _USUAL_MIDPOINT = 10.0, 0.4
_NO_STRETCH, _USUAL_STRETCH, _STRETCH_FIRMNESS = np.array([[1, 0], [0.8, 0.05], [10, 5]])
_SHARPNESS = 6.0
_CLAIM = 0.42  # F1 is highest when a label is claimed at a little under even odds
_SELDOM = 0.1  # if a smaller share of the examples has no label, every text gets one
_MOST_CELLS = 300_000
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Calibration(ABC):
    """There is one for each kind of label."""

    exclusive: ClassVar[bool]
    slopes: Floats
    stretch: Floats  # slope and shift of the confidence's log odds
    ceiling: Floats  # no confidence is higher, as a label may exist that no example has shown
    never_empty: Bools

    @classmethod
    def fit(cls, scores: Floats, truth: Bools, chosen: Bools) -> Self:
        """`scores` and `truth` are examples by labels. The `chosen` examples were picked for being hard."""
        ceiling, never_empty = np.array(1 - 1 / (len(truth) + 2)), truth.any(axis=1).sum() > (1 - _SELDOM) * len(truth)
        sample = slice(None, None, 1 + scores.size // _MOST_CELLS)
        scores, truth, chosen = scores[sample], truth[sample], chosen[sample]
        plain = cls(cls._fit_slopes(scores, truth), _NO_STRETCH, np.array(1.0), np.array(never_empty))
        return replace(plain, stretch=cls._fit_stretch(plain.decide(scores), truth, chosen), ceiling=ceiling)

    def decide(self, scores: Floats) -> Decisions:
        labels, confidences = self._choose(self.probabilities(scores))
        return Decisions(labels, np.minimum(expit(_odds(confidences) @ self.stretch), self.ceiling))

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats: ...

    @abstractmethod
    def uncertainty(self, scores: Floats) -> Floats:
        """High where a small change of the scores would change the decision."""

    @abstractmethod
    def _choose(self, chances: Floats) -> Decisions: ...

    @staticmethod
    @abstractmethod
    def _fit_slopes(scores: Floats, truth: Bools) -> Floats: ...

    @staticmethod
    @abstractmethod
    def _fit_stretch(plain: Decisions, truth: Bools, chosen: Bools) -> Floats: ...


class OneLabelCalibration(Calibration):
    """The one slope is the score's."""

    exclusive = True

    def probabilities(self, scores: Floats) -> Floats:
        return softmax(scores * self.slopes.astype(np.float32))

    def uncertainty(self, scores: Floats) -> Floats:
        best, second = _two_best(scores)
        return np.exp(-_SHARPNESS * (best - second))

    def _choose(self, chances: Floats) -> Decisions:
        return Decisions(chances.argmax(axis=1), chances.max(axis=1))

    @staticmethod
    def _fit_slopes(scores: Floats, truth: Bools) -> Floats:
        slope, firmness = _USUAL_SLOPE / 2, 0.1
        for _ in range(_NEWTON_STEPS):
            chances = softmax(scores * np.float32(slope))
            expected = (chances * scores).sum(axis=1)
            gradient = expected.sum() - scores[truth].sum() + firmness * (slope - _USUAL_SLOPE)
            curvature = (chances * (scores - expected[:, None]) ** 2).sum() + firmness
            slope = float(np.clip(slope - gradient / curvature, slope / 2, slope * 2))
        return np.array([slope])

    @staticmethod
    def _fit_stretch(plain: Decisions, truth: Bools, chosen: Bools) -> Floats:
        # Among hard examples a sure label is wrong more often than in the corpus.
        right = truth[np.arange(len(truth)), plain.labels]
        return _logistic(_odds(plain.confidences)[~chosen], right[~chosen], _USUAL_STRETCH, _STRETCH_FIRMNESS)


class LabelSetCalibration(Calibration):
    """The slopes are of the score, of its lead over the best other label, and of 1."""

    exclusive = False

    def probabilities(self, scores: Floats) -> Floats:
        return expit(_evidence(scores) @ self.slopes.astype(np.float32))

    def uncertainty(self, scores: Floats) -> Floats:
        return np.asarray(np.exp(-_SHARPNESS * np.abs(scores - _USUAL_MIDPOINT)).sum(axis=1))

    def _choose(self, chances: Floats) -> Decisions:
        labels = chances >= _CLAIM
        labels[np.arange(len(labels)), chances.argmax(axis=1)] |= self.never_empty
        return Decisions(labels, np.where(labels, chances, 1 - chances).prod(axis=1))

    @staticmethod
    def _fit_slopes(scores: Floats, truth: Bools) -> Floats:
        usual = np.array([_USUAL_SLOPE, 0, -_USUAL_SLOPE * _USUAL_MIDPOINT])
        return _logistic(_evidence(scores).reshape(-1, 3), truth.ravel(), usual, np.array([0.1, 0.3, 0.5]))

    @staticmethod
    def _fit_stretch(plain: Decisions, truth: Bools, chosen: Bools) -> Floats:
        # Hard examples count too: they mislead far less here, and a set's chance needs more correcting, since its
        # labels are not independent.
        return _logistic(_odds(plain.confidences), (plain.labels == truth).all(axis=1), _NO_STRETCH, _STRETCH_FIRMNESS)


def _odds(confidences: Floats) -> Floats:
    return np.column_stack([logit(confidences.astype(float).clip(1e-6, 1 - 1e-6)), np.ones(len(confidences))])


def _two_best(scores: Floats) -> tuple[Floats, Floats]:
    """Each row's highest and second highest score. A label that has yet to be seen counts too, and scores zero."""
    ordered = np.partition(np.pad(scores, ((0, 0), (0, 1))), -2, axis=1)
    return ordered[:, -1], ordered[:, -2]


def _evidence(scores: Floats) -> Floats:
    best, second = (column[:, None] for column in _two_best(scores))
    return np.stack([scores, scores - np.where(scores == best, second, best), np.ones_like(scores)], axis=2)


def _logistic(inputs: Floats, outcomes: Bools, usual: Floats, firmness: Floats) -> Floats:
    """Logistic regression by Newton's method, with each weight drawn towards its `usual` value."""
    inputs, weights = inputs.astype(float), usual.copy()
    for _ in range(_NEWTON_STEPS):
        chances = expit(inputs @ weights)
        gradient = inputs.T @ (chances - outcomes) + firmness * (weights - usual)
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + np.diag(firmness)
        change = np.linalg.solve(curvature, gradient)
        # A full step can overshoot where the chances are near 0 or 1.
        weights -= change / max(1.0, np.abs(inputs @ change).mean() if len(inputs) else 0)
        if np.abs(change).max() < 0.01:
            break
    return weights
