"""The default order for fixing labels, which learns from every answer. docs/ranking.md explains it."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import UNLABELLED
from regild.methods.base import Assessment, Method, Reason
from regild.methods.hunt.reasons import Reasons
from regild.methods.hunt.shortlist import Shortlist, in_chunks
from regild.methods.pool import Pool
from regild.methods.registry import DEFAULT, register
from regild.models.doubt.learner import ASSUMED_SLIP_RATE, Learner, chance_of_error
from regild.models.doubt.options import marks_of
from regild.models.doubt.prior import NONE

_WORTH_A_SUGGESTION = 0.02  # below this chance of an error, the label itself is suggested


@register(DEFAULT, mode="fix", kind="hunter", summary="Learns what this corpus's errors look like from every answer.")
class Hunter(Method):
    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        self._reasons = Reasons(pool)

    def pick(self, count: int, available: Bools) -> Ints:
        return Shortlist.of(self.pool).best(count, available)

    def assess(self, units: Ints) -> Assessment:
        """The chance that each current label is wrong, and the likeliest label in its place."""
        learner = Shortlist.of(self.pool).learner
        scores, suggestions, confidences = in_chunks(lambda chunk: self._judge(learner, chunk), np.asarray(units, int))
        return Assessment(scores, suggestions.astype(int), confidences)

    def survey(self, units: Ints) -> Floats:
        shortlist = Shortlist.of(self.pool)
        return shortlist.last_priorities(units).clip(min=0) if shortlist.is_rough else super().survey(units)

    def explain(self, units: Ints) -> list[list[Reason]]:
        return self._reasons.explain(Shortlist.of(self.pool).learner, np.asarray(units, int))

    def _judge(self, learner: Learner, units: Ints) -> Floats:
        space, codes = self.pool.space, self.pool.current[units]
        options, chances = learner.chances(units)
        if not chances.size:
            return np.array([[0], [UNLABELLED], [np.nan]]).repeat(len(units), axis=1)
        marks, answered = marks_of(space, codes, options.labels), self.pool.answered[units]
        chances[answered] = _after_answer(chances[answered], marks[answered], options.given[answered], space.exclusive)
        scores = chance_of_error(chances, marks, space.exclusive) * (codes != UNLABELLED)
        doubted = (scores >= _WORTH_A_SUGGESTION) | (codes == UNLABELLED)
        suggestions, confidences, rows = codes.copy(), 1 - scores, np.flatnonzero(doubted)
        labels, marks, chances = options.labels[rows], marks[rows], chances[rows]
        flips = np.where(labels == NONE, 0, np.abs(marks - chances))
        if space.exclusive:
            best = np.arange(len(rows)), (flips * (1 - marks)).argmax(axis=1)
            suggestions[rows], confidences[rows] = labels[best], chances[best]
        else:
            flipped = flips > 0.5
            flipped[np.arange(len(rows)), flips.argmax(axis=1)] |= codes[rows] != UNLABELLED
            chosen = (marks > 0) ^ flipped
            suggestions[rows] = [space.code_of_columns(row[kept]) for row, kept in zip(labels, chosen, strict=True)]
            confidences[rows] = np.where(chosen, chances, 1 - chances).prod(axis=1)
        return np.stack([scores, suggestions, confidences], dtype=float)


def _after_answer(chances: Floats, answer: Floats, given: Floats, exclusive: bool) -> Floats:
    """Bayes' rule for a reviewer who now and then lets a wrong label pass, or chooses one at random."""
    at_random = ASSUMED_SLIP_RATE / max(1, chances.shape[1] - 1)
    if exclusive:
        slip = at_random + ASSUMED_SLIP_RATE * (answer * given).sum(axis=1, keepdims=True)
        weighted = chances * np.where(answer > 0, 1, slip) * answer.any(axis=1, keepdims=True)
        return np.asarray(weighted / weighted.sum(axis=1, keepdims=True).clip(min=1e-30))
    slip = at_random + ASSUMED_SLIP_RATE * (answer == given)
    present, absent = chances * np.where(answer > 0, 1, slip), (1 - chances) * np.where(answer > 0, slip, 1)
    return np.asarray(present / (present + absent))
