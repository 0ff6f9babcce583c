"""Writing the corrected corpus."""

from __future__ import annotations

import logging
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from regild.arrays import Bools
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.formats.base import Record
from regild.project.case import excerpt
from regild.project.exports import plan
from regild.project.exports.plan import ExportPlan
from regild.project.exports.rebase import Misfit, transplant
from regild.project.imports import service as importing
from regild.project.learn.predictions import predict_unlabelled
from regild.project.read_options import checked_read_options
from regild.project.state.workspace import Workspace
from regild.store import sources
from regild.wording import listing, plural

CHANGE_COLUMNS = ("id", "position", "old_label", "new_label", "change", "reviewer", "text")
_BARE_FORMATS: dict[str | None, str] = {"fasttext": "the fastText format", "conll": "the CoNLL format"}

logger = logging.getLogger("regild")


@dataclass
class ExportReport:
    files: list[Path] = field(default_factory=list)
    items: int = 0  # written; for a list of changes, its rows
    changed: int = 0  # items whose label a reviewer corrected or gave
    predicted: int = 0  # items with a model's label
    excluded: int = 0  # items left out
    disputed: list[tuple[str, int | None]] = field(default_factory=list)  # (id, position): kept as imported
    invalid: list[tuple[str, int]] = field(default_factory=list)  # (id, position) of tags that break the IOB scheme
    misfits: list[Misfit] = field(default_factory=list)  # corrections that do not fit the newer version
    gone: list[str] = field(default_factory=list)  # ids that only an older version of a source holds
    remarks: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        def places(found: Any) -> str:
            return listing(
                (name if position is None else f"{name} (position {position})" for name, position in found), 5
            )

        notes = list(self.remarks)
        if self.disputed:
            notes.append(
                f"{plural(len(self.disputed), 'disputed label')} exported as imported, until someone settles them: "
                f"{places(self.disputed)}."
            )
        if self.invalid:
            notes.append(f"{plural(len(self.invalid), 'tag')} in an invalid IOB sequence: {places(self.invalid)}.")
        if self.misfits:
            reasons = listing((f"{misfit.id} ({misfit.reason})" for misfit in self.misfits), 50)
            notes.append(f"{plural(len(self.misfits), 'correction')} not applied to the newer version: {reasons}.")
        if self.gone:
            notes.append(
                f"{plural(len(self.gone), 'item')} not written, as the latest version of their file lacks them: "
                f"{listing(self.gone, 5)}."
            )
        return notes


def export(
    workspace: Workspace,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    changes: bool = False,
    keep_excluded: bool = False,
    predict: bool = False,
    min_confidence: float = 0.0,
    apply_to: Any = None,
    overwrite: bool = False,
) -> ExportReport:
    from regild.formats import catalogue, reports  # slow to import, and opening a project never needs them
    from regild.project.exports import destination

    target = os.path.expanduser(os.fspath(path))  # noqa: PTH111 - keeps a final slash
    format = format and catalogue.checked(format)
    if changes + predict + (apply_to is not None) > 1:
        raise InputError("Use only one of --changes, --predict and --apply-to in an export.")
    with workspace.database.read() as connection:
        known = sources.load(connection)
    options = checked_read_options(known[-1].layout.get("options", {}), workspace.task.name)
    newer = [] if apply_to is None else importing.read_batches(apply_to, options)
    predictions = predict_unlabelled(workspace, min_confidence=min_confidence) if predict else {}

    with workspace.synced() as ledger:
        with workspace.database.read() as connection:
            known = [source for source in sources.load(connection) if source.rows.max(initial=0) < len(ledger.index)]
        dropped = plan.rows_with(workspace, ledger.excluded & (not keep_excluded)) & ledger.index.live
        report = _review(workspace, dropped)
        if changes:
            listed, parts = _changes(workspace, dropped), list[ExportPlan]()
        elif newer:
            parts, report.misfits = transplant(workspace, known, newer, dropped)
        else:
            latest, gone = plan.latest_versions(workspace, known)
            report.gone = [str(item.id) for item in workspace.items(gone).values()]
            merged = len(latest) > 1 and not destination.is_folder(target, len(latest), format)
            parts = plan.plan(workspace, latest, dropped, predictions, merged=merged)

    planned = [] if changes else destination.deliveries(parts, target, format)
    if predict and not predictions:
        report.remarks.append("Nothing was predicted. That needs unlabelled items, and labelled ones to learn from.")
    if bare := next((one for one in planned if one.format in _BARE_FORMATS), None):
        report.remarks.append(
            f"{bare.path.name} is in {_BARE_FORMATS[bare.format]}, which has no ids or other columns."
        )
    report.files = [delivery.path for delivery in planned] or [Path(target)]
    _check_outside(workspace, report.files)
    if not overwrite:
        files = [batch.reading.path for batch in newer if batch.reading.path]
        destination.protect(
            report.files, _origins(known) + files, "Choose another name, or replace it with --overwrite."
        )
    if changes:
        with destination.drafted(Path(target)) as draft:
            reports.write_report(CHANGE_COLUMNS, listed, draft, reports.report_format(Path(target).name, format))
        report.items = len(listed)
    else:
        destination.deliver(planned, workspace.task.name)
        _count(report, parts, applied=bool(newer))
    for note in report.notes:
        logger.warning("%s", note)
    return report


