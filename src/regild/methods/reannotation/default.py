"""The default order for fixing labels, which learns from every answer. docs/ranking.md explains it."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import UNLABELLED
from regild.methods.base import Assessment, Method, Reason
from regild.methods.pool import Pool
from regild.methods.reannotation.reasons import Reasons
from regild.methods.reannotation.shortlist import Shortlist, in_chunks
from regild.methods.registry import DEFAULT, register
from regild.models.label_noise.candidates import marks_of
from regild.models.label_noise.model import NoiseModel
from regild.models.label_noise.prior import NONE

_WORTH_A_SUGGESTION = 0.02  # below this chance of an error, the label itself is suggested


@register(DEFAULT, mode="fix", kind="ranker", summary="Learns what this corpus's errors look like from every answer.")
class ErrorRanker(Method):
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

    def _judge(self, learner: NoiseModel, units: Ints) -> Floats:
        space, codes = self.pool.space, self.pool.current[units]
        options, belief = learner.belief(units)
        if not options.labels.size:
            return np.array([[0], [UNLABELLED], [np.nan]]).repeat(len(units), axis=1)
        marks, answered = marks_of(space, codes, options.labels), self.pool.answered[units]
        if answered.any():
            belief = belief.after(answered, marks, options.given)
        scores = belief.against(marks) * (codes != UNLABELLED)
        doubted = (scores >= _WORTH_A_SUGGESTION) | (codes == UNLABELLED)
        suggestions, other = codes.copy(), belief.best_other(marks, options.labels != NONE)
        labels, chosen = options.labels[doubted], other[doubted]
        if space.exclusive:
            suggestions[doubted] = labels[chosen]
        else:
            suggestions[doubted] = [space.code_of_columns(row[kept]) for row, kept in zip(labels, chosen, strict=True)]
        confidences = np.where(doubted, belief.of(other.astype(np.float32)), 1 - scores)
        return np.stack([scores, suggestions, confidences], dtype=float)
