"""An audit's draws, kept in the log so that every reviewer and process works through one sequence."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.audit import design
from regild.audit.sample import DrawRound, Sample, is_growth, runs_of
from regild.corpus.labels import UNLABELLED
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import log
from regild.store.log import Entry, Kind

DRAW = "draw"  # detail: the fields of a Round, and how many earlier draws are kept
AUDIT = "audit"
_STREAM = 0xA0D17  # keeps these draws apart from other uses of the project's seed


def unreviewed(ledger: Ledger) -> Bools:
    """Units with an imported label that no one has answered."""
    mask: Bools = ledger.active & ~ledger.reviewed & (ledger.given != UNLABELLED)
    return mask


def scores_and_labels(workspace: Workspace, units: Ints) -> tuple[Floats, Ints]:
    """What strata are made from. The model's corrections count as one label, and are as suspect as it is unsure."""
    ledger = workspace.ledger
    doubts = np.full(len(ledger.given), 0.5)
    doubts[ledger.corrections.units] = 1 - ledger.corrections.confidences
    is_corrected, scores = ledger.auto_corrected[units], workspace.method("fix").survey(units)
    labels = np.where(is_corrected, len(ledger.space.sets), ledger.given[units])
    return np.where(is_corrected, doubts[units], scores), labels


class DrawLog:
    """Use it inside `Workspace.synced`, through `DrawLog.of`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.rounds: list[DrawRound] = []
        self.seqs: list[int] = []  # each round's place in the log
        self.units: Ints = np.zeros(0, np.int64)  # in the order drawn
        self._frame: Bools = np.zeros(0, bool)  # the last round's
        self._read = 0
        self._first_unseen: dict[int, int] = {}  # by log entry

    @classmethod
    def of(cls, workspace: Workspace) -> DrawLog:
        draws, entries = workspace.cached(cls), workspace.ledger.entries
        draws._absorb(entries[draws._read :])
        draws._read = len(entries)
        return draws

    def waiting(self, available: Bools) -> Ints:
        """Available draws in the order to serve them: the latest plan's, then the rest as drawn."""
        plan = self.latest_plan()
        units = self.units if plan is None else np.concatenate([self.rounds[plan].units, self.units])
        units = units[units < len(available)]  # another process may know of items that this one has yet to see
        return np.array(list(dict.fromkeys(units[available[units]].tolist())), np.int64)

    def undrawn(self, keep: int | None = None) -> Bools:
        frame, drawn = unreviewed(self._workspace.ledger), self.units[:keep]
        frame[drawn[drawn < len(frame)]] = False
        return frame

    def draw(self, count: int, keep: int | None = None, *, planned: bool = False) -> bool:
        """Add a round, and say whether it was this one: another process may get its own in first.

        With `keep`, it takes the place of the draws after that many.
        """
        workspace = self._workspace
        keep = len(self.units) if keep is None else keep
        frame = self.undrawn(keep)
        units = np.flatnonzero(frame)
        count = min(count, len(units))
        order, strata_design = design.stratify(*scores_and_labels(workspace, units), count if planned else None)
        rng = np.random.default_rng([_STREAM, workspace.settings.seed, len(self.rounds)])
        strata, places = design.draw(strata_design, count, rng)
        frame, before = _same_length(frame, self._frame)
        detail = {
            "keep": keep,
            "planned": planned,
            "joined": runs_of(frame & ~before).ravel().tolist(),
            "left": runs_of(before & ~frame).ravel().tolist(),
            "sizes": strata_design.sizes.tolist(),
            "weights": strata_design.weights.tolist(),
            "units": units[order[places]].tolist(),
            "strata": strata.tolist(),
        }
        workspace.append([Entry(kind=DRAW, detail=detail)], key=f"{DRAW}-{workspace.folder.id}-{len(self.rounds)}")
        # The ledger must not move under a caller that is choosing cases, so only the draws are read back.
        with workspace.database.read() as connection:
            written = log.entries_after(connection, workspace.ledger.entries[-1].seq)
        self._absorb(written)
        return any(entry.detail == detail for entry in written)

    def outgrown(self) -> bool:
        """Whether many units have been added or reopened since the last round, and no plan is under way."""
        plan = self.latest_plan()
        if not self.rounds or (plan is not None and self.plan_left(plan)):
            return False
        frame, before = _same_length(self.undrawn(), self._frame)
        return is_growth(int((frame & ~before).sum()), int(frame.sum()))

    def reached(self) -> int:
        """How far the reviewers have got: to the last draw handled in the audit, and past any known ones after it."""
        ledger = self._workspace.ledger
        units = self.units.tolist()
        count = len(units)
        while count and all(mark.entry.mode != AUDIT for mark in ledger.marks.get(units[count - 1], ())):
            count -= 1
        if not count:
            return 0
        return count + int(np.argmax(np.append(self._to_do(self.units[count:]), True)))

    def latest_plan(self) -> int | None:
        return next((number for number in reversed(range(len(self.rounds))) if self.rounds[number].planned), None)

    def plan_left(self, plan: int) -> int:
        return int(self._to_do(self.rounds[plan].units).sum())

    def whole_plans(self) -> list[int]:
        """Plans that were carried out to their last draw."""
        return [number for number, each in enumerate(self.rounds) if each.planned and not self.plan_left(number)]

    def sample(self, start: int = 0) -> Sample | None:
        plans = self.whole_plans()
        through_plans = sum(len(each.units) for each in self.rounds[: plans[-1] + 1]) if plans else 0
        reached = max(self.reached(), through_plans)
        return Sample(self.rounds, reached, plans, start) if reached > start else None

    def first_unseen_at(self, seq: int) -> int:
        """The place of the draw after the last one that had been answered by log entry `seq`.

        A drawn unit that a model's queue happened to serve does not count, since being drawn had no part in that.
        """
        if not self.rounds or seq < self.seqs[0]:
            return 0
        if seq not in self._first_unseen:
            ledger = self._workspace.ledger
            answered = {
                unit: entry.seq
                for entry in ledger.entries
                if entry.mode in (AUDIT, "edit", "browse") and entry.kind != Kind.SKIP and entry.seq <= seq
                for unit in ledger.units_of(entry)
            }
            drawn = np.repeat(self.seqs, [len(each.units) for each in self.rounds])
            is_seen = np.array([answered.get(unit, 0) for unit in self.units.tolist()]) > drawn
            self._first_unseen[seq] = int(np.flatnonzero(is_seen).max(initial=-1)) + 1
        return self._first_unseen[seq]

    def _to_do(self, units: Ints) -> Bools:
        ledger = self._workspace.ledger
        skipped = [unit for skips in ledger.skipped.values() for unit in skips]
        to_do: Bools = ledger.active[units] & ~ledger.reviewed[units] & ~np.isin(units, skipped)
        return to_do

    def _move_frame(self, latest: DrawRound) -> None:
        self._frame = np.pad(self._frame, (0, max(0, latest.joined.max(initial=0) - len(self._frame))))
        for runs, inside in ((latest.joined, True), (latest.left, False)):
            for start, stop in runs.tolist():
                self._frame[start:stop] = inside

    def _absorb(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.kind == DRAW and entry.detail and entry.seq > (self.seqs[-1] if self.seqs else 0):
                self._cut(entry.detail["keep"])
                self.rounds.append(_round(entry.detail))
                self._move_frame(self.rounds[-1])
                self.seqs.append(entry.seq)
                self.units = np.concatenate([self.units, self.rounds[-1].units])

    def _cut(self, keep: int) -> None:
        if keep == len(self.units):
            return
        self.units, self._first_unseen = self.units[:keep], {}
        for each in self.rounds:
            if keep < len(each.units):
                each.units, each.strata, each.planned = each.units[:keep], each.strata[:keep], False
            keep -= len(each.units)


def _same_length(first: Bools, second: Bools) -> tuple[Bools, Bools]:
    size = max(len(first), len(second))
    return np.pad(first, (0, size - len(first))), np.pad(second, (0, size - len(second)))


def _round(detail: dict[str, Any]) -> DrawRound:
    joined, left, sizes, units, strata = (
        np.array(detail[name], np.int64) for name in ("joined", "left", "sizes", "units", "strata")
    )
    strata_design = design.Design(sizes, np.array(detail["weights"]))
    return DrawRound(joined.reshape(-1, 2), left.reshape(-1, 2), strata_design, units, strata, detail["planned"])
