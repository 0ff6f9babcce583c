"""Removing items' content for good.

One transaction empties the items and points each source at a copy without them. Files are cleaned around it, and
the store remembers an unfinished cleaning, so that the same call completes it after a crash.
"""

import logging
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from regild.corpus.index import NO_ROW
from regild.corpus.item import Item
from regild.errors import InputError, ProjectError
from regild.progress import step
from regild.project.sources.catalogue import load_sources
from regild.project.sources.copies import keep_without
from regild.project.sources.outgoing import latest_rows
from regild.project.sources.tombstones import Tombstones
from regild.project.state.workspace import Workspace
from regild.store import items, log, purge, sources
from regild.store.log import Entry, Kind
from regild.store.sources import Source
from regild.wording import listing, plural

logger = logging.getLogger("regild")


@dataclass
class PurgeReport:
    items: int = 0  # with all their snapshots
    copies: list[str] = field(default_factory=list)  # ids of the items that stay and have the same text as one
    notes: list[str] = field(default_factory=list)


def purge_items(workspace: Workspace, ids: Iterable[str], *, with_copies: bool, reviewer: str) -> PurgeReport:
    with workspace.folder.reshaping(), workspace.synced():
        rows = _with_snapshots(workspace, _rows(workspace, [str(item_id) for item_id in ids]))
        while with_copies and (copies := _copies(workspace, rows)):
            rows = _with_snapshots(workspace, [*rows, *copies])
        left = sorted({str(item.id) for item in _copies(workspace, rows).values()})
        report = PurgeReport(int((workspace.ledger.index.successor[rows] == NO_ROW).sum()), left)
        purged = list(workspace.items(rows).values())
        workspace.unload()
        with step("Purging"), _unshared_files():
            if rows:
                _forget_vectors(workspace, purged)  # now, because after the commit no one knows the texts
                if originals := _commit(workspace, rows, purged, reviewer):
                    report.notes.append(
                        f"Your own files are not changed, and still hold them: {listing(originals)}. "
                        "An export with --overwrite removes them from a table."
                    )
            workspace.catch_up()
            _clean_files(workspace, purged)
    if report.copies:
        report.notes.append(f"The same text is still in {plural(len(left), 'other item')}: {listing(left)}.")
    for note in report.notes:
        logger.warning("%s", note)
    return report


def _rows(workspace: Workspace, ids: list[str]) -> list[int]:
    with workspace.database.read() as connection:
        found = items.rows_by_id(connection, ids)
        unknown = [item_id for item_id in ids if item_id not in found]
        # After a crash the ids are gone already, and the call must still finish the cleaning.
        if unknown and not (purge.is_unfinished(connection) and not found):
            raise InputError(f"The project has no item with the id {listing(map(repr, unknown))}. Nothing was purged.")
    # A file that counts its rows gives an id to another item when one is deleted.
    live = workspace.ledger.index.live
    return [row for rows in found.values() for row in ([row for row in rows if live[row]] or rows[-1:])]


def _with_snapshots(workspace: Workspace, rows: list[int]) -> list[int]:
    latest = latest_rows(workspace.ledger.index.successor)
    found: list[int] = np.flatnonzero(np.isin(latest, latest[rows])).tolist()
    return found


def _copies(workspace: Workspace, rows: list[int]) -> dict[int, Item]:
    """The other rows that have one of these texts."""
    index = workspace.ledger.index
    same = np.isin(index.copies, index.copies[rows]) & ~index.purged
    same[rows] = False
    return {row: item for row, item in workspace.items(np.flatnonzero(same)).items() if item.text.strip()}


def _commit(workspace: Workspace, rows: list[int], purged: list[Item], reviewer: str) -> list[str]:
    """Returns the user's files that the items came from."""
    index, gone, locations = workspace.ledger.index, set(rows), load_sources(workspace)
    touched = [source for source in locations.sources if np.isin(rows, [*source.rows, *source.former]).any()]
    trimmed = [_without(workspace, source, rows, locations.path_of(source)) for source in touched]
    heirs = {row: next((twin for twin in index.twins(row) if twin not in gone), row) for row in rows}
    with workspace.database.write() as connection:
        for source in trimmed:
            sources.save(connection, source)
        for version in sources.load_versions(connection):
            if not gone.isdisjoint(version.labels):
                labels = {row: label for row, label in version.labels.items() if row not in gone}
                sources.save_version(connection, replace(version, labels=labels))
        tombstones = Tombstones(connection, workspace.folder.id)
        tombstones.add(purged)
        tombstones.save(connection)
        purge.blank(connection, rows, heirs)
        log.append(connection, [Entry(kind=Kind.PURGE, reviewer=reviewer, detail={"rows": len(rows)})])
    holders = (source for source in touched if np.isin(rows, source.rows).any())
    files = (locations.path_of(source) or (None if source.copy else source.name) for source in holders)
    return list(dict.fromkeys(map(str, filter(None, files))))


def _without(workspace: Workspace, source: Source, rows: list[int], original: Path | None) -> Source:
    """The source as if it had never had these rows."""
    records = np.flatnonzero(np.isin(source.rows, rows))
    left = replace(source, rows=np.delete(source.rows, records), former=np.setdiff1d(source.former, rows))
    if not len(left.rows) and not len(left.former):  # even its name may tell what it held
        name = f"purged-{source.number}"
        return Source(source.number, name, source.format, source.digest, prefix=f"{name}:")
    if source.copy is None or not len(records):
        return left
    data = workspace.folder.read_copy(source.copy, original)
    return replace(left, copy=keep_without(workspace.folder, data, source.layout, records.tolist()))


def _forget_vectors(workspace: Workspace, purged: list[Item]) -> None:
    from regild.features import forget_texts  # slow to import

    if workspace.folder.cache is not None:
        texts = [text for item in purged for text in (item.text, *(item.fields or {}).values())]
        forget_texts(workspace.folder.cache, texts)


def _clean_files(workspace: Workspace, purged: list[Item]) -> None:
    folder = workspace.folder
    with workspace.database.read() as connection:
        copies = {source.copy for source in sources.load(connection)}
    _empty(folder.path and folder.path / "sources", but=copies)
    _forget_vectors(workspace, purged)  # another process may have encoded them again meanwhile
    # Everything else in the cache was fitted to all the texts, so none of it can stay.
    _empty(folder.cache, but={"vectors"})
    workspace.database.compact()
    with workspace.database.write() as connection:
        purge.finish(connection)


def _empty(folder: Path | None, but: Container[str | None]) -> None:
    for path in folder.glob("*") if folder else ():
        if path.name not in but:
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)


@contextmanager
def _unshared_files() -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise ProjectError(
            f"{error.filename} is in use or cannot be deleted, so the purge is not finished. "
            "Close the other programs that have the project open, then purge the same ids again."
        ) from error
