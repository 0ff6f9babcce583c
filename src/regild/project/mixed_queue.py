"""One queue made of all the modes, for the page and the commands."""

from __future__ import annotations

from collections import Counter

from regild.corpus.labels import UNLABELLED
from regild.methods import registry
from regild.project.audits.draws import AUDIT, DrawLog, unreviewed
from regild.project.audits.service import current_estimate
from regild.project.audits.targets import recent_hit_rate, standing_target
from regild.project.case import Case
from regild.project.corrections.teaching import is_teaching
from regild.project.evidence.selection import Where
from regild.project.learn.loop import learning_step
from regild.project.modes import MODES
from regild.project.modes.second_look import UnaskedSettle
from regild.project.review.progress import DRY_HIT_RATE
from regild.project.review.queue import leased_to_others, next_cases, reviewer_name
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Kind

_SLIP = "slip"  # "recheck", but only for an answer that may well be wrong
_STAND_INS = ("fix", "learn", "settle")  # for a turn whose own mode has nothing
# One turn in so many
_SETTLE_TURN, _SLIP_TURN, _STALE_TURN = 10, 20, 4
_FIX_TURN_WHILE_LEARNING, _FIX_TURN_WHEN_DRY = 2, 8
# Shares of the turns that go to the audit
_PLAN_SHARE, _FIRST_SHARE, _TRACKING_SHARE, _PROVING_SHARE = 0.5, 0.34, 0.2, 0.8
_FEW_FIXES, _NEAR_END = 0.1, 300  # fixes for each audit case; audit cases
_WORTH_A_LOOK = 0.2  # the chance of a slip


def next_mixed(
    workspace: Workspace, n: int, reviewer: str | None, method: str | None, where: Where | None = None
) -> list[Case]:
    reviewer = reviewer_name(reviewer)
    methods = _methods_by_mode(method)
    next_cases(workspace, 0 if isinstance(n, int) and n > 0 else n, "fix", None, reviewer)  # refuses a bad count
    with workspace.synced():
        turns = _turns(workspace, reviewer, n, with_audit=not where)
    queues = _Queues(workspace, reviewer, methods, Counter(turns), where)
    taken = (next(filter(None, map(queues.take, (turn, *_STAND_INS))), None) for turn in turns)
    return list(filter(None, taken)) or _slips(workspace, n, reviewer, where)


def _slips(workspace: Workspace, count: int, reviewer: str, where: Where | None) -> list[Case]:
    cases = next_cases(workspace, count, "recheck", None, reviewer, where)
    return [case for case in cases if case.method is None or case.score >= _WORTH_A_LOOK]


def _methods_by_mode(method: str | None) -> dict[str, str | None]:
    if method in (None, registry.DEFAULT):
        return {}
    modes = [entry.mode for entry in registry.registrations() if entry.name == method]
    if "learn" not in modes:
        registry.look_up("fix", str(method))  # an unknown name is an error
    return {mode: method for mode in ("fix", "learn") if mode in modes}


def _turns(workspace: Workspace, reviewer: str, count: int, *, with_audit: bool) -> list[str]:
    ledger = workspace.ledger
    done = sum(
        entry.reviewer == reviewer and entry.mode in MODES and entry.action not in ledger.undone
        for entry in ledger.entries
        if entry.kind in (Kind.ANSWER, Kind.SKIP, Kind.EXCLUDE) and entry.seq == entry.action
    )
    audit_share, audits = _audit_need(workspace, reviewer, count) if with_audit else (0, 0)
    fix_turn = 1
    if (ledger.active & ~ledger.reviewed & (ledger.given == UNLABELLED)).any():
        fix_turn = _FIX_TURN_WHEN_DRY if _is_dry(ledger) else _FIX_TURN_WHILE_LEARNING
    turns = []
    for turn in range(done, done + min(count, len(ledger.given))):
        audited = int((turn + 1) * audit_share)
        own = turn - audited  # counts the turns that are not the audit's
        if audits and audited > int(turn * audit_share):
            turns.append(AUDIT)
            audits -= 1
        elif ledger.disputed and own % _SETTLE_TURN == _SETTLE_TURN // 2:
            turns.append("settle")
        elif (own + 1) % (_STALE_TURN if ledger.stale else _SLIP_TURN) == 0:
            turns.append(_SLIP)
        else:
            turns.append("learn" if own % fix_turn else "fix")
    return turns


