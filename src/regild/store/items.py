"""Items in the store. An import writes its rows in chunks, and they count only once it publishes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from regild.corpus.evidence_index import ItemEvidence
from regild.corpus.index import Outline, text_key
from regild.corpus.item import FIELD_SEPARATOR, Consensus, Item, Page
from regild.store import settings
from regild.store.database import Database
from regild.store.schema import items
from regild.store.values import from_json, storable, to_json

CHUNK = 20_000
_PARAMETERS = 900  # under every SQLite build's limit
EVIDENCE = ("fields", "annotator", "voters", "opinions", "metadata", "split", "voted", "consensus")
_ITEM = tuple(items.c[name] for name in ("id", "text", "label", "tokens", "votes", "page", *EVIDENCE))
_FIELD_NAMES = "field_names"  # a setting: each field's first row, by name
_WANTED: sa.BindParameter[Any] = sa.bindparam("wanted", expanding=True)
_BY_ROW = sa.select(items.c.row, *_ITEM).where(items.c.row.in_(_WANTED))
_SIZES = sa.select(items.c.row, items.c.size).where(items.c.row.in_(_WANTED), ~items.c.purged)


class NewItem(NamedTuple):
    item: Item
    replaces: int | None = None


def count(connection: sa.Connection) -> int:
    """How many rows are published."""
    return int(settings.get(connection, "items") or 0)


def stage(connection: sa.Connection, first_row: int, new: Sequence[NewItem]) -> None:
    records = [  # in the order of the table's columns
        (
            row,
            item.id,
            1 if item.tokens is None else len(item.tokens),
            to_json(item.label),
            to_json(item.votes),
            text_key(item.text),
            replaces,
            False,
            to_json(item.page),
            to_json(item.tokens),
            item.text,
            *_evidence(item),
        )
        for row, (item, replaces) in enumerate(new, first_row)
    ]
    # Straight to the driver: binding each value through SQLAlchemy takes longer than storing it.
    columns = ", ".join(f'"{column.name}"' for column in items.columns)
    marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(items.columns))
    connection.exec_driver_sql(f"INSERT INTO items ({columns}) VALUES ({marks})", records)


def resume_staging(connection: sa.Connection, digest: str) -> int:
    """How many rows an interrupted import with this digest left staged. Any other import's rows are dropped."""
    staged = items.c.row >= count(connection)
    if settings.get(connection, "staging") != digest:
        connection.execute(items.delete().where(staged))
        settings.put(connection, "staging", digest)
    return connection.scalar(sa.select(sa.func.count()).where(staged)) or 0


def update_evidence(connection: sa.Connection, changed: Mapping[int, Item]) -> None:
    """Give published rows the votes and evidence of these items, which have the same text and label as they.

    Call it in the transaction that logs the import, so that every process loads them again.
    """
    records = [
        dict(zip(("at_row", "votes", *EVIDENCE), (row, to_json(item.votes), *_evidence(item)), strict=True))
        for row, item in changed.items()
    ]
    if records:
        connection.execute(items.update().where(items.c.row == sa.bindparam("at_row"), ~items.c.purged), records)
        _note_field_names(connection, ((row, item.fields or ()) for row, item in changed.items()))


def publish(connection: sa.Connection, total: int) -> None:
    staged = sa.select(items.c.row, items.c.fields).where(items.c.row >= count(connection), items.c.fields.is_not(None))
    found = connection.execute(staged.order_by(items.c.row))
    _note_field_names(connection, ((row, from_json(lengths)) for row, lengths in found))
    settings.put(connection, "items", total)
    settings.put(connection, "staging", None)


def fetch(connection: sa.Connection, rows: Iterable[int]) -> dict[int, Item]:
    """Items by row, with their imported labels."""
    return {row: _item(*values) for row, *values in _select(connection, _BY_ROW, map(int, rows))}


def consensus(connection: sa.Connection) -> dict[int, Consensus]:
    """By row, of the items that have one."""
    query = sa.select(items.c.row, items.c.consensus).where(items.c.consensus.is_not(None))
    return {row: Consensus(**from_json(found)) for row, found in connection.execute(query)}


def sizes(connection: sa.Connection, rows: Iterable[int]) -> dict[int, int]:
    """How many units each row has. Unknown and purged rows are left out."""
    return dict(_select(connection, _SIZES, map(int, rows)))


def rows_by_id(connection: sa.Connection, ids: Iterable[str]) -> dict[str, list[int]]:
    """Each known id's rows, oldest first. Purged rows are left out."""
    found: dict[str, list[int]] = {}
    query = sa.select(items.c.id, items.c.row).where(items.c.row < count(connection), ~items.c.purged)
    for item_id, row in sorted(_select(connection, query.where(items.c.id.in_(_WANTED)), map(storable, ids))):
        found.setdefault(item_id, []).append(row)
    return found


