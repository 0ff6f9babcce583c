"""Distance-based Label Error Detection (San Gil et al.)."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.base import Reason
from regild.methods.checks import with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.geometry import blocks, distances, label_means
from regild.methods.ranking import Ranking, flagged
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, indicators, label_count


def dled(vectors: Floats, labels: Labels, *, strict: bool = False) -> Bools:
    """Flag each item whose nearest label mean is not one of its labels.

    `strict` also catches a spurious extra label: an item with k labels must have the k nearest means.
    """
    return _compare(*with_vectors(vectors, labels), strict)[0] > 0


def _compare(vectors: Floats, labels: Labels, strict: bool) -> tuple[Floats, Ints]:
    """(how much nearer another label's mean is than the item's own, the label of the nearest mean)"""
    (used, means), width = label_means(vectors, labels), label_count(labels)
    leads, nearest = np.zeros(len(labels)), np.zeros(len(labels), np.intp)
    for rows in blocks(len(labels) if len(used) else 0, width):
        apart, given = distances(vectors[rows], means), indicators(labels[rows], width)[:, used]
        own = apart.max(1, where=given, initial=0) if strict else apart.min(1, where=given, initial=np.inf)
        leads[rows] = own - apart.min(1, where=~given, initial=np.inf)
        nearest[rows] = used[apart.argmin(axis=1)]
    return leads, nearest


@register("dled", mode="fix", kind="flagger", summary="The nearest label mean is another label's.")
class Dled(Detector):
    strict = False

    def detect(self, state: Snapshot) -> Ranking:
        leads, nearest = _compare(state.vectors(state.labelled), state.labels, self.strict)
        ranking = flagged(state.labelled, leads > 0, (1 + np.tanh(leads)) / 2)
        ranking.suggestions = indicators(nearest, state.width) if state.multi_label else nearest
        ranking.reason = lambda row: Reason(f"The nearest label mean is that of {self.words(nearest, row)}.")
        if state.multi_label:  # one mean cannot speak against further labels that pass the test
            ranking.suggestions[leads <= 0] = state.labels[leads <= 0]
        return ranking


@register("dled-strict", mode="fix", kind="flagger", summary="The same, but k labels must have the k nearest means.")
class DledStrict(Dled):
    strict = True
