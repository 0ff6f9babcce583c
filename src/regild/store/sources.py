"""The files that a project's items came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from regild.arrays import Ints
from regild.store.schema import sources
from regild.store.values import from_json, to_json


@dataclass
class Source:
    number: int
    name: str
    format: str
    digest: str  # of its items, so that adding it again changes nothing
    layout: dict[str, Any]
    path: str | None  # where the user's file was, so that an export does not overwrite it
    copy: str | None  # the name of the project's copy of that file
    rows: Ints  # each record's item


def load(connection: sa.Connection) -> list[Source]:
    records = connection.execute(sources.select().order_by(sources.c.number)).mappings()
    return [
        Source(**{**record, "layout": from_json(record["layout"]), "rows": np.frombuffer(record["rows"], "<i4")})
        for record in records
    ]


def save(connection: sa.Connection, source: Source) -> None:
    """Add a source, or replace the one with its number."""
    record = vars(source) | {"layout": to_json(source.layout), "rows": source.rows.astype("<i4").tobytes()}
    connection.execute(sources.delete().where(sources.c.number == source.number))
    connection.execute(sources.insert(), record)
