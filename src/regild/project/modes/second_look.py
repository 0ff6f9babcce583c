"""The modes for units that have an answer: "recheck" for probable slips, "settle" for disagreements."""

import numpy as np

from regild.arrays import Bools
from regild.errors import InputError
from regild.methods.base import Method
from regild.project.case import Case
from regild.project.modes.base import Mode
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
    name = "settle"
    blind = True

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        return np.zeros(len(workspace.ledger.given), bool)

    def method(self, workspace: Workspace, name: str | None) -> Method:
        raise InputError(f"There is no method {name!r} for mode 'settle', which serves disagreements in corpus order.")

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        return sorted(unit for unit in workspace.ledger.disputed if workspace.ledger.active[unit])

    def introduce(self, workspace: Workspace, case: Case, units: list[int]) -> None:
        ledger = workspace.ledger
        opinions = [ledger.answers(unit) for unit in units]
        for reviewer in dict.fromkeys(name for answers in opinions for name in answers):
            codes = [answers.get(reviewer, ledger.given[unit]) for unit, answers in zip(units, opinions, strict=True)]
            case.opinions[reviewer] = workspace.label(range(len(codes)), np.array(codes))
            case.reasons.append(f"{reviewer} answered {' '.join(map(ledger.space.describe, codes))}.")
