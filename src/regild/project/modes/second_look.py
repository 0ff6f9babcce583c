"""The modes for units that have an answer: "recheck" for probable slips, "settle" for disagreements."""

import numpy as np

from regild.arrays import Bools
from regild.errors import InputError
from regild.methods.base import Method
from regild.project.case import Case
from regild.project.modes.base import Mode
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace


class Recheck(Mode):
    name = "recheck"

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        ledger = workspace.ledger
        # Test labels stay out: doubting only those that the model disputes would flatter it.
        available: Bools = ledger.active & ledger.answered & ~ledger.looked_twice & ~ledger.held_out
        return available

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        return sorted(unit for unit in workspace.ledger.stale if workspace.ledger.active[unit])

    def introduce(self, workspace: Workspace, case: Case, units: list[int]) -> None:
        case.reasons.append("The source has changed this item's text or label since this label was given.")


class Settle(Mode):
    """Whoever asks for the disputes gets them, even those that another's mixed queue has fetched ahead."""

    name = "settle"
    blind = True
    outranks = True

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        return np.zeros(len(workspace.ledger.given), bool)

    def method(self, workspace: Workspace, name: str | None) -> Method:
        raise InputError(f"There is no method {name!r} for mode 'settle', which serves disagreements in corpus order.")

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        others, own = disputes(workspace.ledger, reviewer)
        return others + own

    def introduce(self, workspace: Workspace, case: Case, units: list[int]) -> None:
        ledger = workspace.ledger
        opinions = [ledger.answers(unit) for unit in units]
        for reviewer in dict.fromkeys(name for answers in opinions for name in answers):
            codes = [answers.get(reviewer, ledger.given[unit]) for unit, answers in zip(units, opinions, strict=True)]
            case.opinions[reviewer] = workspace.label(range(len(codes)), np.array(codes))
            case.reasons.append(f"{reviewer} answered {' '.join(map(ledger.space.describe, codes))}.")


class UnaskedSettle(Settle):
    """The disputes that the mixed queue may bring up: those in which the reviewer has no part."""

    outranks = False
    lease = "settle, unasked"

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        return disputes(workspace.ledger, reviewer)[0]


def disputes(ledger: Ledger, reviewer: str) -> tuple[list[int], list[int]]:
    """The disputed units between others, and those of the cases that this reviewer is a party to."""
    units, cases = sorted(unit for unit in ledger.disputed if ledger.active[unit]), ledger.index.cases
    own = {cases[unit] for unit in units if reviewer in ledger.answers(unit)}
    return [unit for unit in units if cases[unit] not in own], [unit for unit in units if cases[unit] in own]
