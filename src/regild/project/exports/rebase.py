"""Applying a project's corrections to a newer version of its source."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regild.arrays import Bools
from regild.corpus.item import Item, Label
from regild.corpus.tasks import names_in
from regild.project.exports.plan import ExportPlan
from regild.project.imports.batch import Batch
from regild.project.sources.outgoing import Outgoing
from regild.project.sources.vocabulary import respelled_label
from regild.project.state.workspace import Workspace
from regild.store.sources import Source


@dataclass(frozen=True)
class Misfit:
    """A correction that was not applied."""

    id: str
    reason: str


def transplant(
    workspace: Workspace, sources: list[Source], batches: list[Batch], dropped: Bools
) -> tuple[list[ExportPlan], list[Misfit]]:
    """A correction fits a record with the same id and text, whose label is still the one that was corrected."""
    from regild.formats.writer import has_ids  # slow to import

    ledger, index = workspace.ledger, workspace.ledger.index
    corrected = dropped.copy()
    corrected[ledger.changed_rows()] = True
    corrected &= index.live
    # Copies of a text without ids are told apart by their order, so the uncorrected copies are needed too.
    known = workspace.items(np.flatnonzero(index.live & np.isin(index.copies, index.copies[corrected])))
    numbered = np.zeros(len(index), bool)
    for source in sources:
        numbered[source.rows] = not has_ids(source.layout)
    rows_by_text: dict[str, list[int]] = defaultdict(list)
    for row, item in sorted(known.items()):
        rows_by_text[item.text].append(row)

    planned = [_outgoing(batch) for batch in batches]
    records_by_text: dict[str, list[tuple[ExportPlan, int, Item]]] = defaultdict(list)
    for out, batch in zip(planned, batches, strict=True):
        for record, item in enumerate(batch.items):
            if item.text in rows_by_text:
                records_by_text[item.text].append((out, record, item))
    ids = {item.id for batch in batches for item in batch.items}

    misfits, outgoing = [], Outgoing(ledger)
    for row in np.flatnonzero(corrected).tolist():
        old = known[row]
        same_text, by_id = records_by_text.get(old.text, []), not numbered[row] and ids != {None}
        matches = [match for match in same_text if _is_same_id(old.id or "", match[2].id)] if by_id else same_text
        twins = [twin for twin in rows_by_text[old.text] if not by_id or known[twin].id == old.id]
        reason = None
        if not matches:
            reason = "its text has changed" if by_id and old.id in ids else "it is no longer in the file"
        elif len(matches) != len(twins):
            reason = "its text now comes a different number of times, and no id tells which one it is"
        else:
            out, record, new = matches[twins.index(row)]
            ours = workspace.label(index.units(row), ledger.exported)
            if dropped[row]:
                out.edits[record] = None
            else:
                was = respelled_label(old.label, ledger.renames.spelling)
                reason = _apply(out, record, was, ours, new.label, tokenised=workspace.task.tokenised)
                if record in out.edits:
                    out.labels[record] = out.version.labels[row] = out.edits[record]
                    if corrector := outgoing.corrector(row):
                        out.correctors[record] = corrector
        if reason:
            misfits.append(Misfit(str(old.id), reason))
    return planned, misfits


def _outgoing(batch: Batch) -> ExportPlan:
    reading, original = batch.reading, batch.reading.original
    kept = None if original is None else lambda: original
    out = ExportPlan(reading.name, reading.format, reading.layout, kept, len(batch.items), partial(iter, batch.items))
    out.path, out.version.digest = reading.path, batch.digest
    return out


def _is_same_id(ours: str, theirs: str | None) -> bool:
    """A project tells clashing ids apart with a prefix or a suffix."""
    return theirs is not None and (ours == theirs or ours.endswith(f":{theirs}") or ours.startswith(f"{theirs}#"))


def _apply(out: ExportPlan, record: int, was: Any, ours: Any, theirs: Any, *, tokenised: bool) -> str | None:
    """Record the edit, and say why if some of it does not fit."""
    if not tokenised:
        if theirs is not None and _names(theirs) not in (_names(was), _names(ours)):
            return f"its label has meanwhile changed from {was!r} to {theirs!r}"
        if theirs is None or _names(theirs) != _names(ours) or _names(was) == _names(ours):
            out.edits[record] = ours
        return None
    was, theirs = (tags or [None] * len(ours) for tags in (was, theirs))
    if len(theirs) != len(ours):
        return "it is now cut into other tokens"
    changed = [position for position, tag in enumerate(ours) if tag != was[position]]
    clashes = [position for position in changed if theirs[position] not in (None, was[position], ours[position])]
    merged = [
        ours[position] if position in changed and position not in clashes else tag
        for position, tag in enumerate(theirs)
    ]
    if merged != theirs:
        out.edits[record] = merged
    return f"the tag at position {clashes[0]} has meanwhile changed to {theirs[clashes[0]]!r}" if clashes else None


def _names(label: Label | None) -> set[str]:
    return {name.strip().casefold() for name in names_in(label)}
