"""Imported votes as arrays, with an entry for each vote on a unit."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus.item import Label
from regild.corpus.labels import LabelSpace
from regild.corpus.tasks import Task

Rated = tuple[int, Sequence[Label], Sequence[str | None] | None]  # an item's row, its votes, and who gave them


class Ballots(NamedTuple):
    names: list[str | None]  # of the raters; None stands for all who have no name
    units: Ints  # ascending
    raters: Ints
    codes: Ints

    @classmethod
    def build(cls, task: Task, space: LabelSpace, offsets: Ints, rated: Iterable[Rated]) -> Ballots:
        """`rated` is in the order of its rows. Labels that `space` lacks are added to it."""
        numbers, entries = dict[str | None, int](), array("i")
        for row, votes, voters in rated:
            first, size = int(offsets[row]), int(offsets[row + 1] - offsets[row])
            raters = [numbers.setdefault(name, len(numbers)) for name in voters or [None] * len(votes)]
            for unit, labels in enumerate(zip(*(task.split(vote, size) for vote in votes), strict=True), first):
                for rater, label in zip(raters, labels, strict=True):
                    if label is not None:
                        entries.extend((unit, rater, space.encode(label)))
        return cls(list(numbers), *np.array(entries).reshape(-1, 3).T.copy())

    def on(self, wanted: Bools) -> Ballots:
        """Only the votes on these units."""
        kept = wanted[self.units]
        return Ballots(self.names, self.units[kept], self.raters[kept], self.codes[kept])

    def by_unit(self) -> dict[int, list[int]]:
        units, starts = np.unique(self.units, return_index=True)
        codes, bounds = self.codes.tolist(), [*starts.tolist(), len(self.codes)]
        return {unit: codes[bounds[at] : bounds[at + 1]] for at, unit in enumerate(units.tolist())}
