"""What the imported labels of other units say about each unit, before any answer."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats, Ints

ASSUMED_ERROR_RATE = 0.1  # until answers say otherwise
KEPT_LABELS = 24
NEIGHBOURS = 4
NONE = -1


class Prior(NamedTuple):
    """Only each unit's best labels are kept, so that its size does not depend on how many labels there are."""

    labels: Ints  # units by at most KEPT_LABELS: label columns, or NONE
    scores: Floats  # of those labels; any other label scores zero
    neighbours: Ints  # units by NEIGHBOURS: labelled units, nearest first, or NONE
    carelessness: Floats  # of the rows around each document: the log of a factor on its odds of being wrong

    @classmethod
    def blank(cls, size: int, label_count: int) -> "Prior":
        shape = size, max(1, min(label_count, KEPT_LABELS))
        neighbours = np.full((size, NEIGHBOURS), NONE, np.int32)
        return cls(np.full(shape, NONE, np.int32), np.zeros(shape, np.float32), neighbours, np.zeros(size, np.float32))

    def record(self, units: Ints, scores: Floats, labels: Ints | None = None) -> None:
        """Keep the best of `scores`, whose columns are `labels`, or every label in order."""
        best = best_columns(scores, self.labels.shape[1])
        self.labels[units, : best.shape[1]] = best if labels is None else labels[best]
        self.scores[units, : best.shape[1]] = np.take_along_axis(scores, best, axis=1)


def best_columns(scores: Floats, count: int) -> Ints:
    """The columns of each row's `count` highest scores, highest first."""
    if count >= scores.shape[1]:
        return np.argsort(-scores, axis=1)
    best = np.argpartition(-scores, count, axis=1)[:, :count]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1), axis=1)
