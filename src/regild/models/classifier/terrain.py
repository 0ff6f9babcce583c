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
_BLOCK = 512


class Points(NamedTuple):
    """Rows of unit length."""

    own: Floats
    smoothed: Floats

    def take(self, rows: Ints | slice) -> "Points":
        return Points(self.own[rows], self.smoothed[rows])


@dataclass(frozen=True)
class Terrain:
    topic_columns: Ints  # a projection of the n-grams; empty when the dense vectors are one already
    topic_axes: Floats
    centre: Floats
    landmarks: Floats  # a sample of the corpus
    smoothed: Floats  # the same, after spreading over their own neighbours

    @classmethod
    def fit(cls, dense: Floats, sparse: csr_array, semantic: bool) -> "Terrain":
        """Every row becomes a landmark."""
        topics = Projection.fit(sparse) if semantic else Projection(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))
        views = np.hstack([dense, topics.transform(sparse)]) if semantic else dense
        centre = views.sum(axis=0) / (len(views) + 1)
        landmarks = _joined(views - centre, dense.shape[1])
        graph, smoothed = _graph(landmarks, landmarks), landmarks
        for _ in range(_STEPS - 1):
            smoothed = (1 - _PULL) * landmarks + _PULL * (graph @ smoothed)
        return cls(topics.columns, topics.axes, centre, landmarks, smoothed)

    def place(self, dense: Floats, sparse: csr_array, offset: Floats | None = None) -> Points:
        """`offset` is taken from the dense vectors in place of the corpus's centre."""
        width, centre = dense.shape[1], self.centre.copy()
        views = dense
        if len(self.topic_columns):
            views = np.hstack([dense, Projection(self.topic_columns, self.topic_axes).transform(sparse)])
        if offset is not None:
            centre[:width] = offset
        views = views - centre
        if offset is not None:
            views[:, width:] = 0
        own = _joined(views, width)
        smoothed = (1 - _PULL) * own + _PULL * (_graph(own, self.landmarks) @ self.smoothed)
        return Points(unit_length(views[:, :width]), unit_length(smoothed))


def _joined(views: Floats, width: int) -> Floats:
    topics = views[:, width:]
    lengths = np.linalg.norm(topics, axis=1, keepdims=True) + np.float32(1e-9)
    return unit_length(np.hstack([unit_length(views[:, :width]), _WORDING * topics / lengths]))


def _graph(vectors: Floats, landmarks: Floats) -> csr_array:
    """Vectors by landmarks: equal weights on the nearest. A small corpus gets fewer, so that it is not blurred away."""
    count = int(np.clip(len(landmarks) // 40, 1, _NEIGHBOURS))

    def nearest(start: int) -> Ints:
        return np.argpartition(-vectors[start : start + _BLOCK] @ landmarks.T, count - 1, axis=1)[:, :count].copy()

    found = np.concatenate([np.zeros((0, count), np.intp), *map_threads(nearest, range(0, len(vectors), _BLOCK))])
    weights, starts = np.full(found.size, 1 / count, np.float32), np.arange(0, found.size + 1, count)
    return csr_array((weights, found.ravel(), starts), (len(vectors), len(landmarks)))
