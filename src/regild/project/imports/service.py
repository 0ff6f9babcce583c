"""From sources to items in the store."""

from __future__ import annotations

import gc
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from hashlib import blake2b
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from regild.corpus.item import Item, TaskName
from regild.corpus.tasks import Task, names_in
from regild.errors import InputError
from regild.formats.base import Reading, ReadOptions
from regild.progress import step
from regild.project.imports.identity import Placement, place
from regild.project.imports.label_variants import merge_variants
from regild.project.state.workspace import Workspace
from regild.store import items, log, settings, sources
from regild.store.log import Entry, Kind
from regild.store.values import storable, storable_all
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.project.learn.drift import Drift

MAX_LABELS = 20_000
SMALL_CLASS = 2

logger = logging.getLogger("regild")


@dataclass
class Batch:
    """One source, read to its end."""

    reading: Reading
    items: list[Item]
    digest: str


@dataclass
class ImportReport:
    added: int = 0  # new items
    updated: int = 0  # new snapshots of known items
    unchanged: int = 0  # records that the project already had
    rows: range = range(0)  # the new items and snapshots
    notes: list[str] = field(default_factory=list)
    drift: Drift | None = None


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Items hold no cycles, and looking for some among a million of them is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_garbage_collection()
def read_batches(source: Any, options: ReadOptions) -> list[Batch]:
    from regild.formats import read  # slow to import, and reopening a project never needs it

    batches = []
    for reading in read(source, options):
        found = []
        with step(f"Reading {reading.name}") as advance:
            for item in reading.items:
                found.append(item)
                if len(found) % 1000 == 0:
                    advance(1000)
        batches.append(Batch(reading, found, _clean_and_digest(found)))
    if not any(batch.items for batch in batches):
        names = ", ".join(batch.reading.name for batch in batches) or "The source"
        notes = [note for batch in batches for note in batch.reading.notes]
        raise InputError(" ".join([f"{names} holds no items. Give a source with at least one text.", *notes]))
    return batches


def infer_task(batches: list[Batch]) -> TaskName:
    shown = {batch.reading.task: batch.reading.name for batch in batches if batch.reading.task}
    if "tokens" in shown and len(shown) > 1:
        other = shown.get("single") or shown["multi"]
        raise InputError(f"{shown['tokens']} has token tags but {other} has document labels. Use a project for each.")
    return "tokens" if "tokens" in shown else "multi" if "multi" in shown else "single"


@_without_garbage_collection()
def import_batches(workspace: Workspace, batches: list[Batch]) -> ImportReport:
    """Add everything or nothing. Reviewers can go on answering meanwhile."""
    with workspace.folder.reshaping(), workspace.synced() as ledger:
        with workspace.database.read() as connection:
            known = sources.load(connection)
        first_row = len(ledger.index)
        report = ImportReport(rows=range(first_row, first_row))
        batches = _drop_repeats(batches, known, report)
        if batches:
            for batch in batches:
                _fit_task(batch, workspace.task)
                report.notes += batch.reading.notes
            declared = _declared_labels(workspace, batches, report)
            placement = place(workspace, batches, known)
            if any(new.item.votes for new in placement.new):
                from regild.project.evidence.consensus import add_consensus  # slow to import

                add_consensus(workspace, [new.item for new in placement.new])
            report.notes += [*placement.notes, *_remarks(workspace, placement)]
            _write(workspace, batches, placement, declared, len(known))
            report.updated = sum(new.replaces is not None for new in placement.new)
            report.added = len(placement.new) - report.updated
            report.unchanged += sum(len(batch.items) for batch in batches) - len(placement.new)
            report.rows = range(first_row, first_row + len(placement.new))
    for note in report.notes:
        logger.warning("%s", note)
    return report


def _clean_and_digest(found: list[Item]) -> str:
    digest = blake2b(digest_size=16)
    for item in found:
        item.text = storable(item.text)
        item.id = item.id and storable(item.id)
        try:
            data = orjson.dumps(item)
        except orjson.JSONEncodeError:  # a lone surrogate, which is too rare to look for in every token
            for part in fields(Item):
                setattr(item, part.name, storable_all(getattr(item, part.name)))
            data = orjson.dumps(item)
        digest.update(data)
    return digest.hexdigest()


