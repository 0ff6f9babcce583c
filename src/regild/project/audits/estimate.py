"""How many wrong labels remain, from the ledger and the audit's draws. No model is needed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from regild.arrays import Bools
from regild.audit.sample import Bounds, IntervalKind, Knowledge, bounds_of
from regild.audit.shares import percent
from regild.corpus.labels import UNLABELLED
from regild.project.audits.draws import DrawLog, unreviewed
from regild.project.audits.targets import TargetProgress, target_progress
from regild.project.audits.versions import Finding, Version, narrowest, version_of, versions
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.wording import plural

DEFAULT_CONFIDENCE = 0.95
_NEGLIGIBLE = 0.05  # of the interval's width
HOW_TO_AUDIT = (
    "There is no estimate yet, because targeted reviews are not a random sample. To get one, answer audit cases: "
    'project.next(mode="audit") in Python, or `regild audit PROJECT --plan 300` and then `regild review PROJECT`.'
)


@dataclass(frozen=True)
class Count:
    best: int
    low: int
    high: int

    def __str__(self) -> str:
        return f"about {self.best:,} ({self.low:,} to {self.high:,})"


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Counts are units (documents or tokens) that are not excluded. Without an audit, what is not known is None."""

    remaining: int | None = None  # wrong labels in the file as it would be exported
    low: int | None = None
    high: int | None = None
    rate: float | None = None  # the same, as a share of `labelled`
    rate_low: float | None = None
    rate_high: float | None = None
    share_found: float | None = None  # of the wrong labels that were imported: gone, less any that the model added
    share_found_low: float | None = None
    share_found_high: float | None = None
    interval: IntervalKind | None = None
    confidence: float
    found: int  # imported labels that a reviewer changed
    labelled: int
    unreviewed: int  # labels with no answer, or one that is disputed or about an earlier text
    auto_corrected: int = 0  # of those, the ones that the model corrected
    model_fixed: Count | None = None  # of those, the ones that were wrong and are now right
    model_broke: Count | None = None  # and the ones that were right. The rest were wrong, and still are.
    changed_since: int = 0  # unreviewed labels that have changed, as by the model, since the draws were answered
    rubber_stamped: int = 0  # of `unreviewed`: answers that only took the suggestion, too many times in a row
    audited: int = 0  # draws that the interval rests on, and whose label is known
    unresolved: int = 0  # the others: skipped, disputed or passed over
    unsampled: int = 0  # unreviewed units that the last of those draws could not have been
    planned: int | None = None  # the size of the latest plan
    plan_left: int = 0
    message: str = HOW_TO_AUDIT
    target: TargetProgress | None = None


def estimate(workspace: Workspace, confidence: float) -> Estimate:
    ledger, draws, tail = workspace.ledger, DrawLog.of(workspace), (1 - confidence) / 2
    candidates, plan = versions(workspace), draws.latest_plan()
    standing = candidates[0]
    imported = version_of(workspace) if standing.made else standing
    result = Estimate(
        confidence=confidence,
        found=int(imported.known.found.sum()),
        labelled=int((ledger.active & (ledger.current != UNLABELLED)).sum()),
        unreviewed=int(imported.known.unknown.sum()),
        auto_corrected=int((ledger.active & ledger.auto_corrected).sum()),
        rubber_stamped=len(ledger.rubber_stamped()),
        planned=None if plan is None else len(draws.rounds[plan].units),
        plan_left=0 if plan is None else draws.plan_left(plan),
    )
    if not result.labelled:
        return replace(result, message="There are no labels yet, so there is nothing to estimate.")

    @cache
    def finding_at(tail: float) -> Finding | None:
        return narrowest(candidates, lambda version: bounds_of(version.sample, version.known, tail))

    shown = finding_at(tail)
    if shown is not None:
        result = _with_finding(result, shown)
    elif not unreviewed(ledger).any():
        waiting = plural(result.unreviewed, "label")
        result = replace(result, message=f'Nothing is left to audit, but "settle" or "recheck" still has {waiting}.')
    if shown is not None and standing.made:
        # The share rests on two counts, so each gets half of the risk.
        before, after = bounds_of(imported.sample, imported.known, tail / 2), finding_at(tail / 2)
        assert before is not None and after is not None
        result = _with_shares(result, before, after.bounds._replace(best=shown.bounds.best))
    if result.auto_corrected:
        fixed, broke = _model_outcomes(ledger, standing, tail)
        result = replace(result, model_fixed=fixed, model_broke=broke)
    target = target_progress(ledger, draws, candidates, imported, result.labelled, finding_at)
    return replace(result, message=_message(result) + _about_rubber_stamps(result.rubber_stamped), target=target)


