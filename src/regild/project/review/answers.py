"""Recording what reviewers decide. Each call is one action: durable when it returns, and undone as a whole."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from regild.corpus.item import Label
from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.project.case import Case
from regild.project.review.label_names import any_retired, meant_label
from regild.project.review.queue import BROWSE, reviewer_name
from regild.project.state.ledger import OVERRULING_MODES, Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import NO_ACTION, Entry, Kind
from regild.store.values import storable_all

UNDOABLE = (Kind.ANSWER, Kind.SKIP, Kind.EXCLUDE, Kind.RESTORE, Kind.NOTE, Kind.RENAME, Kind.DEFINE, Kind.CORRECT)


def check_cases(workspace: Workspace, cases: Sequence[Case]) -> None:
    """An entry names its item by row, so another project's case would land on an unrelated item."""
    if not all(isinstance(case, Case) and case.row >= 0 for case in cases):
        raise InputError("Give a case from project.next() or project.case(id).")
    named = [case for case in cases if case.id]  # the page's tickets have only a row
    stored = workspace.items(case.row for case in named) if named else {}
    for case in named:
        item = stored.get(case.row)
        if item is None or (item.id, item.text) != (case.id, case.text):
            raise InputError(f"The item {case.id!r} of this case is not in this project, or was purged from it.")


def item_units(ledger: Ledger, row: int, positions: Sequence[int] = ()) -> Sequence[int]:
    """An item's units, or those at `positions`."""
    if row not in range(len(ledger.index)) or ledger.index.purged[row]:
        raise InputError("This item is not in the project, or was purged from it.")
    units = ledger.index.units(row)
    if any(position not in range(len(units)) for position in positions):
        raise InputError(f"The positions {list(positions)} do not fit this item.")
    return [units[position] for position in positions] or units


def case_entry(kind: Kind, case: Case, reviewer: str | None, **values: Any) -> Entry:
    """A log entry about a case that has passed `check_cases`, with where the case came from."""
    if kind == Kind.ANSWER and case.mode in (*OVERRULING_MODES, "fix") and case.revision:
        values["detail"] = {"seen": case.revision}  # which answers it can overrule, and which its score knew of
    return Entry(
        kind=kind,
        reviewer=reviewer_name(case.reviewer if reviewer is None else reviewer),
        row=case.row,
        positions=None if kind in (Kind.EXCLUDE, Kind.RESTORE) else list(case.positions) or None,
        mode=case.mode,
        method=case.method,
        score=case.score if case.method and math.isfinite(case.score) else None,
        **values,
    )


def answer_all(
    workspace: Workspace, answers: Iterable[tuple[Case, Label]], reviewer: str | None, key: str | None, **values: Any
) -> int:
    entries, pairs = [], list(answers)
    check_cases(workspace, [case for case, _ in pairs])
    if any(case.mode == BROWSE for case, _ in pairs):
        with workspace.synced() as ledger:
            pairs = [(in_view(ledger, case, reviewer) if case.mode == BROWSE else case, label) for case, label in pairs]
    for case, label in pairs:
        if case.blind and label is None:
            raise InputError(
                "An audit case hides its label, so `case.label` is None. Answer with the label that the text should "
                "have. `project.follow_up(case)` then shows the file's label, if it is another."
            )
        entry = case_entry(Kind.ANSWER, case, reviewer, **values)
        entry.label = storable_all(workspace.task.check(label, case.positions))
        if entry.label == case.suggestion and case.confidence is not None and case.mode in ("fix", "teach"):
            # The audit does not trust an endless run of these. Only a change can be a surprise.
            entry.detail = (entry.detail or {}) | {"suggested": 1 if entry.label == case.label else case.confidence}
        entries.append(entry)
    if any_retired(workspace, (name for entry in entries for name in names_in(entry.label))):
        with workspace.synced() as ledger:
            for entry, (case, _) in zip(entries, pairs, strict=True):
                names = [meant_label(ledger, name, case.revision) for name in names_in(entry.label)]
                entry.label = workspace.task.check(names if isinstance(entry.label, list) else names[0], case.positions)
    return workspace.append([*entries, *restorations([case for case, _ in pairs if case.excluded], reviewer)], key)


