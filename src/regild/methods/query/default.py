"""The default for `mode="learn"`: the batch that most reduces the variance over the uncertain texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.labels import UNLABELLED
from regild.methods.base import Assessment, Method, Reason
from regild.methods.pool import Pool
from regild.methods.ranking import BatchRanker, Ranking, growing_round
from regild.methods.registry import DEFAULT, look_up, register
from regild.methods.reserve import reserved
from regild.methods.snapshot import Snapshot
from regild.methods.trainer import ANSWER_NOISE, ClassifierTrainer, Trained
from regild.methods.uninformative import likely_uninformative, uninformative_chance
from regild.models.classifier.gaussian_process import kernel
from regild.models.classifier.model import LabelModel, blocks
from regild.models.classifier.neighbour_smoother import Points
from regild.parallel import map_threads

_SHORTLIST = 1200  # the units among which a batch is chosen
_EXACT, _SKETCH, _SCREENED = 2000, 1000, 100_000  # units scored exactly, used to fit the screen, and screened
_FULL_EFFORT = 800  # examples
_SKETCH_RIDGE = 0.1
_SIMILAR = 0.35


@register(
    DEFAULT, mode="learn", kind="strategy", summary="Doubtful texts that stand for many others, in varied batches."
)
def create(pool: Pool) -> Method:
    if pool.model is None and pool.probabilities is None:
        return VarianceReduction(pool)
    return look_up("learn", "badge").create(pool)  # it also weighs uncertainty and variety, and it suits any model


@dataclass
class PoolScan(Ranking):
    trained: Trained | None = None


class VarianceReduction(BatchRanker):
    def round_size(self, state: Snapshot) -> float:
        return growing_round(len(state.labelled))

    def rank(self, state: Snapshot) -> Ranking:
        trainer, rng = self.pool.cached(ClassifierTrainer), np.random.default_rng([state.seed, len(state.labelled)])
        units = rng.permutation(state.unlabelled[self._worthwhile()[state.unlabelled]])[:_SCREENED]
        if not _can_learn(state):
            trainer.named(state)  # now, so that the first answers do not wait for the encoder to load
            return PoolScan(units[:_EXACT], np.ones(len(units[:_EXACT])))
        trained = trainer.trained(state)
        if len(units) > (kept := _afforded(_EXACT, trained)) + _SKETCH:
            units = self._screen(trained.model, np.sort(units), kept)
        return PoolScan(
            units, trained.model.calibration.uncertainty(trainer.scores(trained.model, units)), trained=trained
        )

    def pick(self, count: int, available: Bools) -> Ints:
        worthwhile = available & self._worthwhile()
        picks = super().pick(count, worthwhile) if worthwhile.any() else np.zeros(0, np.intp)
        if len(picks) < count:
            rest = highest(-uninformative_chance(self.pool), count - len(picks), available & ~worthwhile)
            return np.append(picks, rest)
        return picks

    def choose(self, state: Snapshot, candidates: Ints, count: int) -> Ints | None:
        scan = self._scan()
        best = highest(
            scan.scores,
            max(_afforded(_SHORTLIST, scan.trained), 4 * count),
            np.isin(scan.units, candidates, kind="table"),
        )
        if len(best) < count:
            return None
        examples = self.pool.cached(ClassifierTrainer).examples(scan.units[best])
        covariance = scan.trained.gaussian_process.covariance(examples) if scan.trained else kernel(examples, examples)
        picks = greedy_batch(covariance, scan.scores[best].astype(np.float32), count)
        return np.searchsorted(candidates, scan.units[best[picks]])

    def assess(self, units: Ints) -> Assessment:
        """The score is the chance that the classifier is wrong about the unit."""
        trained = self._scan().trained
        if trained is None:
            return Assessment(np.ones(len(units)), np.full(len(units), UNLABELLED), np.full(len(units), np.nan))
        labels, confidences = self.pool.cached(ClassifierTrainer).judge(trained.model, units)
        return Assessment(1 - confidences, self._encode(labels), confidences)

    def explain(self, units: Ints) -> list[list[Reason]]:
        trained, trainer = self._scan().trained, self.pool.cached(ClassifierTrainer)
        if trained is None:
            return [[Reason("Nothing is labelled yet, and it stands for one part of the corpus.")] for _ in units]
        known, explanations = trained.gaussian_process.examples.points.take(slice(len(trained.units))), []
        for part in (units[rows] for rows in blocks(len(units))):
            chances, points = (
                trained.model.calibration.probabilities(trainer.scores(trained.model, part)),
                trainer.points(part),
            )
            cosines = (points.own @ known.own.T + points.smoothed @ known.smoothed.T) / 2
            for row, closeness in zip(chances, cosines, strict=True):
                nearest = trained.units[highest(closeness, 2, closeness >= _SIMILAR)].tolist()
                likeness = Reason("It is unlike anything labelled so far.")
                if nearest:
                    label = self.pool.space.describe(self.pool.current[nearest[0]])
                    likeness = Reason(f"The most similar labelled one is {label}.", "similar", tuple(nearest))
                explanations.append([Reason(self._guesses(row)), likeness])
        return explanations

    def _screen(self, model: LabelModel, units: Ints, count: int) -> Ints:
        """The `count` units most worth scoring exactly. A linear fit stands in for the slow part of the scores."""
        dense, sparse, (points, solver) = self.pool.features.dense, self.pool.features.sparse, self._sketch
        weights = solver @ model.regression.dense_scores(points)

        def uncertainties(rows: slice) -> Floats:
            vectors = dense[units[rows]]
            scores = model.complete(vectors @ weights[:-1] + weights[-1], vectors, sparse[units[rows]])
            return model.calibration.uncertainty(scores)

        return units[highest(np.concatenate(list(map_threads(uncertainties, blocks(len(units))))), count)]

    @cached_property
    def _sketch(self) -> tuple[Points, Floats]:
        """Some units' points, and the matrix that turns scores for them into the weights of a ridge regression."""
        trainer = self.pool.cached(ClassifierTrainer)
        sample = trainer.landmarks[:_SKETCH]
        inputs = np.pad(self.pool.features.dense[sample], ((0, 0), (0, 1)), constant_values=1)
        moments = inputs.T @ inputs + _SKETCH_RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
        return trainer.points(sample), np.linalg.solve(moments, inputs.T)

    def _worthwhile(self) -> Bools:
        """The others are served only when these have run out."""
        return ~(self._reserved | likely_uninformative(self.pool))

    @cached_property
    def _reserved(self) -> Bools:
        return reserved(self.pool.seed, int(self.pool.rows[-1]) + 1)[self.pool.rows]

    def _guesses(self, chances: Floats) -> str:
        best = highest(chances, 3, chances >= min(0.1, chances.max()))
        if len(chances) == 1 and self.pool.space.exclusive:
            return f"The only label so far is {self.pool.space.names[0]}."
        return f"The model gives {', '.join(f'{self.pool.space.names[one]} {chances[one]:.0%}' for one in best)}."

    def _scan(self) -> PoolScan:
        scan = self._current().ranking
        assert isinstance(scan, PoolScan)
        return scan


