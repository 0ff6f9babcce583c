"""The default order for teaching: the answers that most reduce the errors left after auto-correction.

An answer removes its own unit's error, if the model's label is wrong. It also moves the margin between the two
likeliest labels of every similar unit, which pays where that margin is narrow. Both gains are counted in errors.
"""

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.features.cache import Arrays
from regild.methods.reannotation.default import ErrorRanker
from regild.methods.reannotation.learner import Checkpoint, Learner
from regild.methods.registry import DEFAULT, register
from regild.models.label_noise.prior import NONE
from regild.models.label_noise.uncertainty import Uncertainty

TARGETS, CANDIDATES = 1200, 500  # units that stand for the corpus, and that are considered for review
CARRY = 1.5  # how much the gain on similar units counts, beside the gain on the unit itself
_FIRST_PLANNED, _PLANNED, _MOST_PLANNED = 30, 110, 500  # more than fit between checkpoints


@register(DEFAULT, mode="teach", kind="ranker", summary="The answers that most improve the model's corrections.")
class ExpectedErrorReduction(ErrorRanker):
    def pick(self, count: int, available: Bools) -> Ints:
        learner = Learner.of(self.pool)
        scan = learner.scan(lessons)
        plan = scan["plan"][available[scan["plan"]]]
        if len(plan) < count:
            plan = _plan(learner.checkpoint, scan, available, int(np.clip(count, _PLANNED, _MOST_PLANNED)))
            scan["plan"] = np.append(plan, scan["plan"][~np.isin(scan["plan"], plan)])
        if len(plan) < count:
            rest = available.copy()
            rest[plan] = False
            plan = np.append(plan, super().pick(count - len(plan), rest))
        return plan[:count]


def lessons(checkpoint: Checkpoint, _earlier: Arrays | None) -> Arrays:
    """The chances of each unit's two likeliest labels, in a sample if the corpus is very large, and what to ask."""
    pool, waiting = checkpoint.setup.pool, checkpoint.waiting()
    units = np.flatnonzero(waiting & pool.first_active)
    stride = 1 + len(units) // checkpoint.setup.scan_size
    units = units[checkpoint.number % stride :: stride]
    chances = checkpoint.over(units, lambda chunk: _two_best(checkpoint, chunk)[1]).astype(np.float32)
    scan: Arrays = {"units": units, "chances": chances, "stride": np.array([stride])}
    return scan | {
        "plan": _plan(checkpoint, scan, waiting, min(_PLANNED, _FIRST_PLANNED + len(checkpoint.answers) // 4))
    }


def _two_best(checkpoint: Checkpoint, units: Ints) -> tuple[Floats, Floats]:
    """The direction from the second likeliest label to the likeliest, and the chance of each."""
    candidates, posterior = checkpoint.posterior(units)
    if not candidates.labels.size:
        return candidates.given, np.ones((2, len(units)))
    usable = candidates.labels != NONE
    best = posterior.best(usable)
    second = posterior.best_other(best, usable).astype(np.float32)
    return best - second, np.stack([posterior.of(best), posterior.of(second)]).clip(1e-12)


def _plan(checkpoint: Checkpoint, scan: Arrays, available: Bools, count: int) -> Ints:
    """Each pick is the best one given that the earlier picks will have been answered."""
    units, (best, second), pool = scan["units"], scan["chances"], checkpoint.setup.pool
    rng, error = np.random.default_rng([pool.seed, len(checkpoint.answers)]), (1 - best).clip(1e-9).astype(float)
    drawn = highest(error / rng.exponential(size=len(units)), max(CANDIDATES, 2 * count), available[units])
    asked = np.union1d(drawn, highest(error, _FIRST_PLANNED + count // 4, available[units]))
    if not len(asked):
        return units[:0]
    # A shift in a margin changes the decision in proportion to how narrow the margin is.
    narrow = (second / best).astype(float)
    targets, shares = _weighted_sample(narrow, TARGETS, rng)
    stakes = (CARRY / 8 * scan["stride"] * shares * (best + second)[targets] * narrow[targets]).astype(np.float32)

    uncertainty = Uncertainty(checkpoint.model, checkpoint.fit)
    moved, moving = (uncertainty.project(units[own], _two_best(checkpoint, units[own])[0]) for own in (targets, asked))
    reach = uncertainty.covariance(moved, moving) * (targets[:, None] != asked)
    shared = uncertainty.covariance(moving, moving)
    noise = (1 / best + 1 / second)[asked]
    starts = pool.cases[units[asked]]
    costs = pool.cases.searchsorted(starts, "right") - starts  # an entity is reviewed whole
    own, picks = error[asked].copy(), list[int]()
    reach *= np.sqrt(stakes)[:, None]
    for _ in range(min(count, len(asked))):
        spreads = shared.diagonal().clip(0) + noise
        picks.append(pick := int(np.argmax(own + np.einsum("ij,ij->j", reach, reach) / spreads / costs)))
        step = (shared[pick] / spreads[pick]).astype(np.float32)
        reach -= np.outer(reach[:, pick], step)
        shared -= np.outer(shared[:, pick], step)
        own[pick] = -np.inf
    return np.asarray(units[asked[picks]])


def _weighted_sample(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Places drawn without replacement in proportion to their weights, and how many places each stands for."""
    if len(weights) <= size:
        return np.arange(len(weights)), np.ones(len(weights))
    keys = weights / rng.exponential(size=len(weights))
    drawn = highest(keys, size + 1)
    return drawn[:-1], -1 / np.expm1(-weights[drawn[:-1]] / keys[drawn[-1]])
