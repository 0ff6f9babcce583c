"""The views of one corpus that are in memory or on disk. Each is computed once, whichever threads ask."""

import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from regild.features.cache import Arrays, cached_arrays
from regild.features.growing_arrays import Parts, cached_items, grown_arrays

Value = TypeVar("Value")


class ViewCache:
    """The last of `folders` is this corpus's. It takes over that of an earlier edition, and any other is deleted.

    A view's key names all that the view depends on, and its files under any other key are deleted too.
    """

    def __init__(self, folders: Sequence[Path], items: int) -> None:
        self._folder, self._items = folders[-1] if folders else None, items
        if self._folder and not self._folder.exists():
            for earlier in filter(Path.exists, folders[:-1]):
                with suppress(OSError):  # another process was first, or the cache cannot be written
                    earlier.rename(self._folder)
        self._values: dict[str, Any] = {}
        self._locks: dict[str, threading.Lock] = {}

    def once(self, name: str, compute: Callable[[], Value]) -> Value:
        """A value that stays in memory."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._values:
                self._values[name] = compute()
            return cast("Value", self._values[name])

    def whole(self, name: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
        return cached_arrays(self._cleared_path(name, key), compute)

    def grown(self, name: str, key: str, parts: Parts) -> Arrays:
        return grown_arrays(self._cleared_path(name, key), self._items, parts)

    def is_ready(self, name: str, key: Callable[[], str]) -> bool:
        """The key is asked for only if there are files, since it may take a download."""
        if name in self._values:
            return True
        if not (self._folder and any(self._folder.glob(f"{name}-*"))):
            return False
        return cached_items(self._folder / f"{name}-{key()}.arrays") >= self._items

    def _cleared_path(self, name: str, key: str) -> Path | None:
        if self._folder is None:
            return None
        path = self._folder / f"{name}-{key}.arrays"
        if not path.exists():
            for folder in set(self._folder.parent.glob("*")) - {self._folder}:
                shutil.rmtree(folder, ignore_errors=True)
            for file in self._folder.glob(f"{name}-*"):
                if file.stem != path.stem:
                    with suppress(OSError):
                        file.unlink()
        return path


def once(method: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """For a method of an object with `_views`. Python 3.11's `cached_property` has one lock for all objects."""
    return wraps(method)(lambda self: self._views.once(method.__name__, lambda: method(self)))
