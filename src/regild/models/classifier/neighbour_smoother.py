"""The shape of the unlabelled corpus. A text is pulled towards the texts around it, so clusters become tight.

A label then reaches the whole of its cluster, and not only the texts that happen to be worded like it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.projection import Projection, unit_length
from regild.parallel import map_threads

LANDMARKS = 8192
_NEIGHBOURS, _STEPS, _PULL = 11, 3, 0.8
_WORDING = 0.6  # the weight of the n-grams' topics beside the encoder's vector, in finding neighbours
_REMOTE, _FADE = 0.05, 4
_NAME_STYLE = 0.7  # how much of what the names have in common is their being names, and not their subject
_BLOCK, _BUNDLE = 512, 16


class Points(NamedTuple):
    """Rows of unit length."""

    own: Floats
    smoothed: Floats

    def take(self, rows: Ints | slice) -> "Points":
        return Points(self.own[rows], self.smoothed[rows])


@dataclass(frozen=True)
class NeighbourSmoother:
    topic_columns: Ints  # a projection of the n-grams; empty when the dense vectors are one already
    topic_axes: Floats
    centre: Floats
    landmarks: Floats  # a sample of the corpus
    smoothed: Floats  # the same, after spreading over their own neighbours
    reach: Floats  # nearly every landmark's neighbours are at least this close to it

    @classmethod
    def fit(cls, dense: Floats, sparse: csr_array, semantic: bool) -> "NeighbourSmoother":
        """Every row becomes a landmark."""
        topics = Projection.fit(sparse) if semantic else Projection(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))
        views = np.hstack([dense, topics.transform(sparse)]) if semantic else dense
        centre = views.sum(axis=0) / (len(views) + 1)
        landmarks = _joined(views - centre, dense.shape[1])
        (graph, closeness), smoothed = neighbour_graph(landmarks, landmarks), landmarks
        for _ in range(_STEPS - 1):
            smoothed = (1 - _PULL) * landmarks + _PULL * (graph @ smoothed)
        return cls(topics.columns, topics.axes, centre, landmarks, smoothed, np.array(np.quantile(closeness, _REMOTE)))

    def place(self, dense: Floats, sparse: csr_array) -> Points:
        views = dense
        if len(self.topic_columns):
            views = np.hstack([dense, Projection(self.topic_columns, self.topic_axes).transform(sparse)])
        return self._pulled(views - self.centre, dense.shape[1], _FADE)

    def place_names(self, dense: Floats) -> Points:
        """For the labels' names, which differ from texts in the same way, and are too short to have topics."""
        width = dense.shape[1]
        centred = dense - _NAME_STYLE * dense.mean(axis=0) - (1 - _NAME_STYLE) * self.centre[:width]
        return self._pulled(np.pad(centred, ((0, 0), (0, len(self.centre) - width))), width, 0)

    def _pulled(self, views: Floats, width: int, fade: int) -> Points:
        own = _joined(views, width)
        graph, closeness = neighbour_graph(own, self.landmarks)
        # A text that is far from the whole corpus belongs to no cluster, and must not borrow one's certainty.
        pull = _PULL * (closeness / max(float(self.reach), 1e-3)).clip(0, 1)[:, None] ** fade
        return Points(unit_length(views[:, :width]), unit_length((1 - pull) * own + pull * (graph @ self.smoothed)))


def _joined(views: Floats, width: int) -> Floats:
    topics = views[:, width:]
    lengths = np.linalg.norm(topics, axis=1, keepdims=True) + np.float32(1e-9)
    return unit_length(np.hstack([unit_length(views[:, :width]), _WORDING * topics / lengths]))


def neighbour_graph(vectors: Floats, landmarks: Floats) -> tuple[csr_array, Floats]:
    """Vectors by landmarks, with equal weights on the nearest; and the cosine with the last of those.

    A small corpus gets fewer neighbours, so that its classes are not blurred together.
    """
    count = min(int(np.clip(len(landmarks) // 40, 2, _NEIGHBOURS)), len(landmarks))
    found, closeness = np.zeros((len(vectors), count), np.intp), np.zeros(len(vectors), np.float32)

    def search(start: int) -> None:
        rows = slice(start, start + _BLOCK)
        cosines = vectors[rows] @ landmarks.T
        found[rows] = _nearest(cosines, count)
        closeness[rows] = cosines[np.arange(len(cosines)), found[rows, 0]]

    list(map_threads(search, range(0, len(vectors), _BLOCK)))
    weights, starts = np.full(found.size, 1 / count, np.float32), np.arange(0, found.size + 1, count)
    return csr_array((weights, found.ravel(), starts), (len(vectors), len(landmarks))), closeness


def _nearest(cosines: Floats, count: int) -> Ints:
    """The columns of each row's `count` highest values, the lowest of them first.

    They lie in the `count` bundles of columns with the highest maxima, and maxima are far quicker than a partition.
    """
    bundles, odd = divmod(cosines.shape[1], _BUNDLE)
    if bundles <= count:
        return np.argpartition(cosines, -count, axis=1)[:, -count:]
    maxima = cosines[:, : bundles * _BUNDLE].reshape(-1, _BUNDLE, bundles).max(axis=1)
    best = np.argpartition(maxima, -count, axis=1)[:, -count:]
    columns = (best[:, :, None] + bundles * np.arange(_BUNDLE)).reshape(len(cosines), -1)
    columns = np.hstack([columns, np.broadcast_to(bundles * _BUNDLE + np.arange(odd), (len(cosines), odd))])
    places = np.argpartition(np.take_along_axis(cosines, columns, axis=1), -count, axis=1)[:, -count:]
    return np.take_along_axis(columns, places, axis=1)
