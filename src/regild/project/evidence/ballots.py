"""Imported votes as arrays, with an entry for each vote on a unit."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from regild.arrays import Ints
from regild.corpus.evidence import NO_VALUE
from regild.corpus.evidence_index import OpinionTable
from regild.corpus.item import Label
from regild.corpus.labels import LabelSpace
from regild.corpus.tasks import Task

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from regild.models.consensus.posterior import Witness

_NEGLIGIBLE = 1e-3

Rated = tuple[int, Sequence[Label], Sequence[str | None] | None]  # an item's row, its votes, and who gave them


class Ballots(NamedTuple):
    space: LabelSpace  # in the source's own names
    names: list[str | None]  # of the raters; None stands for all who have no name
    units: Ints  # ascending
    raters: Ints
    codes: Ints

    @classmethod
    def build(cls, task: Task, offsets: Ints, rated: Iterable[Rated]) -> Ballots:
        """`rated` is in the order of its rows."""
        space, numbers, entries = LabelSpace(exclusive=task.exclusive), dict[str | None, int](), array("i")
        for row, votes, voters in rated:
            first, size = int(offsets[row]), int(offsets[row + 1] - offsets[row])
            raters = [numbers.setdefault(name, len(numbers)) for name in voters or [None] * len(votes)]
            for unit, labels in enumerate(zip(*(task.split(vote, size) for vote in votes), strict=True), first):
                for rater, label in zip(raters, labels, strict=True):
                    if label is not None:
                        entries.extend((unit, rater, space.encode(label)))
        return cls(space, list(numbers), *np.array(entries).reshape(-1, 3).T.copy())

    def posterior(self, witness: Witness | None = None) -> tuple[csr_array, csr_array]:
        """The chance of each label and its share of the votes, with a row for each unit that has any."""
        from regild.models.consensus.posterior import Votes, label_posterior  # slow to import

        votes = Votes(np.unique(self.units, return_inverse=True)[1], self.raters, self.space.matrix(self.codes))
        return label_posterior(votes, exclusive=self.space.exclusive, witness=witness), votes.shares()

    def opinion(self) -> OpinionTable:
        """What the votes alone say. The ranking has its own view of the texts, and must not hear that twice."""
        posterior = self.posterior()[0].tocoo()
        rated, kept = np.unique(self.units), posterior.data >= _NEGLIGIBLE
        units = rated[posterior.row[kept]]
        without = np.setdiff1d(rated, units)  # no label applies
        return OpinionTable(
            self.space.names,
            np.concatenate([units, without]),
            np.pad(posterior.col[kept], (0, len(without)), constant_values=NO_VALUE),
            np.pad(posterior.data[kept], (0, len(without))),
        )
