"""Keeping the scores of served cases true to what reviewers then find.

The queue serves its best guesses, and finds a new kind of error before its model has learnt how common it is. So
the odds of each served score are shifted by how the latest scores turned out. The order does not change.
"""

import math
from collections.abc import Sequence

from regild.methods.registry import DEFAULT
from regild.project.case import Case
from regild.project.ledger import Ledger
from regild.project.workspace import Workspace
from regild.store.log import Entry, Kind

_FIRST_VARIANCE, _DRIFT = 1.0, 0.004  # of the shift: before any answer, and what each answer adds
_FADING, _REMEMBERED = 0.995, 1000
_LARGEST_SHIFT = 4.0  # in log odds


class _Surprises:
    """A Kalman filter over the answers to default "fix" cases: the score that each was shown with, and its verdict."""

    def __init__(self) -> None:
        self._read = 0
        self._found: list[tuple[int, float, bool]] = []  # with their actions

    def shift(self, ledger: Ledger) -> float:
        for entry in ledger.entries[self._read :]:
            if (entry.kind, entry.mode, entry.method) == (Kind.ANSWER, "fix", DEFAULT) and entry.score is not None:
                self._found.append((entry.action, entry.score, _corrects(ledger, entry)))
        self._read = len(ledger.entries)
        shift, variance = 0.0, _FIRST_VARIANCE
        for action, score, wrong in self._found[-_REMEMBERED:]:
            if action not in ledger.undone:
                variance = 1 / (1 / (variance + _DRIFT) + score * (1 - score))
                shift = _FADING * shift + variance * (wrong - score)
        return max(-_LARGEST_SHIFT, min(shift, _LARGEST_SHIFT))


def calibrate(workspace: Workspace, cases: Sequence[Case]) -> None:
    """Adjust cases that the default method has just scored in "fix"."""
    odds = math.exp(workspace.kept(_Surprises, _Surprises).shift(workspace.ledger))
    for case in cases:
        factor = 1 / (1 - case.score + odds * case.score)
        case.score *= odds * factor
        if case.confidence is not None:
            case.confidence = min(1.0, case.confidence * factor * (1 if case.suggestion == case.label else odds))


def _corrects(ledger: Ledger, entry: Entry) -> bool:
    units = ledger.units_of(entry)
    labels = ledger.task.split(entry.label, len(units))
    return any(ledger.encode(label, entry.seq) != ledger.given[unit] for unit, label in zip(units, labels, strict=True))
