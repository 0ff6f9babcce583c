"""The append-only log of answers and of everything else that changes a project."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from sys import intern
from typing import Any

import sqlalchemy as sa

from regild.corpus.item import Label
from regild.store.schema import log
from regild.store.values import from_json, storable, to_json

DEFAULT_REVIEWER = "reviewer"
NO_ACTION = 0  # the number for a call that had nothing to record


class Kind(StrEnum):
    ANSWER = "answer"
    SKIP = "skip"
    EXCLUDE = "exclude"  # detail: uninformative, and alone if it does not reach the copies that share the item's review
    RESTORE = "restore"  # the item's exclusion ends; detail: alone
    NOTE = "note"  # a note, or the "difficult" mark, without an answer
    HOLD = "hold"  # the item is set aside for testing
    STALE = "stale"  # a second look is due: the item's text changed much, or its label at `positions` did
    CORRECT = "correct"  # a run of auto-correction; detail: seen, count, labels, table
    UNDO = "undo"  # detail: action
    RENAME = "rename"  # detail: old, new
    DEFINE = "define"  # detail: label, definition
    IMPORT = "import"  # detail: sources, items; and maybe gone, back (rows), aliases, revised (old rows' evidence)
    EXPORT = "export"  # detail: versions
    PURGE = "purge"
    SETTINGS = "settings"  # they changed, so other processes must read them again


@dataclass(slots=True, kw_only=True)
class Entry:
    seq: int = 0  # set by the store
    action: int = 0  # the seq of the first entry that was written together with this one; undo takes them all back
    kind: str  # a Kind, or a kind of some feature's own, which the ledger passes over
    time: float = field(default_factory=time.time)
    reviewer: str = DEFAULT_REVIEWER
    row: int | None = None
    positions: list[int] | None = None  # None means the whole item
    label: Label | None = None
    mode: str | None = None
    method: str | None = None
    score: float | None = None
    note: str | None = None
    difficult: bool = False
    detail: dict[str, Any] | None = None


_FIELDS = [entry_field.name for entry_field in fields(Entry)]
_JSON_FIELDS = ("positions", "label", "detail")
_INSERT = log.insert()
_LAST_SEQ = sa.select(sa.func.coalesce(sa.func.max(log.c.seq), 0))
_WITH_KEY = sa.select(log.c.action).where(log.c.key == sa.bindparam("key")).limit(1)
_AFTER = sa.select(*(log.c[name] for name in _FIELDS)).where(log.c.seq > sa.bindparam("seq")).order_by(log.c.seq)
_OF_KINDS = _AFTER.where(log.c.kind.in_(sa.bindparam("kinds", expanding=True)))


def append(connection: sa.Connection, entries: Sequence[Entry], key: str | None = None) -> int:
    """Write entries as one action, inside `Database.write`, and return its number.

    An action with the same `key` is written only once, so a caller that lost the reply can safely try again.
    """
    if key is not None:
        key = storable(key)
        if (earlier := action_with_key(connection, key)) is not None:
            return earlier
    action = last_seq(connection) + 1
    records = []
    for seq, entry in enumerate(entries, action):
        record = {name: getattr(entry, name) for name in _FIELDS}
        record.update({name: to_json(record[name]) for name in _JSON_FIELDS}, seq=seq, action=action, key=key)
        record.update(reviewer=storable(entry.reviewer), note=entry.note and storable(entry.note))
        records.append(record)
    connection.execute(_INSERT, records)
    return action


def action_with_key(connection: sa.Connection, key: str) -> int | None:
    action: int | None = connection.scalar(_WITH_KEY, {"key": storable(key)})
    return action


def last_seq(connection: sa.Connection) -> int:
    return int(connection.scalar(_LAST_SEQ) or 0)


def entries_after(connection: sa.Connection, seq: int, kinds: Sequence[str] = ()) -> list[Entry]:
    found = connection.execute(_OF_KINDS if kinds else _AFTER, {"seq": seq, "kinds": list(kinds)})
    return [_entry(*values) for values in found.all()]


def _entry(*values: Any) -> Entry:
    """An open project holds every entry, so they share their words."""
    seq, action, kind, moment, reviewer, row, positions, label, mode, method, score, note, difficult, detail = values
    label = from_json(label)
    return Entry(
        seq=seq,
        action=action,
        kind=intern(kind),
        time=moment,
        reviewer=intern(reviewer),
        row=row,
        positions=from_json(positions),
        label=intern(label) if isinstance(label, str) else label,
        mode=mode and intern(mode),
        method=method and intern(method),
        score=score,
        note=note,
        difficult=difficult,
        detail=from_json(detail),
    )
