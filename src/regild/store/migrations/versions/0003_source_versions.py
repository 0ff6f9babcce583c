"""A file is one source, whose versions have a table. An id of any length can be indexed."""

import json
import re
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("options", "prefix", "relative", "member"):
        op.add_column("sources", sa.Column(name, sa.Text))
    op.add_column("sources", sa.Column("former", sa.LargeBinary))
    op.create_table(
        "versions",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("source", sa.Integer),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("written", sa.Boolean, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        op.drop_index("ix_items_id", "items")
        op.create_index("ix_items_id", "items", ["id"], postgresql_using="hash")
    _join_versions(connection)


def _join_versions(connection: sa.Connection) -> None:
    """Each `add` used to make a source. Those that exports passed over as older versions join the newest."""
    sources = sa.Table("sources", sa.MetaData(), autoload_with=connection)
    items = sa.table("items", sa.column("row"), sa.column("id"), sa.column("replaces"))
    latest: dict[int, int] = {}
    replacing = sa.select(items.c.replaces, items.c.row).where(items.c.replaces.is_not(None))
    for old, new in connection.execute(replacing.order_by(items.c.row.desc())).all():
        latest[old] = latest.get(new, new)

    kept: list[dict[str, Any]] = []
    for record in connection.execute(sources.select().order_by(sources.c.number.desc())).mappings().all():
        rows, layout = np.frombuffer(record["rows"], "<i4").tolist(), json.loads(record["layout"])
        held = {latest.get(row, row) for row in rows}
        path, name = record["path"] or layout.get("origin"), record["name"]
        later = [other for other in kept if path and other["place"] == (path, name)]
        newest = next((one for one in later if record["path"] and 2 * len(held & one["held"]) >= len(held)), None)
        first_id = connection.scalar(sa.select(items.c.id).where(items.c.row == rows[0])) if rows else ""
        prefix = re.match(rf"{re.escape(name)}(\(\d+\))?:", first_id or "")
        if newest:
            newest["former"] |= held - newest["held"]
            continue
        source = {"number": record["number"], "place": (path, name), "held": held, "former": set()}
        # A batch whose file was since replaced by another is no longer anywhere.
        source["values"] = {
            "path": None if later else path,
            "member": None if record["path"] else name,
            "prefix": prefix[0] if prefix else f"{name}:",
            "options": "{}",
            "digest": "",  # until its copy has been read, which is more than a migration can do
            "layout": json.dumps(layout | {"old_digest": record["digest"]}),
        }
        kept.append(source)

    connection.execute(sources.delete().where(sources.c.number.not_in([source["number"] for source in kept])))
    for source in kept:
        former = np.array(sorted(source["former"]), "<i4").tobytes()
        connection.execute(
            sources.update().filter_by(number=source["number"]).values(**source["values"], former=former)
        )
