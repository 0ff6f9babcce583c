"""Which items a log entry holds for, besides the one that it names."""

from collections.abc import Sequence

from regild.corpus.index import NO_ROW, CorpusIndex
from regild.store.log import Entry, Kind


class Heirs:
    """A verdict on a text holds for the text's twins, and passes to their newer snapshots.

    A snapshot whose text changed much is *renewed*. It keeps earlier verdicts only until its second look, so it takes
    none that were given after it came, and passes none to its twins. If it repeats an earlier page, as a login form
    does, it shares that page's review instead.
    """

    def __init__(self, index: CorpusIndex, entries: Sequence[Entry]) -> None:
        self._index = index
        self._renewed = {entry.row: entry.seq for entry in entries if entry.kind == Kind.STALE and not entry.positions}

    def of(self, entry: Entry) -> list[int]:
        assert entry.row is not None
        if entry.kind == Kind.STALE:
            return self._line(entry.row)
        index = self._index
        if entry.detail and entry.detail.get("alone"):  # a verdict on the item, not on its text
            own = [entry.row]
            while index.successor[own[-1]] != NO_ROW:
                own.append(int(index.successor[own[-1]]))
            return own
        if index.successor.item(entry.row) == NO_ROW and not index.shares_review.item(entry.row):
            return [entry.row]
        heirs, renewed = list(index.twins(entry.row)), []
        reached = set(heirs)
        for row in heirs:  # grows as it goes
            newer = int(index.successor[row])
            if newer == NO_ROW or newer in reached:
                continue
            if newer not in self._renewed or index.copies[newer] == index.copies[row]:
                heirs += index.twins(newer)
                reached.update(index.twins(newer))
            elif entry.seq < self._renewed[newer]:
                renewed += self._line(newer)
        return list(dict.fromkeys(heirs + renewed))

    def _line(self, row: int) -> list[int]:
        """A renewed snapshot and its later ones, up to the first that repeats another page."""
        index, line = self._index, list[int]()
        while row != NO_ROW and index.twins(row)[0] in (row, *line):
            line.append(row)
            row = int(index.successor[row])
        return line
