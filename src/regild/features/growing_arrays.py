"""Cached arrays that grow at their ends, so that long work resumes and added items cost only their own rows.

Each array is a file of bare bytes. A small index, replaced after each append, says how much of each is sound.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from xxhash import xxh3_64

from regild.features.cache import Arrays, load_arrays, save_arrays

# Given the number of items that are done, it yields (items, their rows) for the rest, at least once if none is done.
Parts: TypeAlias = Callable[[int], Iterable[tuple[int, Arrays]]]


def grown_arrays(path: Path | None, items: int, parts: Parts) -> Arrays:
    """The rows of all `items` items, memory-mapped if there is a path."""
    if path:
        with suppress(OSError):  # a cache that cannot be written costs only time and memory
            return _grow(path, items, parts)
    found = [arrays for _, arrays in parts(0)]
    if len(found) == 1:
        return found[0]
    return {name: np.concatenate([part.pop(name) for part in found]) for name in list(found[0])}


def cached_items(path: Path | None) -> int:
    """How many items the files claim to hold. It is quick, and checks only the index."""
    index = load_arrays(path) if path else None
    return int(index["items"]) if index else 0


def _grow(path: Path, items: int, parts: Parts) -> Arrays:
    if cached_items(path) >= items and (files := _Files(path)).items >= max(items, 1):
        return files.mapped()
    from filelock import FileLock  # slow to import

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        files = _Files(path)
        if files.items < max(items, 1):
            for count, arrays in parts(files.items):
                files.append(count, arrays)
        return files.mapped()


class _Files:
    """Missing or damaged files hold no items."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # For each array: a copy with no rows, which gives its type and width, and its rows and checksum.
        self._index = {name: array.copy() for name, array in (load_arrays(path) or {}).items()}
        try:
            self._sums = {name: xxh3_64(array.reshape(-1).view(np.uint8).data) for name, array in self.mapped().items()}
        except (OSError, ValueError):  # a file is missing, or too short
            self._index, self._sums = {}, {}
        if any(found.intdigest() != int(self._index[f"{name}.state"][1]) for name, found in self._sums.items()):
            self._index, self._sums = {}, {}

    @property
    def items(self) -> int:
        return int(self._index.get("items", 0))

    def mapped(self) -> Arrays:
        arrays = {}
        for name in (key.removesuffix(".state") for key in self._index if key.endswith(".state")):
            empty, rows = self._index[name], self._rows(name)
            shape = rows, *empty.shape[1:]
            arrays[name] = np.asarray(np.memmap(self._file(name), empty.dtype, "r", shape=shape)) if rows else empty
        return arrays

    def append(self, items: int, arrays: Arrays) -> None:
        for name, array in arrays.items():
            rows, raw = self._rows(name), np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            if not rows:
                self._file(name).unlink(missing_ok=True)  # emptying it would crash a process that has it mapped
            with self._file(name).open("r+b" if rows else "wb") as file:
                file.seek(rows * array.itemsize * int(np.prod(array.shape[1:])))
                file.write(raw)
            checksum = self._sums.setdefault(name, xxh3_64())
            checksum.update(raw)
            self._index[name] = array[:0].copy()
            self._index[f"{name}.state"] = np.array([rows + len(array), checksum.intdigest()], np.uint64)
        self._index["items"] = np.array(self.items + items)
        save_arrays(self._path, self._index)

    def _rows(self, name: str) -> int:
        return int(self._index.get(f"{name}.state", [0])[0])

    def _file(self, name: str) -> Path:
        return self._path.with_suffix(f".{name}")
