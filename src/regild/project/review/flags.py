"""Where a method's queue stops being errors, by the method's own account."""

from regild.methods.registry import DEFAULT
from regild.project.modes import mode_named
from regild.project.state.workspace import Part
from regild.store.log import DEFAULT_REVIEWER


class Flagging(Part):
    def flag_count(self, method: str | None = None, error_rate: float | None = None) -> int:
        """How many of the first units that "fix" would serve are flagged as wrong.

        With an `error_rate`, any method is cut at that share. Without one, a flagger or seeder gives its own flags,
        the default gives the sum of its chances, and a scorer is cut at the rate that Confident Learning estimates.
        """
        # Slow to import, and `status` never needs them.
        from regild.methods.detect.cut import cut_size, estimate_error_rate
        from regild.methods.ranking import Ranker
        from regild.methods.snapshot import Snapshot

        workspace = self._workspace
        with workspace.synced():
            chosen, waiting = workspace.method("fix", method), mode_named("fix").available(workspace, DEFAULT_REVIEWER)
            if error_rate is None and waiting.any():
                if method in (None, DEFAULT):
                    return round(float(chosen.assess(waiting.nonzero()[0]).scores.sum()))
                if isinstance(chosen, Ranker) and (flags := chosen.flags(waiting)) is not None:
                    return int(flags.sum())
                state = Snapshot(workspace.pool)
                error_rate = estimate_error_rate(state.out_of_sample("logistic"), state.labels) if state.width else 0
            return cut_size(int(waiting.sum()), error_rate or 0)
