"""How far a review has come, and what is left for one reviewer."""

from dataclasses import dataclass

import numpy as np

from regild.corpus.labels import UNLABELLED
from regild.project.audits.draws import DrawLog
from regild.project.modes.second_look import disputes
from regild.project.modes.skipped import still_skipped
from regild.project.review.queue import left, reviewer_name
from regild.project.state.workspace import Workspace

DRY_HIT_RATE = 0.1  # wrong labels found for each review, below which reviews hardly pay
_RECENT_REVIEWS = 50


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Counts of units that are not excluded."""

    total: int
    reviewed: int  # by anyone
    unlabelled: int  # and not yet reviewed
    skipped: int  # by this reviewer, and still open
    skipped_waiting: int  # of those, the ones that mode="skipped" will serve
    disputes: int  # that this reviewer has no part in, and has not skipped
    own_disputes: int  # these wait for someone else, unless the reviewer asks for mode="settle"
    audit_size: int | None  # of the latest planned audit
    audit_left: int | None
    recent_reviews: int  # the team's latest cases in "fix"
    recent_finds: int  # the wrong labels that those found
    pays: bool | None  # whether more of them are worth the time; None until there are enough to tell


def progress(workspace: Workspace, reviewer: str | None = None) -> Progress:
    reviewer = reviewer_name(reviewer)
    with workspace.synced() as ledger:
        draws, finds = DrawLog.of(workspace), ledger.recent_finds(_RECENT_REVIEWS)
        plan, passed = draws.latest_plan(), ledger.skipped.get(reviewer, set())
        others, own = (set(units) - passed for units in disputes(ledger, reviewer))
        return Progress(
            total=int(np.count_nonzero(ledger.active)),
            reviewed=int(np.count_nonzero(ledger.active & ledger.reviewed)),
            unlabelled=int(np.count_nonzero(ledger.active & ~ledger.reviewed & (ledger.given == UNLABELLED))),
            skipped=len(still_skipped(ledger, reviewer)),
            skipped_waiting=left(workspace, "skipped", reviewer),
            disputes=len(others),
            own_disputes=len(own),
            audit_size=None if plan is None else len(draws.rounds[plan].units),
            audit_left=None if plan is None else draws.plan_left(plan),
            recent_reviews=len(finds),
            recent_finds=sum(finds),
            pays=sum(finds) >= DRY_HIT_RATE * len(finds) if len(finds) == _RECENT_REVIEWS else None,
        )
