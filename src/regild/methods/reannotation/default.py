"""The default order for fixing labels, which learns from every answer. docs/ranking.md explains it."""

from collections.abc import Sequence

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.labels import UNLABELLED
from regild.features.cache import Arrays
from regild.methods.base import Assessment, Method, Reason
from regild.methods.pool import Pool
from regild.methods.reannotation.entities import Entities
from regild.methods.reannotation.learner import Checkpoint, Learner, in_chunks
from regild.methods.reannotation.reasons import Reasons
from regild.methods.registry import DEFAULT, register
from regild.models.label_noise.candidates import CandidateLabels, codes_of, marks_of
from regild.models.label_noise.posterior import Posterior
from regild.models.label_noise.prior import NONE

_WORTH_A_SUGGESTION = 0.02  # below this chance of an error, the label itself is suggested
_VARIETY, _LARGEST_VARIED_BATCH = 10, 20  # a small batch is drawn from this many times its size
_RELATED_ANSWERS = 40  # the newest answers, whose related units join the shortlist


@register(DEFAULT, mode="fix", kind="ranker", summary="Learns what this corpus's errors look like from every answer.")
class ErrorRanker(Method):
    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        self._reasons = Reasons(pool)

    def pick(self, count: int, available: Bools) -> Ints:
        """Between checkpoints, only a shortlist is scored again, with the units that the latest answers bear on."""
        learner = Learner.of(self.pool)
        scan, setup = learner.scan(suspects), learner.setup
        related = (setup.related(*answer) for answer in learner.recent_answers[-_RELATED_ANSWERS:])
        units = np.unique(np.concatenate([scan["shortlist"], *related]))
        units = units[available[units]]
        if available[scan["shortlist"]].sum() < 2 * count + setup.shortlist_size // 4:
            units = np.union1d(units, highest(scan["scores"], 2 * count + setup.shortlist_size, available))
        scores = in_chunks(lambda chunk: _suspicion(*learner.posterior(chunk)), units)
        units = units[highest(scores, _VARIETY * count)]
        repeats = np.ones(len(units), bool)
        repeats[np.unique(setup.kinds(units), return_index=True)[1]] = count > _LARGEST_VARIED_BATCH
        return units[np.argsort(repeats, kind="stable")[:count]]

    def assess(self, units: Ints) -> Assessment:
        """The chance that each current label is wrong, and the likeliest label in its place."""
        learner = Learner.of(self.pool)
        scores, suggestions, confidences = in_chunks(lambda chunk: self._judge(learner, chunk), np.asarray(units, int))
        return Assessment(scores, suggestions.astype(int), confidences)

    def assess_cases(self, cases: Sequence[Sequence[int]]) -> Assessment:
        found = super().assess_cases(cases)
        if not self.pool.scheme:
            return found
        return Entities(self.pool, Learner.of(self.pool).posterior).suggest(cases, found)

    def case_of(self, unit: int) -> list[int]:
        return Entities(self.pool, Learner.of(self.pool).posterior).case_of(unit) if self.pool.scheme else [unit]

    def survey(self, units: Ints) -> Floats:
        learner = Learner.of(self.pool)
        if len(self.pool) <= learner.setup.scan_size:
            return super().survey(units)
        return learner.scan(suspects)["scores"][units].clip(min=0)

    def explain(self, units: Ints) -> list[list[Reason]]:
        return self._reasons.explain(Learner.of(self.pool), np.asarray(units, int))

    def _judge(self, learner: Learner, units: Ints) -> Floats:
        space, codes = self.pool.space, self.pool.current[units]
        candidates, posterior = learner.posterior(units)
        if not candidates.labels.size:
            return np.array([[0], [UNLABELLED], [np.nan]]).repeat(len(units), axis=1)
        marks = marks_of(space, codes, candidates.labels)
        # A label that differs from the imported one was judged by a person, even if the rest of its set was not.
        judged = self.pool.answered[units, None] | (marks != candidates.given)
        if judged.any():
            posterior = posterior.after(judged, marks, candidates.given)
        scores = posterior.against(marks) * (codes != UNLABELLED)
        doubted = (scores >= _WORTH_A_SUGGESTION) | (codes == UNLABELLED)
        suggestions, other = codes.copy(), posterior.best_other(marks, candidates.labels != NONE)
        suggestions[doubted] = codes_of(space, other[doubted], candidates.labels[doubted], codes[doubted])
        confidences = np.where(doubted, posterior.of(other.astype(np.float32)), 1 - scores)
        return np.stack([scores, suggestions, confidences], dtype=float)


def suspects(checkpoint: Checkpoint, earlier: Arrays | None) -> Arrays:
    """Every unit's chance of being wrong. Of a very large corpus, it rescores the worst, and the rest in turns."""
    setup, waiting = checkpoint.setup, checkpoint.waiting()
    scores, half = np.full(len(waiting), -np.inf, np.float32), setup.scan_size // 2
    if earlier and len(waiting) > 2 * half:
        scores, turns = earlier["scores"].copy(), len(waiting) // half
        chosen = np.arange(len(waiting)) % turns == checkpoint.number % turns
        chosen[highest(scores, half, waiting)] = True
        waiting &= chosen
    scores[waiting] = checkpoint.over(np.flatnonzero(waiting), lambda units: _suspicion(*checkpoint.posterior(units)))
    return {"scores": scores, "shortlist": highest(scores, setup.shortlist_size + 50, waiting)}


def _suspicion(candidates: CandidateLabels, posterior: Posterior) -> Floats:
    return posterior.against(candidates.given)
