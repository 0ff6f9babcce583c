"""Leitner Spotter (Amiri, Miller and Savova, 2018)."""

from typing import Any

import numpy as np

from regild.arrays import Floats
from regild.methods.checks import with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.dynamics import Dynamics
from regild.models.targets import Labels, agree, is_multi_label, losses, predicted

QUEUES = 5


def leitner(vectors: Floats, labels: Labels, *, queues: int = QUEUES, model: Any = None, seed: int = 0) -> Floats:
    """Train by spaced repetition. An item scores its loss for each epoch that it ends in the first queue."""
    return _spot(Dynamics(*with_vectors(vectors, labels), model, seed), queues)


def _spot(dynamics: Dynamics, queues: int = QUEUES) -> Floats:
    labels = dynamics.labels
    scores, queue = np.zeros(len(labels)), np.zeros(len(labels), int)
    for epoch in dynamics.numbers():
        due = np.flatnonzero(epoch % 2**queue == 0)
        probabilities = dynamics.train(due)
        loss = losses(probabilities, labels)
        correct = agree(predicted(probabilities, is_multi_label(labels)), labels)
        queue[due] = np.where(correct[due], np.minimum(queue[due] + 1, queues - 1), 0)
        failing = queue == 0
        scores[failing] += loss[failing] + 1 / max(failing.sum(), 1)
    return np.where(scores > 0, scores, loss)


@register("leitner", mode="fix", kind="scorer", summary="Keeps failing under spaced repetition.")
class Leitner(Detector):
    def detect(self, state: Snapshot) -> Ranking:
        return self.by_dynamics(state, _spot)
