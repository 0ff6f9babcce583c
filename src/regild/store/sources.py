"""The files that a project's items came from, and what each showed when it was read or written."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa

from regild.arrays import Ints
from regild.corpus.item import Label
from regild.store.schema import sources, versions
from regild.store.values import from_json, to_json

_JSON, _ROWS = ("layout", "options"), ("rows", "former")


def _no_rows() -> Ints:
    return np.zeros(0, np.int32)


@dataclass
class Source:
    number: int
    name: str
    format: str = ""
    digest: str = ""  # as last read: of its bytes, or for web pages of its items
    layout: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)  # how the user asked for it to be read
    prefix: str = ""  # sets its ids apart from those of other sources, where they need it
    path: str | None = None  # where its file, folder or archive was; None for a data frame
    relative: str | None = None  # the same, from the project's folder
    member: str | None = None  # its name within `path`; None when `path` is its own file
    copy: str | None = None  # the name of the project's copy, as last read
    rows: Ints = field(default_factory=_no_rows)  # each record's item, in the copy
    former: Ints = field(default_factory=_no_rows)  # the items that have left it


@dataclass
class Version:
    """A file as regild read or wrote it."""

    digest: str = ""
    source: int | None = None  # None for an export that replaced no source
    written: bool = False
    labels: dict[int, Label | None] = field(default_factory=dict)  # by row, where they are not the stored ones
    names: dict[str, int] = field(default_factory=dict)  # the labels that it knows, each with its date in the log
    variants: dict[str, str] = field(default_factory=dict)  # spellings that were read as another label
    dropped: list[int] = field(default_factory=list)  # excluded rows that were left out
    number: int = 0  # set by the store


def load(connection: sa.Connection) -> list[Source]:
    found = []
    for record in connection.execute(sources.select().order_by(sources.c.number)).mappings():
        values: dict[Any, Any] = {**record, **{name: from_json(record[name]) for name in _JSON}}
        values |= {name: np.frombuffer(record[name], "<i4") for name in _ROWS}
        found.append(Source(**values))
    return found


def save(connection: sa.Connection, source: Source) -> None:
    """Add a source, or replace the one with its number."""
    record = vars(source) | {name: to_json(getattr(source, name)) for name in _JSON}
    record |= {name: getattr(source, name).astype("<i4").tobytes() for name in _ROWS}
    connection.execute(sources.delete().where(sources.c.number == source.number))
    connection.execute(sources.insert(), record)


def save_version(connection: sa.Connection, version: Version) -> None:
    """Add a version and number it, or replace the one with its number."""
    version.number = version.number or (connection.scalar(sa.select(sa.func.max(versions.c.number))) or 0) + 1
    content = [list(version.labels), list(version.labels.values()), version.names, version.variants, version.dropped]
    record = {name: getattr(version, name) for name in ("number", "source", "digest", "written")}
    connection.execute(versions.delete().where(versions.c.number == version.number))
    connection.execute(versions.insert(), record | {"content": zlib.compress(orjson.dumps(content), 1)})


def load_versions(connection: sa.Connection, limit: int | None = None, **values: Any) -> list[Version]:
    """The versions with these values of `source`, `digest` and `written`, newest first."""
    query = versions.select().filter_by(**values).order_by(versions.c.number.desc()).limit(limit)
    found = []
    for record in connection.execute(query).all():
        rows, labels, *rest = orjson.loads(zlib.decompress(record.content))
        version = Version(record.digest, record.source, record.written, dict(zip(rows, labels, strict=True)), *rest)
        version.number = record.number
        found.append(version)
    return found


def last_version(connection: sa.Connection, **values: Any) -> Version | None:
    return next(iter(load_versions(connection, 1, **values)), None)