def list_changes(workspace: Workspace) -> list[Record]:
    with workspace.synced() as ledger:
        return _changes(workspace, plan.rows_with(workspace, ledger.excluded) & ledger.index.live)


def check_target(workspace: Workspace, path: str | os.PathLike[str]) -> None:
    """Raise InputError if writing here would harm the project, or one of its source files."""
    from regild.project.exports import destination

    with workspace.database.read() as connection:
        origins = _origins(sources.load(connection))
    _check_outside(workspace, [Path(path)])
    destination.protect([Path(path)], origins)


def to_frame(workspace: Workspace, library: str, *, by_source: bool = False, **options: Any) -> Any:
    from regild.formats import frames
    from regild.formats.containers import parquet

    with tempfile.TemporaryDirectory() as folder:
        target, found = folder if by_source else Path(folder, "corpus.parquet"), {}
        for file in export(workspace, target, format="parquet", **options).files:
            with parquet.opened(file.name, file) as reader:
                found[file.stem] = frames.from_arrow(reader.read_all(), library)
    return found if by_source else found["corpus"]


def _origins(known: list[sources.Source]) -> list[str | Path]:
    """The user's files that the project was made from."""
    return [name for source in known for name in (source.path, source.layout.get("origin")) if name]


def _check_outside(workspace: Workspace, files: list[Path]) -> None:
    folder = workspace.folder.path
    for file in files:
        if folder and file.resolve().is_relative_to(folder):
            top = (*file.resolve().relative_to(folder).parts, "")[0]
            if top in ("", "sources", "cache", "project.json") or top.startswith("store.sqlite"):
                raise InputError(f"{file} is part of the project itself. Choose another name.")


def _review(workspace: Workspace, dropped: Bools) -> ExportReport:
    """What the user should know about the labels that go out."""
    ledger, index = workspace.ledger, workspace.ledger.index
    going = index.live & ~dropped
    disputed = [
        (row, unit - int(index.offsets[row])) for unit in sorted(ledger.disputed) if going[row := int(index.rows[unit])]
    ]
    invalid = plan.invalid_sequences(workspace, dropped)
    ids = {row: str(item.id) for row, item in workspace.items(row for row, _ in disputed + invalid).items()}
    return ExportReport(
        changed=int(going[ledger.changed_rows()].sum()),
        excluded=int(dropped.sum()),
        disputed=[(ids[row], position if workspace.task.tokenised else None) for row, position in disputed],
        invalid=[(ids[row], position) for row, position in invalid],
    )


def _count(report: ExportReport, parts: list[ExportPlan], *, applied: bool) -> None:
    removed = sum(label is None for part in parts for label in part.edits.values())
    report.items = sum(part.size for part in parts) - removed
    report.predicted = sum(len(part.predicted) for part in parts)
    if applied:
        report.changed, report.excluded = sum(len(part.edits) for part in parts) - removed, removed


def _changes(workspace: Workspace, dropped: Bools) -> list[Record]:
    ledger, index = workspace.ledger, workspace.ledger.index
    rows = [row for row in np.union1d(ledger.changed_rows(), np.flatnonzero(dropped)).tolist() if index.live[row]]
    items, listed = workspace.items(rows), list[tuple[Any, ...]]()
    for row in rows:
        item, units = items[row], index.units(row)
        if dropped[row]:
            reviewer = next(mark.entry.reviewer for unit in units for mark in reversed(ledger.marks.get(unit, ())))
            old = None if workspace.task.tokenised else item.label
            listed.append((item.id, None, old, None, "excluded", reviewer, excerpt(item, None)))
            continue
        for unit in units:
            old, new = index.space.decode(index.imported[unit]), ledger.space.decode(ledger.exported[unit])
            if old != new:
                position = unit - units.start if workspace.task.tokenised else None
                kind = "corrected" if ledger.current[unit] != ledger.given[unit] else "renamed"
                kind = "labelled" if ledger.given[unit] == UNLABELLED else kind
                kind = "auto-corrected" if ledger.exported[unit] != ledger.current[unit] else kind
                listed.append((item.id, position, old, new, kind, ledger.reviewers.get(unit), excerpt(item, position)))
    return [dict(zip(CHANGE_COLUMNS, values, strict=True)) for values in listed]
