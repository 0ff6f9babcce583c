"""The labels that are weighed for each unit. There may be thousands, so the model weighs a few."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import LabelSpace
from regild.models.label_noise.prior import NONE, Prior, best_columns
from regild.models.linear_algebra import widen

_MOST_IN_FOCUS = 100
_ROOM = 8  # in the focus, for labels that only answers use
_EXTRA = 8  # candidates of a unit's own, when the focus cannot hold every label
_new_sets = threading.Lock()  # units are scored on several threads, and a new set of labels takes the next code


class CandidateLabels(NamedTuple):
    """Units by candidates. The first are the labels in focus, and any others differ from unit to unit."""

    labels: Ints  # label columns; NONE stands for every label that is not listed
    given: Floats  # 1 where the imported label has it
    scores: Floats  # the prior's
    in_focus: int


class Focus:
    """The labels that the model keeps weights for: all of them, or else the first to turn up in corrections."""

    def __init__(self, space: LabelSpace, given: Ints, prior: Prior, *, whole: bool = False) -> None:
        """A `whole` one holds every imported label, however many there are."""
        self.space, self.given, self.prior = space, given, prior
        self.places: dict[int, int] = {}
        # Not the space's size, which depends on the answers that were in the log at the start.
        self.imported = 1 + int(label_table(space, np.flatnonzero(np.bincount(given + 1)) - 1).max(initial=NONE))
        self.partial = self.imported > _MOST_IN_FOCUS and not whole
        # A corpus that is still being labelled can gain many labels.
        self.limit = _MOST_IN_FOCUS if self.partial or 2 * (given < 0).sum() > len(given) else self.imported + _ROOM
        if not self.partial:
            self.places = {label: label for label in range(self.imported)}

    def __len__(self) -> int:
        return len(self.places)

    def add(self, labels: Iterable[int]) -> None:
        for label in labels:
            if len(self.places) < self.limit:
                self.places.setdefault(label, len(self.places))

    def notice(self, units: Ints, codes: Ints) -> None:
        """Take answers into account, oldest first."""
        sets = self.space.sets
        for given, code in dict.fromkeys(zip(self.given[units].tolist(), codes.tolist(), strict=True)):
            self.add(sorted(set(sets[code]) ^ set(sets[given] if given >= 0 else ())))

    def aligned(self, values: Floats, units: Ints, labels: Ints) -> Floats:
        """Values for the units' candidates of an earlier time, as values for these `labels`. The focus grows."""
        if not self.partial or not len(units) or values.shape == labels.shape:
            return widen(values, labels.shape[1])
        earlier = self.candidates(units, values.shape[1] - _EXTRA).labels
        by_label = np.zeros((len(units), len(self.space.names) + 1), values.dtype)
        np.put_along_axis(by_label, earlier, values, axis=1)
        return np.take_along_axis(by_label, labels, axis=1)

    def candidates(self, units: Ints, in_focus: int | None = None) -> CandidateLabels:
        """With `in_focus`, as they were when the focus had that many labels."""
        focus, rows = list(self.places)[:in_focus], np.arange(len(units))[:, None]
        size = len(focus)
        places = np.full(len(self.space.names) + 1, size)  # the extra entry, for NONE, goes to a spare column
        places[focus] = np.arange(size)
        given = label_table(self.space, self.given[units])
        best, best_scores = self.prior.labels[units], self.prior.scores[units]
        marks, scores = np.zeros((2, len(units), size + 1), np.float32)
        marks[rows, places[given]] = 1
        scores[rows, places[best]] = best_scores
        labels = np.broadcast_to(np.array(focus, np.int32), (len(units), size))
        if not self.partial:
            return CandidateLabels(labels, marks[:, :size], scores[:, :size], size)
        same = given[:, :, None] == best[:, None, :]
        others = np.hstack([given, np.where(same.any(axis=1), NONE, best)])
        other_scores = np.hstack([(same * best_scores[:, None, :]).sum(axis=2), best_scores])
        is_given = np.broadcast_to(np.arange(others.shape[1]) < given.shape[1], others.shape)
        usable = (others != NONE) & (places[others] == size)
        kept = best_columns(np.where(usable, other_scores + 100 * is_given, -np.inf), _EXTRA)
        usable = usable[rows, kept]
        return CandidateLabels(
            np.hstack([labels, np.where(usable, others[rows, kept], NONE)]),
            np.hstack([marks[:, :size], usable & is_given[rows, kept]]),
            np.hstack([scores[:, :size], usable * other_scores[rows, kept]]),
            size,
        )


def label_table(space: LabelSpace, codes: Ints) -> Ints:
    """The label columns of each code, padded with NONE."""
    if space.exclusive:
        return codes[:, None]
    distinct, places = np.unique(codes, return_inverse=True)
    sets = [space.sets[code] if code >= 0 else () for code in distinct.tolist()]
    width = max(map(len, sets), default=0) or 1
    return np.array([(*columns, *[NONE] * (width - len(columns))) for columns in sets], int).reshape(-1, width)[places]


def marks_of(space: LabelSpace, codes: Ints, labels: Ints) -> Floats:
    """1 for each of a unit's candidates that its code has."""
    table = label_table(space, codes)
    return np.asarray((labels[:, :, None] == table[:, None, :]).any(axis=2) & (labels != NONE), np.float32)


def codes_of(space: LabelSpace, marks: Bools, labels: Ints, present: Ints) -> Ints:
    """The inverse of `marks_of`. A set keeps those of its `present` labels that are not among the candidates."""
    if space.exclusive:
        return np.asarray(labels[marks])
    parts = zip(labels, marks, label_table(space, present), strict=True)
    sets = [{*row[kept].tolist(), *set(own.tolist()).difference(row.tolist(), [NONE])} for row, kept, own in parts]
    with _new_sets:
        return np.array([space.code_of_columns(columns) for columns in sets], int)
