"""Items that hold nothing to label."""

import re

from regild.arrays import highest
from regild.corpus.item import Item
from regild.project.case import Case, plain_cases
from regild.project.review.queue import reviewer_name
from regild.project.state.workspace import Workspace

_DEAD_END = re.compile(
    r"\b(log ?in|log ?on|sign[ -]?in|passwor[dt]|captcha|not found|forbidden|access denied|unavailable|40[134]|50[023]"
    r"|enable (javascript|cookies)|error occurred|server error|went wrong)\b",
    re.IGNORECASE,
)
_DEAD_END_CHARACTERS = 400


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


def marked_alike(workspace: Workspace) -> set[int]:
    """The rows that are like the ones marked as uninformative. Call it inside `synced`."""
    if not workspace.ledger.uninformative.any():
        return set()
    from regild.methods.uninformative import likely_uninformative  # slow to import

    return set(workspace.ledger.index.rows[likely_uninformative(workspace.pool)].tolist())


def looks_like_a_dead_end(item: Item) -> bool:
    """A guess for a repeated page, before any is marked: it is blank, or short and worded like a login or an error."""
    is_short = item.page is not None and len(item.text) <= _DEAD_END_CHARACTERS
    return is_short and (not item.text.strip() or bool(_DEAD_END.search(item.text)))
