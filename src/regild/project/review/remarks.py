"""What reviewers have said about items without labelling them: notes, difficult marks and unticks."""

from collections import defaultdict
from dataclasses import dataclass

from regild.project.review.label_names import name_after
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind


@dataclass(frozen=True)
class Remark:
    reviewer: str
    note: str | None
    difficult: bool


@dataclass(frozen=True)
class Untick:
    """A reviewer's word that a group's correction is not for this member. The labels have their present names."""

    action: int
    units: list[int]
    old: str | None
    new: str | None


class _RemarkLog:
    """The few entries that hold a remark, undone ones included, so that no call has to read the whole log."""

    def __init__(self, workspace: Workspace) -> None:
        self._ledger, self._read = workspace.ledger, 0
        self.noted: list[Entry] = []
        self.unticks: list[Untick] = []

    def updated(self) -> "_RemarkLog":
        ledger = self._ledger
        for entry in ledger.entries[self._read :]:
            if entry.row is not None and (entry.note or entry.difficult):
                self.noted.append(entry)
            if entry.kind == Kind.NOTE and entry.detail and "unticked" in entry.detail:
                old, new = (name and name_after(ledger, name, entry.seq) for name in entry.detail["unticked"])
                self.unticks.append(Untick(entry.action, _present_units(ledger, entry), old, new))
        self._read = len(ledger.entries)
        return self


def remarks(workspace: Workspace) -> dict[int, list[Entry]]:
    """By unit, the standing entries that have a note or a difficult mark. Call it inside `Workspace.synced`."""
    ledger, found = workspace.ledger, defaultdict(list)
    for entry in workspace.cached(_RemarkLog).updated().noted:
        for unit in () if entry.action in ledger.undone else _present_units(ledger, entry):
            found[unit].append(entry)
    return dict(found)


def unticks(workspace: Workspace, *, undone: bool = False) -> list[Untick]:
    """Those that stand, or else those that were undone with their group. Call it inside `Workspace.synced`."""
    every = workspace.cached(_RemarkLog).updated().unticks
    return [untick for untick in every if (untick.action in workspace.ledger.undone) == undone]


def _present_units(ledger: Ledger, entry: Entry) -> list[int]:
    """An entry's units in its item's newest snapshot: all of them, if the tokens no longer line up."""
    assert entry.row is not None
    then, now = ledger.index.units(entry.row), ledger.index.units(ledger.index.latest(entry.row))
    return [now[position] for position in entry.positions] if entry.positions and len(then) == len(now) else list(now)
