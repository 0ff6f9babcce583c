"""What a label that was named at some point in the log is called now."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from regild.store.log import Entry, Kind


class Rename(NamedTuple):
    seq: int
    action: int
    old: str
    new: str
    is_merge: bool  # `new` was a label already
    until: float  # the log entry that undid it, or infinity

    @property
    def stands(self) -> bool:
        return self.until == math.inf


class Renames:
    """Names are given in the terms of their time, so undoing a rename must translate what was said under it."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        undone = {entry.detail["action"]: entry.seq for entry in entries if entry.kind == Kind.UNDO and entry.detail}
        self._all = [
            Rename(
                entry.seq,
                entry.action,
                entry.detail["old"],
                entry.detail["new"],
                entry.detail.get("merge", True),
                undone.get(entry.action, math.inf),
            )
            for entry in entries
            if entry.kind == Kind.RENAME and entry.detail
        ]
        self.standing = [rename for rename in self._all if rename.stands]
        self.undone = [rename for rename in self._all if not rename.stands]

    def present_name(self, name: str, since: int = 0) -> str:
        """The name now of a label that had `name` at log entry `since`."""
        name = self.restored(name, since)
        for rename in self.standing:
            if rename.seq > since and rename.old == name:
                name = rename.new
        return name

    def restored(self, name: str, seq: int) -> str:
        """A name that was used at `seq`, without the renames that are undone since. A merge has no way back."""
        for rename in reversed(self._lapsed_since(seq)):
            if rename.new == name and not rename.is_merge:
                name = rename.old
        return name

    def answered_names(self, names: Iterable[str], seq: int, imported: Iterable[str]) -> list[str]:
        """The names now of an answer's labels. Where it kept an `imported` label, it still does after an undo."""
        kept = [(self._called(own, seq), own) for own in imported] if self._lapsed_since(seq) else []
        present = []
        for name in names:
            own = [self.present_name(own) for called, own in kept if called == name]
            present += own or [self.present_name(name, seq)]
        return present

    def _lapsed_since(self, seq: int) -> list[Rename]:
        return [rename for rename in self.undone if rename.seq <= seq < rename.until]

    def _called(self, imported: str, seq: int) -> str:
        for rename in self._all:
            if rename.seq <= seq < rename.until and rename.old == imported:
                imported = rename.new
        return imported
