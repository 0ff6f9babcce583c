"""A project's sources, and which of them a file is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from regild.project.imports.batch import Batch
from regild.project.sources import legacy
from regild.project.sources.location import Locations, relative_path
from regild.project.state.workspace import Workspace
from regild.store import sources
from regild.store.sources import Source
from regild.store.values import storable, storable_all


def load_sources(workspace: Workspace) -> Locations:
    """Call it inside `reshaping`."""
    with workspace.database.read() as connection:
        known = sources.load(connection)
    return Locations([legacy.upgraded(workspace, source) for source in known], workspace.folder.path)


def source_of(workspace: Workspace, batch: Batch, locations: Locations) -> Source | None:
    """The source at the batch's path. Failing that, one whose file is missing, if this is that file, moved."""
    if batch.path is None:
        return None
    here = [source for source in locations.at(batch.path) if _is_same_part(batch, source)]
    moved = (
        source
        for source in locations.missing
        if source.digest == batch.digest
        or (
            Path(source.path or "").name == batch.path.name
            and _is_same_part(batch, source)
            and (locations.path_of(source) == batch.path or _shares_most_texts(workspace, batch, source))
        )
    )
    return here[0] if here else next(moved, None)


def new_source(batch: Batch, known: Sequence[Source]) -> Source:
    name, prefixes = storable(batch.reading.name), {source.prefix for source in known}
    choices = (f"{name}:" if number == 1 else f"{name}({number}):" for number in count(1))
    number = max((source.number for source in known), default=-1) + 1
    return Source(number, name, prefix=next(choice for choice in choices if choice not in prefixes))


def placed_at(source: Source, batch: Batch, project: Path | None) -> Source:
    """The source, where the batch was found."""
    if (path := batch.path) is None:
        return source
    name = storable(batch.reading.name)
    return replace(
        source,
        name=name,
        path=storable(str(path)),
        relative=storable_all(relative_path(path, project)),
        member=batch.member,
    )


def vanished(batches: Iterable[Batch], locations: Locations, found: set[int]) -> list[Source]:
    """The sources that a folder or archive, read again, no longer holds."""
    bundles = {Path(origin) for batch in batches if (origin := batch.reading.layout.get("origin"))}
    return [
        source
        for bundle in bundles
        for source in locations.within(bundle)
        if source.number not in found and len(source.rows)
        if source.number not in locations.paths or source in locations.at(bundle)
    ]


def _is_same_part(batch: Batch, source: Source) -> bool:
    sheets = [layout.get("settings", {}).get("sheet") for layout in (batch.reading.layout, source.layout)]
    # A sheet that no one asked for by name may be renamed.
    asked = "sheet" in batch.options or "sheet" in source.options
    return batch.member == source.member and (sheets[0] == sheets[1] or not asked)


def _shares_most_texts(workspace: Workspace, batch: Batch, source: Source) -> bool:
    old, new = {item.text for item in workspace.items(source.rows).values()}, {item.text for item in batch.items}
    return 2 * len(old & new) >= min(len(old), len(new)) > 0
