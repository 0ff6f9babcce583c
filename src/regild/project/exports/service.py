"""Writing the corrected corpus."""

from __future__ import annotations

import logging
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from regild.errors import InputError
from regild.project.exports import changes as change_list
from regild.project.exports.plan import ExportPlan, Planner
from regild.project.exports.rebase import transplant
from regild.project.exports.report import ExportReport, describe
from regild.project.imports.batch import read_batches
from regild.project.imports.reread import options_for, remembered
from regild.project.learn.predictions import predict_unlabelled
from regild.project.sources.catalogue import load_sources
from regild.project.sources.location import Locations, file_key
from regild.project.sources.outgoing import latest_rows, rows_with
from regild.project.sources.vocabulary import Vocabulary
from regild.project.state.workspace import Workspace
from regild.store import sources
from regild.store.sources import Version
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.project.learn.classifier import Prediction

_BARE_FORMATS: dict[str | None, str] = {"fasttext": "the fastText format", "conll": "the CoNLL format"}
_ONLY_CELLS = "Even --overwrite changes only the labels of a table, in its own format. Choose another name."
_OVERWRITE = "Choose another name, or write the corrections into it with --overwrite."

logger = logging.getLogger("regild")


@dataclass
class _Request:
    target: str
    format: str | None
    keep_excluded: bool | None
    respell: bool
    overwrite: bool


def export(
    workspace: Workspace,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    changes: bool = False,
    keep_excluded: bool | None = None,
    predict: bool = False,
    min_confidence: float = 0.0,
    apply_to: Any = None,
    respell: bool = False,
    overwrite: bool = False,
) -> ExportReport:
    from regild.formats import catalogue  # slow to import, and opening a project never needs it

    target = os.path.expanduser(os.fspath(path))  # noqa: PTH111 - keeps a final slash
    request = _Request(target, format and catalogue.checked(format), keep_excluded, respell, overwrite)
    if changes + predict + (apply_to is not None) > 1:
        raise InputError("Use only one of --changes, --predict and --apply-to in an export.")
    workspace.folder.check_not_own(Path(target))
    with workspace.folder.reshaping():
        if changes:
            report = _export_changes(workspace, request)
        elif apply_to is not None:
            report = _export_newer(workspace, request, apply_to)
        else:
            report = _export_sources(workspace, request, min_confidence if predict else None)
    for note in report.notes:
        logger.warning("%s", note)
    return report


def check_target(workspace: Workspace, path: str | os.PathLike[str]) -> None:
    """Raise InputError if writing here would harm the project, or one of its source files."""
    from regild.project.exports.in_place import check_targets

    check_targets(workspace, [Path(path)], "Choose another name.")


def to_frame(workspace: Workspace, library: str, *, by_source: bool = False, **options: Any) -> Any:
    from regild.formats import frames
    from regild.formats.containers import parquet

    with tempfile.TemporaryDirectory() as folder:
        target, found = folder if by_source else Path(folder, "corpus.parquet"), {}
        for file in export(workspace, target, format="parquet", **options).files:
            with parquet.opened(file.name, file) as reader:
                found[file.relative_to(folder).with_suffix("").as_posix()] = frames.from_arrow(
                    reader.read_all(), library
                )
    return found if by_source else found["corpus"]


def to_docs(workspace: Workspace, vocab: Any, **options: Any) -> list[Any]:
    from regild.formats.schemas.docbin import load_docs

    with tempfile.TemporaryDirectory() as folder:
        [file] = export(workspace, Path(folder, "corpus.spacy"), format="spacy", **options).files
        return list(load_docs(file.name, file, vocab))


def _export_changes(workspace: Workspace, request: _Request) -> ExportReport:
    from regild.formats import reports
    from regild.project.exports import destination, in_place

    target = Path(request.target)
    in_place.check_targets(workspace, [target], _ONLY_CELLS if request.overwrite else "Choose another name.")
    with workspace.synced() as ledger:
        listed = change_list.list_changes(workspace, with_excluded=not request.keep_excluded)
        dropped = rows_with(ledger.index, ledger.excluded & (not request.keep_excluded)) & ledger.index.live
        report = describe(workspace, [], ledger.index.live & ~dropped, np.zeros(0, bool))
    with destination.drafted(target) as draft:
        reports.write_report(change_list.COLUMNS, listed, draft, reports.report_format(target.name, request.format))
    report.files, report.items, report.excluded = [target], len(listed), int(dropped.sum())
    return report


def _export_newer(workspace: Workspace, request: _Request, newer: Any) -> ExportReport:
    known = load_sources(workspace).sources
    batches = read_batches(newer, options_for(workspace, remembered(known[-1], elsewhere=True)))
    target = Path(request.target)
    own = [batch.reading.path for batch in batches if batch.reading.path]
    replaces = {file_key(target), *(file_key(target / path.name) for path in own)}.intersection(map(file_key, own))
    with workspace.synced() as ledger:
        keep = bool(replaces) if request.keep_excluded is None else request.keep_excluded
        dropped = rows_with(ledger.index, ledger.excluded & (not keep)) & ledger.index.live
        parts, misfits = transplant(workspace, known, batches, dropped)
        report = describe(workspace, [], ledger.index.live & ~dropped, np.zeros(0, bool))
        dates = Vocabulary(ledger, ()).present_dates()
    for part in parts:
        if part.path and file_key(part.path) in replaces:
            if not request.overwrite:
                raise InputError(f"{part.path} is one of the corpus's own files, and was left as it is. {_OVERWRITE}")
            part.in_place = True
    _deliver(workspace, request, parts, dates, report)
    report.misfits, report.excluded = misfits, sum(part.size for part in parts) - report.items
    report.changed = sum(len(part.edits) for part in parts) - report.excluded
    return report


