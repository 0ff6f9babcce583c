"""A source on its way out: which of its records change, and each record's item as it now stands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus.index import NO_ROW
from regild.corpus.item import Consensus, Item, Label
from regild.formats.base import BLANK, Layout, OutputRow
from regild.project.sources.ancestry import same_label
from regild.project.sources.outgoing import Outgoing, latest_rows
from regild.project.sources.vocabulary import respelled, respelled_label
from regild.project.state.workspace import Workspace
from regild.store import items, sources
from regild.store.log import Kind
from regild.store.sources import Source, Version

if TYPE_CHECKING:
    from regild.project.learn.classifier import Prediction


@dataclass
class ExportPlan:
    name: str
    format: str
    layout: Layout
    original: Callable[[], bytes] | None  # None for web pages, which are written only as a table
    size: int
    items: Callable[[], Iterator[Item]]  # one for each record
    edits: dict[int, Label | None] = field(default_factory=dict)  # what changes in the original
    labels: dict[int, Label | None] = field(default_factory=dict)  # by record, where they are not those of `items`
    predicted: dict[int, float] = field(default_factory=dict)  # the edits that are a model's, with its confidence
    consensus: dict[int, Consensus] = field(default_factory=dict)
    correctors: dict[int, str | None] = field(default_factory=dict)
    path: Path | None = None  # where the source's own file is
    in_place: bool = False
    version: Version = field(default_factory=Version)  # what the written file will show
    conflicts: list[int] = field(default_factory=list)  # units that keep the source's label

    def entries(self) -> Iterator[OutputRow]:
        """What another format is written from."""
        from regild.formats import writer  # slow to import

        edited = starmap(self._edited, enumerate(self.items()))
        if self.original is None:
            found: Iterator[OutputRow | None] = (
                None
                if item is None
                else OutputRow(item, {"url": item.page and item.page.url}, corrector=self.correctors.get(record))
                for record, item in enumerate(edited)
            )
        else:
            found = writer.entries(self.original(), self.layout, edited, self.correctors)
        for record, entry in enumerate(found):
            if entry is not None:
                yield entry._replace(confidence=self.predicted[record]) if record in self.predicted else entry

    def _edited(self, record: int, item: Item) -> Item | None:
        if self.edits.get(record, BLANK) is None:
            return None
        item = replace(item, consensus=self.consensus[record]) if record in self.consensus else item
        return replace(item, label=self.labels[record]) if record in self.labels else item


class Planner:
    """Use it inside `synced`. When sources are `merged` into one file, plan the last first."""

    def __init__(
        self, workspace: Workspace, known: list[Source], predictions: Mapping[int, Prediction], *, merged: bool
    ) -> None:
        self._workspace, self._merged = workspace, merged
        self._predictions = {row: one for row, one in predictions.items() if one.label is not None}
        self._outgoing, index = Outgoing(workspace.ledger), workspace.ledger.index
        with workspace.database.read() as connection:
            self._consensus = items.consensus(connection)
        self._latest = latest_rows(index.successor)
        self._held, self._written = np.zeros(len(index), bool), np.zeros(len(index), bool)
        for source in known:
            self._held[source.rows] = True
        # A verdict on another source's newer snapshot holds for this one too, unless it is about other words.
        successor = index.successor.copy()
        renewed = [entry.row or 0 for entry in workspace.ledger.standing(Kind.STALE) if not entry.positions]
        successor[np.isin(successor, renewed)] = NO_ROW
        if workspace.task.tokenised:
            successor[index.copies[successor] != index.copies] = NO_ROW
        self._heirs = latest_rows(successor)
        decided = self._outgoing.decided.copy()
        decided[list(self._predictions)] = True
        self._speaks = np.where(decided[self._heirs], self._heirs, np.arange(len(index)))
        self._changed = (self._outgoing.changed | decided)[self._speaks]

    def plan(self, source: Source, dropped: Bools, path: Path | None, *, in_place: bool, respell: bool) -> ExportPlan:
        """`dropped` items are left out. With `respell`, variants of a label take the project's spelling."""
        from regild.formats.writer import can_rewrite  # slow to import

        workspace, rows = self._workspace, source.rows
        copy = source.copy if can_rewrite(source.layout) else None
        original = partial(workspace.folder.read_copy, copy, path) if copy else None
        stream = partial(_items, workspace, rows)
        out = ExportPlan(source.name, source.format, source.layout, original, len(rows), stream)
        out.path, out.in_place = path, in_place
        with workspace.database.read() as connection:
            read = sources.last_version(connection, source=source.number, written=False) or Version()
        excluded = dropped[self._heirs[rows]]
        left_out = excluded | self._repeated(rows) if self._merged or original is None else excluded
        out.version.dropped, out.version.variants = rows[excluded].tolist(), {} if respell else read.variants
        varied = self._with_labels(rows, set(read.variants.values() if respell else ()))
        wanted = self._changed[rows] | varied | np.isin(rows, [*read.labels, *self._consensus])
        for record in np.flatnonzero(wanted & ~left_out).tolist():
            self._plan_record(out, record, int(rows[record]), read, forced=varied[record])
        out.edits |= dict.fromkeys(np.flatnonzero(left_out).tolist())
        return out

    def _plan_record(self, out: ExportPlan, record: int, row: int, read: Version, *, forced: bool) -> None:
        """A `forced` record is given to the writer even if the copy seems to show its label."""
        ledger, task, speaker = self._workspace.ledger, self._workspace.task, int(self._speaks[row])
        index, units = ledger.index, ledger.index.units(speaker)
        stored = task.join([index.space.decode(index.imported[unit]) for unit in index.units(row)])
        shown = read.labels.get(row, stored)
        yielding = out.in_place or (out.original is not None and shown is not None)
        label = self._outgoing.label(speaker, yielding=yielding)
        if yielding and self._outgoing.conflicts:
            out.conflicts += filter(self._outgoing.conflicts.__contains__, units)
        if prediction := self._predictions.get(speaker):
            label, out.predicted[record], forced = prediction.label, prediction.confidence, True
        if consensus := self._consensus.get(row):
            now = respelled_label(consensus.label, ledger.present_name)
            renamed = now != respelled_label(consensus.label, ledger.renames.spelling)
            out.consensus[record] = Consensus(now, consensus.confidence, renamed)
        if (corrector := self._outgoing.corrector(speaker, yielding=yielding)) or row in read.labels:
            out.correctors[record] = corrector
        out.labels[record] = label
        if shown is None and not self._outgoing.decided[speaker] and not prediction:
            label = None  # a label from another source is no correction
        if (forced and label is not None) or not same_label(task, label, shown):
            out.edits[record] = _as_edit(label, shown, tokenised=task.tokenised)
        if not same_label(task, label, stored):
            out.version.labels[row] = label

    def _with_labels(self, rows: Ints, names: set[str]) -> Bools:
        """Which of these documents were imported with one of these labels."""
        index = self._workspace.ledger.index
        columns = {index.space.columns.get(name) for name in names}
        codes = [code for code, used in enumerate(index.space.sets) if not columns.isdisjoint(used)]
        return np.isin(index.imported[rows], codes) if names else np.zeros(len(rows), bool)

    def _repeated(self, rows: Ints) -> Bools:
        """One file has each item once, from the last source that has it in its newest form."""
        latest = self._latest[rows]
        repeated = self._written[latest] | ((latest != rows) & self._held[latest])
        first = np.zeros(len(rows), bool)
        first[np.unique(np.where(repeated, NO_ROW, latest), return_index=True)[1]] = True
        self._written[latest[~repeated]] |= self._merged
        left_out: Bools = repeated | ~first
        return left_out


def _as_edit(label: Any, shown: Any, *, tokenised: bool) -> Label:
    """Where the file shows a label and the project has none, the cell is emptied."""
    if not tokenised:
        return BLANK if label is None else label
    tags, before = label or [None] * len(shown), shown or [None] * len(label)
    return [BLANK if tag is None and old is not None else tag for tag, old in zip(tags, before, strict=True)]


def _items(workspace: Workspace, rows: Ints) -> Iterator[Item]:
    renames = workspace.ledger.renames
    for start in range(0, len(rows), items.CHUNK):
        chunk = rows[start : start + items.CHUNK].tolist()
        found = map(workspace.items(chunk).__getitem__, chunk)
        yield from (respelled(item, renames.spelling) for item in found) if renames.aliases else found
