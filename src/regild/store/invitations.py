"""Sign-in tokens. Only their hashes are kept, so a copy of the store lets no one in."""

import secrets
import time
from dataclasses import dataclass
from hashlib import sha256

import sqlalchemy as sa

from regild.store.schema import invitations


@dataclass(frozen=True)
class Invitation:
    reviewer: str
    created: float
    revoked: float | None


def create(connection: sa.Connection, reviewer: str) -> str:
    token = secrets.token_urlsafe(32)
    connection.execute(invitations.insert().values(token_hash=_hash(token), reviewer=reviewer, created=time.time()))
    return token


def revoke(connection: sa.Connection, reviewer: str) -> int:
    standing = invitations.update().where(invitations.c.reviewer == reviewer, invitations.c.revoked.is_(None))
    return connection.execute(standing.values(revoked=time.time())).rowcount


def reviewer_of(connection: sa.Connection, token: str) -> str | None:
    query = sa.select(invitations.c.reviewer).where(
        invitations.c.token_hash == _hash(token), invitations.c.revoked.is_(None)
    )
    reviewer: str | None = connection.scalar(query)
    return reviewer


def load(connection: sa.Connection) -> list[Invitation]:
    columns = invitations.c
    query = sa.select(columns.reviewer, columns.created, columns.revoked).order_by(columns.created)
    return [Invitation(*values) for values in connection.execute(query)]


def _hash(token: str) -> str:
    # A token has 256 random bits, so it needs neither salt nor a slow hash.
    return sha256(token.encode(errors="replace")).hexdigest()
