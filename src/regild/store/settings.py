"""A project's settings, kept in the store so that a whole team shares them."""

from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from regild.corpus.item import TaskName
from regild.store.schema import settings
from regild.store.values import from_json, to_json


@dataclass
class Settings:
    task: TaskName
    encoder: str | None
    labels: list[str] = field(default_factory=list)  # declared by the user or by a source
    seed: int = 0
    keep_label_variants: bool = False
    page_options: dict[str, Any] = field(default_factory=dict)  # `clean` and `language`, which hold for later pages
    overlap: float = 0.0
    lease_seconds: float = 600.0
    model: str | None = None
    methods: dict[str, str] = field(default_factory=dict)  # by mode: the method that stands in for the default
    loop: dict[str, float] = field(default_factory=dict)  # the learning loop's batch, threshold and holdout share


def get(connection: sa.Connection, name: str) -> Any:
    """One named JSON value, or None."""
    return from_json(connection.scalar(sa.select(settings.c.value).where(settings.c.name == name)))


def put(connection: sa.Connection, name: str, value: Any) -> None:
    """Set one named JSON value. None removes it."""
    connection.execute(settings.delete().where(settings.c.name == name))
    if value is not None:
        connection.execute(settings.insert().values(name=name, value=to_json(value)))


def load(connection: sa.Connection) -> Settings:
    return Settings(**get(connection, "project"))


def save(connection: sa.Connection, project: Settings) -> None:
    put(connection, "project", asdict(project))
