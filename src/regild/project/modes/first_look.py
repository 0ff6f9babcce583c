"""The modes for units that no one has answered: "fix" and "teach" for labelled ones, "learn" for the rest."""

import numpy as np

from regild.arrays import Bools, Floats
from regild.corpus.labels import UNLABELLED
from regild.project.audits.draws import unreviewed
from regild.project.case import Case
from regild.project.modes.base import Mode
from regild.project.state.workspace import Workspace


class _FirstLook(Mode):
    """With overlap set, a share of the answered cases also goes to one other reviewer."""

    fresh_eyes = True

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        ledger, share = workspace.ledger, workspace.settings.overlap
        if not share or not ledger.lone:
            return []
        units = np.sort(np.fromiter(ledger.lone, np.int64))
        draws = workspace.cached(_overlap_draws)
        wanted = (draws[ledger.index.cases[units]] < share) & ledger.active[units]
        wanted &= (ledger.given[units] == UNLABELLED) == (self.name == "learn")
        return [unit for unit in units[wanted].tolist() if ledger.reviewers[unit] != reviewer]

    def introduce(self, workspace: Workspace, case: Case, units: list[int]) -> None:
        case.reasons.append("A second opinion is wanted, so the first one is hidden.")


class Fix(_FirstLook):
    name = "fix"

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        return unreviewed(workspace.ledger)


class Teach(Fix):
    name = "teach"


class Learn(_FirstLook):
    name = "learn"

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        ledger = workspace.ledger
        available: Bools = ledger.active & ~ledger.reviewed & (ledger.given == UNLABELLED) & ~ledger.held_out
        return available


def _overlap_draws(workspace: Workspace) -> Floats:
    return np.random.default_rng(workspace.settings.seed).random(len(workspace.ledger.given))
