"""The user's target: whether it is met, and how far off it is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from regild.audit.forecast import forecast
from regild.audit.sample import Bounds, bounds_of
from regild.audit.shares import percent
from regild.project.audits.draws import DrawLog
from regild.project.audits.versions import Finding, Version, narrowest
from regild.project.state.ledger import Ledger
from regild.store.log import Entry, Kind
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
    entries = ledger.by_kind[TARGET]
    return entries[-1] if entries and entries[-1].detail else None


def recent_hit_rate(ledger: Ledger) -> float | None:
    """Wrong labels found for each of the latest cases in "fix", leaning to one half while there are few."""
    finds = ledger.recent_finds(_RECENT_FIXES)
    return (sum(finds) + 0.5) / (len(finds) + 1) if finds else None


def target_progress(
    ledger: Ledger,
    draws: DrawLog,
    candidates: list[Version],
    imported: Version,
    labelled: int,
    finding_at: Callable[[float], Finding | None],
) -> TargetProgress | None:
    entry = standing_target(ledger)
    if entry is None or entry.detail is None:
        return None
    target, standing = TargetProgress(**entry.detail), candidates[0]
    tail, unreviewed = (1 - target.confidence) / 2, int(standing.known.unknown.sum())
    if target.share_found is not None:
        goal, per_find = f"{percent(target.share_found)} of errors found", 1 / target.share_found - 1
        found = int(imported.known.found.sum())
        allowed = per_find * found + 1e-9
        if standing.made:  # the errors that were imported are a second unknown, which takes half of the risk
            tail /= 2
            before = bounds_of(imported.sample, imported.known, tail)
            allowed = (1 - target.share_found) * (found + (before.low if before else 0)) + 1e-9
    else:
        assert target.error_rate is not None
        goal, per_find = f"under {percent(target.error_rate)} wrong", 0.0
        allowed = target.error_rate * labelled - 1e-9
    goal = f"The target, {goal} at {target.confidence * 100:g}% confidence,"

    # Trying again until an audit passes would pass by luck in the end, so each further try must pass by more. A try is
    # a plan, or a run of auto-correction that has learnt from the audit so far.
    plans = [plan for plan in draws.whole_plans() if draws.seqs[plan] > entry.seq]
    runs = [run for run in ledger.by_kind[Kind.CORRECT] if run.seq > entry.seq]
    restarts = {draws.first_unseen_at(run.detail["seen"]) for run in runs if run.detail} - {0}

    def strict_bounds(version: Version) -> Bounds | None:
        tries = sum(start <= version.sample.start for start in restarts) if version.sample else 0
        plan_tails = {plan: tail / 2 ** max(retry, tries) for retry, plan in enumerate(plans)}
        return bounds_of(version.sample, version.known, tail / 2**tries, plan_tails)

    is_retry = len(plans) > 1 or bool(restarts)
    finding = narrowest(candidates, strict_bounds) if is_retry else finding_at(tail)
    if finding is not None and finding.bounds.high <= allowed:
        return replace(target, met=True, fixes_left=0, audits_left=0, reviews_left=0, message=f"{goal} is met.")
    message, sample = f"{goal} is not met yet.", standing.sample
    if is_retry:
        message += " It has been audited for before, so it must pass by a wider margin."
    if finding is None or sample is None or len(sample.units) < min(DRAWS_BEFORE_FORECAST, unreviewed):
        since = " about the labels as they now stand" if standing.made else ""
        return replace(target, message=f"{message} A forecast needs {DRAWS_BEFORE_FORECAST} audit answers{since}.")
    fixes, audits = forecast(
        unreviewed=unreviewed,
        remaining=finding.bounds.best,
        allowed=allowed,
        allowed_per_find=per_find,
        hit_rate=recent_hit_rate(ledger) or 0.5,
        evidence=sample.evidence_below(standing.known, allowed),
        tail=tail,
    )
    message += f" It needs roughly {plural(fixes + audits, 'more review')}: {fixes:,} to fix and {audits:,} to audit."
    return replace(target, fixes_left=fixes, audits_left=audits, reviews_left=fixes + audits, message=message)
