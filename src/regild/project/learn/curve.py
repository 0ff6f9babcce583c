"""The learning curve: how the classifier does on the holdout, with the labels it had at several points."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from regild.progress import step
from regild.project.learn.predictions import judge_units
from regild.project.modes.holdout import sample
from regild.project.state.workspace import Workspace
from regild.wording import plural

if TYPE_CHECKING:
    from regild.models.classifier.scores import Resampled

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)  # of the labels
_FEWEST_LABELS, _FEWEST_TO_JUDGE = 10, 40
_WORTHWHILE, _RULED_OUT = 0.01, 0.03  # gains in micro-F1 from doubling the labels
_MAY_WAIT = 0.03  # of the holdout: a few skipped cases, or the rest of a sentence
_WIDEST = 0.15  # the interval of a micro-F1 that can be said to have levelled


@dataclass(frozen=True)
class Interval:
    """A measure and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class CurvePoint:
    labels: int  # how many the classifier learnt from
    accuracy: Interval  # the share of units whose whole label is right
    micro_f1: Interval
    macro_f1: Interval


@dataclass(frozen=True)
class LabelScore:
    support: int  # holdout units with this label
    precision: Interval
    recall: Interval
    f1: Interval


@dataclass(frozen=True)
class LearningCurve:
    statement: str
    holdout: int = 0  # units
    levelled: bool = False  # more labels have stopped helping
    points: list[CurvePoint] = field(default_factory=list)
    per_label: dict[str, LabelScore] = field(default_factory=dict)  # at the last point


def learning_curve(workspace: Workspace) -> LearningCurve:
    """Call it inside `synced`. Each point is trained afresh, on the earliest labels as they now stand."""
    (test, waiting), noun = sample(workspace), workspace.task.noun
    if not len(test):
        return LearningCurve("There is no holdout yet. Label some random items (mode 'holdout') to get a curve.")
    from regild.methods.snapshot import Snapshot  # these are slow to import
    from regild.methods.trainer import oldest_first
    from regild.models.classifier.scores import Resampled, gain, interval

    pool, state = workspace.pool, Snapshot(workspace.pool)
    # A near copy of a test item can have been added and labelled since the last draw.
    order = oldest_first(state, state.labelled[~np.isin(pool.families[state.labelled], pool.families[test])])
    if not len(order) or not state.width:
        return LearningCurve("Every label is in the holdout, so the classifier has none to learn from.", len(test))
    truth, total = state.decode(pool.current[test]), len(order)
    sizes = sorted({size for share in _SHARES if (size := int(share * total)) >= min(_FEWEST_LABELS, total)})
    scores: dict[int, Resampled] = {}
    with step("Drawing the learning curve", len(sizes)) as advance:
        for size in sizes:
            guesses = judge_units(pool, test, None if size == len(state.labelled) else np.sort(order[:size])).labels
            scores[size] = Resampled.of(truth, guesses, pool.rows[test], state.width)
            advance(1)
    points = [
        CurvePoint(
            size, *(Interval(*interval(one, len(test))) for one in (each.accuracy, each.micro_f1, each.macro_f1))
        )
        for size, each in scores.items()
    ]
    last, levelled, fair = points[-1].micro_f1, False, waiting <= _MAY_WAIT * len(test)
    statement = (
        f"Micro-F1 is {last.value:.1%} ({last.low:.1%} to {last.high:.1%}) on {plural(len(test), f'held-out {noun}')}. "
    )
    if total < _FEWEST_TO_JUDGE:
        statement += "It is too early to say how much more labels would help."
    else:
        change = Interval(*gain(scores[total // 2].micro_f1, scores[total].micro_f1, len(test)))
        levelled, trend = _trend(change, last, total, fair=fair)
        statement += trend
    if not fair:
        statement += f" The holdout is not a fair sample of the corpus until it has {plural(waiting, 'more answer')}."
    return LearningCurve(statement, len(test), levelled, points, _per_label(scores[total], pool.space.names))


def _trend(gain: Interval, score: Interval, total: int, *, fair: bool) -> tuple[bool, str]:
    value, low, high = gain.value, gain.low, gain.high
    change = (
        f"going from {total // 2:,} labels to {total:,} changed it by {100 * value:+.1f} points "
        f"({100 * low:+.1f} to {100 * high:+.1f})."
    )
    if not fair:
        return False, f"It cannot yet say whether more labels still help: {change}"
    # On a small holdout, a chance loss would rule out a gain while the score itself is hardly known.
    precise = high - low <= 2 * _RULED_OUT and score.high - score.low <= _WIDEST
    if value < _WORTHWHILE and high < _RULED_OUT and precise:
        return True, f"More labels have stopped helping: {change}"
    if low > 0:
        return False, f"More labels are still helping: {change}"
    return False, f"The holdout is too small to say whether more labels still help: {change}"


def _per_label(scores: Resampled, names: list[str]) -> dict[str, LabelScore]:
    from regild.models.classifier.scores import interval, ratio

    found = {}
    for column in np.flatnonzero(scores.claimed[0] + scores.actual[0]).tolist():
        hits, claimed, actual = (counts[:, column] for counts in (scores.hits, scores.claimed, scores.actual))
        found[names[column]] = LabelScore(
            int(actual[0]),
            Interval(*interval(ratio(hits, claimed), claimed[0])),
            Interval(*interval(ratio(hits, actual), actual[0])),
            Interval(*interval(ratio(2 * hits, claimed + actual), claimed[0] + actual[0] - hits[0])),
        )
    return dict(sorted(found.items()))
