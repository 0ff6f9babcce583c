"""Taking items' content out of the store. It is the only code that changes a published item or a log entry."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from regild.store import settings
from regild.store.items import EVIDENCE, count
from regild.store.schema import items, leases, log, matrices, replies

_UNFINISHED = "purging"
_ROW: sa.BindParameter[int] = sa.bindparam("at_row")


def blank(connection: sa.Connection, rows: Sequence[int], heirs: Mapping[int, int]) -> None:
    """Empty these items and the notes on them. Each keeps its row and size, so that other units keep their numbers.

    `heirs` gives, for a page that shared its review, the copy that takes over its log entries.
    """
    chosen = [{"at_row": row} for row in rows]
    empty = {"text": "", "label": None, "votes": None, "page": None, "tokens": None, "purged": True}
    empty |= dict.fromkeys(EVIDENCE)
    # The text's key is a hash, which would confirm a guess. The row is as unique, and tells nothing.
    renamed = {"id": "purged:" + sa.cast(items.c.row, sa.Text), "text_key": items.c.row}
    connection.execute(items.update().where(items.c.row == _ROW).values(**empty, **renamed), chosen)
    for table in (leases, matrices, replies):
        connection.execute(table.delete().where(table.c.row == _ROW), chosen)
    # The log has no index by row, so it is read once and then changed by its own key.
    unwanted = set(rows)
    entries = connection.execute(sa.select(log.c.seq, log.c.row).where(log.c.row.is_not(None))).all()
    if changes := [{"at": seq, "heir": heirs.get(row, row)} for seq, row in entries if row in unwanted]:
        moved = log.update().where(log.c.seq == sa.bindparam("at")).values(note=None, row=sa.bindparam("heir"))
        connection.execute(moved, changes)
    # What an interrupted import left may hold the same content.
    connection.execute(items.delete().where(items.c.row >= count(connection)))
    settings.put(connection, "staging", None)
    settings.put(connection, _UNFINISHED, True)
    if connection.dialect.name == "postgresql":  # its statistics quote samples of each column
        connection.exec_driver_sql("ANALYZE items, log, sources, matrices, replies")


def is_unfinished(connection: sa.Connection) -> bool:
    """Whether a purge stopped after `blank`, so that its content may still be in files."""
    return bool(settings.get(connection, _UNFINISHED))


def finish(connection: sa.Connection) -> None:
    settings.put(connection, _UNFINISHED, None)
