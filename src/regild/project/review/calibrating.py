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

_STEP, _FADING, _REMEMBERED = 0.1, 0.995, 1000
_LARGEST_SHIFT = 4.0  # in log odds


class _Surprises:
    """For each answer to a default "fix" case: whether its label was wrong, less the score that it was shown with."""

    def __init__(self) -> None:
        self._read = 0
        self._found: list[tuple[int, float]] = []  # with their actions

    def shift(self, ledger: Ledger) -> float:
        for entry in ledger.entries[self._read :]:
            if (entry.kind, entry.mode, entry.method) == (Kind.ANSWER, "fix", DEFAULT) and entry.score is not None:
                self._found.append((entry.action, _corrects(ledger, entry) - entry.score))
        self._read = len(ledger.entries)
        shift = 0.0
        for action, surprise in self._found[-_REMEMBERED:]:
            if action not in ledger.undone:
                shift = _FADING * shift + _STEP * surprise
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
