"""Keeping the scores of served cases true to what reviewers then find.

The queue serves its best guesses, and finds a new kind of error before its model has learnt how common it is. So
the odds of each served score are shifted by how the latest scores turned out. The order does not change.
"""

import math
from bisect import bisect
from collections.abc import Sequence

from regild.methods.registry import DEFAULT
from regild.project.case import Case
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

_FIRST_VARIANCE, _DRIFT = 1.0, 0.004  # of the shift: before any answer, and what each answer adds
_FADING = 0.995
_MEMORY = 1000  # answers, after which an earlier one has faded away
_LARGEST_SHIFT = 4.0  # in log odds


class _Filter:
    """A Kalman filter over the answers to default "fix" cases: the score that each was shown with, and its verdict."""

    def __init__(self, workspace: Workspace) -> None:
        self._ledger, self._read, self._undone = workspace.ledger, 0, 0
        self._answers: list[Entry] = []
        self._start(0)

    def shift(self) -> float:
        ledger = self._ledger
        self._answers += (entry for entry in ledger.entries[self._read :] if _is_scored_fix(entry))
        self._read = len(ledger.entries)
        if is_outdated := self._undone != len(ledger.undone):
            self._answers = [entry for entry in self._answers if entry.action not in ledger.undone]
            self._undone = len(ledger.undone)
        first = max(0, len(self._answers) // _MEMORY - 1) * _MEMORY
        if is_outdated or first != self._first:
            self._start(first)
        for entry in self._answers[first + len(self._seqs) - 1 :]:
            self._update(entry, entry.score or 0, _corrects(ledger, entry))
        return self._states[-1][0]

    def _start(self, first: int) -> None:
        self._first = first  # of the answers that count
        self._seqs, self._states = [0], [(0.0, _FIRST_VARIANCE)]  # the shift and its variance after each of them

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


def _is_scored_fix(entry: Entry) -> bool:
    return entry.mode == "fix" and entry.kind == Kind.ANSWER and entry.method == DEFAULT and entry.score is not None


def _shifted(chance: float, shift: float) -> float:
    raised = math.exp(shift) * min(max(chance, 0), 1)
    return raised / (raised + max(0, 1 - chance))


def _corrects(ledger: Ledger, entry: Entry) -> bool:
    units = ledger.units_of(entry)
    labels = ledger.task.split(entry.label, len(units))
    pairs = zip(units, labels, strict=True)
    return any(ledger.answer_code(unit, label, entry.seq) != ledger.given[unit] for unit, label in pairs)
