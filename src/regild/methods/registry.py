"""Methods by mode and name. A method is one module in this package, or an entry point, with one registration."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import TypeVar

from regild.corpus.item import TaskName
from regild.errors import InputError
from regild.methods.base import Method
from regild.methods.pool import Pool

DEFAULT = "default"
ENTRY_POINT_GROUP = "regild.methods"
Factory = TypeVar("Factory", bound=Callable[[Pool], Method])

# Importing only these keeps the other methods' libraries off the usual path.
_DEFAULT_MODULES = {
    "fix": "regild.methods.reannotation.default",
    "teach": "regild.methods.reannotation.teach",
    "recheck": "regild.methods.reannotation.recheck",
    "learn": "regild.methods.query.default",
}


@dataclass(frozen=True)
class Registration:
    name: str
    mode: str
    kind: str
    summary: str
    create: Callable[[Pool], Method]
    tasks: tuple[TaskName, ...] = ("single", "multi", "tokens")


_registered: dict[tuple[str, str], Registration] = {}


def register(name: str, *, mode: str, kind: str, summary: str) -> Callable[[Factory], Factory]:
    """Decorate a `Method` subclass, or any function from a pool to a method."""

    def add(factory: Factory) -> Factory:
        _registered[mode, name] = Registration(name, mode, kind, summary, factory)
        return factory

    return add


@cache
def _import_all() -> None:
    package = importlib.import_module("regild.methods")
    for module in pkgutil.walk_packages(package.__path__, "regild.methods."):
        importlib.import_module(module.name)
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        entry_point.load()


def registrations(mode: str | None = None) -> list[Registration]:
    _import_all()
    found = (entry for entry in _registered.values() if mode in (None, entry.mode))
    return sorted(found, key=lambda entry: (entry.mode, entry.name != DEFAULT, entry.kind, entry.name))


def look_up(mode: str, name: str) -> Registration:
    if name == DEFAULT and mode in _DEFAULT_MODULES:
        importlib.import_module(_DEFAULT_MODULES[mode])
    if (mode, name) not in _registered:
        _import_all()
    # A second look can use any detector.
    found = _registered.get((mode, name)) or (_registered.get(("fix", name)) if mode == "recheck" else None)
    if found is None:
        known = [entry.name for entry in registrations("fix" if mode == "recheck" else mode)]
        raise InputError(f"There is no method {name!r} for mode {mode!r}. Choose from: {', '.join(known)}.")
    return found
