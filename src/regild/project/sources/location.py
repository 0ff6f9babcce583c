"""Where a source is now. Its path from the project's folder counts first, so that the two can move together."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from regild.store.sources import Source


def relative_path(path: Path, project: Path | None) -> str | None:
    with suppress(ValueError):  # Windows has none between two drives
        return Path(os.path.relpath(path, project)).as_posix() if project else None
    return None


def places(source: Source, project: Path | None) -> list[Path]:
    """Where the source may be, likeliest first."""
    beside = [Path(os.path.normpath(project / source.relative))] if project and source.relative else []
    return [*beside, Path(source.path)] if source.path else []


def file_key(path: Path) -> tuple[int, int] | None:
    """Equal for any two names of one file, and None if there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


class Locations:
    """The sources, by where they are found at this moment."""

    def __init__(self, sources: Iterable[Source], project: Path | None) -> None:
        self.sources = list(sources)
        self.paths: dict[int, Path] = {}  # by number, of those that are found
        self.missing: list[Source] = []
        self._project = project
        self._by_file: dict[tuple[int, int] | None, list[Source]] = {}
        for source in self.sources:
            if found := next(filter(file_key, places(source, project)), None):
                self.paths[source.number] = found
                self._by_file.setdefault(file_key(found), []).append(source)
            elif source.path:
                self.missing.append(source)

    def at(self, path: Path) -> list[Source]:
        """Several when the path is an archive, or a workbook of several sheets."""
        return self._by_file.get(file_key(path), [])

    def within(self, folder: Path) -> list[Source]:
        """The sources that are, or were, at or under this path."""
        folder = folder.resolve()
        return [source for source in self.sources if (path := self.path_of(source)) and path.is_relative_to(folder)]

    def path_of(self, source: Source) -> Path | None:
        return self.paths.get(source.number) or next(iter(places(source, self._project)), None)

    def missing_named(self, name: str) -> list[Source]:
        return [source for source in self.missing if Path(source.path or "").name == name]
