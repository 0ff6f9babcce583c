"""Schemas as JSON. Projects keep them, so each class and renamed field has a name that never changes."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

T = TypeVar("T", bound=type)

_KIND = "$"
_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}
_FIELD_NAMES = {"syntax": "spelling", "votes_column": "ballots"}


def stored_as(name: str) -> Callable[[T], T]:
    """Let a dataclass be stored. A field that is added later needs a default which keeps the old behaviour."""

    def register(kind: T) -> T:
        _CLASSES[name], _NAMES[kind] = kind, name
        return kind

    return register


def to_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(to_json, value))
    if type(value) not in _NAMES:
        return value
    members = {_FIELD_NAMES.get(one.name, one.name): to_json(getattr(value, one.name)) for one in fields(value)}
    return {_KIND: _NAMES[type(value)]} | members


def from_json(value: Any) -> Any:
    """The modules that define the classes must have been imported."""
    if isinstance(value, list):
        return list(map(from_json, value))
    if not isinstance(value, dict) or _KIND not in value:
        return value
    kind = _CLASSES[value[_KIND]]
    keys = {one.name: _FIELD_NAMES.get(one.name, one.name) for one in fields(kind)}
    return kind(**{name: from_json(value[key]) for name, key in keys.items() if key in value})