def _model_outcomes(ledger: Ledger, standing: Version, tail: float) -> tuple[Count, Count] | tuple[None, None]:
    """How many of the model's standing corrections fixed an error, and how many brought one in."""
    agreed, put_back = ledger.current == standing.labels, ledger.current == ledger.given
    counts = [_model_share(ledger, standing, outcome, tail) for outcome in (agreed, put_back, ~agreed & ~put_back)]
    fixed, broke, _ = counts
    if not fixed or not broke or not (guessed := sum(count.best for count in counts if count)):
        return None, None  # the audit has drawn none of them
    # Each guess rises and falls with how many corrections the sample happened to hold, and their number is known.
    scale = int((ledger.active & ledger.auto_corrected).sum()) / guessed
    fixed, broke = (replace(one, best=min(max(round(one.best * scale), one.low), one.high)) for one in (fixed, broke))
    return fixed, broke


def _model_share(ledger: Ledger, standing: Version, outcome: Bools, tail: float) -> Count | None:
    """How many of the model's standing corrections would have this `outcome`, if they were answered."""
    corrected = np.zeros(len(outcome), bool)
    corrected[ledger.corrections.units] = True
    corrected &= (standing.labels != ledger.given) & ~ledger.partly_reviewed
    is_right = corrected & ledger.answered & outcome & ~standing.known.unknown
    known = Knowledge(is_right & ledger.active, standing.known.unknown & corrected, is_right & ~ledger.active)
    bounds = bounds_of(standing.sample, known, tail)
    return bounds and Count(*(min(count, int(ledger.auto_corrected.sum())) for count in bounds[:3]))


def _with_finding(counts: Estimate, finding: Finding) -> Estimate:
    bounds, version = finding
    if (sample := version.sample) is not None:
        used = sample.planned_units if bounds.kind == "fixed" else sample.units
        unresolved, unsampled = int(version.known.unknown[used].sum()), sample.unknown_out_of_frame(version.known)
        counts = replace(counts, audited=len(used) - unresolved, unresolved=unresolved, unsampled=unsampled)
    return replace(
        _with_shares(counts, None, bounds),
        remaining=bounds.best,
        low=bounds.low,
        high=bounds.high,
        rate=bounds.best / counts.labelled,
        rate_low=bounds.low / counts.labelled,
        rate_high=bounds.high / counts.labelled,
        interval=bounds.kind,
        changed_since=version.changed,
    )


def _with_shares(counts: Estimate, before: Bounds | None, after: Bounds) -> Estimate:
    """`before` is the unreviewed errors without the model's corrections, if there are any."""

    def gone(imported: int, remaining: int) -> float:
        return max(counts.found + imported - remaining, 0) / max(counts.found + imported, 1) if remaining else 1.0

    return replace(
        counts,
        share_found=gone((before or after).best, after.best),
        share_found_low=gone(before.low if before else after.high, after.high),
        share_found_high=gone(before.high if before else after.low, after.low),
    )


def _about_rubber_stamps(count: int) -> str:
    if not count:
        return ""
    return (
        f" {plural(count, 'answer')} took the model's suggestion time after time, as a script would, and may all be "
        'wrong. Look at them again in "recheck", or undo them and use auto-correction, which an audit does cover.'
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
    assert result.low is not None and result.high is not None
    span = f"{result.low:,} to {result.high:,}"
    basis = f"at {result.confidence * 100:g}% confidence, from {plural(result.audited, 'audit answer')}."
    sentences = [
        f"About {plural(result.remaining, 'wrong label')} ({percent(result.rate)}) "
        f"{'remains' if result.remaining == 1 else 'remain'}: from {span} {basis}",
        kind,
        *plan,
    ]
    if result.changed_since > _NEGLIGIBLE * (result.high - result.low):
        sentences[0] = (
            f"From {span} wrong labels remain, {basis} They put the count at about {result.remaining:,}, but "
            f"{plural(result.changed_since, 'unreviewed label')} changed since, and each may be an error "
            "more or fewer. Audit again to narrow it."
        )
    if result.model_fixed and result.model_broke:
        sentences.append(
            f"Of the model's {plural(result.auto_corrected, 'correction')}, {result.model_fixed} fixed an error, "
            f"and {result.model_broke} brought one in."
        )
    if result.unresolved:
        cases = plural(result.unresolved, "skipped, disputed or waiting audit case")
        sentences.append(f"The upper bound counts {cases} as wrong.")
    if result.unsampled:
        sentences.append(
            f"The upper bound counts as wrong {plural(result.unsampled, 'label')} that the audit has had no chance to "
            "draw: added, reopened or disputed ones. Audit or review more to narrow it."
        )
    return " ".join(sentences)
