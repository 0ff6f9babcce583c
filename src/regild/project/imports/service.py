"""From sources to items in the store."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from sqlalchemy import Connection

from regild.arrays import Bools, distinct
from regild.corpus.index import NO_ROW
from regild.memory import without_garbage_collection
from regild.progress import step
from regild.project.imports import labels
from regild.project.imports.batch import Batch, align_fields
from regild.project.imports.placement import Placed, Placement
from regild.project.imports.reread import read_changed
from regild.project.read_options import checked_read_options
from regild.project.sources import catalogue, legacy
from regild.project.sources.copies import keep_without
from regild.project.sources.location import Locations
from regild.project.sources.merge import Merge
from regild.project.sources.outgoing import latest_rows
from regild.project.state.workspace import Workspace
from regild.store import items, log, settings, sources
from regild.store.log import Entry, Kind
from regild.store.sources import Source, Version
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.project.learn.drift import Drift

logger = logging.getLogger("regild")


@dataclass
class ImportReport:
    added: int = 0  # new items, and those that are back in their file
    updated: int = 0  # known items with a new text, label or evidence
    unchanged: int = 0  # records that the project already had
    removed: int = 0  # items that have left their file
    rows: range = range(0)  # the new items and snapshots
    notes: list[str] = field(default_factory=list)
    drift: Drift | None = None


def add(workspace: Workspace, source: Any, read_options: dict[str, Any], *, checking: bool = False) -> ImportReport:
    """When only `checking` for edits, an unchanged file is no news."""
    checked_read_options(read_options)
    with workspace.folder.reshaping():
        locations = catalogue.load_sources(workspace)
    batches, unchanged = read_changed(workspace, source, read_options, locations)
    report = import_batches(workspace, batches)
    report.unchanged += sum(len(source.rows) for source in unchanged)
    if unchanged and not checking:
        report.notes.append(f"Unchanged, and already in the project: {listing(one.name for one in unchanged)}.")
        logger.warning("%s", report.notes[-1])
    return report


def import_batches(workspace: Workspace, batches: list[Batch]) -> ImportReport:
    """Add everything or nothing. Reviewers can go on answering meanwhile."""
    with workspace.folder.reshaping():
        report = merge_batches(workspace, batches, catalogue.load_sources(workspace))
    for note in report.notes:
        logger.warning("%s", note)
    return report


@without_garbage_collection()
def merge_batches(workspace: Workspace, batches: list[Batch], locations: Locations) -> ImportReport:
    """Call it inside `reshaping`."""
    with workspace.synced() as ledger:
        report = ImportReport(rows=range(len(ledger.index), len(ledger.index)))
        found = _find_sources(workspace, batches, locations, report)
        emptied = catalogue.vanished(batches, locations, {source.number for _, source in found})
        fresh = [pair for pair in found if not _is_as_last_read(workspace, *pair)]
        report.unchanged += sum(len(batch.items) for batch, _ in found) - sum(len(batch.items) for batch, _ in fresh)
        if not fresh and not emptied:
            return report
        as_imported = [legacy.is_as_imported(batch, source) for batch, source in fresh]
        align_fields([batch for batch, _ in fresh], workspace.content.field_names)
        report.notes += _reading_notes([batch for batch, _ in fresh])
        variants = labels.fit_labels(workspace, [batch for batch, _ in fresh], report.notes)
        placement = Placement(workspace, locations.sources, several=len(fresh) > 1)
        placed = [placement.place(*pair, complete=same) for pair, same in zip(fresh, as_imported, strict=True)]
        merge = placement.merge
        if any(new.item.votes for new in merge.new):
            from regild.project.evidence.consensus import add_consensus  # slow to import

            add_consensus(workspace, [new.item for new in merge.new])
        _stage(workspace, merge, placed)

        changed = [*(_as_read(workspace, one) for one in placed), *map(_emptied, emptied)]
        now = {source.number: source for source in (*locations.sources, *changed)}
        gone, was_gone = _gone(workspace, merge, list(now.values())), ledger.index.gone
        left, back = np.flatnonzero(gone & ~was_gone).tolist(), np.flatnonzero(was_gone & ~gone).tolist()
        with workspace.database.write() as connection:
            for source in changed:
                sources.save(connection, source)
            for one in placed:
                sources.save_version(connection, one.version(workspace, variants))
            placement.tombstones.save(connection)
            _publish(connection, merge, placed, {"gone": left, "back": back})
        for copy in {source.copy for source in locations.sources} - {source.copy for source in now.values()}:
            if copy:
                workspace.folder.remove_copy(copy)

        _count(report, merge, placed, len(left), back)
        report.notes += [*placement.notes, *_remarks(workspace, merge, left)]
    return report


def _reading_notes(batches: list[Batch]) -> list[str]:
    """Each once. Among several sources, a note says which it is about."""
    about: dict[str, list[str]] = {}
    for batch in batches:
        for note in batch.reading.notes:
            about.setdefault(note, []).append(batch.reading.name)
    return [
        note if len(batches) == 1 or names[0] in note else f"{listing(names)}: {note}" for note, names in about.items()
    ]


def _find_sources(
    workspace: Workspace, batches: list[Batch], locations: Locations, report: ImportReport
) -> list[tuple[Batch, Source]]:
    """Each batch with its source, which may be new. One that only repeats another source is left out."""
    found: dict[int, tuple[Batch, Source]] = {}
    known = list(locations.sources)
    for batch in batches:
        source = catalogue.source_of(workspace, batch, locations)
        if source is None or source.number in found:
            if original := _repeated(workspace, batch, known, [batch for batch, _ in found.values()]):
                report.unchanged += len(batch.items)
                alias = "" if original == batch.reading.name else f", as {original}"
                report.notes.append(f"{batch.reading.name} is already in the project{alias}.")
                continue
            known.append(source := catalogue.new_source(batch, known))
        found[source.number] = batch, source
    return list(found.values())


def _repeated(workspace: Workspace, batch: Batch, known: list[Source], earlier: list[Batch]) -> str | None:
    """The name of what the batch is a copy of."""
    if not batch.items:
        return None
    names = [other.reading.name for other in earlier if other.items_digest == batch.items_digest]
    names += [
        source.name
        for source in known
        if (source.digest == batch.digest and batch.options.items() <= source.options.items())
        or legacy.is_as_imported(batch, source)
    ]
    with workspace.database.read() as connection:
        if not batch.options and sources.last_version(connection, digest=batch.digest, written=True):
            names.append("an export")
    return next(iter(names), None)


def _is_as_last_read(workspace: Workspace, batch: Batch, source: Source) -> bool:
    from regild.formats.writer import links_to_files  # slow to import

    if not len(source.rows) or links_to_files(source.layout):
        return False
    with workspace.database.read() as connection:
        seen = sources.last_version(connection, source=source.number) or Version()
    is_same = batch.digest == source.digest == seen.digest and batch.options == source.options
    return is_same and str(batch.path) == source.path and (not source.copy or workspace.folder.has_copy(source.copy))


def _stage(workspace: Workspace, merge: Merge, placed: list[Placed]) -> None:
    """Write the new rows in chunks, carrying on where an interrupted import of the very same rows stopped."""
    new = merge.new
    outcome = orjson.dumps([(item.id, item.label, replaces) for item, replaces in new])
    key = " ".join([*(one.batch.items_digest for one in placed), blake2b(outcome).hexdigest()])
    with workspace.database.write() as connection:
        done = items.resume_staging(connection, key)
    with step("Saving items", len(new)) as advance:
        advance(done)
        for start in range(done, len(new), items.CHUNK):
            chunk = new[start : start + items.CHUNK]
            with workspace.database.write() as connection:
                items.stage(connection, merge.first_row + start, chunk)
            advance(len(chunk))


def _as_read(workspace: Workspace, placed: Placed) -> Source:
    batch, source, reading = placed.batch, placed.source, placed.batch.reading
    kept, folder = source.rows if batch.follows else source.rows[:0], workspace.folder
    rows = np.concatenate([kept, np.array(placed.rows, np.int32)])
    purged, held = np.flatnonzero(rows == NO_ROW).tolist(), distinct(np.concatenate([source.former, source.rows]))
    has_copy = reading.original is not None and len(purged) < len(rows)
    return replace(
        catalogue.placed_at(source, batch, folder.path),
        format=reading.format,
        digest=batch.digest,
        layout=reading.layout,
        options=batch.options,
        copy=keep_without(folder, reading.original or b"", reading.layout, purged, batch.digest) if has_copy else None,
        rows=rows[rows != NO_ROW],
        former=held[~np.isin(held, kept) & ~np.isin(held, placed.matched)],
    )


def _emptied(source: Source) -> Source:
    return replace(source, copy=None, rows=source.rows[:0], former=np.union1d(source.former, source.rows))


def _publish(connection: Connection, merge: Merge, placed: list[Placed], moves: dict[str, list[int]]) -> None:
    """An import makes every process refit, so none is logged if only the file's other columns have changed."""
    project = settings.load(connection)
    names = (merge.vocabulary.stored(name, one.dates) for one in placed for name in one.batch.reading.labels)
    declared = list(dict.fromkeys([*project.labels, *names]))
    entries = merge.stale
    if merge.new or merge.evidence or any(moves.values()) or declared != project.labels:
        settings.save(connection, replace(project, labels=declared))
        items.update_evidence(connection, merge.evidence)
        items.publish(connection, merge.next_row)
        detail = {"sources": [one.source.number for one in placed], "items": merge.next_row}
        aliases = {alias: list(dated) for alias, dated in merge.vocabulary.new_aliases.items()}
        extras = moves | {"revised": bool(merge.evidence), "aliases": aliases}
        detail |= {name: value for name, value in extras.items() if value}
        entries = [Entry(kind=Kind.IMPORT, detail=detail), *entries]
    if entries:
        log.append(connection, entries)


