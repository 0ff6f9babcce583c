"""What reviewers have done: action by action, and in sum."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from regild.arrays import Ints
from regild.corpus.labels import UNLABELLED
from regild.project.review.answers import UNDOABLE
from regild.project.review.changes import Change, changes_of, correction_at
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

MOST_CHANGES = 50  # listed for one action
_CURVE_POINTS = 200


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

        def is_about(entry: Entry) -> bool:
            """Whether it names the item that was asked for, in any of its snapshots."""
            return row is None or (entry.row is not None and row in (entry.row, ledger.index.latest(entry.row)))

        wanted = (
            entries
            for number, entries in reversed(ledger.actions.items())
            if entries
            and entries[0].kind in UNDOABLE
            and (before is None or number < before)
            and reviewer in (None, entries[0].reviewer)
            and any(map(is_about, entries))
        )
        page = list(islice(wanted, limit))
        listed = [list(islice(filter(is_about, entries), MOST_CHANGES)) for entries in page]
        items = workspace.items(entry.row for part in listed for entry in part if entry.row is not None)
        changes = [changes_of(workspace, part, items) for part in listed]
        return [
            Action(
                number=entries[0].action,
                time=entries[0].time,
                reviewer=entries[0].reviewer,
                kind=entries[0].kind,
                mode=entries[0].mode,
                undone=entries[0].action in ledger.undone,
                size=_size(entries, part, made),
                changes=made,
            )
            for entries, part, made in zip(page, listed, changes, strict=True)
        ]


def authors(workspace: Workspace) -> list[str]:
    """Everyone who has an action in the history."""
    with workspace.synced() as ledger:
        return sorted({entry.reviewer for entry in ledger.entries if entry.kind in UNDOABLE})


def disputed_by(workspace: Workspace, action: int) -> int:
    """How many of an action's units now wait in mode="settle", because another reviewer answered otherwise."""
    with workspace.synced() as ledger:
        answers = (entry for entry in ledger.actions.get(action, ()) if entry.kind == Kind.ANSWER)
        return sum(unit in ledger.disputed for entry in answers for unit in ledger.units_of(entry))


def overview(workspace: Workspace) -> Overview:
    with workspace.synced() as ledger:
        units = _checked(ledger)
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


def _size(entries: list[Entry], listed: list[Entry], changes: list[Change]) -> int:
    first = entries[0]
    if first.kind == Kind.CORRECT and first.detail:
        return int(first.detail["count"])
    whole, part, made = (sum(one.kind == first.kind for one in some) for some in (entries, listed, changes))
    return whole - part + made


def latest_corrections(workspace: Workspace, count: int) -> list[Change]:
    """The newest of the corrections that `overview` counts, each from its imported label to its present one."""
    with workspace.synced() as ledger:
        units = _checked(ledger)
        latest = {
            unit: next(entry for entry, _ in reversed(ledger.marks[unit]) if entry.kind == Kind.ANSWER)
            for unit in units[ledger.current[units] != ledger.given[units]].tolist()
        }
        found: dict[tuple[int | None, ...], Change] = {}
        for unit in sorted(latest, key=lambda unit: -latest[unit].seq):
            if len(found) == count:
                break
            change = correction_at(workspace, unit, latest[unit])
            found.setdefault((change.row, *change.positions), change)
        return list(found.values())


def _checked(ledger: Ledger) -> Ints:
    """The imported labels that have been reviewed. A disputed one stands as it came."""
    return np.flatnonzero(ledger.active & ledger.reviewed & (ledger.given != UNLABELLED))


def _first_answer(ledger: Ledger, unit: int) -> int:
    return next(mark.entry.seq for mark in ledger.marks[unit] if mark.entry.kind == Kind.ANSWER)
