"""How many wrong labels remain, and when to stop."""

from numbers import Integral, Real

from regild.errors import InputError
from regild.project.audits import estimate, faults
from regild.project.audits.draws import DrawLog
from regild.project.audits.error_map import Surveying
from regild.project.audits.estimate import DEFAULT_CONFIDENCE, Estimate
from regild.project.audits.faults import FaultRow
from regild.project.audits.targets import TARGET
from regild.store.log import Entry


class Auditing(Surveying):
    def estimate(self, confidence: float = DEFAULT_CONFIDENCE) -> Estimate:
        """The wrong labels that remain, taking the reviewers to be right. It rests on the cases of mode "audit"."""
        with self._workspace.synced() as ledger:
            # After each answer, the page and the mixed queue both ask.
            latest: dict[tuple[int, float], Estimate] = self._workspace.kept(Estimate, dict)
            state = len(ledger.entries), _checked_confidence(confidence)
            if state not in latest:
                latest.clear()
                latest[state] = estimate.estimate(self._workspace, state[1])
            return latest[state]

    def plan_audit(self, n: int) -> int:
        """Draw an audit of `n` units now. Once all are answered, the interval is tighter than a watched one.

        Returns the number drawn, which is less if fewer units are unreviewed. An unfinished plan is given up.
        """
        if isinstance(n, bool) or not isinstance(n, Integral) or n < 1:
            raise InputError(f"An audit's size must be a whole number, one or more, not {n!r}.")
        while True:
            with self._workspace.synced():
                draws = DrawLog.of(self._workspace)
                keep = draws.reached()
                count = min(int(n), int(draws.undrawn(keep).sum()))
                if not count or draws.draw(count, keep, planned=True):
                    return count

    def set_target(
        self,
        *,
        error_rate: float | None = None,
        share_found: float | None = None,
        confidence: float = DEFAULT_CONFIDENCE,
    ) -> None:
        """Aim for under `error_rate` of labels wrong, or for `share_found` of the errors found. Neither clears it.

        `next_mixed` then serves audit cases among the rest, and `estimate().target` says how it stands.
        """
        if error_rate is not None and share_found is not None:
            raise InputError("A target is an error rate or a share of errors found. Give one of them, not both.")
        detail = {
            "error_rate": None if error_rate is None else checked_share(error_rate, "An error rate", "0.01 for 1%"),
            "share_found": None if share_found is None else checked_share(share_found, "A share", "0.9 for 90%"),
            "confidence": _checked_confidence(confidence),
        }
        cleared = error_rate is None and share_found is None
        self._workspace.append([Entry(kind=TARGET, detail=None if cleared else detail)])

    def fault_kinds(self, confidence: float = DEFAULT_CONFIDENCE) -> list[FaultRow]:
        """Correct, uninformative, wrong and difficult: one row for each group that reviewers have seen some of."""
        with self._workspace.synced():
            return faults.fault_rows(self._workspace, _checked_confidence(confidence))


def checked_share(value: object, what: str, example: str, above: float = 0) -> float:
    if not isinstance(value, Real) or not above < float(value) < 1:
        raise InputError(f"{what} is above {above} and below 1, such as {example}, not {value!r}.")
    return float(value)


def _checked_confidence(confidence: float) -> float:
    return checked_share(confidence, "A confidence", "0.95", above=0.5)
