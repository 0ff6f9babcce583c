"""The estimate of remaining errors, as the commands print it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from regild.audit.shares import percent
from regild.cli import output

if TYPE_CHECKING:
    from regild.project.audits.estimate import Estimate
    from regild.project.audits.faults import FaultRow


def show_estimate(estimate: Estimate) -> None:
    output.say("\nWrong labels that remain", "bold")
    output.say(estimate.message)
    found, low, high = estimate.share_found, estimate.share_found_low, estimate.share_found_high
    if estimate.interval != "census" and found is not None and low is not None and high is not None:
        share = f"about {percent(found)} of the imported errors ({_span(low, high)})"
        if estimate.auto_corrected:
            output.say(f"Reviewers and the model have removed {share}.")
        else:
            output.say(f"Found so far: {estimate.found:,}, {share}.")
    if estimate.target:
        output.say(estimate.target.message, "green" if estimate.target.met else None)


def show_fault_kinds(rows: list[FaultRow]) -> None:
    if rows:
        cells = [
            [row.group, row.seen, *(f"{percent(it.value)} ({_span(it.low, it.high)})" for it in row.shares.values())]
            for row in rows
        ]
        output.show_table(["group", "seen", *rows[0].shares], cells, "Kinds of fault")


def require_error_rate(estimate: Estimate, limit: float) -> None:
    """Fail unless the upper bound is below `limit`."""
    if estimate.rate_high is None:
        output.fail(f"The error rate is not known to be under {percent(limit)}. {estimate.message}")
    if estimate.rate_high >= limit:
        output.fail(
            f"Up to {percent(estimate.rate_high)} of labels may be wrong, which is not under {percent(limit)}. "
            "Fix or audit more."
        )


def _span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"
