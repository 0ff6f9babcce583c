"""Curriculum Spotter (Amiri, Miller and Savova, 2018)."""

from typing import Any

import numpy as np

from regild.arrays import Floats, highest
from regild.methods.checks import with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.dynamics import Dynamics
from regild.models.targets import Labels, agree, is_multi_label, losses, predicted


def curriculum(vectors: Floats, labels: Labels, *, model: Any = None, seed: int = 0) -> Floats:
    """Train on easy items and ever more hard ones. An item scores its loss each time it is admitted as hard."""
    return _spot(Dynamics(*with_vectors(vectors, labels), model, seed))


def _spot(dynamics: Dynamics) -> Floats:
    labels, size = dynamics.labels, len(dynamics.labels)
    scores, rows = np.zeros(size), np.arange(size)
    for epoch in dynamics.numbers():
        probabilities = dynamics.train(rows)
        loss = losses(probabilities, labels)
        correct = agree(predicted(probabilities, is_multi_label(labels)), labels)
        easy = loss <= (loss[correct] if correct.any() else loss).mean()
        admitted = highest(-loss, size * epoch // dynamics.epochs, ~easy)
        if epoch < dynamics.epochs and len(admitted):
            scores[admitted] += loss[admitted] + 1 / len(admitted)
        rows = np.union1d(np.flatnonzero(easy), admitted)
    return np.where(scores > 0, scores, loss)


@register("curriculum", mode="fix", kind="scorer", summary="Stays hard while the model trains from easy to hard.")
class Curriculum(Detector):
    def detect(self, state: Snapshot) -> Ranking:
        return self.by_dynamics(state, _spot)
