"""What reviewers have done: action by action, and in sum."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from regild.corpus.item import Item
from regild.corpus.labels import UNLABELLED
from regild.project.case import excerpt
from regild.project.review.answers import UNDOABLE
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

MOST_CHANGES = 50  # listed for one action
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Change:
    """One entry of an action. Labels are in words, and None where they do not apply."""

    kind: str
    id: str | None  # None when it is about a label, not an item
    row: int | None
    positions: list[int]
    text: str  # an excerpt, or a label's definition
    before: str | None
    after: str | None
    note: str | None
    difficult: bool


@dataclass(frozen=True)
class Action:
    number: int  # for `undo`
    time: float
    reviewer: str
    kind: str
    mode: str | None
    undone: bool
    size: int  # how many changes it made
    changes: list[Change]


@dataclass(frozen=True)
class Correction:
    old: str
    new: str
    count: int


@dataclass(frozen=True)
class Overview:
    curve: list[tuple[int, int]]  # (units reviewed, errors found), in the order of review, from (0, 0)
    corrections: list[Correction]  # commonest first


def history(
    workspace: Workspace, reviewer: str | None, row: int | None, before: int | None, limit: int
) -> list[Action]:
    with workspace.synced() as ledger:
        wanted = (
            entries
            for number, entries in reversed(ledger.actions.items())
            if entries
            and entries[0].kind in UNDOABLE
            and (before is None or number < before)
            and reviewer in (None, entries[0].reviewer)
            and (row is None or any(entry.row == row for entry in entries))
        )
        page = list(islice(wanted, limit))
        listed = [[entry for entry in entries if row in (None, entry.row)][:MOST_CHANGES] for entries in page]
        items = workspace.items(entry.row for part in listed for entry in part if entry.row is not None)
        return [
            Action(
                number=entries[0].action,
                time=entries[0].time,
                reviewer=entries[0].reviewer,
                kind=entries[0].kind,
                mode=entries[0].mode,
                undone=entries[0].action in ledger.undone,
                size=_size(entries),
                changes=[_change(ledger, entry, items) for entry in part if entry.kind != Kind.CORRECT],
            )
            for entries, part in zip(page, listed, strict=True)
        ]


def disputed_by(workspace: Workspace, action: int) -> int:
    """How many of an action's units now wait in mode="settle", because another reviewer answered otherwise."""
    with workspace.synced() as ledger:
        answers = (entry for entry in ledger.actions.get(action, ()) if entry.kind == Kind.ANSWER)
        return sum(unit in ledger.disputed for entry in answers for unit in ledger.units_of(entry))


def overview(workspace: Workspace) -> Overview:
    with workspace.synced() as ledger:
        units = np.flatnonzero(ledger.active & ledger.reviewed & (ledger.given != UNLABELLED))
        units = units[np.argsort([_first_answer(ledger, unit) for unit in units.tolist()], kind="stable")]
        old, new = ledger.given[units], ledger.current[units]
        found = np.cumsum([0, *(old != new)])
        points = np.unique(np.linspace(0, len(units), _CURVE_POINTS).astype(int))
        pairs = Counter(zip(old[old != new].tolist(), new[old != new].tolist(), strict=True))
        describe = ledger.space.describe
        return Overview(
            curve=[(int(point), int(found[point])) for point in points],
            corrections=[Correction(describe(was), describe(now), n) for (was, now), n in pairs.most_common()],
        )


def _size(entries: list[Entry]) -> int:
    first = entries[0]
    if first.kind == Kind.CORRECT and first.detail:
        return int(first.detail["count"])
    return sum(entry.kind == first.kind for entry in entries)


def _first_answer(ledger: Ledger, unit: int) -> int:
    return next(mark.entry.seq for mark in ledger.marks[unit] if mark.entry.kind == Kind.ANSWER)


def _change(ledger: Ledger, entry: Entry, items: dict[int, Item]) -> Change:
    detail, item = entry.detail or {}, None if entry.row is None else items[entry.row]
    if item is None:
        text, before, after = detail.get("definition", ""), detail.get("old"), detail.get("new", detail.get("label"))
    else:
        text, before, after = excerpt(item, entry.positions[0] if entry.positions else None), None, None
    if entry.kind == Kind.ANSWER:
        units = ledger.units_of(entry)
        labels = ledger.task.split(entry.label, len(units))
        answers = [ledger.answer_code(unit, label, entry.seq) for unit, label in zip(units, labels, strict=True)]
        before = " ".join(ledger.space.describe(_code_before(ledger, unit, entry)) for unit in units)
        after = " ".join(map(ledger.space.describe, answers))
    item_id = None if item is None else item.id
    return Change(
        entry.kind, item_id, entry.row, entry.positions or [], text, before, after, entry.note, entry.difficult
    )


def _code_before(ledger: Ledger, unit: int, entry: Entry) -> int:
    """The reviewer's own earlier answer, any answer that was being rechecked, or else the imported label."""
    earlier = [
        mark.code
        for mark in ledger.marks.get(unit, ())
        if mark.entry.kind == Kind.ANSWER
        and mark.entry.seq < entry.seq
        and (mark.entry.reviewer == entry.reviewer or entry.mode in ("recheck", "edit"))
    ]
    return earlier[-1] if earlier else int(ledger.given[unit])
