"""Items that hold nothing to label."""

from regild.arrays import highest
from regild.project.case import Case, plain_cases
from regild.project.review.queue import reviewer_name
from regild.project.state.workspace import Workspace


def uninformative(workspace: Workspace, limit: int | None, reviewer: str | None) -> list[Case]:
    from regild.methods.uninformative import LIKELY, uninformative_chance

    with workspace.synced() as ledger:
        chance = uninformative_chance(workspace.pool)
        offered = (chance >= LIKELY) & ledger.active & ~ledger.reviewed
        units = highest(chance, len(chance) if limit is None else limit, offered).tolist()
        cases = plain_cases(workspace, [[unit] for unit in units], "edit", reviewer_name(reviewer))
    for case, unit in zip(cases, units, strict=True):
        case.score = float(chance[unit])
        case.reasons = ["It is like items that were marked uninformative." if case.text.strip() else "It is blank."]
    return cases
