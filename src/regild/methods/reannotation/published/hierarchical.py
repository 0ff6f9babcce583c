"""Hierarchical clustering of the items that are far from every centroid: a baseline of Ménard and Mougeot."""

import numpy as np

from regild.arrays import Floats, Ints, highest
from regild.methods.checks import as_vectors
from regild.methods.ranking import BatchRanker
from regild.methods.reannotation.published.centroid_distance import CentroidDistance, centroid_distance
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels

_SHORTLIST = 5  # times the batch


def hierarchical(vectors: Floats, reviewed: Floats, answers: Labels, count: int) -> Ints:
    """Ward-cluster the items farthest from the centroids into `count` groups, and pick the farthest of each."""
    vectors = as_vectors(vectors)
    shortlist = highest(centroid_distance(vectors, reviewed, answers), _SHORTLIST * count)
    return shortlist[_first_of_each_group(vectors[shortlist], count)]


def _first_of_each_group(vectors: Floats, count: int) -> Ints:
    from sklearn.cluster import AgglomerativeClustering

    if len(vectors) <= count:
        return np.arange(len(vectors))
    groups = AgglomerativeClustering(count, linkage="ward").fit_predict(vectors)
    return np.sort(np.unique(groups, return_index=True)[1])


@register("hierarchical", mode="fix", kind="query", summary="Far from every centroid, and unlike each other.")
class Hierarchical(CentroidDistance, BatchRanker):
    def choose(self, state: Snapshot, candidates: Ints, count: int) -> Ints | None:
        if not len(state.reviewed):
            return None
        shortlist = highest(self.assess(candidates).scores, _SHORTLIST * count)
        return shortlist[_first_of_each_group(self.pool.features.dense[candidates[shortlist]], count)]
