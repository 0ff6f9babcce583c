"""The labels that regild would write now."""

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus.index import NO_ROW, CorpusIndex
from regild.corpus.item import Label
from regild.formats.base import MODEL
from regild.project.state.ledger import Ledger


def rows_with(index: CorpusIndex, units: Bools) -> Bools:
    """The items that have any of these units."""
    found = np.zeros(len(index), bool)
    found[index.rows[units]] = True
    return found


def latest_rows(successor: Ints) -> Ints:
    """Each row's newest snapshot."""
    latest = np.where(successor == NO_ROW, np.arange(len(successor)), successor)
    while not np.array_equal(further := latest[latest], latest):
        latest = further
    return latest


class Outgoing:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, index, stored = ledger, ledger.index, ledger.index.space
        self._codes = ledger.exported
        corrected = self._codes != ledger.given
        labels = map(stored.decode, range(len(stored.sets)))
        renamed = np.array([*(label != ledger.space.decode(ledger.encode(label)) for label in labels), False])
        # By item
        self.decided = rows_with(index, corrected | ledger.answered)
        self.changed = rows_with(index, corrected | renamed[index.imported])  # not spelled as they are stored
        # Units that the source has changed under a correction, until someone looks again.
        self.conflicts = {unit for unit in ledger.stale if corrected[unit]}

    def label(self, row: int, *, yielding: bool = False) -> Label | None:
        """When `yielding`, a conflict keeps the source's label."""
        ledger = self._ledger
        codes = (
            ledger.given[unit] if yielding and unit in self.conflicts else self._codes[unit]
            for unit in ledger.index.units(row)
        )
        return ledger.task.join(list(map(ledger.space.decode, codes)))

    def corrector(self, row: int, *, yielding: bool = False) -> str | None:
        """Who made that label differ from the imported one."""
        ledger = self._ledger
        units = (unit for unit in ledger.index.units(row) if self._codes[unit] != ledger.given[unit])
        names = (
            ledger.reviewers.get(unit) if self._codes[unit] == ledger.current[unit] else MODEL
            for unit in units
            if not (yielding and unit in self.conflicts)
        )
        return ", ".join(filter(None, dict.fromkeys(names))) or None
