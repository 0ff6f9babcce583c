"""Expiring claims on units, so that two reviewers are not given one case."""

import time
from collections.abc import Sequence
from typing import TypeAlias

import sqlalchemy as sa

from regild.store.schema import leases

Place: TypeAlias = tuple[int, int]  # an item's row, and a token's position in it (0 for a document)

_OTHERS = sa.select(leases.c.row, leases.c.position, leases.c.mode).where(
    leases.c.reviewer != sa.bindparam("reviewer"), leases.c.expires > sa.bindparam("now")
)
_TAKE = leases.delete().where(leases.c.row == sa.bindparam("at_row"), leases.c.position == sa.bindparam("at_position"))
_RELEASE = _TAKE.where(leases.c.reviewer == sa.bindparam("holder"))
_RELEASE_MODE = leases.delete().where(
    (leases.c.expires <= sa.bindparam("now"))
    | ((leases.c.reviewer == sa.bindparam("holder")) & (leases.c.mode == sa.bindparam("in_mode")))
)
_INSERT = leases.insert()


def held_by_others(connection: sa.Connection, reviewer: str, only: str | None = None) -> set[Place]:
    """The places that other reviewers hold, in any mode or in `only` one."""
    held = connection.execute(_OTHERS, {"reviewer": reviewer, "now": time.time()})
    return {(row, position) for row, position, mode in held if only in (None, mode)}


def replace(connection: sa.Connection, reviewer: str, mode: str, places: Sequence[Place], seconds: float) -> None:
    """Make `places` the reviewer's only leases in this mode. Whoever held one of them loses it."""
    now = time.time()
    connection.execute(_RELEASE_MODE, {"now": now, "holder": reviewer, "in_mode": mode})
    if places:
        connection.execute(_TAKE, [{"at_row": row, "at_position": position} for row, position in places])
        lease = {"reviewer": reviewer, "mode": mode, "expires": now + seconds}
        connection.execute(_INSERT, [{"row": row, "position": position, **lease} for row, position in places])


def release(connection: sa.Connection, reviewer: str, places: Sequence[Place]) -> None:
    if places:
        connection.execute(_RELEASE, [{"at_row": row, "at_position": at, "holder": reviewer} for row, at in places])
