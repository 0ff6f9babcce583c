"""Reasons to doubt a label that a person can check."""

from collections import Counter
from functools import cached_property

import numpy as np

from regild.arrays import Ints
from regild.corpus.iob import invalid_positions
from regild.corpus.labels import UNLABELLED
from regild.methods.base import Reason
from regild.methods.pool import Pool
from regild.methods.reannotation.learner import Learner

_SHOWN = 3  # units that one reason points to
_SMALL_CLASS = 2
_CORRECTIONS_SEARCHED = 200  # the newest, of those with the same imported label
_MOST_SEARCHES = 200  # when more units are explained at once, only their nearest neighbours are searched
_COPIES_SEARCHED = 200
_LEAST_WEIGHT = 0.2  # a signal that the answers have brought to nothing is no reason


class Reasons:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._noun = "token" if pool.features.tokenised else "item"

    def explain(self, learner: Learner, units: Ints) -> list[list[Reason]]:
        pool = self.pool
        answered = np.fromiter((unit for unit, _ in learner.answers), int)
        histories = {code: self._history(answered, code) for code in np.unique(pool.given[units]).tolist()}
        invalid = self._invalid(units)
        neighbours = learner.setup.prior.neighbours[units]
        neighbours = np.where(pool.active[neighbours] & (pool.current[neighbours] >= 0), neighbours, -1)
        weights = zip(learner.checkpoint.model.signals, learner.checkpoint.fit.weights, strict=False)
        heeded = [signal for signal, weight in weights if weight > _LEAST_WEIGHT]
        explained = []
        for unit, near in zip(units.tolist(), neighbours.tolist(), strict=True):
            corrections, record = histories[pool.given[unit]]
            corrections = corrections if len(units) <= _MOST_SEARCHES else corrections[:0]
            near = [other for other in near if other >= 0]
            found = [
                Reason(f"{pool.scheme} does not allow this tag here.") if unit in invalid else None,
                self._duplicates(unit),
                self._votes(unit),
                self._corrected(learner, unit, corrections),
                self._similar(unit, near),
                *(Reason(text) for signal in heeded if (text := signal.reason(unit))),
                None if pool.answered[unit] else record,
                self._small_classes.get(pool.current[unit]),
            ]
            explained.append([reason for reason in found if reason])
        return explained

    def _name(self, code: int) -> str:
        return f"“{self.pool.space.describe(code)}”"

    def _similar(self, unit: int, near: list[int]) -> Reason | None:
        if not near:
            return None
        own, codes = int(self.pool.current[unit]), self.pool.current[near].tolist()
        code = max([code for code in codes if code != own] or codes, key=codes.count)
        count, tokens = codes.count(code), self.pool.features.tokenised
        if len(near) == 1:
            subject = "The closest other use of this word" if tokens else "The most similar item"
        else:
            subject = f"{count} of the {len(near)} " + ("closest uses of this word" if tokens else "most similar items")
        text = f"{subject} {'is' if count == 1 else 'are'} {'also ' * (code == own)}labelled {self._name(code)}."
        return Reason(text, "similar", tuple(near))

    def _corrected(self, learner: Learner, unit: int, corrections: Ints) -> Reason | None:
        corrections = corrections[corrections != unit]
        if not len(corrections):
            return None
        likeness = learner.setup.likeness(unit, corrections)
        closest = corrections[np.argsort(-likeness, kind="stable")[: (likeness > 0).sum()]]
        if not len(closest):
            return None
        code = self.pool.current[closest[0]]
        shown = closest[self.pool.current[closest] == code][:_SHOWN].tolist()
        subject = f"A similar {self._noun} was" if len(shown) == 1 else f"Similar {self._noun}s were"
        text = f"{subject} corrected from {self._name(self.pool.given[unit])} to {self._name(code)}."
        return Reason(text, "corrected", tuple(shown))

    def _history(self, answered: Ints, given: int) -> tuple[Ints, Reason | None]:
        """The newest corrections of an imported label, and its record if that is poor."""
        reviewed = answered[(self.pool.given[answered] == given) & (given != UNLABELLED)]
        corrections = reviewed[self.pool.current[reviewed] != given]
        record = None
        if len(corrections) >= max(_SHOWN, len(reviewed) / 2):
            text = f"Reviewers changed {len(corrections)} of the {len(reviewed)} {self._name(given)} labels they saw."
            record = Reason(text)
        return corrections[-_CORRECTIONS_SEARCHED:], record

    def _votes(self, unit: int) -> Reason | None:
        votes = self.pool.votes.get(unit, ())
        if len(set(votes)) < 2:
            return None
        tally = ", ".join(f"{count} for {self._name(code)}" for code, count in Counter(votes).most_common())
        return Reason(f"The annotators disagreed: {tally}.")

    def _duplicates(self, unit: int) -> Reason | None:
        pool, (order, starts, stops) = self.pool, self._copies
        if stops[unit] - starts[unit] < 2:
            return None
        copies = order[starts[unit] : min(stops[unit], starts[unit] + _COPIES_SEARCHED)]
        codes = pool.current[copies]
        others = copies[(codes != pool.current[unit]) & (codes != UNLABELLED) & pool.active[copies]]
        if not len(others):
            return None
        text = f"An exact copy of this text is labelled {self._name(pool.current[others[0]])}."
        return Reason(text, "duplicate", tuple(others[:_SHOWN].tolist()))

    @cached_property
    def _copies(self) -> tuple[Ints, Ints, Ints]:
        """Units ordered so that copies are adjacent, and where each unit's run of copies starts and stops."""
        rows = self.pool.rows
        positions = np.arange(len(rows)) - np.searchsorted(rows, rows)
        keys = self.pool.groups.astype(np.int64) * (positions.max(initial=0) + 1) + positions
        _, runs, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        stops = np.cumsum(sizes)
        return np.argsort(runs, kind="stable"), (stops - sizes)[runs], stops[runs]

    def _invalid(self, units: Ints) -> set[int]:
        pool = self.pool
        if not pool.scheme:
            return set()
        rows, names = np.unique(pool.rows[units]), [*pool.space.names, None]
        starts, stops = (np.searchsorted(pool.rows, rows, side).tolist() for side in ("left", "right"))
        return {
            start + position
            for start, stop in zip(starts, stops, strict=True)
            for position in invalid_positions([names[code] for code in pool.current[start:stop].tolist()], pool.scheme)
        }

    @cached_property
    def _small_classes(self) -> dict[int, Reason]:
        """By code, for the codes that hold a label with too few imported examples."""
        space, found = self.pool.space, {}
        sizes = space.matrix(self.pool.given).sum(axis=0)
        for code, columns in enumerate(space.sets):
            for column in columns:
                if 0 < (size := int(sizes[column])) <= _SMALL_CLASS:
                    count = f"{size} {self._noun}{'s' * (size > 1)}"
                    found[code] = Reason(f"“{space.names[column]}” is too small to judge: it came with only {count}.")
        return found
