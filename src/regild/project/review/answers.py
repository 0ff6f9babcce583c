"""Recording what reviewers decide. Each call is one action: durable when it returns, and undone as a whole."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from regild.corpus.item import Label
from regild.errors import InputError
from regild.project.case import Case
from regild.project.review.queue import reviewer_name
from regild.project.state.ledger import OVERRULING_MODES
from regild.project.state.workspace import Workspace
from regild.store.log import NO_ACTION, Entry, Kind
from regild.store.values import storable_all

UNDOABLE = (Kind.ANSWER, Kind.SKIP, Kind.EXCLUDE, Kind.NOTE, Kind.RENAME, Kind.DEFINE, Kind.CORRECT)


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


def case_entry(kind: Kind, case: Case, reviewer: str | None, **values: Any) -> Entry:
    """A log entry about a case that has passed `check_cases`, with where the case came from."""
    if kind == Kind.ANSWER and case.mode in (*OVERRULING_MODES, "fix") and case.revision:
        values["detail"] = {"seen": case.revision}  # which answers it can overrule, and which its score knew of
    return Entry(
        kind=kind,
        reviewer=reviewer_name(case.reviewer if reviewer is None else reviewer),
        row=case.row,
        positions=None if kind == Kind.EXCLUDE else list(case.positions) or None,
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
    for case, label in pairs:
        entry = case_entry(Kind.ANSWER, case, reviewer, **values)
        entry.label = storable_all(workspace.task.check(label, case.positions))
        entries.append(entry)
    return workspace.append(entries, key)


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
