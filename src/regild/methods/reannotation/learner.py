"""Keeps the label-noise model in step with a pool's answers."""

from __future__ import annotations

import threading
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from xxhash import xxh3_64

from regild.arrays import Bools, Floats, Ints
from regild.features.cache import Arrays
from regild.methods.pool import Pool
from regild.methods.reannotation.document_setup import DocumentSetup
from regild.methods.reannotation.setup import Setup
from regild.methods.reannotation.token_setup import TokenSetup
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.fit import Fit
from regild.models.label_noise.model import ALL, GENERATION, MOST_RECENT, Answers, NoiseModel
from regild.models.label_noise.posterior import Posterior
from regild.models.label_noise.similarity import Weights
from regild.parallel import map_threads

MODERATION = 0.88  # the most probable weights are surer than an average over all the plausible ones
_CHUNK = 4096
_DEEPEST = 50  # generations to go back in search of a saved one, before starting from the first
_FIRST_INTERVAL, _GROWTH = 10, 0.2

# What a method works out over the whole corpus at each checkpoint, from what it worked out at an earlier one.
Scan: TypeAlias = Callable[["Checkpoint", Arrays | None], Arrays]


class Recent(NamedTuple):
    """What the answers since a checkpoint add to it."""

    units: Ints
    process: Weights


@dataclass
class Checkpoint:
    """The model, fitted to some first answers."""

    setup: Setup
    model: NoiseModel
    answers: Answers
    fit: Fit
    number: int = 0
    on_all_cores: bool = True
    scans: dict[Scan, Arrays] = field(default_factory=dict)

    def posterior(self, units: Ints, recent: Recent | None = None) -> tuple[CandidateLabels, Posterior]:
        """Each unit's own answer is left out."""
        model, fit = self.model, self.fit
        reading = model.read(units, ALL if recent else len(self.answers))
        logits = model.logits(reading, fit)
        if recent:
            logits += model.carried(reading, recent.process) * ~np.isin(units, recent.units)[:, None]
        if len(own := np.flatnonzero(self._is_fitted[units])):
            pulls = fit.pulls[[fit.places[unit] for unit in units[own].tolist()]]
            logits[own] -= model.focus.aligned(pulls, units[own], reading.candidates.labels[own])
        return reading.candidates, model.posterior(logits * MODERATION, reading.candidates, fit)

    def waiting(self) -> Bools:
        """The labelled units that these answers do not cover."""
        waiting: Bools = (self.setup.pool.given >= 0) & ~self._is_fitted
        return waiting

    def over(self, units: Ints, score: Callable[[Ints], Floats]) -> Floats:
        return in_chunks(score, units, self.on_all_cores)

    @cached_property
    def _is_fitted(self) -> Bools:
        fitted = np.zeros(len(self.setup.pool), bool)
        fitted[self.fit.units] = True
        return fitted