def _drop_repeats(batches: list[Batch], known: list[sources.Source], report: ImportReport) -> list[Batch]:
    names = {source.digest: source.name for source in known}
    fresh = []
    for batch in batches:
        if batch.digest in names and batch.items:
            report.unchanged += len(batch.items)
            alias = "" if names[batch.digest] == batch.reading.name else f", as {names[batch.digest]}"
            report.notes.append(f"{batch.reading.name} is already in the project{alias}.")
        else:
            names[batch.digest] = batch.reading.name
            fresh.append(batch)
    return fresh


def _fit_task(batch: Batch, task: Task) -> None:
    for record, item in enumerate(batch.items):
        try:
            item.label = task.fit(item)
            if item.votes:
                votes = [task.fit(replace(item, label=vote)) for vote in item.votes]
                item.voters = item.voters and list(compress(item.voters, (vote is not None for vote in votes)))
                item.votes = [vote for vote in votes if vote is not None]
        except InputError as error:
            raise InputError(f"{batch.reading.name}, {batch.reading.place(record)}: {error}") from None
        if not task.tokenised:
            item.tokens = None


def _declared_labels(workspace: Workspace, batches: list[Batch], report: ImportReport) -> list[str]:
    """Unify the batches' label spellings, and return the project's declared labels with theirs added."""
    found = [item for batch in batches for item in batch.items]
    declared = [*workspace.settings.labels, *(name for batch in batches for name in batch.reading.labels)]
    if not workspace.task.tokenised and not workspace.settings.keep_label_variants:
        merged = merge_variants(found, established=[*workspace.ledger.space.names, *declared])
        if merged:
            pairs = listing(f"{variant!r} as {name!r}" for variant, name in merged.items())
            report.notes.append(
                f"Labels that differ only by case or spaces count as one: {pairs}. "
                "To keep them apart, use --keep-label-variants (keep_label_variants=True)."
            )
        declared = [merged.get(name, name) for name in declared]
    used = {name for item in found for name in names_in(item.label)}
    total = len({*workspace.ledger.space.names, *declared, *used})
    if total > MAX_LABELS:
        raise InputError(
            f"{batches[0].reading.name} has {total:,} different labels, and the limit is {MAX_LABELS:,}. "
            "If the wrong column was taken for the labels, name the right one with --label-column."
        )
    if workspace.settings.labels and (undeclared := sorted(used - {*workspace.ledger.space.names, *declared})):
        report.notes.append(
            f"These labels are used but were not declared, and are kept: {listing(map(repr, undeclared))}."
        )
    return list(dict.fromkeys(declared))


def _remarks(workspace: Workspace, placement: Placement) -> list[str]:
    """What a user should know about the new items."""
    notes = []
    if blank := sum(not new.item.text.strip() for new in placement.new):
        notes.append(f"{plural(blank, 'item')} with a blank text: loaded like the rest.")
    ledger = workspace.ledger
    counts = Counter(name for new in placement.new for name in names_in(new.item.label))
    earlier = dict(zip(ledger.space.names, ledger.space.counts(ledger.current).tolist(), strict=True))
    if small := sorted(name for name, count in counts.items() if count + earlier.get(name, 0) <= SMALL_CLASS):
        notes.append(
            f"Classes too small to judge ({SMALL_CLASS} {workspace.task.noun}s or fewer), all kept: "
            f"{listing(map(repr, small))}."
        )
    return notes


def _write(
    workspace: Workspace, batches: list[Batch], placement: Placement, declared: list[str], first_number: int
) -> None:
    database, new, first_row = workspace.database, placement.new, len(workspace.ledger.index)
    with database.write() as connection:
        done = items.resume_staging(connection, " ".join(batch.digest for batch in batches))
    with step("Saving items", len(new)) as advance:
        advance(done)
        for start in range(done, len(new), items.CHUNK):
            chunk = new[start : start + items.CHUNK]
            with database.write() as connection:
                items.stage(connection, first_row + start, chunk)
            advance(len(chunk))
    added = []
    for number, (batch, rows) in enumerate(zip(batches, placement.rows, strict=True), first_number):
        reading, original = batch.reading, batch.reading.original
        path = str(reading.path.resolve()) if reading.path else None
        copy = None if original is None else workspace.folder.keep_copy(original)
        name = storable(reading.name)
        added.append(
            sources.Source(number, name, reading.format, batch.digest, reading.layout, path, copy, np.array(rows))
        )
    total = first_row + len(new)
    with database.write() as connection:
        for source in added:
            sources.save(connection, source)
        settings.save(connection, replace(settings.load(connection), labels=declared))
        items.publish(connection, total)
        imported = Entry(kind=Kind.IMPORT, detail={"sources": [source.number for source in added], "items": total})
        log.append(connection, [imported, *placement.stale])
