"""Mean Distance (Larson et al., 2019)."""

import numpy as np

from regild.arrays import Floats
from regild.methods.base import Reason
from regild.methods.checks import with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.geometry import blocks, distances, label_means
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, indicators, label_count


def mean_distance(vectors: Floats, labels: Labels, *, cosine: bool = False) -> Floats:
    """The distance from each item to its label's mean. Multi-label: to the farthest; items with none score highest."""
    vectors, labels = with_vectors(vectors, labels)
    (used, means), width = label_means(vectors, labels), label_count(labels)
    scores = np.empty(len(labels))
    for rows in blocks(len(labels), width):
        given = indicators(labels[rows], width)[:, used]
        scores[rows] = distances(vectors[rows], means, cosine).max(axis=1, where=given, initial=-np.inf)
    scores[np.isinf(scores)] = scores.max(initial=0) + 1
    return scores


@register("mean-distance", mode="fix", kind="scorer", summary="Far from the mean vector of its label.")
class MeanDistance(Detector):
    cosine = False

    def detect(self, state: Snapshot) -> Ranking:
        scores = mean_distance(state.vectors(state.labelled), state.labels, cosine=self.cosine)
        usual = np.median(scores)

        def reason(row: int) -> Reason:
            if state.multi_label and not state.labels[row].any():
                return Reason("It has no label, so there is no mean to compare it with.")
            return Reason(f"It lies {scores[row]:.2f} from the mean of its label, where {usual:.2f} is usual.")

        return Ranking(state.labelled, scores, reason=reason)


@register("mean-distance-cosine", mode="fix", kind="scorer", summary="The same, by cosine distance.")
class MeanDistanceCosine(MeanDistance):
    cosine = True
