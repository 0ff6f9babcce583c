"""A sign-in link has a role. The links that exist could do everything, so they are leads'."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("invitations", sa.Column("role", sa.Text, nullable=False, server_default="lead"))
