"""Retag (van Halteren, 2000)."""

from regild.arrays import Bools, Floats
from regild.methods.checks import with_probabilities
from regild.methods.detect.detector import Detector
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, agree, is_multi_label, predicted


def retag(probabilities: Floats, labels: Labels) -> Bools:
    """Flag each item whose out-of-sample prediction differs from its label."""
    probabilities, labels = with_probabilities(probabilities, labels)
    return ~agree(predicted(probabilities, is_multi_label(labels)), labels)


@register("retag", mode="fix", kind="flagger", summary="The out-of-sample prediction differs from the label.")
class Retag(Detector):
    def detect(self, state: Snapshot) -> Ranking:
        return self.by_probabilities(state, retag)