def _export_sources(workspace: Workspace, request: _Request, min_confidence: float | None) -> ExportReport:
    from regild.project.exports import in_place

    target, remarks = Path(request.target), list[str]()
    replaced = in_place.merge_targets(workspace, target, request.format, remarks) if request.overwrite else set()
    locations = load_sources(workspace)
    predictions = {} if min_confidence is None else predict_unlabelled(workspace, min_confidence=min_confidence)
    if min_confidence is not None and not predictions:
        remarks.append("Nothing was predicted. That needs unlabelled items, and labelled ones to learn from.")
    chosen = [source for source in locations.sources if len(source.rows)] or locations.sources[-1:]
    if replaced and not target.is_dir():
        if others := [source.name for source in chosen if source.number not in replaced]:
            remarks.append(f"Only its own items go into {target.name}. Not written: {listing(others)}.")
        chosen = [source for source in locations.sources if source.number in replaced]

    with workspace.synced() as ledger:
        parts = _plan(workspace, request, chosen, locations, replaced, predictions)
        index, latest = ledger.index, latest_rows(ledger.index.successor)
        going, held = np.zeros(len(index), bool), np.zeros(len(index), bool)
        for source, part in zip(chosen, parts, strict=True):
            going[latest[np.setdiff1d(source.rows, part.version.dropped)]] = True
        for source in locations.sources:
            held[latest[source.rows]] = True
        report = describe(workspace, parts, going, ~held & ~index.purged & (latest == np.arange(len(index))))
        dates = Vocabulary(ledger, ()).present_dates()
        if kept := int((going & rows_with(index, ledger.excluded)).sum()) * (request.keep_excluded is None):
            remarks.append(f"{plural(kept, 'excluded item')} kept in the source. To remove them, use --drop-excluded.")
    report.remarks += remarks
    _deliver(workspace, request, parts, dates, report)
    return report


def _plan(
    workspace: Workspace,
    request: _Request,
    chosen: list[sources.Source],
    locations: Locations,
    replaced: set[int],
    predictions: Mapping[int, Prediction],
) -> list[ExportPlan]:
    from regild.project.exports.destination import is_folder

    ledger = workspace.ledger
    merged = len(chosen) > 1 and not replaced and not is_folder(request.target, len(chosen), request.format)
    planner, parts = Planner(workspace, locations.sources, predictions, merged=merged), []
    excluded = rows_with(ledger.index, ledger.excluded & (not request.keep_excluded))
    for source in reversed(chosen):
        in_place, dropped = source.number in replaced, excluded
        with workspace.database.read() as connection:
            seen = sources.last_version(connection, source=source.number) or Version()
        if in_place and request.keep_excluded is None:  # but those that an earlier export removed stay out
            dropped = excluded & np.isin(np.arange(len(excluded)), seen.dropped)
        path = None if source.member else locations.path_of(source)
        parts.append(planner.plan(source, dropped, path, in_place=in_place, respell=request.respell))
        parts[-1].version.source, parts[-1].version.digest = source.number, seen.digest
    return parts[::-1]


def _deliver(
    workspace: Workspace, request: _Request, parts: list[ExportPlan], dates: dict[str, int], report: ExportReport
) -> None:
    from regild.project.exports import destination, in_place

    planned = destination.deliveries(parts, request.target, request.format)
    if converted := [one.path for one in planned if one.in_place and one.format is not None]:
        raise InputError(f"{converted[0]} is one of the corpus's own files, and was left as it is. {_ONLY_CELLS}")
    others = [one.path for one in planned if not one.in_place]
    in_place.check_targets(
        workspace, others, _ONLY_CELLS if request.overwrite else _OVERWRITE, moved=not request.overwrite
    )
    journal = in_place.Journal(workspace, dates)
    with destination.delivered(planned, workspace.task.name) as drafts:
        journal.before(drafts)
    journal.after()

    report.files = [delivery.path for delivery in planned]
    report.items = sum(part.size - sum(label is None for label in part.edits.values()) for part in parts)
    report.predicted = sum(len(part.predicted) for part in parts)
    if bare := next((one for one in planned if one.format in _BARE_FORMATS), None):
        report.remarks.append(
            f"{bare.path.name} is in {_BARE_FORMATS[bare.format]}, which has no ids or other columns."
        )
    own_shape = (part for one in planned if one.format is None for part in one.parts)
    if variants := {pair for part in own_shape for pair in part.version.variants.items()}:
        pairs = listing(f"{variant!r} for {name!r}" for variant, name in sorted(variants))
        report.remarks.append(f"Unchanged rows keep their own spelling: {pairs}. For one spelling, use --respell.")
