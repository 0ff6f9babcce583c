"""Methods that rank every unit at once, and rank again after a round of answers."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import UNLABELLED, set_in_words
from regild.methods.base import Assessment, Method, Reason
from regild.methods.pool import Pool
from regild.methods.snapshot import Snapshot, usable_codes
from regild.models.targets import Labels, is_multi_label, predicted, support

ROUND = 20  # answers between refits, as in Ménard and Mougeot's protocol
SMALLEST_BATCH = 5  # a request for fewer is someone's next case, and not a batch to retrain after
LARGEST_BATCH = 2_000  # past this, a batch method's picks follow its scores


@dataclass
class Ranking:
    """Each array has one row for each of `units`. Other units come last."""

    units: Ints
    scores: Floats
    flags: Bools | None = None  # a flagger's decisions
    suggestions: Labels | None = None
    confidences: Floats | None = None
    reason: Callable[[int], Reason | None] | None = None  # by row

    def suggest(self, probabilities: Floats, multi_label: bool) -> "Ranking":
        self.suggestions = predicted(probabilities, multi_label)
        self.confidences = support(probabilities, self.suggestions)
        return self


def flagged(units: Ints, flags: Bools, scores: Floats) -> Ranking:
    """Flags score above one half and the rest below, each in the order of `scores`, which lie between 0 and 1."""
    return Ranking(units, np.where(flags, 0.51, 0) + 0.49 * scores.astype(float), flags)


def lots(state: Snapshot) -> Floats:
    """A seeded random number for each unit, the same for every method."""
    return np.random.default_rng([state.seed, len(state.codes)]).random(len(state.codes))


def at_random(state: Snapshot, why: str) -> Ranking:
    return Ranking(np.arange(len(state.codes)), lots(state), reason=lambda _row: Reason(why))


class Round:
    """A ranking, spread over all units."""

    def __init__(self, state: Snapshot, ranking: Ranking) -> None:
        self.state, self.ranking = state, ranking
        self.rows = np.full(len(state.codes), -1)
        self.rows[ranking.units] = np.arange(len(ranking.units))
        self.scores = np.full(len(state.codes), float(ranking.scores.min(initial=0)))
        self.scores[ranking.units] = ranking.scores
        self.batch: Ints = np.zeros(0, np.intp)

    @cached_property
    def order(self) -> Ints:
        return np.lexsort((lots(self.state), self.rows < 0, -self.scores))


class Ranker(Method):
    """Subclasses give `rank`. Between refits, a pick is a look-up."""

    follows_batches = False  # a batch that is smaller than a round also ends one

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        self._round: Round | None = None
        self._refitting = False

    @abstractmethod
    def rank(self, state: Snapshot) -> Ranking:
        """It may run on another thread, so it reads labels from `state` alone."""

    def round_size(self, state: Snapshot) -> float:
        """How many answers after `state` call for a new ranking."""
        return np.inf

    def pick(self, count: int, available: Bools) -> Ints:
        order = self._current(available, count).order
        return order[available[order]][:count]

    def assess(self, units: Ints) -> Assessment:
        current = self._current()
        ranking, rows = current.ranking, current.rows[units]
        suggestions, confidences, known = np.full(len(units), UNLABELLED), np.full(len(units), np.nan), rows >= 0
        if ranking.suggestions is not None:
            suggestions[known] = self._encode(ranking.suggestions[rows[known]])
        if ranking.confidences is not None:
            confidences[known] = ranking.confidences[rows[known]]
        return Assessment(current.scores[units], suggestions, confidences)

    def explain(self, units: Ints) -> list[list[Reason]]:
        current = self._current()
        give = current.ranking.reason
        reasons = (give(row) if give and row >= 0 else None for row in current.rows[units].tolist())
        return [[reason] if reason else [] for reason in reasons]

    def flags(self, among: Bools) -> Bools | None:
        """Which units of `among` are flagged, or None for a method that only scores."""
        ranking = self._current(among).ranking
        if ranking.flags is None:
            return None
        flags = np.zeros(len(among), bool)
        flags[ranking.units] = ranking.flags
        return flags & among

    def words(self, labels: Labels, row: int) -> str:
        """One row of labels, for a reason."""
        names = self.pool.space.names
        columns = np.flatnonzero(labels[row]) if is_multi_label(labels) else [labels[row]]
        return set_in_words(sorted(names[column] for column in columns))

    def _current(self, wanted: Bools | Ints | None = None, asked: int = 1) -> Round:
        """The current round. It is made anew at once if it saw other labels than the `wanted` units now have."""
        last = self._round
        if last is None or last.state.model != self.pool.model or self._misjudges(last, wanted):
            self._refit(Snapshot(self.pool))
        elif self._is_due(last, asked) and not self._refitting:
            self._refitting, state = True, Snapshot(self.pool)
            if self.pool.background:
                self.pool.background(lambda: self._refit(state))
            else:
                self._refit(state)
        assert self._round is not None
        return self._round

    def _is_batch(self, asked: int) -> bool:
        return self.follows_batches and asked >= SMALLEST_BATCH

    def _is_due(self, last: Round, asked: int) -> bool:
        answers = len(self.pool.changes) - last.state.changes
        return answers >= self.round_size(last.state) or (self._is_batch(asked) and answers >= asked)

    def _misjudges(self, last: Round, wanted: Bools | Ints | None) -> bool:
        return wanted is not None and bool((usable_codes(self.pool) != last.state.codes)[wanted].any())

    def _refit(self, state: Snapshot) -> None:
        try:
            made = Round(state, self.rank(state))
            if self._round is None or self._round.state.changes <= state.changes:
                self._round = made
        finally:
            self._refitting = False

    def _encode(self, labels: Labels) -> Ints:
        if not is_multi_label(labels):
            return labels
        return np.array([self.pool.space.code_of_columns(row.nonzero()[0]) for row in labels], np.intp)


class BatchRanker(Ranker):
    """Chooses units as a varied batch. One who asks for a case at a time is served from a batch of a round's size."""

    @abstractmethod
    def choose(self, state: Snapshot, candidates: Ints, count: int) -> Ints | None:
        """`count` places in `candidates`, which are more than that. None leaves the choice to the scores."""

    def pick(self, count: int, available: Bools) -> Ints:
        current = self._current(available, count)
        batch, candidates = current.batch[available[current.batch]], np.flatnonzero(available)
        size = min(count if self._is_batch(count) else max(count, ROUND), LARGEST_BATCH)
        if len(batch) < min(count, size) and size < len(candidates):
            places = self.choose(current.state, candidates, size)
            batch = current.batch = batch if places is None else candidates[places]
        if len(batch) >= count:
            return batch[:count]
        rest = available.copy()
        rest[batch] = False
        return np.concatenate([batch, current.order[rest[current.order]]])[:count]


def growing_round(known: int) -> int:
    """The first few answers each change much, so rounds double until they reach their full size."""
    return min(max(known, 1), ROUND)
