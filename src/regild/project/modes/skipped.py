"""The mode that gives a reviewer's skipped cases back."""

import numpy as np

from regild.arrays import Bools
from regild.errors import InputError
from regild.methods.base import Method
from regild.project.case import Case
from regild.project.modes.base import Mode
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Kind


class Skipped(Mode):
    """A case that is skipped here too is not served again, so that the queue ends."""

    name = "skipped"
    blind = True  # some were drawn for an audit or a test

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        return np.zeros(len(workspace.ledger.given), bool)

    def method(self, workspace: Workspace, name: str | None) -> Method:
        raise InputError(f"There is no method {name!r} for mode 'skipped', which serves cases in corpus order.")

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        return still_skipped(workspace.ledger, reviewer)

    def passed_over(self, workspace: Workspace, reviewer: str) -> set[int]:
        marks, again = workspace.ledger.marks, (Kind.SKIP, self.name, reviewer)
        return {
            unit
            for unit in super().passed_over(workspace, reviewer)
            if any((entry.kind, entry.mode, entry.reviewer) == again for entry, _ in marks[unit])
        }

    def introduce(self, workspace: Workspace, case: Case, units: list[int]) -> None:
        case.reasons.append("You skipped this earlier.")


def still_skipped(ledger: Ledger, reviewer: str) -> list[int]:
    """The units that this reviewer skipped, and that no one has answered or excluded since."""
    return sorted(
        unit for unit in ledger.skipped.get(reviewer, ()) if ledger.active[unit] and not ledger.reviewed[unit]
    )
