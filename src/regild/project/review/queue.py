"""Handing cases to reviewers."""

from collections.abc import Iterable, Sequence
from numbers import Integral

import numpy as np

from regild.arrays import Bools
from regild.corpus.segments import plain_name
from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.methods.registry import DEFAULT
from regild.project.case import Case, add_evidence, add_opinion, plain_cases
from regild.project.evidence.selection import Where, units_where
from regild.project.modes import mode_named
from regild.project.modes.base import Mode
from regild.project.review.remarks import Untick, unticks
from regild.project.review.score_calibration import calibrate
from regild.project.state.workspace import Workspace
from regild.store import leases, log
from regild.store.log import DEFAULT_REVIEWER, Kind
from regild.store.values import storable

MAX_NAME_LENGTH = 200
BROWSE = "browse"  # the mode of a case that is shown with its item's state and history


def reviewer_name(name: str | None) -> str:
    if name is None:
        return DEFAULT_REVIEWER
    if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A reviewer's name is a non-empty string of at most {MAX_NAME_LENGTH} characters.")
    return storable(name.strip())


def leased_to_others(workspace: Workspace, reviewer: str, only: str | None = None) -> set[int]:
    """The units that other reviewers hold. Call it inside `Workspace.synced`."""
    index = workspace.ledger.index
    with workspace.database.read() as connection:
        held = leases.held_by_others(connection, reviewer, only)
    return {int(index.offsets[row]) + position for row, position in held if row < len(index)}


def next_cases(
    workspace: Workspace, n: int, mode: str | Mode, method: str | None, reviewer: str | None, where: Where | None = None
) -> list[Case]:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(f"The number of cases must be a whole number, zero or more, not {n!r}.")
    chosen = mode if isinstance(mode, Mode) else mode_named(mode)
    mode, reviewer = chosen.name, reviewer_name(reviewer)
    with workspace.synced():
        method = method or workspace.settings.methods.get(mode)
        if method not in (None, DEFAULT):
            chosen.method(workspace, method)  # an unknown name is an error even when no case is left
        owed, picked = _claim(workspace, chosen, method, reviewer, int(n), where)
        first = plain_cases(workspace, owed, mode, reviewer, fresh_eyes=chosen.fresh_eyes)
        for case, units in zip(first, owed, strict=True):
            chosen.introduce(workspace, case, units)
        rest = plain_cases(workspace, picked, mode, reviewer)
        for case in rest:
            case.method = method or DEFAULT
        if rest and not chosen.blind:
            add_evidence(workspace, rest, picked)
            add_opinion(workspace, rest, picked, chosen.method(workspace, method))
            if (mode, rest[0].method) == ("fix", DEFAULT):
                calibrate(workspace, rest)
            _withdraw_declined(workspace, rest, picked)
        return first + rest


def case_of(workspace: Workspace, item_id: str, positions: Iterable[int] | None, reviewer: str | None) -> Case:
    with workspace.synced() as ledger:
        units: Sequence[int] = ledger.index.units(workspace.row_of(item_id))
        if positions is not None and workspace.task.tokenised:
            wanted = list(dict.fromkeys(positions))
            if outside := [position for position in wanted if position not in range(len(units))]:
                raise InputError(f"Item {item_id!r} has {len(units)} tokens, so it has no position {outside[0]}.")
            units = [units[position] for position in wanted]
        if not units:
            raise InputError(f"A case needs at least one token of item {item_id!r}.")
        cases = opened_cases(workspace, [units], "edit", reviewer)
        add_evidence(workspace, cases, [units])
        return cases[0]


def opened_cases(workspace: Workspace, spans: Sequence[Sequence[int]], mode: str, reviewer: str | None) -> list[Case]:
    """Cases that a reviewer has asked for by name, and that may therefore be excluded or disputed."""
    ledger, cases = workspace.ledger, plain_cases(workspace, spans, mode, reviewer_name(reviewer))
    for case, units in zip(cases, spans, strict=True):
        case.excluded = bool(ledger.excluded[units[0]])
        if mode == BROWSE and not ledger.disputed.isdisjoint(units):
            mode_named("settle").introduce(workspace, case, list(units))
    return cases