def _audit_need(workspace: Workspace, reviewer: str, count: int) -> tuple[float, int]:
    """The share of turns for the audit, and the most cases that it wants."""
    draws = DrawLog.of(workspace)
    if (plan := draws.latest_plan()) is not None and (left := draws.plan_left(plan)):
        # Asking for cases that others hold would draw new ones, past the plan's end.
        planned = draws.rounds[plan].units
        waiting = set(planned[unreviewed(workspace.ledger)[planned]].tolist())
        barred = leased_to_others(workspace, reviewer).union(workspace.ledger.skipped.get(reviewer, ()))
        return _PLAN_SHARE, min(left, len(waiting - barred))
    if standing_target(workspace.ledger) is None or not unreviewed(workspace.ledger).any():
        return 0, 0
    target = current_estimate(workspace).target
    if target is None or target.met:
        return 0, 0
    if target.fixes_left is None or target.audits_left is None:
        return _FIRST_SHARE, count
    # Audit answers prove more once the errors are gone, so a queue that still pays goes first, unless the end is near.
    audits = target.audits_left
    fix_first = target.fixes_left > audits * _FEW_FIXES or (audits > _NEAR_END and not _is_dry(workspace.ledger))
    return _TRACKING_SHARE if fix_first else _PROVING_SHARE, count


def _is_dry(ledger: Ledger) -> bool:
    return (recent_hit_rate(ledger) or 1) < DRY_HIT_RATE


class _Queues:
    """Each mode's cases, fetched when first wanted. No unit is handed out twice."""

    def __init__(
        self,
        workspace: Workspace,
        reviewer: str,
        methods: dict[str, str | None],
        turns: Counter[str],
        where: Where | None,
    ) -> None:
        self._workspace, self._reviewer, self._methods, self._turns = workspace, reviewer, methods, turns
        self._where = where
        self._cases: dict[str, list[Case]] = {}
        self._taken: set[tuple[int, int]] = set()

    def take(self, turn: str) -> Case | None:
        if turn not in self._cases:
            # Audits and slips get only their own turns. A queue that stands in for others may need them all.
            count = self._turns[turn] if turn in (AUDIT, _SLIP) else self._turns.total()
            self._cases[turn] = self._fetch(turn, count)[::-1]
        while self._cases[turn]:
            case = self._cases[turn].pop()
            places = [(case.row, position) for position in case.positions or [0]]
            if self._taken.isdisjoint(places):
                self._taken.update(places)
                return case
        return None

    def _fetch(self, turn: str, count: int) -> list[Case]:
        workspace, reviewer, where = self._workspace, self._reviewer, self._where
        if turn == _SLIP:
            return _slips(workspace, count, reviewer, where)
        if turn == "settle":
            return next_cases(workspace, count, UnaskedSettle(), None, reviewer, where)
        if turn == "fix" and "fix" not in self._methods and is_teaching(workspace.ledger):
            return next_cases(workspace, count, "teach", None, reviewer, where)
        if turn != "learn":
            return next_cases(workspace, count, turn, self._methods.get(turn), reviewer, where)
        step = learning_step(workspace, reviewer)
        if step.mode is None:
            return []
        if where and MODES[step.mode].samples:
            return next_cases(workspace, count, turn, self._methods.get(turn), reviewer, where)
        method = self._methods.get(step.mode, step.method)
        return next_cases(workspace, min(count, step.count), step.mode, method, reviewer, where)
