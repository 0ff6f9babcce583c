"""Duplicate and near-duplicate items."""

from regild.arrays import Ints
from regild.project.workspace import Workspace


def families(workspace: Workspace) -> Ints:
    """For each item, a number that its duplicates share."""
    return workspace.ledger.index.copies
