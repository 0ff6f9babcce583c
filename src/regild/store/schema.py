"""The tables. A change here needs a migration in `migrations/versions`, and `REVISION` moved to it."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

REVISION = "0004"

metadata = MetaData()

# JSON is kept as text, so that both databases return exactly what was written.
settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

sources = Table(
    "sources",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("layout", Text, nullable=False),
    Column("path", Text),
    Column("copy", Text),
    Column("rows", LargeBinary, nullable=False),
    Column("options", Text),
    Column("prefix", Text),
    Column("relative", Text),
    Column("member", Text),
    Column("former", LargeBinary),
)

# What a file showed when it was read or written. The log's exports refer to these.
versions = Table(
    "versions",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("source", Integer),
    Column("digest", Text, nullable=False),
    Column("written", Boolean, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

items = Table(
    "items",
    metadata,
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("label", Text),
    Column("votes", Text),
    Column("text_key", BigInteger, nullable=False),
    Column("replaces", Integer),
    Column("purged", Boolean, nullable=False),
    Column("page", Text),
    Column("tokens", Text),
    Column("text", Text, nullable=False),
    Column("fields", Text),  # each field's length in `text`, by name
    Column("annotator", Text),
    Column("voters", Text),
    Column("opinions", Text),
    Column("metadata", Text),
    Column("split", Text),
    Column("voted", Boolean),
    Column("consensus", Text),
)
Index("ix_items_id", items.c.id, postgresql_using="hash")  # its B-tree refuses a key of over 2,700 bytes

matrices = Table(
    "matrices",
    metadata,
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# What a language model said of an item.
replies = Table(
    "replies",
    metadata,
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("model", Text, primary_key=True),
    Column("seq", Integer, nullable=False),  # the end of the log when it was asked, which dates the labels' names
    Column("label", Text),  # null when the reply named no label
)

log = Table(
    "log",
    metadata,
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("action", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("reviewer", Text, nullable=False),
    Column("row", Integer),
    Column("positions", Text),
    Column("label", Text),
    Column("mode", Text),
    Column("method", Text),
    Column("score", Double),
    Column("note", Text),
    Column("difficult", Boolean, nullable=False),
    Column("detail", Text),
    Column("key", Text, index=True),
)

leases = Table(
    "leases",
    metadata,
    Column("row", Integer, primary_key=True, autoincrement=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("reviewer", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("expires", Double, nullable=False),
)

invitations = Table(
    "invitations",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("reviewer", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
    Column("role", Text, nullable=False, server_default="lead"),
)