@dataclass
class StoredContent:
    """The published items, streamed in row order. It is a `regild.corpus.content.Content`."""

    database: Database
    size: int
    fingerprint: str
    tokenised: bool

    def __len__(self) -> int:
        return self.size

    @cached_property
    def field_names(self) -> tuple[str, ...]:
        with self.database.read() as connection:
            first_rows = settings.get(connection, _FIELD_NAMES) or {}
        return tuple(name for name, row in first_rows.items() if row < self.size)

    def fields(self, start: int = 0) -> Iterator[list[str]]:
        for text, lengths in self._scan(start, items.c.text, items.c.fields):
            yield Item(None, text, fields=_fields(text, lengths)).field_texts(self.field_names)

    def texts(self, start: int = 0) -> Iterator[str]:
        return (text for (text,) in self._scan(start, items.c.text))

    def sentences(self, start: int = 0) -> Iterator[list[str]]:
        # A purged sentence keeps its length, so that later units keep their numbers.
        return (from_json(tokens) or [""] * size for tokens, size in self._scan(start, items.c.tokens, items.c.size))

    def ids(self, start: int = 0) -> Iterator[str]:
        return (item_id for (item_id,) in self._scan(start, items.c.id))

    def items(self, start: int = 0) -> Iterator[Item]:
        return (_item(*values) for values in self._scan(start, *_ITEM))

    def outlines(self, start: int = 0) -> Iterator[Outline]:
        c = items.c
        values = self._scan(
            start, c.size, c.label, c.votes, c.voters, c.text_key, c.page.is_not(None), c.replaces, c.purged
        )
        return (
            Outline(size, from_json(label), from_json(votes), from_json(voters), *rest)
            for size, label, votes, voters, *rest in values
        )

    def evidence(self) -> Iterator[ItemEvidence]:
        """Only of the items that have some."""
        columns = [items.c[name] for name in ("annotator", "opinions", "metadata", "split")]
        has_some = sa.or_(*(column.is_not(None) for column in columns))
        for row, annotator, opinions, metadata, split in self._scan(0, items.c.row, *columns, where=[has_some]):
            yield ItemEvidence(row, annotator, from_json(opinions), from_json(metadata), split)

    def _scan(self, start: int, *columns: Any, where: Sequence[Any] = ()) -> Iterator[Any]:
        # A query for each chunk, so that no connection is held while the caller works.
        for first in range(start, self.size, CHUNK):
            query = sa.select(*columns).where(items.c.row >= first, items.c.row < min(first + CHUNK, self.size))
            with self.database.read() as connection:
                chunk = connection.execute(query.where(*where).order_by(items.c.row)).all()
            yield from chunk


def _select(connection: sa.Connection, query: sa.Executable, values: Iterable[Any]) -> Iterator[Any]:
    wanted = sorted(set(values))
    for start in range(0, len(wanted), _PARAMETERS):
        yield from connection.execute(query, {"wanted": wanted[start : start + _PARAMETERS]}).all()


def _note_field_names(connection: sa.Connection, names_by_row: Iterable[tuple[int, Iterable[str]]]) -> None:
    first_rows = settings.get(connection, _FIELD_NAMES) or {}
    for row, names in names_by_row:
        for name in names:
            first_rows.setdefault(name, row)
    settings.put(connection, _FIELD_NAMES, first_rows or None)


def _evidence(item: Item) -> tuple[str | bool | None, ...]:
    """The values of the EVIDENCE columns."""
    return (
        to_json({name: len(text) for name, text in item.fields.items()}) if item.fields else None,
        item.annotator and storable(item.annotator),
        to_json(item.voters or None),
        to_json(item.opinions or None),
        to_json(item.metadata or None),
        item.split and storable(item.split),
        item.voted or None,
        to_json(item.consensus),
    )


def _fields(text: str, lengths: str | None) -> dict[str, str] | None:
    fields, start = {}, 0
    for name, length in (from_json(lengths) or {}).items():
        fields[name] = text[start : start + length]
        start += length and length + len(FIELD_SEPARATOR)
    return fields or None


def _item(item_id: str, text: str, *stored: Any) -> Item:
    label, tokens, votes, page, lengths, annotator, voters, opinions, metadata, split, voted, consensus = stored
    return Item(
        item_id,
        text,
        from_json(label),
        from_json(tokens),
        from_json(votes),
        Page(**from_json(page)) if page else None,
        _fields(text, lengths),
        annotator,
        from_json(voters),
        from_json(opinions),
        from_json(metadata),
        split,
        bool(voted),
        Consensus(**from_json(consensus)) if consensus else None,
    )
