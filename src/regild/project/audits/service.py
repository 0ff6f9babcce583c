"""How many wrong labels remain, and when to stop."""

from numbers import Integral, Real

from regild.errors import InputError
from regild.project.audits import estimate, faults
from regild.project.audits.draws import DrawLog
from regild.project.audits.estimate import DEFAULT_CONFIDENCE, Estimate
from regild.project.audits.faults import FaultRow
from regild.project.audits.targets import TARGET
from regild.project.state.workspace import Workspace
from regild.store.log import Entry


def current_estimate(workspace: Workspace, confidence: float = DEFAULT_CONFIDENCE) -> Estimate:
    with workspace.synced() as ledger:
        # After each answer, the page and the mixed queue both ask.
        latest = workspace.cached(_latest_estimate)
        state = len(ledger.entries), _checked_confidence(confidence)
        if state not in latest:
            latest.clear()
            latest[state] = estimate.estimate(workspace, state[1])
        return latest[state]


def _latest_estimate(_: Workspace) -> dict[tuple[int, float], Estimate]:
    return {}


def plan_audit(workspace: Workspace, n: int) -> int:
    if isinstance(n, bool) or not isinstance(n, Integral) or n < 1:
        raise InputError(f"An audit's size must be a whole number, one or more, not {n!r}.")
    while True:
        with workspace.synced():
            draws = DrawLog.of(workspace)
            keep = draws.reached()
            count = min(int(n), int(draws.undrawn(keep).sum()))
            if not count or draws.draw(count, keep, planned=True):
                return count


def set_target(workspace: Workspace, error_rate: float | None, share_found: float | None, confidence: float) -> None:
    if error_rate is not None and share_found is not None:
        raise InputError("A target is an error rate or a share of errors found. Give one of them, not both.")
    detail = {
        "error_rate": None if error_rate is None else checked_share(error_rate, "An error rate", "0.01 for 1%"),
        "share_found": None if share_found is None else checked_share(share_found, "A share", "0.9 for 90%"),
        "confidence": _checked_confidence(confidence),
    }
    cleared = error_rate is None and share_found is None
    workspace.append([Entry(kind=TARGET, detail=None if cleared else detail)])


def fault_kinds(workspace: Workspace, confidence: float) -> list[FaultRow]:
    with workspace.synced():
        return faults.fault_rows(workspace, _checked_confidence(confidence))


def checked_share(value: object, what: str, example: str, above: float = 0) -> float:
    if not isinstance(value, Real) or not above < float(value) < 1:
        raise InputError(f"{what} is above {above} and below 1, such as {example}, not {value!r}.")
    return float(value)


def _checked_confidence(confidence: float) -> float:
    return checked_share(confidence, "A confidence", "0.95", above=0.5)
