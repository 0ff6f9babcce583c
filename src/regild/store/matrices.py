"""The user's own embeddings and probabilities, with a record for each item so that a purge can take it."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import orjson
import sqlalchemy as sa

from regild.arrays import Bools, Floats, Ints
from regild.store.items import CHUNK
from regild.store.schema import matrices

_HEADER = -1  # its row. It is read with the rest in one query, so the two always fit


class Header(NamedTuple):
    width: int
    digests: list[str]  # of what the user gave
    labels: list[str]  # of the columns of probabilities
    seq: int  # the end of the log then, which dates those names


class Matrix(NamedTuple):
    header: Header
    values: Floats  # by unit
    present: Bools  # by item


def header(connection: sa.Connection, name: str) -> Header | None:
    data = connection.scalar(sa.select(matrices.c.data).where(matrices.c.name == name, matrices.c.row == _HEADER))
    return None if data is None else Header(*orjson.loads(data))


def load(connection: sa.Connection, name: str, offsets: Ints) -> Matrix | None:
    query = sa.select(matrices.c.row, matrices.c.data).where(matrices.c.name == name, matrices.c.row < len(offsets) - 1)
    records = connection.execute(query.order_by(matrices.c.row))
    if (first := records.fetchone()) is None:
        return None
    found = Header(*orjson.loads(first.data))
    values, present = np.zeros((offsets[-1], found.width), "<f4"), np.zeros(len(offsets) - 1, bool)
    flat, starts = values.reshape(-1), (offsets * found.width).tolist()
    for row, data in records:
        flat[starts[row] : starts[row + 1]], present[row] = np.frombuffer(data, "<f4"), True
    return Matrix(found, values, present)


def save(connection: sa.Connection, name: str, matrix: Matrix, offsets: Ints) -> None:
    delete(connection, name)
    connection.execute(matrices.insert(), {"name": name, "row": _HEADER, "data": orjson.dumps(list(matrix.header))})
    values, starts = matrix.values.astype("<f4", copy=False), offsets.tolist()
    records = (
        {"name": name, "row": row, "data": values[starts[row] : starts[row + 1]].tobytes()}
        for row in np.flatnonzero(matrix.present).tolist()
    )
    while chunk := list(islice(records, CHUNK)):
        connection.execute(matrices.insert(), chunk)


def delete(connection: sa.Connection, name: str) -> bool:
    return bool(connection.execute(matrices.delete().where(matrices.c.name == name)).rowcount)
