"""Whether a batch's labels look wrong more often than those of the items before it."""

from dataclasses import dataclass

import numpy as np

from regild.arrays import Bools, Ints, highest
from regild.project.learn.predictions import judge_units
from regild.project.state.workspace import Workspace

_MOST_KNOWN, _MOST_JUDGED, _FEWEST_OLD = 2500, 1500, 40  # units
_FALSE_ALARMS = 0.005
_EXAMPLES = 5


@dataclass(frozen=True)
class BatchLabels:
    """Shares of labels that look wrong to a classifier which learnt from other, earlier items."""

    suspect_rate: float
    earlier_rate: float
    alarm: bool  # the batch's is higher than chance and its topics explain
    ids: list[str]  # of the most suspect


def batch_labels(workspace: Workspace, new: Bools, old: Bools) -> BatchLabels | None:
    """`new` and `old` are by item. None when either has too few labels."""
    from regild.models.label_noise.group_rates import group_rates  # these are slow to import
    from regild.models.label_noise.visible_errors import best_labels, compare, estimate

    pool, rng = workspace.pool, np.random.default_rng(0)
    earlier = np.flatnonzero(old[pool.rows] & pool.trainable)
    batch = rng.permutation(np.flatnonzero(new[pool.rows] & pool.active & (pool.current >= 0)))[:_MOST_JUDGED]
    if not len(batch) or len(earlier) < _FEWEST_OLD:
        return None
    aside = (rng.random(pool.groups.max() + 1) < 0.25)[pool.groups[earlier]]
    known, usual = rng.permutation(earlier[~aside])[:_MOST_KNOWN], rng.permutation(earlier[aside])[:_MOST_JUDGED]
    batch, usual = (_with_learnt_labels(workspace, units, known) for units in (batch, usual))
    if not len(batch) or not len(usual):
        return None
    units = np.concatenate([batch, usual])
    best = best_labels(judge_units(pool, units, np.sort(known)).probabilities)
    disputes = compare(*best, pool.space.matrix(pool.current[units]), pool.space.exclusive)
    in_batch = np.arange(len(units)) < len(batch)
    rates = group_rates(
        disputes, estimate(disputes, pool.space.exclusive), np.where(in_batch, 0, -1), pool.groups[units]
    )
    worst = workspace.items(rows := pool.rows[units[highest(disputes.gap, _EXAMPLES, in_batch & disputes.disputed)]])
    return BatchLabels(
        float(rates.rate[0]),
        float(rates.others[0]),
        bool(rates.p_values[0] < _FALSE_ALARMS),
        [str(worst[row].id) for row in dict.fromkeys(rows.tolist())],
    )


def _with_learnt_labels(workspace: Workspace, units: Ints, known: Ints) -> Ints:
    """A label that the classifier never saw may be a new topic's, and it cannot judge that."""
    space, codes = workspace.pool.space, workspace.pool.current
    return units[np.flatnonzero(space.matrix(codes[units]) @ (space.counts(codes[known]) == 0) == 0)]
