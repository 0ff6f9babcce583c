"""A model's decisions, with the chance of every label."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats
from regild.models.classifier.calibration import Calibration
from regild.models.classifier.decisions import plain_decisions
from regild.models.targets import Labels


class Judgements(NamedTuple):
    labels: Labels
    confidences: Floats  # the chance that the label, or the whole set of labels, is right
    probabilities: Floats  # units by labels

    @classmethod
    def of_scores(cls, calibration: Calibration, scores: Floats) -> "Judgements":
        labels, confidences = calibration.decide(scores)
        chances = calibration.probabilities(scores)
        return cls(labels, confidences, _agreeing(chances, confidences) if calibration.exclusive else chances)

    @classmethod
    def of_probabilities(cls, probabilities: Floats, multi_label: bool) -> "Judgements":
        return cls(*plain_decisions(probabilities, multi_label), probabilities)

    @classmethod
    def joined(cls, parts: "list[Judgements]") -> "Judgements":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _agreeing(chances: Floats, confidences: Floats) -> Floats:
    """Give the best label its confidence, which is calibrated further, and share the rest. It stays the best."""
    if chances.shape[1] < 2:
        return chances
    rows, best = np.arange(len(chances)), chances.argmax(axis=1)
    shares: Floats = chances.astype(float) + 1e-30
    shares[rows, best] = 0
    shares /= shares.sum(axis=1, keepdims=True)
    rival = shares.max(axis=1)
    top = np.maximum(confidences, rival / (1 + rival) + 1e-6)
    shares *= (1 - top)[:, None]
    shares[rows, best] = top
    return shares
