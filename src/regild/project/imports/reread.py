"""Reading what `add` is given. A known file is read as it was before, and only if its bytes have changed."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from regild.corpus.index import text_key
from regild.formats.base import COLUMN_OPTIONS, ReadOptions
from regild.project.folder import digest_of, digests_of
from regild.project.imports.batch import Batch, appended_batch, read_batches
from regild.project.read_options import checked_read_options
from regild.project.sources.location import Locations
from regild.project.state.workspace import Workspace
from regild.store import items, sources
from regild.store.sources import Source, Version

_LARGE = 1_000_000  # bytes; a smaller file is as quick to read whole
_OF_THE_CONTAINER = ("format", "encoding", "delimiter", "sheet")


def read_changed(
    workspace: Workspace, source: Any, given: dict[str, Any], locations: Locations
) -> tuple[list[Batch], list[Source]]:
    """The batches, and the sources whose files had no need to be read."""
    from regild.formats.pages import resumable  # slow to import, and reopening a project never needs it

    batches, unchanged = list[Batch](), list[Source]()
    paths, others = _paths(source)
    cache = workspace.folder.cache
    with resumable(cache and cache / "extracted"):
        for path in paths:
            known = [one for one in _sources_at(path, locations) if _is_asked_for(one, given)]
            if not known:
                others.append(path)
            elif len(known) == 1 and (batch := _appended(workspace, path, known[0], given)):
                batches.append(batch)
            elif len(known) == 1 and _is_unchanged(workspace, path, known[0], given):
                unchanged += known
            else:
                for one in {repr(remembered(one)): one for one in known}.values():
                    batches += _read_again(workspace, path, one, given)
        if others or not paths:
            inherited = {name: value for one in locations.sources[-1:] for name, value in remembered(one).items()}
            names = {"label_names": inherited["label_names"]} if "label_names" in inherited else {}
            columns = {"known_columns": known_columns(locations.sources)}
            batches += read_batches(others, options_for(workspace, names | columns | given))
    return batches, unchanged


def remembered(source: Source, *, elsewhere: bool = False) -> dict[str, Any]:
    """The options that a source was read with. A version from `elsewhere` may come in another container."""
    from regild.formats.writer import options_of  # slow to import

    asked = {name: value for name, value in source.options.items() if not (elsewhere and name in _OF_THE_CONTAINER)}
    return asked | options_of(source.layout)


def known_columns(known: list[Source]) -> tuple[tuple[str, str], ...]:
    """The columns that the user has named so far, each with its option."""
    named = (source.layout.get("options", {}) for source in reversed(known))
    return tuple(dict.fromkeys((option, one[option]) for one in named for option in COLUMN_OPTIONS if option in one))


def options_for(workspace: Workspace, options: dict[str, Any]) -> ReadOptions:
    with workspace.synced() as ledger:
        labels = dict.fromkeys([*(label.name for label in ledger.label_table()), *ledger.index.space.names])
        options = workspace.settings.page_options | options
        return checked_read_options(options, workspace.task.name, labels, workspace.content.field_names)


def _read_again(workspace: Workspace, path: Path, source: Source, given: dict[str, Any]) -> list[Batch]:
    """Corrections can change which column looks most like the labels, so an earlier choice must stand."""
    from regild.formats.writer import undo_guesses  # slow to import

    batches = read_batches(path, options_for(workspace, remembered(source) | given))
    columns = undo_guesses(source.layout, batches[0].reading.layout) if len(batches) == 1 else {}
    if columns.keys() - given.keys():
        return read_batches(path, options_for(workspace, remembered(source) | columns | given))
    return batches


def _paths(source: Any) -> tuple[list[Path], Any]:
    """The source's paths, with an empty list; or no paths, and a source that still holds all of its records."""
    if isinstance(source, str | os.PathLike):
        source = [source]
    if isinstance(source, list | tuple | set | Iterator) and not hasattr(source, "read"):
        members = iter(source)
        first = list(islice(members, 1))
        source = chain(first, members)
        if first and isinstance(first[0], str | os.PathLike):
            return [Path(path).expanduser() for path in source], []
    return [], source


def _sources_at(path: Path, locations: Locations) -> list[Source]:
    if found := locations.at(path):
        return found
    # A folder whose files were all read alike is read so again.
    found = locations.within(path) if os.path.isdir(path) else []  # noqa: PTH112 - takes a name of any length
    if found and all(source.options == found[0].options for source in found):
        return found[:1]
    return locations.missing_named(path.name)[:1]


def _is_asked_for(source: Source, given: Mapping[str, Any]) -> bool:
    return given.get("sheet") in (None, source.options.get("sheet"), source.layout.get("settings", {}).get("sheet"))


def _is_unchanged(workspace: Workspace, path: Path, source: Source, given: Mapping[str, Any]) -> bool:
    seen = _last_seen(workspace, path, source, given)
    return bool(seen and seen.digest == digest_of(path) and workspace.folder.has_copy(source.copy or ""))


def _appended(workspace: Workspace, path: Path, source: Source, given: dict[str, Any]) -> Batch | None:
    """The new records alone, if the file is as it was last read but for new items at its end."""
    from regild.formats.appended import can_read_appended, read_appended  # slow to import

    seen = _last_seen(workspace, path, source, given)
    if not seen or seen.digest != source.copy or not can_read_appended(source.layout):
        return None
    size = workspace.folder.copy_size(seen.digest)
    if not _LARGE <= size < path.stat().st_size <= 2 * size or not os.access(path, os.R_OK):
        return None
    data, options = path.read_bytes(), options_for(workspace, remembered(source) | given)
    before, digest = digests_of(data, size)
    reading = read_appended(data, size, source.layout, options) if before == seen.digest else None
    if reading is None:
        return None
    reading.path = path
    batch = appended_batch(reading, options, before, digest)
    return batch if _are_new(workspace, batch, source) else None


def _are_new(workspace: Workspace, batch: Batch, source: Source) -> bool:
    """Whether no record has a known id, or the text of an item that has left the source."""
    ids = [prefix + item.id for item in batch.items if item.id for prefix in ("", source.prefix)]
    with workspace.synced() as ledger, workspace.database.read() as connection:
        left = set(ledger.index.text_keys[source.former].tolist())
        return left.isdisjoint(text_key(item.text) for item in batch.items) and not items.rows_by_id(connection, ids)


def _last_seen(workspace: Workspace, path: Path, source: Source, given: Mapping[str, Any]) -> Version | None:
    """The source's last version, if the file's bytes alone tell whether it is still that."""
    from regild.formats.writer import links_to_files  # slow to import

    if source.member or not source.copy or not path.is_file() or source.path != str(path.resolve()):
        return None
    if links_to_files(source.layout) or _differ(given.items(), remembered(source)):
        return None
    with workspace.database.read() as connection:
        return sources.last_version(connection, source=source.number)


def _differ(given: Iterable[tuple[str, Any]], options: Mapping[str, Any]) -> bool:
    return any(value and options.get(name) != value for name, value in given)
