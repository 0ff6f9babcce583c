"""Keeps a learner in step with a pool's answers, and keeps a shortlist of the units most worth a look."""

import threading
from bisect import bisect
from collections.abc import Callable

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.methods.pool import Pool
from regild.methods.reannotation.noise_models import final_learner, provisional_learner
from regild.models.label_noise.model import NoiseModel
from regild.parallel import map_threads

_CHUNK = 4096
_VARIETY, _LARGEST_VARIED_BATCH = 10, 20  # a small batch is drawn from this many times its size
_RELATED_ANSWERS = 40  # the newest answers, whose related units join the shortlist


class Shortlist:
    """Scoring every unit is slow, so it happens at checkpoints, which fall at fixed numbers of answers.

    Between them only the shortlist is scored. So the same answers give the same order, and do so after reopening
    too unless the corpus is larger than the learner's `scan_size`.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._answers: dict[int, int] = {}  # unit -> code, oldest first
        self._read = 0  # of pool.changes
        self._working = threading.Lock()  # held while a checkpoint runs
        self._upgrade: NoiseModel | None = None
        provisional = provisional_learner(pool) if pool.background else None
        self._adopt(provisional or final_learner(pool))
        if provisional and pool.background:
            pool.background(lambda: setattr(self, "_upgrade", final_learner(pool)))

    @classmethod
    def of(cls, pool: Pool) -> "Shortlist":
        """The pool's one shortlist, up to date with its answers."""
        shortlist = pool.cached(cls)
        shortlist._catch_up()
        return shortlist

    @property
    def is_rough(self) -> bool:
        """Whether there are too many documents to score them all with what the answers have taught."""
        return not self.pool.features.tokenised and len(self.pool) > self.learner.scan_size

    def last_priorities(self, units: Ints) -> Floats:
        """As each unit was last scored, which may be several checkpoints ago."""
        return self._scan[0][units]

    def best(self, count: int, available: Bools) -> Ints:
        priorities, shortlist = self._scan
        recent = self.learner.answers[max(self._checkpoint, len(self.learner.answers) - _RELATED_ANSWERS) :]
        units = np.unique(np.concatenate([shortlist, *(self.learner.related(*answer) for answer in recent)]))
        units = units[available[units]]
        if available[shortlist].sum() < 2 * count + self.learner.shortlist_size // 4:
            units = np.union1d(units, highest(priorities, 2 * count + self.learner.shortlist_size, available))
        units = units[highest(in_chunks(self.learner.priority, units), _VARIETY * count)]
        repeats = np.ones(len(units), bool)
        repeats[np.unique(self.learner.kinds(units), return_index=True)[1]] = count > _LARGEST_VARIED_BATCH
        return units[np.argsort(repeats, kind="stable")[:count]]

    def _adopt(self, learner: NoiseModel) -> None:
        self.learner = learner
        self._checkpoints = [0]
        self._checkpoint = -1  # how many answers the last one had; -1 when it must be redone
        self._scan: tuple[Floats, Ints] = np.zeros(0), np.zeros(0, int)
        if self.is_rough and self.pool.changes:  # scoring everything is far quicker before the answers are learnt
            labelled = self.pool.given >= 0
            priorities = np.where(labelled, in_chunks(learner.priority, np.arange(len(labelled)), True), -np.inf)
            self._scan = priorities, highest(priorities, learner.shortlist_size, labelled & ~self.pool.answered)

    def _catch_up(self) -> None:
        pool, changed = self.pool, self.pool.changes[self._read :]
        self._read += len(changed)
        if self._upgrade and not self._working.locked():
            self._adopt(self._upgrade)
            self._upgrade = None
        elif not changed and self._checkpoint >= 0:
            return
        for unit in changed:
            if pool.answered[unit] and pool.active[unit] and not pool.held_out[unit] and pool.current[unit] >= 0:
                self._answers[unit] = int(pool.current[unit])
            else:
                self._answers.pop(unit, None)
        learner, answers = self.learner, list(self._answers.items())
        agreed = len(learner.answers)
        if learner.answers != answers[:agreed]:
            agreed = next(place for place, old in enumerate(learner.answers) if answers[place : place + 1] != [old])
        while self._checkpoints[-1] <= len(answers):
            self._checkpoints.append(self._checkpoints[-1] + learner.interval(self._checkpoints[-1]))
        due = self._checkpoints[bisect(self._checkpoints, len(answers)) - 1]
        if agreed < self._checkpoint:
            self._checkpoint = -1
        if due != self._checkpoint and self._working.acquire(blocking=False):
            learner.rewind(min(agreed, due))
            learner.learn(answers[len(learner.answers) : due])
            agreed = self._checkpoint = due
            if pool.background and len(self._scan[0]):
                learner.learn(answers[due:])
                pool.background(lambda: self._run_checkpoint(answers[:due]))
                return
            self._run_checkpoint(answers[:due])
        learner.rewind(agreed)
        learner.learn(answers[agreed:])

    def _run_checkpoint(self, answers: list[tuple[int, int]]) -> None:
        try:
            self.learner.refit(answers)
            waiting = self.pool.given >= 0
            waiting[[unit for unit, _ in answers]] = False
            priorities, half = self._scan[0].copy(), self.learner.scan_size // 2
            if not len(priorities):
                priorities = np.full(len(waiting), -np.inf, np.float32)
            elif len(waiting) > 2 * half:  # too many to score again: take the best, and the rest in turn
                turns = len(waiting) // half
                chosen = np.arange(len(waiting)) % turns == bisect(self._checkpoints, len(answers)) % turns
                chosen[highest(priorities, half, waiting)] = True
                waiting &= chosen
            # Beside a server's requests, it leaves the other cores to them.
            on_all_cores = not (self.pool.background and len(self._scan[0]))
            priorities[waiting] = in_chunks(self.learner.priority, np.flatnonzero(waiting), on_all_cores)
            size = self.learner.shortlist_size + self.learner.interval(len(answers))
            self._scan = priorities, highest(priorities, size, waiting)
        except BaseException:
            self._checkpoint = -1
            raise
        finally:
            self._working.release()


def in_chunks(score: Callable[[Ints], Floats], units: Ints, on_all_cores: bool = False) -> Floats:
    """Score any number of units in bounded memory."""
    chunks = [units[start : start + _CHUNK] for start in range(0, len(units) or 1, _CHUNK)]
    scores = map_threads(score, chunks) if on_all_cores and len(chunks) > 1 else map(score, chunks)
    return np.concatenate(list(scores), axis=-1)