def answer_alike(workspace: Workspace, members: list[Case], label: Label, key: str | None) -> int:
    """Give one label to a group's members, such as the copies of a page."""
    with workspace.synced() as ledger:
        if key is not None and (earlier := workspace.action_with_key(key)) is not None:
            return earlier
        return answer_all(workspace, [(case, label) for case in not_overtaken(ledger, members, None)], None, key)


def in_view(ledger: Ledger, case: Case, reviewer: str | None) -> Case:
    """A case that showed the labels as they stood. It overrules others' answers; with none, it is a first opinion."""
    name = reviewer_name(case.reviewer if reviewer is None else reviewer)
    seen = any(
        entry.kind == Kind.ANSWER and entry.reviewer != name and entry.seq <= case.revision
        for unit in item_units(ledger, case.row, case.positions)
        for entry, _ in ledger.marks.get(unit, ())
    )
    return replace(case, mode=BROWSE if seen else "edit")


def exclude(
    workspace: Workspace,
    cases: Case | Iterable[Case],
    reviewer: str | None,
    key: str | None,
    *,
    uninformative: bool,
    note: str | None = None,
) -> int:
    detail = {"uninformative": uninformative, "alone": not uninformative}
    return record(workspace, Kind.EXCLUDE, _listed(cases), reviewer, key, note=note, detail=detail)


def restore(workspace: Workspace, cases: Case | Iterable[Case], reviewer: str | None, key: str | None) -> int:
    chosen = _listed(cases)
    check_cases(workspace, chosen)
    return workspace.append(restorations(chosen, reviewer), key)


def restorations(cases: Iterable[Case], reviewer: str | None) -> list[Entry]:
    by_row = {case.row: case for case in cases}
    return [case_entry(Kind.RESTORE, case, reviewer, detail={"alone": True}) for case in by_row.values()]


def _listed(cases: Case | Iterable[Case]) -> list[Case]:
    return [cases] if isinstance(cases, Case) else list(cases)


def not_overtaken(
    ledger: Ledger, members: list[Case], reviewer: str | None, *, may_be_none: bool = False
) -> list[Case]:
    """A group's members, without those that their reviewer has answered elsewhere since the group was opened.

    A reviewer's answer replaces their earlier one, which here would be the better considered of the two.
    """

    def is_overtaken(case: Case) -> bool:
        name = reviewer_name(case.reviewer if reviewer is None else reviewer)
        return any(
            (entry.kind, entry.reviewer) == (Kind.ANSWER, name)
            and 0 < case.revision < entry.seq
            and (ledger.task.exclusive or entry.mode != "pattern")  # multi-label groups each change one label
            for unit in item_units(ledger, case.row, case.positions)
            for entry, _ in ledger.marks.get(unit, ())
        )

    kept = [case for case in members if not is_overtaken(case)]
    if members and not kept and not may_be_none:
        raise InputError("You have answered all of these since the group was opened. Those answers stand.")
    return kept


def undo(workspace: Workspace, action: int | None, reviewer: str | None, key: str | None) -> int | None:
    with workspace.synced() as ledger:
        if key is not None and (earlier := workspace.action_with_key(key)) is not None:
            return int((ledger.actions[earlier][0].detail or {}).get("action", earlier))
        if action is None:
            standing = (
                entry
                for entry in reversed(ledger.entries)
                if entry.kind in UNDOABLE and entry.action not in ledger.undone
            )
            own = (entry for entry in standing if reviewer is None or entry.reviewer == reviewer_name(reviewer))
            action = next((entry.action for entry in own), None)
        elif not isinstance(action, Integral):
            raise InputError("Give undo the number that the answer returned, or nothing for the latest action.")
        elif action == NO_ACTION:
            return None
        elif action not in ledger.actions or ledger.actions[action][0].kind not in UNDOABLE:
            raise InputError(f"There is no action {action!r} that can be undone.")
        if action is None or action in ledger.undone:
            return None
        entry = Entry(kind=Kind.UNDO, reviewer=reviewer_name(reviewer), detail={"action": action})
        workspace.append([entry], key)
        return action


def record(
    workspace: Workspace, kind: Kind, cases: list[Case], reviewer: str | None, key: str | None, **values: Any
) -> int:
    check_cases(workspace, cases)
    return workspace.append([case_entry(kind, case, reviewer, **values) for case in cases], key)
