"""Datamap Confidence (Swayamdipta et al., 2020)."""

from collections.abc import Iterable

import numpy as np

from regild.arrays import Floats
from regild.errors import InputError
from regild.methods.checks import with_probabilities
from regild.methods.detect.detector import Detector
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, is_multi_label, support


def datamap(history: Iterable[Floats], labels: Labels, *, given_only: bool = False) -> Floats:
    """One minus the mean probability of each item's label. `history` holds the probabilities after each epoch.

    Multi-label: the least likely decision counts. `given_only`, the form of San Gil et al., ignores missing labels.
    """
    total, epochs = np.zeros(len(labels)), 0
    for epoch in history:
        probabilities, labels = with_probabilities(epoch, labels)
        if given_only and is_multi_label(labels):
            probabilities = np.where(labels, probabilities, 0)
        total += support(probabilities, labels)
        epochs += 1
    if not epochs:
        raise InputError("The history is empty. Give the probabilities after each epoch.")
    return 1 - total / epochs


@register("datamap", mode="fix", kind="scorer", summary="The label stays unlikely while the model trains on it.")
class Datamap(Detector):
    given_only = False

    def detect(self, state: Snapshot) -> Ranking:
        return self.by_dynamics(state, lambda dynamics: datamap(dynamics, state.labels, given_only=self.given_only))


@register("datamap-given", mode="fix", kind="scorer", summary="The same, blind to missing labels, as in San Gil et al.")
class DatamapGiven(Datamap):
    given_only = True