class Learner:
    """Fitting and scoring every unit is slow, so it happens at checkpoints, which fall at fixed numbers of answers.

    Between them, a small fit to the latest answers is added. So the same answers give the same order.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.answers: Answers = []
        self._by_unit: dict[int, int] = {}
        self._read = 0  # of pool.changes
        self._working = threading.Lock()  # held while a checkpoint is made
        self._upgrade: Checkpoint | None = None  # the final model, until it replaces a provisional one
        self._upgrade_failed = False
        self._latest: Checkpoint | None = None
        self._recent: Recent | None = None
        self._recent_of: tuple[Checkpoint | None, Answers] = None, []
        self._kind = kind = TokenSetup if pool.features.tokenised else DocumentSetup
        provisional = pool.background is not None and not kind.is_quick(pool)
        self._adopt(_untaught(kind(pool, provisional)))
        if provisional and pool.background:
            pool.background(self._make_upgrade)

    @classmethod
    def of(cls, pool: Pool) -> Learner:
        """The pool's one learner, up to date with its answers."""
        learner = pool.cached(cls)
        learner._catch_up()
        return learner

    @property
    def setup(self) -> Setup:
        return self.checkpoint.setup

    @property
    def recent_answers(self) -> Answers:
        return self.answers[self._agreed(self.checkpoint.answers) :]

    def posterior(self, units: Ints) -> tuple[CandidateLabels, Posterior]:
        """Given all the answers but each unit's own."""
        checkpoint = self.checkpoint
        if self._recent_of[0] is not checkpoint or self._recent_of[1] is not self.answers:
            answers, self._recent = self.answers[self._agreed(checkpoint.answers) :][-MOST_RECENT:], None
            if answers:
                self._recent = Recent(np.array(answers)[:, 0], checkpoint.model.recent(checkpoint.fit, answers))
            self._recent_of = checkpoint, self.answers
        return checkpoint.posterior(units, self._recent)

    def scan(self, make: Scan) -> Arrays:
        """As of the checkpoint. A server goes on making it at every later one, before that one takes effect."""
        return self._scan(self.checkpoint, make)

    def latest(self) -> Checkpoint:
        """A fit to every answer. It leaves the checkpoints, and so the order of the queues, as they are.

        A server asks it of a pool that has no background (`Workspace.aside`), so that it is never provisional.
        """
        for known in (self.checkpoint, self._latest):
            if known and known.answers == self.answers and known.model is self.checkpoint.model:
                return known
        self._latest = Checkpoint(self.setup, self.checkpoint.model, self.answers, self._fit(self.answers, "latest"))
        return self._latest

    def _make_upgrade(self) -> None:
        try:
            self._upgrade = _untaught(self._kind(self.pool))
        except Exception:
            self._upgrade_failed = True
            raise

    def _adopt(self, checkpoint: Checkpoint) -> None:
        """Start again with another setup. No checkpoint may be under way."""
        self.checkpoint, self._upgrade = checkpoint, None
        self._counts = [0]  # of answers, at each checkpoint
        self._generation = checkpoint  # the fit to the whole generations
        self._earlier_scans: dict[Scan, Arrays] = {}
        self._noticed: Answers = []  # by this setup
        self._stale = True

    def _catch_up(self) -> None:
        pool, changed = self.pool, self.pool.changes[self._read :]
        self._read += len(changed)
        if self._upgrade and not self._working.locked():
            self._adopt(self._upgrade)
        if not changed and not self._stale:
            return
        units = np.array(changed, int)
        codes = np.where(pool.answered[units] & pool.active[units] & ~pool.held_out[units], pool.current[units], -1)
        for unit, code in zip(changed, codes.tolist(), strict=True):
            if code >= 0:
                self._by_unit[unit] = code
            else:
                self._by_unit.pop(unit, None)
        if changed:  # `posterior` fits the recent answers again for each new list
            self.answers = list(self._by_unit.items())
        earlier, self._noticed = self._noticed, self.answers
        agreed = self._agreed(earlier)
        self.setup.answer_places[[unit for unit, _ in earlier[agreed:]]] = ALL
        units, codes = np.array(self.answers[agreed:], int).reshape(-1, 2).T
        self.setup.answer_places[units] = np.arange(agreed, len(self.answers))
        self.setup.focus.notice(units, codes)
        while (last := self._counts[-1]) <= len(self.answers):
            least = min(last // 2, self.setup.interval())
            self._counts.append(last + min(MOST_RECENT, max(_FIRST_INTERVAL + int(_GROWTH * min(last, 200)), least)))
        number = bisect(self._counts, len(self.answers)) - 1
        due = self.answers[: self._counts[number]]
        self._stale = due != self.checkpoint.answers
        if self._stale and self._working.acquire(blocking=False):
            if self._upgrade_failed and pool.background:  # once a checkpoint, since it is slow and may fail again
                self._upgrade_failed = False
                pool.background(self._make_upgrade)
            if pool.background and self.checkpoint.scans:
                pool.background(lambda: self._advance(due, number, list(self.checkpoint.scans)))
            else:
                self._advance(due, number, [])

    def _advance(self, answers: Answers, number: int, scans: list[Scan]) -> None:
        try:
            self._earlier_scans |= self.checkpoint.scans
            # Beside a server's requests, it leaves the other cores to them.
            checkpoint = Checkpoint(
                self.setup, self.checkpoint.model, answers, self._fit(answers, "fit"), number, not scans
            )
            for make in scans:
                self._scan(checkpoint, make)
            self.checkpoint = checkpoint
        finally:
            self._working.release()

    def _fit(self, answers: Answers, slot: str, depth: int = 0) -> Fit:
        model = self.checkpoint.model
        if not answers:
            return model.untaught
        if self._generation.answers == answers:
            return self._generation.fit

        def compute(_saved: Arrays | None = None) -> Arrays:
            whole = answers[: (len(answers) - 1) // GENERATION * GENERATION]
            for end in range(GENERATION, len(whole), GENERATION) if depth == _DEEPEST else ():
                fit = self._fit(whole[:end], "generation", depth + 1)
                self._generation = Checkpoint(self.setup, model, whole[:end], fit)
            earlier = self._fit(whole, "generation", depth + 1)
            self._generation = Checkpoint(self.setup, model, whole, earlier)
            return model.extend(earlier, answers[len(whole) :]).to_arrays()

        arrays = self._saved(slot, answers, compute)
        return Fit.from_arrays(arrays, partial(self.setup.ngrams, arrays["units"]))

    def _scan(self, checkpoint: Checkpoint, make: Scan) -> Arrays:
        if make not in checkpoint.scans:
            earlier = self._earlier_scans.get(make)
            checkpoint.scans[make] = self._saved(
                make.__name__, checkpoint.answers, lambda saved: make(checkpoint, earlier or saved)
            )
        return checkpoint.scans[make]

    def _saved(self, slot: str, answers: Answers, compute: Callable[[Arrays | None], Arrays]) -> Arrays:
        """The latest of its kind is kept on disk, so that reopening need not work it out again."""
        setup, cache = self.setup, self.pool.cached_arrays
        if setup.name is None:
            return compute(None)
        # Labels that only answers use get their codes in the order of the log, undone answers included.
        sets = [self.pool.space.sets[code] for code in sorted({code for _, code in answers})]
        signals = [signal.name for signal in self.checkpoint.model.signals]
        key = xxh3_64(np.array(answers).tobytes() + repr((sets, list(setup.focus.places), signals)).encode()).digest()
        name = f"{slot}-{setup.name}"
        # Copies, since Windows cannot replace a file that is mapped.
        found = {part: array.copy() for part, array in (cache.load(name) or {}).items()}
        if not found or found["key"].tobytes() != key:
            found = compute(found or None)
            cache.save(name, found | {"key": np.frombuffer(key, np.uint8)})
        return found

    def _agreed(self, earlier: Answers) -> int:
        """How many of the first answers are still these."""
        if earlier == self.answers[: len(earlier)]:
            return len(earlier)
        return next(place for place, old in enumerate(earlier) if self.answers[place : place + 1] != [old])


def _untaught(setup: Setup) -> Checkpoint:
    model = setup.build()
    return Checkpoint(setup, model, [], model.untaught)


def in_chunks(score: Callable[[Ints], Floats], units: Ints, on_all_cores: bool = False) -> Floats:
    """Score any number of units in bounded memory."""
    first, *rest = (units[start : start + _CHUNK] for start in range(0, len(units) or 1, _CHUNK))
    # The first goes alone, since it fills the caches that the others use.
    return np.concatenate([score(first), *(map_threads if on_all_cores else map)(score, rest)], axis=-1)
