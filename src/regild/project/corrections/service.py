"""Asking the model for its corrections, and recording them as one action."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Bools
from regild.corpus.labels import set_in_words
from regild.corpus.segments import plain_name
from regild.errors import InputError
from regild.progress import step
from regild.project.audits.draws import unreviewed
from regild.project.corrections.kinds import CorrectionKind, ModelCorrection, kinds_of, listed, summarise
from regild.project.evidence.selection import in_test_split
from regild.project.review.queue import reviewer_name
from regild.project.state.correction_run import Corrections, pack
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import NO_ACTION, Entry, Kind
from regild.wording import listing, plural

if TYPE_CHECKING:
    from regild.methods.reannotation.corrections import Proposal

_FEW_ANSWERS = 50


@dataclass(frozen=True)
class AutoCorrection:
    action: int  # for `undo`; 0 if nothing was recorded, which `undo` takes as nothing to do
    changed: int  # units that have the model's label, or would have after a dry run
    kinds: list[CorrectionKind] = field(repr=False)
    left_out: int  # units in the kinds that were left out
    protected: int  # unreviewed units in test splits or the holdout, which were left alone
    message: str
    corrections: Callable[[], list[ModelCorrection]] = field(repr=False, compare=False)  # all, in corpus order


def auto_correct(
    workspace: Workspace,
    *,
    min_confidence: float = 0.0,
    leave_out: Iterable[tuple[str, str]] = (),
    include_test: bool = False,
    dry_run: bool = False,
    reviewer: str | None = None,
    key: str | None = None,
) -> AutoCorrection:
    if not isinstance(min_confidence, Real) or not 0 <= float(min_confidence) <= 1:
        raise InputError(f"A confidence is from 0 to 1, such as 0.9, not {min_confidence!r}.")
    reviewer = reviewer_name(reviewer)
    with workspace.aside() as reader, step("Finding corrections"):
        ledger = reader.ledger
        unwanted = _checked_kinds(ledger, leave_out)
        among = _open_to_correction(ledger)
        protected = among & _test_units(reader) & (not include_test)
        proposal = proposal_for(reader, float(min_confidence), include_test=include_test)
        offered = Corrections(proposal.units, proposal.codes, proposal.confidences, proposal.entities)
        pairs, places = kinds_of(ledger, offered)
        chosen = offered.only(~np.array([pair in unwanted for pair in pairs], bool)[places])

        labels, before = ledger.current.copy(), int((ledger.auto_corrected & ledger.active).sum())
        labels[chosen.units] = chosen.codes
        is_new = bool(((labels != ledger.exported) & ledger.active).any())
        action = NO_ACTION
        if is_new and not dry_run:
            detail = pack(chosen, ledger.space) | {"seen": ledger.entries[-1].seq}
            action = workspace.append([Entry(kind=Kind.CORRECT, reviewer=reviewer, detail=detail)], key)
        changed, left_out = len(chosen.units), len(offered.units) - len(chosen.units)
        sentences = [_outcome(changed, before, dry_run=dry_run, is_new=is_new)]
        if left_out:
            sentences.append(f"The kinds that were left out hold {left_out:,} more.")
        if protected.any():
            sentences.append(f"It leaves alone {plural(int(protected.sum()), 'label')} in test splits or the holdout.")
        sentences.append(_advice(ledger, bool(len(offered.units)), (among & ~protected).any(), float(min_confidence)))
        kinds = summarise(reader, chosen)

    def corrections() -> list[ModelCorrection]:
        with reader.synced() as now:
            if now is not ledger:
                raise InputError("The project's items or labels have changed since. Call auto_correct again.")
            return listed(reader, chosen)

    message = " ".join(filter(None, sentences))
    return AutoCorrection(action, changed, kinds, left_out, int(protected.sum()), message, corrections)


def proposal_for(workspace: Workspace, min_confidence: float = 0.0, *, include_test: bool = False) -> Proposal:
    from regild.methods.reannotation.corrections import propose  # slow to import

    among = _open_to_correction(workspace.ledger)
    return propose(workspace.pool, among if include_test else among & ~_test_units(workspace), min_confidence)


def _open_to_correction(ledger: Ledger) -> Bools:
    among = unreviewed(ledger) & ~ledger.partly_reviewed
    among[list(ledger.stale)] = False  # these wait for a person's second look
    return among


def _test_units(workspace: Workspace) -> Bools:
    """A test set that a model corrected flatters that model."""
    units: Bools = workspace.ledger.held_out | in_test_split(workspace)
    return units


def _checked_kinds(ledger: Ledger, kinds: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """A misspelt kind would be applied after all, so it is an error."""
    pairs = list(kinds)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError('Give the kinds to leave out as (old, new) pairs, such as [("sport", "business")].')
    names = [label.name for label in ledger.label_table()]
    known = {plain_name(name, ledger.scheme) for name in names} | {set_in_words([])}
    for name in (str(name) for pair in pairs for name in pair):
        if name not in known and not known.issuperset(name.split(" + ")):
            choices = listing(sorted(known - {set_in_words([])}))
            raise InputError(f"There is no label {name!r}, so no such kind can be left out. Choose from: {choices}.")

    def in_order(name: str) -> str:
        return name if name in known else set_in_words(sorted(name.split(" + ")))

    return {(in_order(str(old)), in_order(str(new))) for old, new in pairs}


def _outcome(changed: int, before: int, *, dry_run: bool, is_new: bool) -> str:
    labels = plural(changed, "label") if changed else "no label"
    if before and not is_new:
        return f"The model's {plural(changed, 'correction')} would stay the same, so nothing was recorded."
    replaced = f", in place of its earlier {plural(before, 'correction')}" if before else ""
    return f"The model {'would correct' if dry_run else 'corrected'} {labels}{replaced}."


def _advice(ledger: Ledger, has_corrections: bool, has_candidates: bool, min_confidence: float) -> str:
    answers = int((ledger.answered & ledger.active).sum())
    teach = 'project.next(mode="teach") in Python, or `regild auto-correct PROJECT --teach` and then `regild review`'
    if not has_candidates:
        return "No unreviewed label is open to correction."
    if answers < _FEW_ANSWERS:
        return f"It has {plural(answers, 'answer')} to learn from, which is few. Teach it first: {teach}."
    if not has_corrections:
        remedy = "Lower the least confidence, or teach" if min_confidence else "Teach"
        return f"It is not sure enough of any change. {remedy} it more: {teach}."
    return "No person has checked them. An audit tells how many are right."