def left(workspace: Workspace, mode: str, reviewer: str | None, where: Where | None = None) -> int:
    chosen, reviewer = mode_named(mode), reviewer_name(reviewer)
    with workspace.synced():
        available = chosen.available(workspace, reviewer)
        available[chosen.owed(workspace, reviewer)] = True
        available[list(chosen.passed_over(workspace, reviewer))] = False
        return int((available & _within(workspace, chosen, where)).sum())


def _within(workspace: Workspace, mode: Mode, where: Where | None) -> Bools:
    if where and mode.samples:
        raise InputError(
            f"Mode {mode.name!r} serves a random sample of the whole corpus, so it cannot keep to a split or a value. "
            "To measure one part, make a project of that part."
        )
    return units_where(workspace, where)


def _claim(
    workspace: Workspace, mode: Mode, method: str | None, reviewer: str, count: int, where: Where | None
) -> tuple[list[list[int]], list[list[int]]]:
    """Choose and lease cases: those that are owed, and those that the method picks.

    Choosing can be slow, so it holds no lock on the store. If another process takes or answers one of the chosen
    units meanwhile, the choice is made again.
    """
    only = mode.lease if mode.outranks else None
    while True:
        ledger = workspace.ledger
        index = ledger.index
        barred = leased_to_others(workspace, reviewer, only) | mode.passed_over(workspace, reviewer)
        within = _within(workspace, mode, where)
        due = [unit for unit in mode.owed(workspace, reviewer) if unit not in barred and within[unit]]
        owed = _join_spans(workspace, due)[:count]
        available = mode.available(workspace, reviewer) & within
        available[[*barred, *(unit for units in owed for unit in units)]] = False
        # A member that was unticked in a group has been looked at, so it comes last.
        last = [] if mode.blind else [unit for untick in _open_unticks(workspace) for unit in untick.units]
        last = [unit for unit in last if available[unit]]
        available[last] = False
        picked = _pick(workspace, mode, method, available, count - len(owed))
        available[last] = True
        picked += _pick(workspace, mode, method, available, count - len(owed) - len(picked))

        chosen = np.array([unit for units in (*owed, *picked) for unit in units], np.int64)
        rows = index.rows[chosen]
        places = list(zip(rows.tolist(), (chosen - index.offsets[rows]).tolist(), strict=True))
        with workspace.database.write(durable=False) as connection:
            missed = log.entries_after(connection, ledger.entries[-1].seq)
            touched = {entry.row for entry in missed if entry.kind in (Kind.ANSWER, Kind.EXCLUDE)}
            taken = leases.held_by_others(connection, reviewer, only)
            if touched.isdisjoint(rows.tolist()) and taken.isdisjoint(places):
                leases.replace(connection, reviewer, mode.lease, places, workspace.settings.lease_seconds)
                return owed, picked
        workspace.catch_up()


def _pick(workspace: Workspace, mode: Mode, method: str | None, available: Bools, count: int) -> list[list[int]]:
    index, spans = workspace.ledger.index, list[list[int]]()
    # Two picks can fall in one span, so it may take several rounds to fill the count.
    while len(spans) < count and available.any():
        chosen = mode.method(workspace, method)
        picks = chosen.pick(count - len(spans), available)
        before = len(spans)
        for unit in picks.tolist():
            if available[unit]:
                whole = chosen.case_of(unit) if mode.whole_spans and index.scheme else [unit]
                span = [other for other in whole if available[other]]
                available[span] = False
                spans.append(span)
        if len(spans) == before:
            break
    return spans


def _open_unticks(workspace: Workspace) -> list[Untick]:
    return [untick for untick in unticks(workspace) if not workspace.ledger.reviewed[untick.units[0]]]


def _withdraw_declined(workspace: Workspace, cases: list[Case], spans: list[list[int]]) -> None:
    """A correction that was unticked in a group is not suggested again."""
    served = {unit: case for case, units in zip(cases, spans, strict=True) for unit in units}
    for untick in _open_unticks(workspace):
        if case := served.get(untick.units[0]):
            names = {plain_name(name, workspace.ledger.scheme) for name in names_in(case.suggestion)}
            if untick.new in names if untick.new else untick.old not in names:
                case.suggestion, case.confidence = case.label, None
                case.reasons, case.neighbours = ["The model's correction was unticked in a group."], []


def _join_spans(workspace: Workspace, units: list[int]) -> list[list[int]]:
    spans: dict[int, list[int]] = {}
    for unit in units:
        spans.setdefault(int(workspace.ledger.index.cases[unit]), []).append(unit)
    return list(spans.values())
