"""The user's target: whether it is met, and how far off it is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from regild.audit.forecast import forecast
from regild.audit.sample import Bounds, Knowledge, Sample
from regild.audit.shares import percent
from regild.project.audits.draws import DrawLog
from regild.project.state.ledger import Ledger
from regild.store.log import Entry
from regild.wording import plural

TARGET = "target"  # detail: error_rate, share_found, confidence
DRAWS_BEFORE_FORECAST = 30
_RECENT_FIXES = 50


@dataclass(frozen=True, kw_only=True)
class TargetProgress:
    error_rate: float | None  # fewer than this share of labels may be wrong
    share_found: float | None  # or at least this share of the errors must be found
    confidence: float
    met: bool = False
    fixes_left: int | None = None  # a rough forecast, once there are enough audit answers
    audits_left: int | None = None
    reviews_left: int | None = None
    message: str = ""


def standing_target(ledger: Ledger) -> Entry | None:
    entry = next((entry for entry in reversed(ledger.entries) if entry.kind == TARGET), None)
    return entry if entry and entry.detail else None


def recent_hit_rate(ledger: Ledger) -> float | None:
    """Wrong labels found for each of the latest cases in "fix", leaning to one half while there are few."""
    finds = ledger.recent_finds(_RECENT_FIXES)
    return (sum(finds) + 0.5) / (len(finds) + 1) if finds else None


def target_progress(
    ledger: Ledger,
    draws: DrawLog,
    sample: Sample | None,
    known: Knowledge,
    labelled: int,
    bounds_at: Callable[[float, float], Bounds | None],
) -> TargetProgress | None:
    entry = standing_target(ledger)
    if entry is None or entry.detail is None:
        return None
    target, unreviewed = TargetProgress(**entry.detail), int(known.unknown.sum())
    if target.share_found is not None:
        goal, per_find = f"{percent(target.share_found)} of errors found", 1 / target.share_found - 1
        allowed = per_find * int(known.found.sum()) + 1e-9
    else:
        assert target.error_rate is not None
        goal, per_find = f"under {percent(target.error_rate)} wrong", 0.0
        allowed = target.error_rate * labelled - 1e-9
    goal = f"The target, {goal} at {target.confidence * 100:g}% confidence,"

    # Planning again until an audit passes would pass by luck in the end, so each further plan must pass by more.
    tail = (1 - target.confidence) / 2
    retries = max(sum(draws.seqs[plan] > entry.seq for plan in draws.whole_plans()) - 1, 0)
    bounds = bounds_at(tail, tail / 2**retries)
    if bounds is not None and bounds.high <= allowed:
        return replace(target, met=True, fixes_left=0, audits_left=0, reviews_left=0, message=f"{goal} is met.")
    message = f"{goal} is not met yet."
    if retries and bounds is not None and bounds.kind == "fixed":
        message += f" This is planned audit number {retries + 1} for it, so it must pass by a wider margin."
    if bounds is None or sample is None or len(sample.units) < min(DRAWS_BEFORE_FORECAST, unreviewed):
        return replace(target, message=f"{message} A forecast needs {DRAWS_BEFORE_FORECAST} audit answers.")
    fixes, audits = forecast(
        unreviewed=unreviewed,
        remaining=bounds.best,
        allowed=allowed,
        allowed_per_find=per_find,
        hit_rate=recent_hit_rate(ledger) or 0.5,
        evidence=sample.evidence_below(known, allowed),
        tail=tail,
    )
    message += f" It needs roughly {plural(fixes + audits, 'more review')}: {fixes:,} to fix and {audits:,} to audit."
    return replace(target, fixes_left=fixes, audits_left=audits, reviews_left=fixes + audits, message=message)
