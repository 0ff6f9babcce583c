"""Whether the project's reviews go to teaching the model."""

from __future__ import annotations

from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry

TEACHING = "teaching"  # detail: on


def set_teaching(workspace: Workspace, on: bool) -> None:
    with workspace.synced() as ledger:
        if is_teaching(ledger) is not bool(on):
            workspace.append([Entry(kind=TEACHING, detail={"on": bool(on)})])


def is_teaching(ledger: Ledger) -> bool | None:
    """Whether the mixed queue teaches in place of fixing, or None if no one has chosen."""
    choices = ledger.by_kind.get(TEACHING)
    return bool(choices[-1].detail and choices[-1].detail["on"]) if choices else None
