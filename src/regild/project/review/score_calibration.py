"""Keeping the scores of served cases true to what reviewers then find.

The queue serves its best guesses, and finds a new kind of error before its model has learnt how common it is. So
the odds of each served score are shifted by how the latest scores turned out. The order does not change.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from operator import attrgetter

from regild.methods.registry import DEFAULT
from regild.project.case import Case
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

_FIRST_VARIANCE, _DRIFT = 1.0, 0.004  # of the shift: before any answer, and what each answer adds
_FADING = 0.995
_LARGEST_SHIFT = 4.0  # in log odds


class _Filter:
    """A Kalman filter over the answers to default "fix" cases: the score that each was shown with, and its verdict."""

    def __init__(self, workspace: Workspace) -> None:
        self._ledger, self._read = workspace.ledger, 0
        self._seqs, self._states = [0], [(0.0, _FIRST_VARIANCE)]  # the shift and its variance after each answer

    def shift(self) -> float:
        ledger = self._ledger
        for entry in ledger.entries[self._read :]:
            if entry.kind == Kind.UNDO and entry.detail:  # go back to before that action
                kept = bisect(self._seqs, entry.detail["action"] - 1)
                del self._seqs[kept:], self._states[kept:]
                self._read = min(self._read, bisect(ledger.entries, self._seqs[-1], key=attrgetter("seq")))
        for entry in ledger.entries[self._read :]:
            is_ours = (entry.kind, entry.mode, entry.method) == (Kind.ANSWER, "fix", DEFAULT)
            if is_ours and entry.score is not None and entry.action not in ledger.undone:
                self._update(entry, entry.score, _corrects(ledger, entry))
        self._read = len(ledger.entries)
        return self._states[-1][0]

    def _update(self, entry: Entry, shown: float, wrong: bool) -> None:
        # The cases of a batch were all scored before any was answered, so the shift has since moved.
        then, _ = self._states[bisect(self._seqs, (entry.detail or {}).get("seen", entry.seq)) - 1]
        shift, variance = self._states[-1]
        expected = _shifted(shown, shift - then)
        variance = 1 / (1 / (variance + _DRIFT) + expected * (1 - expected))
        shift = _FADING * shift + variance * (wrong - expected)
        self._seqs.append(entry.seq)
        self._states.append((max(-_LARGEST_SHIFT, min(shift, _LARGEST_SHIFT)), variance))


def calibrate(workspace: Workspace, cases: Sequence[Case]) -> None:
    """Adjust cases that the default method has just scored in "fix"."""
    shift = workspace.cached(_Filter).shift()
    for case in cases:
        before, case.score = case.score, _shifted(case.score, shift)
        if case.suggestion == case.label:
            case.confidence = 1 - case.score
        elif case.confidence is not None and before:
            case.confidence = min(1.0, case.confidence * case.score / before)


def _shifted(chance: float, shift: float) -> float:
    raised = math.exp(shift) * min(max(chance, 0), 1)
    return raised / (raised + max(0, 1 - chance))


def _corrects(ledger: Ledger, entry: Entry) -> bool:
    units = ledger.units_of(entry)
    labels = ledger.task.split(entry.label, len(units))
    pairs = zip(units, labels, strict=True)
    return any(ledger.answer_code(unit, label, entry.seq) != ledger.given[unit] for unit, label in pairs)
