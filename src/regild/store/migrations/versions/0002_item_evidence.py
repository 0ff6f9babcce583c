"""Items keep their fields, annotators, opinions, metadata and split. Matrices and models' replies get tables."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("fields", "annotator", "voters", "opinions", "metadata", "split"):
        op.add_column("items", sa.Column(name, sa.Text))
    op.add_column("items", sa.Column("voted", sa.Boolean))
    op.add_column("items", sa.Column("consensus", sa.Text))
    op.create_table(
        "matrices",
        sa.Column("row", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "replies",
        sa.Column("row", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("label", sa.Text),
    )
