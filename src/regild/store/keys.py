"""Finding actions by the keys that their callers gave them."""

import sqlalchemy as sa

from regild.store.schema import log


def actions_with_prefix(connection: sa.Connection, prefix: str) -> dict[str, int]:
    """Each action whose key starts so, by key, oldest first."""
    query = sa.select(log.c.key, log.c.action).where(log.c.key.startswith(prefix, autoescape=True))
    return dict(connection.execute(query.order_by(log.c.seq)).all())
