"""Writing over sources, and keeping every other write away from them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from regild.errors import InputError, ProjectError
from regild.project.exports.destination import Delivery
from regild.project.folder import digest_of
from regild.project.imports.reread import read_changed
from regild.project.imports.service import merge_batches
from regild.project.sources import catalogue
from regild.project.sources.location import Locations, file_key, places
from regild.project.state.workspace import Workspace
from regild.store import log, sources
from regild.store.log import Entry, Kind
from regild.store.sources import Source, Version


def merge_targets(workspace: Workspace, target: Path, format: str | None, notes: list[str]) -> set[int]:
    """Take in the edits to the source files that are, or are under, the target. Returns those sources' numbers."""
    locations = catalogue.load_sources(workspace)
    nearby = [target / Path(one.path or "").name for one in locations.missing] if target.is_dir() else [target]
    files = [locations.paths[source.number] for source in _files_in(locations, target, format)]
    files += [file for file in nearby if _may_have_moved(workspace, locations, file)]
    if not files:
        return set()
    batches, _ = read_changed(workspace, list(dict.fromkeys(files)), {}, locations)
    batches = [batch for batch in batches if catalogue.source_of(workspace, batch, locations)]
    notes += merge_batches(workspace, batches, locations).notes
    return {source.number for source in _files_in(catalogue.load_sources(workspace), target, format)}


def check_targets(workspace: Workspace, files: Iterable[Path], remedy: str, *, moved: bool = True) -> None:
    """Raise InputError if writing these files would harm the project or a source, even one that has been `moved`."""
    folder = workspace.folder.path
    with workspace.database.read() as connection:
        locations = Locations(sources.load(connection), folder)
    own = {file_key(place) for source in locations.sources for place in places(source, folder)} - {None}
    for file in files:
        workspace.folder.check_not_own(file)
        if (file.is_file() and file_key(file) in own) or (moved and _may_have_moved(workspace, locations, file)):
            raise InputError(f"{file} is one of the corpus's own files, and was left as it is. {remedy}")


class Journal:
    """Logs what an export writes, so that it is recognised when it comes back, under whatever name."""

    def __init__(self, workspace: Workspace, dates: dict[str, int]) -> None:
        self._workspace, self._dates = workspace, dates
        self._replacing: list[tuple[Version, int]] = []

    def before(self, drafts: Sequence[tuple[Delivery, Path]]) -> None:
        """Call it when the drafts are whole. If the process is then killed, the files are known by their digests."""
        versions = []
        for delivery, draft in drafts:
            digest = digest_of(draft) if draft.is_file() else ""
            for parts in [[part] for part in delivery.parts] if delivery.in_place else [delivery.parts]:
                labels = {row: label for part in parts for row, label in part.version.labels.items()}
                dropped = [row for part in parts for row in part.version.dropped]
                versions.append(Version(digest, None, True, labels, self._dates, dropped=dropped))
                if delivery.in_place and parts[0].version.source is not None:
                    self._replacing.append((versions[-1], parts[0].version.source))
        # A store that cannot be written must not stop anyone from getting the corrections out.
        with suppress(*() if self._replacing else (ProjectError,)), self._workspace.database.write() as connection:
            if not self._replacing:
                versions = [version for version in versions if not _is_logged(connection, version)]
            for version in versions:
                sources.save_version(connection, version)
            if versions:
                log.append(connection, [Entry(kind=Kind.EXPORT, detail={"versions": [one.number for one in versions]})])
        for delivery, _ in drafts:
            if delivery.in_place and digest_of(delivery.path) != delivery.parts[0].version.digest:
                raise InputError(f"{delivery.path} was changed during the export, and was left as it is. Export again.")

    def after(self) -> None:
        """Call it when the drafts are in place."""
        if self._replacing:
            with self._workspace.database.write() as connection:
                for version, source in self._replacing:
                    sources.save_version(connection, replace(version, source=source))


def _is_logged(connection: Connection, version: Version) -> bool:
    earlier = sources.last_version(connection, digest=version.digest, source=None)
    return earlier is not None and replace(earlier, number=0) == version


def _files_in(locations: Locations, target: Path, format: str | None) -> list[Source]:
    found = locations.within(target) if target.is_dir() else locations.at(target)
    files = (source for source in found if source.member is None and source.number in locations.paths)
    return [source for source in files if format in (None, source.format) or not target.is_dir()]


def _may_have_moved(workspace: Workspace, locations: Locations, file: Path) -> bool:
    """Whether the file has the name of a source that is missing, and is no export."""
    if not os.path.isfile(file) or locations.at(file) or not locations.missing_named(file.name):  # noqa: PTH113
        return False
    with workspace.database.read() as connection:
        return sources.last_version(connection, digest=digest_of(file), source=None) is None
