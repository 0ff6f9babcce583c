"""Sign-in tokens. Only their hashes are kept, so a copy of the store lets no one in."""

import secrets
import time
from dataclasses import dataclass, fields
from hashlib import sha256

import sqlalchemy as sa

from regild.store.schema import invitations


@dataclass(frozen=True)
class Invitation:
    reviewer: str
    created: float
    revoked: float | None
    role: str  # "reviewer" or "lead"


_SELECT = sa.select(*(invitations.c[field.name] for field in fields(Invitation)))


def create(connection: sa.Connection, reviewer: str, role: str) -> str:
    token = secrets.token_urlsafe(32)
    connection.execute(
        invitations.insert().values(token_hash=_hash(token), reviewer=reviewer, created=time.time(), role=role)
    )
    return token


def revoke(connection: sa.Connection, reviewer: str) -> int:
    standing = invitations.update().where(invitations.c.reviewer == reviewer, invitations.c.revoked.is_(None))
    return connection.execute(standing.values(revoked=time.time())).rowcount


def find(connection: sa.Connection, token: str) -> Invitation | None:
    query = _SELECT.where(invitations.c.token_hash == _hash(token), invitations.c.revoked.is_(None))
    values = connection.execute(query).first()
    return None if values is None else Invitation(*values)


def load(connection: sa.Connection) -> list[Invitation]:
    return [Invitation(*values) for values in connection.execute(_SELECT.order_by(invitations.c.created))]


def _hash(token: str) -> str:
    # A token has 256 random bits, so it needs neither salt nor a slow hash.
    return sha256(token.encode(errors="replace")).hexdigest()