def _gone(workspace: Workspace, merge: Merge, known: list[Source]) -> Bools:
    """The items from before this import that no source holds."""
    index = workspace.ledger.index
    successor = np.concatenate([index.successor, np.full(len(merge.new), NO_ROW)])
    successor[list(merge.successors)] = list(merge.successors.values())
    latest, gone = latest_rows(successor), successor == NO_ROW
    for source in known:
        gone[latest[source.rows]] = False
    earlier: Bools = gone[: len(index)] & ~index.purged
    return earlier


def _count(report: ImportReport, merge: Merge, placed: list[Placed], left: int, back: list[int]) -> None:
    report.rows = range(merge.first_row, merge.next_row)
    report.added = len(merge.new) - len(merge.successors) + len(back)
    report.updated = len({*merge.successors, *merge.evidence}.difference(back))
    report.unchanged += sum(len(one.rows) for one in placed) - report.added - report.updated
    report.unchanged += sum(len(one.source.rows) for one in placed if one.batch.follows)
    report.removed = left


def _remarks(workspace: Workspace, merge: Merge, left: list[int]) -> list[str]:
    """What a user should know about the new items."""
    notes = []
    if merge.successors:
        notes.append(
            f"{plural(len(merge.successors), 'item')} came again with a new text or label, and the latest counts."
        )
    if merge.second_looks:
        notes.append(f"{plural(merge.second_looks, 'item')} changed enough for a second look, in the mode 'recheck'.")
    if merge.reworded:
        notes.append(
            f"Words were added to or removed from {listing(merge.reworded)}, so the answers about them no "
            "longer fit. They stay in the history, and those sentences can be served again."
        )
    if left:
        notes.append(f"{plural(len(left), 'item')} left the source, and so the queues and counts. The history stays.")
    new = [new.item for new in merge.new]
    if blank := sum(not item.text.strip() for item in new):
        notes.append(f"{plural(blank, 'item')} with a blank text: loaded like the rest.")
    if small := labels.small_classes(workspace, new, merge.vocabulary):
        notes.append(
            f"Classes too small to judge ({labels.SMALL_CLASS} {workspace.task.noun}s or fewer), all kept: "
            f"{listing(map(repr, small))}."
        )
    return notes
