"""A source on its way out: which of its records change, and each record's item as it now stands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus import iob
from regild.corpus.item import Item, Label
from regild.corpus.labels import UNLABELLED
from regild.formats.base import Layout, Original, OutputRow
from regild.project.state.workspace import Workspace
from regild.store import items
from regild.store.log import Kind
from regild.store.sources import Source

if TYPE_CHECKING:
    from regild.project.learn.classifier import Prediction


@dataclass
class ExportPlan:
    name: str
    format: str
    layout: Layout
    original: Callable[[], Original] | None  # None for web pages, which are written only as a table
    size: int
    items: Callable[[], Iterator[Item]]  # one for each record, before `edits`
    edits: dict[int, Label | None] = field(default_factory=dict)
    predicted: dict[int, float] = field(default_factory=dict)  # the edits that are a model's, with its confidence

    def entries(self) -> Iterator[OutputRow]:
        """What another format is written from."""
        from regild.formats import writer  # slow to import

        edited = starmap(self._edited, enumerate(self.items()))
        if self.original is None:
            found: Iterator[OutputRow | None] = (
                None if item is None else OutputRow(item, {"url": item.page and item.page.url}) for item in edited
            )
        else:
            found = writer.entries(self.original(), self.layout, edited)
        for record, entry in enumerate(found):
            if entry is not None:
                yield entry._replace(confidence=self.predicted[record]) if record in self.predicted else entry

    def _edited(self, record: int, item: Item) -> Item | None:
        if record not in self.edits:
            return item
        label = self.edits[record]
        return None if label is None else replace(item, label=label)


def rows_with(workspace: Workspace, units: Bools) -> Bools:
    """The items that have any of these units."""
    index = workspace.ledger.index
    found = np.zeros(len(index), bool)
    found[index.rows[units]] = True
    return found


def latest_versions(workspace: Workspace, sources: list[Source]) -> tuple[list[Source], list[int]]:
    """The sources, less the older versions of a file that was added again; and the rows that only those hold.

    A file that came under the same path with mostly other items is a new batch, not a version.
    """
    index = workspace.ledger.index
    latest = _latest_rows(workspace)
    kept: list[Source] = []
    held, older = np.zeros(len(index), bool), np.zeros(len(index), bool)
    for source in reversed(sources):
        rows = latest[source.rows]
        later = (other for other in kept if source.path and (other.path, other.name) == (source.path, source.name))
        if any(2 * np.isin(rows, latest[other.rows]).sum() >= len(rows) for other in later):
            older[rows] = True
        else:
            held[rows] = True
            kept.append(source)
    return kept[::-1], np.flatnonzero(older & ~held & index.live).tolist()


def _latest_rows(workspace: Workspace) -> Ints:
    """Each row's newest snapshot."""
    index = workspace.ledger.index
    latest = np.arange(len(index))
    replaced = np.flatnonzero(index.successor >= 0)
    latest[replaced] = [index.latest(row) for row in replaced.tolist()]
    return latest


def plan(
    workspace: Workspace, sources: list[Source], dropped: Bools, predictions: Mapping[int, Prediction], *, merged: bool
) -> list[ExportPlan]:
    """What to write for each source. `dropped` items are left out. Call it inside `synced`."""
    ledger, index = workspace.ledger, workspace.ledger.index
    latest = _latest_rows(workspace)
    # An answer about a newer snapshot holds for the older record too, unless it tags other tokens.
    speaks = (
        np.where(index.copies[latest] == index.copies, latest, np.arange(len(index)))
        if workspace.task.tokenised
        else latest
    )
    changed = np.zeros(len(index), bool)
    changed[ledger.changed_rows()] = True
    changed |= changed[speaks] | ((speaks != np.arange(len(index))) & rows_with(workspace, ledger.answered)[speaks])
    changed[list(predictions)] = True
    written, reverted = np.zeros(len(index), bool), _reverted(workspace)
    planned = []
    for source in reversed(sources):
        rows = source.rows
        out = ExportPlan(
            source.name, source.format, source.layout, _original(workspace, source), len(rows), _items(workspace, rows)
        )
        left_out = (dropped | index.purged)[latest[rows]] | index.purged[rows]
        if merged or out.original is None:  # each item once, from the last source that has it in its newest form
            first = np.zeros(len(rows), bool)
            first[np.unique(rows, return_index=True)[1]] = True
            left_out |= written[rows] | ~first | (latest[rows] != rows)
            written[rows] |= merged
        # A later source may be our own export, and so hold a correction that has since been taken back.
        edited = changed[rows] | (reverted[rows] & (source.number > 0))
        for record in np.flatnonzero(edited & ~left_out).tolist():
            row = int(speaks[rows[record]])
            label = workspace.label(index.units(row), ledger.exported)
            if row in predictions and predictions[row].label is not None:
                label, out.predicted[record] = predictions[row].label, predictions[row].confidence
            if label is not None:
                out.edits[record] = label
        out.edits |= dict.fromkeys(np.flatnonzero(left_out).tolist())
        planned.append(out)
    return planned[::-1]


def _reverted(workspace: Workspace) -> Bools:
    """The items with an answer that was undone, disputed or overruled, or with a label that was once renamed."""
    ledger = workspace.ledger
    found = np.zeros(len(ledger.index), bool)
    for action in ledger.undone:
        rows = [entry.row for entry in ledger.actions[action] if entry.kind == Kind.ANSWER]
        found[np.array(rows, int)] = True
    for unit, marks in ledger.marks.items():
        if len(marks) > 1 and any(entry.kind == Kind.ANSWER and code != ledger.current[unit] for entry, code in marks):
            found[ledger.index.rows[unit]] = True
    source = ledger.index.space
    olds = {rename.old for rename in (*ledger.renames.standing, *ledger.renames.undone)}
    renamed = [not olds.isdisjoint(source.names[column] for column in columns) for columns in source.sets]
    found |= rows_with(workspace, np.array([*renamed, False])[ledger.index.imported])
    for row in np.flatnonzero(ledger.index.successor >= 0).tolist():  # oldest first
        found[ledger.index.successor[row]] |= found[row]
    return found


def _original(workspace: Workspace, source: Source) -> Callable[[], Original] | None:
    copy = source.copy
    return None if copy is None or "shape" not in source.layout else lambda: workspace.folder.read_copy(copy)


def _items(workspace: Workspace, rows: Ints) -> Callable[[], Iterator[Item]]:
    def stream() -> Iterator[Item]:
        for start in range(0, len(rows), items.CHUNK):
            chunk = rows[start : start + items.CHUNK].tolist()
            yield from map(workspace.items(chunk).__getitem__, chunk)

    return stream


def invalid_sequences(workspace: Workspace, dropped: Bools) -> list[tuple[int, int]]:
    """The (row, position) of each tag that the corpus's IOB scheme forbids where it stands."""
    ledger, index = workspace.ledger, workspace.ledger.index
    if ledger.scheme is None:
        return []
    outside = ledger.space.columns.get(iob.OUTSIDE, UNLABELLED)
    with_entities = rows_with(workspace, (ledger.exported != outside) & (ledger.exported != UNLABELLED))
    names = np.array([*ledger.space.names, None], object)
    return [
        (row, position)
        for row in np.flatnonzero(with_entities & index.live & ~dropped).tolist()
        for position in iob.invalid_positions(
            names[ledger.exported[index.offsets[row] : index.offsets[row + 1]]].tolist(), ledger.scheme
        )
    ]
