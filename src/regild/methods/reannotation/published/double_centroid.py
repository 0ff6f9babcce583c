"""The double centroid of Ménard and Mougeot: errors attract, and confirmed labels repel."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.base import Reason
from regild.methods.checks import with_vectors
from regild.methods.geometry import blocks, label_means, squared_distances
from regild.methods.ranking import Ranking
from regild.methods.reannotation.published.query import Query
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, indicators, label_count

_EPSILON = 1e-12


def double_centroid(
    vectors: Floats, labels: Labels, errors: Ints | Bools, confirmed: Ints | Bools, *, signed: bool = True
) -> Floats:
    """The pull of the clusters of reviewed `errors` on each item, less that of the clusters of `confirmed` items.

    `labels` are the silver labels, as they were before review. Without `signed` the result is the absolute value,
    as the paper's equation has it, which also rewards closeness to confirmed items.
    """
    vectors, labels = with_vectors(vectors, labels)
    width = label_count(labels)

    def placed(rows: Ints | Bools | slice) -> Floats:
        return np.hstack([vectors[rows], indicators(labels[rows], width)])

    pulls, pushes = (_clusters(placed(np.arange(len(labels))[rows])) for rows in (errors, confirmed))
    centres, sizes = np.vstack([pulls[0], pushes[0]]), np.concatenate([pulls[1], -pushes[1]])
    scores = np.zeros(len(labels))
    for rows in blocks(len(labels), max(centres.shape)):
        scores[rows] = (1 / (squared_distances(placed(rows), centres) + _EPSILON)) @ sizes.astype(centres.dtype)
    return scores if signed else np.abs(scores)


def _clusters(points: Floats) -> tuple[Floats, Ints]:
    """(centres, sizes) by DBSCAN, whose radius is the median distance between nearest neighbours."""
    from sklearn.cluster import DBSCAN
    from sklearn.neighbors import NearestNeighbors

    if len(points) < 2:
        return points, np.ones(len(points), int)
    exact = points.astype(float)
    radius = np.median(NearestNeighbors(n_neighbors=1).fit(exact).kneighbors()[0])
    clusters = DBSCAN(radius + 1e-6, min_samples=1).fit_predict(exact)  # the median pair lies on the radius
    return label_means(points, clusters)[1], np.bincount(clusters)


@register("double-centroid", mode="fix", kind="query", summary="Near reviewed errors and far from confirmed labels.")
class DoubleCentroid(Query):
    signed = True

    def query(self, state: Snapshot) -> Ranking:
        units = state.labelled
        current, given = state.codes[units], self.pool.given[units]
        reviewed = np.isin(units, state.reviewed) & (given >= 0)
        errors, vectors = reviewed & (current != given), state.vectors(units)
        silver = state.decode(np.where(given >= 0, given, current))
        scores = double_centroid(vectors, silver, errors, reviewed & ~errors, signed=self.signed)
        error_rows = np.flatnonzero(errors)

        def reason(row: int) -> Reason | None:
            alike = error_rows[(given[error_rows] == given[row]) & (error_rows != row)]
            if not len(alike):
                return None
            nearest = alike[(vectors[alike] @ vectors[row]).argmax()]
            text = f"The most similar error with this label was corrected to {self.words(state.labels, nearest)}."
            return Reason(text, "corrected", (int(units[nearest]),))

        return Ranking(units, scores, reason=reason)


@register("double-centroid-absolute", mode="fix", kind="query", summary="The same, with the paper's absolute value.")
class DoubleCentroidAbsolute(DoubleCentroid):
    signed = False
