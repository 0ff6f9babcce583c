"""How many wrong labels remain, from the ledger and the audit's draws. No model is needed."""

from __future__ import annotations

from dataclasses import dataclass, replace

from regild.audit.sample import Bounds, IntervalKind, Knowledge, Sample
from regild.audit.shares import percent
from regild.corpus.labels import UNLABELLED
from regild.project.audits.draws import DrawLog, unreviewed
from regild.project.audits.targets import TargetProgress, target_progress
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.wording import plural

DEFAULT_CONFIDENCE = 0.95
HOW_TO_AUDIT = (
    "There is no estimate yet, because targeted reviews are not a random sample. To get one, answer audit cases: "
    'project.next(mode="audit") in Python, or `regild audit PROJECT --plan 300` and then `regild review PROJECT`.'
)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Counts are units (documents or tokens) that are not excluded. Without an audit, what is not known is None."""

    remaining: int | None = None  # wrong labels
    low: int | None = None
    high: int | None = None
    rate: float | None = None  # the same, as a share of `labelled`
    rate_low: float | None = None
    rate_high: float | None = None
    share_found: float | None = None  # of all the wrong labels that were imported
    share_found_low: float | None = None
    share_found_high: float | None = None
    interval: IntervalKind | None = None
    confidence: float
    found: int  # imported labels that a reviewer changed
    labelled: int
    unreviewed: int  # labels with no answer, or one that is disputed or about an earlier text
    audited: int = 0  # draws that the interval rests on, and whose label is known
    unresolved: int = 0  # the others: skipped, disputed or passed over
    unsampled: int = 0  # unreviewed units that the last of those draws could not have been
    planned: int | None = None  # the size of the latest plan
    plan_left: int = 0
    message: str = HOW_TO_AUDIT
    target: TargetProgress | None = None


def wrong_labels(ledger: Ledger) -> Knowledge:
    imported = ledger.given != UNLABELLED
    changed = imported & (ledger.current != ledger.given)
    unknown = imported & ~ledger.answered
    unknown[list(ledger.stale)] = True  # the answer was about an earlier text
    return Knowledge(changed & ledger.active & ~unknown, unknown & ledger.active, changed & ~ledger.active)


def estimate(workspace: Workspace, confidence: float) -> Estimate:
    ledger, draws = workspace.ledger, DrawLog.of(workspace)
    known, sample, plan = wrong_labels(ledger), draws.sample(), draws.latest_plan()
    counts = Estimate(
        confidence=confidence,
        found=int(known.found.sum()),
        labelled=int((ledger.active & (ledger.current != UNLABELLED)).sum()),
        unreviewed=int(known.unknown.sum()),
        planned=None if plan is None else len(draws.rounds[plan].units),
        plan_left=0 if plan is None else draws.plan_left(plan),
    )
    shown = bounds_of(sample, known, (1 - confidence) / 2) if counts.labelled else None
    if sample is not None:
        used = sample.planned_units if shown and shown.kind == "fixed" else sample.units
        unresolved, unsampled = int(known.unknown[used].sum()), sample.unknown_out_of_frame(known)
        counts = replace(counts, audited=len(used) - unresolved, unresolved=unresolved, unsampled=unsampled)
    if not counts.labelled:
        return replace(counts, message="There are no labels yet, so there is nothing to estimate.")

    if sample is None and counts.unreviewed and not unreviewed(ledger).any():
        waiting = plural(counts.unreviewed, "label")
        counts = replace(counts, message=f'Nothing is left to audit, but "settle" or "recheck" still has {waiting}.')

    def bounds_at(tail: float, plan_tail: float) -> Bounds | None:
        return shown if tail == plan_tail == (1 - confidence) / 2 else bounds_of(sample, known, tail, plan_tail)

    result = counts if shown is None else _with_bounds(counts, shown)
    target = target_progress(ledger, draws, sample, known, result.labelled, bounds_at)
    return replace(result, message=_message(result), target=target)


def bounds_of(sample: Sample | None, known: Knowledge, tail: float, plan_tail: float | None = None) -> Bounds | None:
    if not known.unknown.any():
        return Bounds(0, 0, 0, "census")
    return None if sample is None else sample.bounds(known, tail, plan_tail)


def _with_bounds(counts: Estimate, bounds: Bounds) -> Estimate:
    def share_found(remaining: int) -> float:
        return counts.found / (counts.found + remaining) if remaining else 1.0

    return replace(
        counts,
        remaining=bounds.best,
        low=bounds.low,
        high=bounds.high,
        rate=bounds.best / counts.labelled,
        rate_low=bounds.low / counts.labelled,
        rate_high=bounds.high / counts.labelled,
        share_found=share_found(bounds.best),
        share_found_low=share_found(bounds.high),
        share_found_high=share_found(bounds.low),
        interval=bounds.kind,
    )


def _message(result: Estimate) -> str:
    if result.interval == "census":
        return "Every label has been reviewed. If the reviewers are right, no wrong label remains."
    plan = [f"The planned audit has {plural(result.plan_left, 'case')} left."] if result.plan_left else []
    if result.remaining is None or result.rate is None:
        return f"There is no estimate yet. {plan[0]}" if plan else result.message
    kind = (
        "This is the fixed-size interval of the planned audit."
        if result.interval == "fixed"
        else "This is the watched interval, which holds however often you look."
    )
    sentences = [
        f"About {plural(result.remaining, 'wrong label')} ({percent(result.rate)}) "
        f"{'remains' if result.remaining == 1 else 'remain'}: from {result.low:,} to {result.high:,} "
        f"at {result.confidence * 100:g}% confidence, from {plural(result.audited, 'audit answer')}.",
        kind,
        *plan,
    ]
    if result.unresolved:
        cases = plural(result.unresolved, "skipped, disputed or waiting audit case")
        sentences.append(f"The upper bound counts {cases} as wrong.")
    if result.unsampled:
        sentences.append(
            f"The upper bound counts as wrong {plural(result.unsampled, 'label')} that the audit has had no chance to "
            "draw: added, reopened or disputed ones. Audit or review more to narrow it."
        )
    return " ".join(sentences)
