"""What the store knows about web pages beside their text."""

from collections.abc import Iterator

import sqlalchemy as sa

from regild.corpus.item import Page
from regild.store.schema import items
from regild.store.values import from_json


def pages(connection: sa.Connection, size: int) -> Iterator[tuple[int, Page]]:
    """(row, details) of each web page among the first `size` items."""
    query = sa.select(items.c.row, items.c.page).where(items.c.row < size, items.c.page.is_not(None))
    return ((row, Page(**from_json(page))) for row, page in connection.execute(query))
