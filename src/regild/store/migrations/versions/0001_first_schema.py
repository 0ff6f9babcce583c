"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "sources",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("format", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("layout", sa.Text, nullable=False),
        sa.Column("path", sa.Text),
        sa.Column("copy", sa.Text),
        sa.Column("rows", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "items",
        sa.Column("row", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, index=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("votes", sa.Text),
        sa.Column("text_key", sa.BigInteger, nullable=False),
        sa.Column("replaces", sa.Integer),
        sa.Column("purged", sa.Boolean, nullable=False),
        sa.Column("page", sa.Text),
        sa.Column("tokens", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "log",
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("action", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("reviewer", sa.Text, nullable=False),
        sa.Column("row", sa.Integer),
        sa.Column("positions", sa.Text),
        sa.Column("label", sa.Text),
        sa.Column("mode", sa.Text),
        sa.Column("method", sa.Text),
        sa.Column("score", sa.Double),
        sa.Column("note", sa.Text),
        sa.Column("difficult", sa.Boolean, nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("key", sa.Text, index=True),
    )
    op.create_table(
        "leases",
        sa.Column("row", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("reviewer", sa.Text, nullable=False),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_table(
        "invitations",
        sa.Column("token_hash", sa.Text, primary_key=True),
        sa.Column("reviewer", sa.Text, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("revoked", sa.Double),
    )
