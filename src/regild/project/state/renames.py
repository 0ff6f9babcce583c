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


class DatedName(NamedTuple):
    name: str
    since: int  # the log entry at which it had the meaning that is meant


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
        # The imported names that do not date from the log's start.
        self.aliases = {
            alias: DatedName(*dated)
            for entry in entries
            if entry.kind == Kind.IMPORT and entry.detail
            for alias, dated in entry.detail.get("aliases", {}).items()
        }

    def __bool__(self) -> bool:
        """Whether any name may mean another."""
        return bool(self._all or self.aliases)

    def present_name(self, name: str, since: int = 0) -> str:
        """The name now of a label that had `name` at log entry `since`, or else was imported under it."""
        return self.follow(*(self._dated(name) if since == 0 else (name, since)))

    def spelling(self, imported: str) -> str:
        """An imported name as its source had it."""
        return self._dated(imported).name

    def date_of(self, name: str, *, is_label: bool) -> int:
        """Since when a name has meant what it does now. One that is no longer a label means what that became."""
        changes = [one for one in self.standing if one.old == name or (one.new == name and not one.is_merge)]
        if changes and changes[-1].old == name and not is_label:
            changes.pop()
        return changes[-1].seq if changes else 0

    def follow(self, name: str, since: int) -> str:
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
        name, since = self._dated(imported)
        for rename in self._all:
            if since < rename.seq <= seq < rename.until and rename.old == name:
                name = rename.new
        return name

    def _dated(self, imported: str) -> DatedName:
        return self.aliases.get(imported) or DatedName(imported, 0)
