"""Removing items' content for good.

One transaction empties the items and points each source at a copy without them. Files are cleaned around it, and
the store remembers an unfinished cleaning, so that the same call completes it after a crash.
"""

import logging
import shutil
import tempfile
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from regild.arrays import Ints
from regild.errors import InputError
from regild.progress import step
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
        rows = _rows(workspace, [str(item_id) for item_id in ids])
        while with_copies and (copies := _copies(workspace, rows)):
            rows += _rows(workspace, list(copies))
        report = PurgeReport(int(workspace.ledger.index.live[rows].sum()), _copies(workspace, rows))
        texts = [item.text for item in workspace.items(rows).values()]
        with step("Purging"):
            if rows:
                _forget_vectors(workspace, texts)  # now, because after the commit no one knows the texts
                originals = _commit(workspace, rows, reviewer)
                if originals:
                    report.notes.append(f"Your own files are not changed, and still hold them: {listing(originals)}.")
            _clean_files(workspace, texts)
        workspace.catch_up()
    if report.copies:
        report.notes.append(
            f"The same text is still in {plural(len(report.copies), 'other item')}: {listing(report.copies)}. "
            "To remove such copies too, purge them, or use --with-copies (with_copies=True)."
        )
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
    return [row for rows in found.values() for row in rows]


def _copies(workspace: Workspace, rows: list[int]) -> list[str]:
    """The ids of other items that have, or once had, one of these texts."""
    index = workspace.ledger.index
    same = np.isin(index.copies, index.copies[rows]) & ~index.purged
    same[rows] = False
    found = workspace.items(np.flatnonzero(same)).values()
    return sorted({str(item.id) for item in found if item.text.strip()})


def _commit(workspace: Workspace, rows: list[int], reviewer: str) -> list[str]:
    """Returns the user's files that the items came from."""
    index, gone = workspace.ledger.index, set(rows)
    with workspace.database.read() as connection:
        touched = [source for source in sources.load(connection) if np.isin(source.rows, rows).any()]
    trimmed = [_without(workspace, source, np.flatnonzero(np.isin(source.rows, rows))) for source in touched]
    heirs = {row: next((twin for twin in index.twins(row) if twin not in gone), row) for row in rows}
    with workspace.database.write() as connection:
        purge.blank(connection, rows, heirs)
        for source in trimmed:
            sources.save(connection, source)
        log.append(connection, [Entry(kind=Kind.PURGE, reviewer=reviewer, detail={"rows": len(rows)})])
        in_use = {source.copy for source in sources.load(connection)}
    for source in touched:
        if source.copy and source.copy not in in_use:
            workspace.folder.remove_copy(source.copy)
    files = (source.layout.get("origin") or source.path or (None if source.copy else source.name) for source in touched)
    return list(dict.fromkeys(filter(None, files)))


def _without(workspace: Workspace, source: Source, records: Ints) -> Source:
    """The source as if it had never had these records. Its digest stays, so adding the same file again does nothing."""
    from regild.formats.writer import rewrite  # slow to import

    rows = np.delete(source.rows, records)
    if not len(rows):  # even its name may tell what it held
        return replace(source, name=f"purged-{source.number}", layout={}, path=None, copy=None, rows=rows)
    if source.copy is None:
        return replace(source, rows=rows)
    folder = workspace.folder
    with tempfile.TemporaryDirectory(dir=folder.path and folder.path / "sources") as scratch:
        target = Path(scratch, "copy")
        rewrite(folder.read_copy(source.copy), source.layout, dict.fromkeys(records.tolist()), target)
        return replace(source, copy=folder.keep_copy(target), rows=rows)


def _forget_vectors(workspace: Workspace, texts: list[str]) -> None:
    from regild.features import forget_texts  # slow to import

    if workspace.folder.cache is not None:
        forget_texts(workspace.folder.cache, texts)


def _clean_files(workspace: Workspace, texts: list[str]) -> None:
    folder = workspace.folder
    with workspace.database.read() as connection:
        copies = {source.copy for source in sources.load(connection)}
    _empty(folder.path and folder.path / "sources", but=copies)
    _forget_vectors(workspace, texts)  # another process may have encoded them again meanwhile
    # Everything else in the cache was fitted to all the texts, so none of it can stay.
    _empty(folder.cache, but={"vectors"})
    workspace.database.compact()
    with workspace.database.write() as connection:
        purge.finish(connection)


def _empty(folder: Path | None, but: Container[str | None]) -> None:
    for path in folder.glob("*") if folder else ():
        if path.name not in but:
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
