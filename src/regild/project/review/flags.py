"""Where a method's queue stops being errors, by the method's own account."""

from regild.methods.registry import DEFAULT
from regild.project.modes import mode_named
from regild.project.state.workspace import Workspace
from regild.store.log import DEFAULT_REVIEWER


def flag_count(workspace: Workspace, method: str | None, error_rate: float | None) -> int:
    # Slow to import, and `status` never needs them.
    from regild.methods.detect.cut import cut_size, estimate_error_rate
    from regild.methods.ranking import Ranker
    from regild.methods.snapshot import Snapshot
    from regild.project.check.scores import own_scores

    with workspace.synced():
        chosen, waiting = workspace.method("fix", method), mode_named("fix").available(workspace, DEFAULT_REVIEWER)
        if error_rate is None and waiting.any():
            if method in (None, DEFAULT) and not workspace.ledger.reviewed.any():
                return own_scores(workspace).suspect_count  # its chances still rest on an assumed rate
            if method in (None, DEFAULT):
                return round(float(chosen.assess(waiting.nonzero()[0]).scores.sum()))
            if isinstance(chosen, Ranker) and (flags := chosen.flags(waiting)) is not None:
                return int(flags.sum())
            state = Snapshot(workspace.pool)
            error_rate = estimate_error_rate(state.out_of_sample("logistic"), state.labels) if state.width else 0
        return cut_size(int(waiting.sum()), error_rate or 0)
