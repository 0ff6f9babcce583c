"""What sets one mode of `Project.next` apart from another."""

from abc import ABC, abstractmethod

from regild.arrays import Bools
from regild.methods.base import Method
from regild.project.case import Case
from regild.project.state.workspace import Workspace


class Mode(ABC):
    """Every call is made inside `Workspace.synced`."""

    name: str
    blind = False  # no suggestion, score or reason is shown, so that the answer is the reviewer's own
    samples = False  # it draws at random from the whole corpus, so it cannot keep to a part
    whole_spans = True  # a picked token brings the rest of its entity span
    fresh_eyes = False  # cases from `owed` hide the answers that others gave
    outranks = False  # only this mode's own leases keep a case from it

    @property
    def lease(self) -> str:
        """The name that its leases go by."""
        return self.name

    @abstractmethod
    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        """A new array of the units that the method may pick. Skipped and leased units are taken out later."""

    def method(self, workspace: Workspace, name: str | None) -> Method:
        return workspace.method(self.name, name)

    def owed(self, workspace: Workspace, reviewer: str) -> list[int]:
        """Units to serve before any that the method picks."""
        return []

    def passed_over(self, workspace: Workspace, reviewer: str) -> set[int]:
        """Units that this reviewer is not to be served again."""
        return workspace.ledger.skipped.get(reviewer, set())

    def introduce(self, workspace: Workspace, case: Case, units: list[int]) -> None:
        """Tell the reviewer why a case from `owed` is here."""
        raise NotImplementedError
