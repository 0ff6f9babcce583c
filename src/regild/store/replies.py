"""What language models said of items."""

from typing import NamedTuple

import sqlalchemy as sa

from regild.corpus.item import Label
from regild.store import items
from regild.store.schema import replies
from regild.store.values import from_json, to_json


class Reply(NamedTuple):
    model: str
    row: int
    seq: int  # the end of the log when it was asked, which dates the labels' names
    label: Label | None  # None when the reply named no label


def load(connection: sa.Connection) -> list[Reply]:
    found = connection.execute(replies.select().order_by(replies.c.model, replies.c.row))
    return [Reply(model, row, seq, from_json(label)) for row, model, seq, label in found]


def save(connection: sa.Connection, reply: Reply) -> None:
    """Unless its item was purged while the model thought."""
    if items.sizes(connection, [reply.row]):
        connection.execute(replies.delete().where(replies.c.model == reply.model, replies.c.row == reply.row))
        connection.execute(replies.insert(), reply._replace(label=to_json(reply.label))._asdict())


def delete(connection: sa.Connection, model: str) -> bool:
    return bool(connection.execute(replies.delete().where(replies.c.model == model)).rowcount)
