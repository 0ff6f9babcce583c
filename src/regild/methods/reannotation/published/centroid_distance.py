"""Distance to the centroids of the reviewed labels: two baselines of Ménard and Mougeot."""

import numpy as np

from regild.arrays import Floats
from regild.methods.base import Reason
from regild.methods.checks import as_vectors, with_vectors
from regild.methods.geometry import blocks, distances, label_means
from regild.methods.ranking import Ranking
from regild.methods.reannotation.published.query import Query
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels


def centroid_distance(vectors: Floats, reviewed: Floats, answers: Labels, *, cosine: bool = False) -> Floats:
    """The distance from each item to the nearest centroid. The `reviewed` vectors give one for each label."""
    vectors, (_, centres) = as_vectors(vectors), label_means(*with_vectors(reviewed, answers))
    scores = np.zeros(len(vectors))
    for rows in blocks(len(vectors) if len(centres) else 0, max(centres.shape)):
        scores[rows] = distances(vectors[rows], centres, cosine).min(axis=1)
    return scores


@register("centroid-distance", mode="fix", kind="query", summary="Far from the centroid of every reviewed label.")
class CentroidDistance(Query):
    cosine = False

    def query(self, state: Snapshot) -> Ranking:
        reviewed, answers = state.vectors(state.reviewed), state.decode(state.codes[state.reviewed])
        scores = centroid_distance(state.vectors(state.labelled), reviewed, answers, cosine=self.cosine)
        return Ranking(
            state.labelled,
            scores,
            reason=lambda row: Reason(f"It lies {scores[row]:.2f} from the nearest centroid of reviewed labels."),
        )


@register("centroid-cosine", mode="fix", kind="query", summary="The same, by cosine distance.")
class CentroidCosine(CentroidDistance):
    cosine = True