def greedy_batch(covariance: Floats, uncertainties: Floats, count: int) -> Ints:
    """Greedily, the units whose labels would take most from the variance of all units, each weighted by uncertainty.

    After a pick the covariance is C - vv'. The v are kept apart from C, so that a step costs one product with it.
    """
    gains, variances = uncertainties @ covariance**2, covariance.diagonal().copy()
    updates, picks = np.zeros((count, len(uncertainties)), np.float32), np.zeros(count, np.intp)
    for number in range(count):
        worth = gains / (np.maximum(variances, 0) + ANSWER_NOISE)
        worth[picks[:number]] = -np.inf
        pick = picks[number] = worth.argmax()
        earlier = updates[:number]
        update = (covariance[pick] - earlier[:, pick] @ earlier) / np.sqrt(max(variances[pick], 0) + ANSWER_NOISE)
        weighted = uncertainties * update
        gains += update * (update * (weighted @ update) - 2 * (covariance @ weighted - (earlier @ weighted) @ earlier))
        variances -= update**2
        updates[number] = update
    return picks


def _can_learn(state: Snapshot) -> bool:
    return len(state.labelled) > 0 and state.width > 0


def _afforded(count: int, trained: Trained | None) -> int:
    """Each unit costs more as the examples grow, so fewer are weighed, and a round takes about as long."""
    return count if trained is None else int(count * min(1, _FULL_EFFORT / len(trained.units)))
