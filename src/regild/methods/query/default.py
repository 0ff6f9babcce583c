"""The default for `mode="learn"`: the batch that most reduces the variance over the uncertain texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.labels import UNLABELLED
from regild.features.cache import Arrays
from regild.methods.base import Assessment, Method, Reason
from regild.methods.pool import Pool
from regild.methods.query.shortlist import Shortlist, greedy_batch
from regild.methods.ranking import SMALLEST_BATCH, BatchRanker, Ranking, Round, growing_round
from regild.methods.registry import DEFAULT, look_up, register
from regild.methods.reserve import reserved
from regild.methods.snapshot import Snapshot
from regild.methods.trainer import ClassifierTrainer, Trained
from regild.methods.uninformative import likely_uninformative, uninformative_chance
from regild.models.classifier.decisions import joined
from regild.models.classifier.gaussian_process import kernel
from regild.models.classifier.model import LabelModel, blocks
from regild.models.classifier.neighbour_smoother import Points
from regild.parallel import map_threads

_SHORTLIST = 800  # the units among which a batch is chosen
_EXACT, _SKETCH, _SCREENED = 1500, 1000, 100_000  # units scored exactly, used to fit the screen, and screened
_WORDED = 10_000  # of the screened units, those whose n-grams are read
_FULL_EFFORT = 800  # examples
_LONGEST_ROUND = 100  # answers between fits, while the shortlist can take them in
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
    label_scores: Floats | None = None  # units by labels
    shortlist: Shortlist | None = None  # as the fit left it
    updated: Shortlist | None = None  # the same, after the answers since


class VarianceReduction(BatchRanker):
    def round_size(self, state: Snapshot) -> float:
        return growing_round(len(state.labelled))

    def rank(self, state: Snapshot) -> Ranking:
        trainer, rng = self.pool.cached(ClassifierTrainer), np.random.default_rng([state.seed, len(state.labelled)])
        units = rng.permutation(state.unlabelled[self._worthwhile()[state.unlabelled]])[:_SCREENED]
        if not _can_learn(state):
            trainer.warm_up(state)
            if len(units) > _EXACT + _SKETCH:
                _ = self._sketch  # the first answers need not wait for it either
            return PoolScan(units[:_EXACT], np.ones(len(units[:_EXACT])))
        trained = trainer.trained(state)
        if len(units) > (kept := _afforded(_EXACT, trained)) + _SKETCH:
            units = self._screen(trained.model, np.sort(units), kept)
        scores = trainer.scores(trained.model, units)
        return PoolScan(units, trained.model.calibration.uncertainty(scores), trained=trained, label_scores=scores)

    def pick(self, count: int, available: Bools) -> Ints:
        worthwhile = available & self._worthwhile()
        picks = super().pick(count, worthwhile) if worthwhile.any() else np.zeros(0, np.intp)
        if len(picks) < count:
            rest = highest(-uninformative_chance(self.pool), count - len(picks), available & ~worthwhile)
            return np.append(picks, rest)
        return picks

    def choose(self, state: Snapshot, candidates: Ints, count: int) -> Ints | None:
        scan, pool, trainer = self._scan(), self.pool, self.pool.cached(ClassifierTrainer)
        size = max(_afforded(_SHORTLIST, scan.trained), 4 * count)
        best = highest(scan.scores, size, np.isin(scan.units, candidates, kind="table"))
        if len(best) < count:
            return None
        units = scan.units[best]
        if scan.trained is None or scan.label_scores is None:
            examples = trainer.examples(units)
            picks = greedy_batch(kernel(examples, examples), np.ones(len(units), np.float32), count)
            return np.searchsorted(candidates, units[picks])
        if scan.shortlist is None or np.isin(scan.shortlist.units, units).sum() < max(count, len(units) / 2):
            covariance = scan.trained.gaussian_process.covariance(trainer.examples(units))
            scan.shortlist = Shortlist(units, scan.label_scores[best], covariance)
        listed, offered = scan.shortlist.units, scan.trained.model.blend.offered
        known = pool.trainable[listed]
        targets = pool.space.matrix(pool.current[listed[known]])[:, : state.width].toarray()
        scan.updated = scan.shortlist.given(known, np.where(offered, targets, scan.shortlist.scores[known]))
        left = scan.updated.among(np.isin(scan.updated.units, candidates, kind="table"))
        uncertainties = scan.trained.model.calibration.uncertainty(left.scores).astype(np.float32)
        return np.searchsorted(candidates, left.units[greedy_batch(left.covariance, uncertainties, count)])

    def assess(self, units: Ints) -> Assessment:
        """The score is the chance that the classifier is wrong about the unit."""
        trained = self._scan().trained
        if trained is None:
            return Assessment(np.ones(len(units)), np.full(len(units), UNLABELLED), np.full(len(units), np.nan))
        labels, confidences = joined(
            trained.model.calibration.decide(self._label_scores(trained, units[rows])) for rows in blocks(len(units))
        )
        return Assessment(1 - confidences, self._encode(labels), confidences)

    def explain(self, units: Ints) -> list[list[Reason]]:
        trained, trainer = self._scan().trained, self.pool.cached(ClassifierTrainer)
        if trained is None:
            return [[Reason("Nothing is labelled yet, and it stands for one part of the corpus.")] for _ in units]
        known, explanations = trained.gaussian_process.examples.points.take(slice(len(trained.units))), []
        for part in (units[rows] for rows in blocks(len(units))):
            chances = trained.model.calibration.probabilities(self._label_scores(trained, part))
            points = trainer.points(part)
            cosines = (points.own @ known.own.T + points.smoothed @ known.smoothed.T) / 2
            for row, closeness in zip(chances, cosines, strict=True):
                nearest = trained.units[highest(closeness, 2, closeness >= _SIMILAR)].tolist()
                likeness = Reason("It is unlike anything labelled so far.")
                if nearest:
                    label = self.pool.space.describe(self.pool.current[nearest[0]])
                    likeness = Reason(f"The most similar labelled one is {label}.", "similar", tuple(nearest))
                explanations.append([Reason(self._guesses(row)), likeness])
        return explanations

    def _is_due(self, last: Round, asked: int) -> bool:
        """Where someone would wait for the fit, one case at a time, the shortlist stands in for it while it can."""
        scan, pool = last.ranking, self.pool
        assert isinstance(scan, PoolScan)
        due = super()._is_due(last, asked)
        if not due or pool.background or asked >= SMALLEST_BATCH or scan.trained is None or scan.shortlist is None:
            return due
        changed, offered = np.array(pool.changes[last.state.changes :]), scan.trained.model.blend.offered
        return bool(
            len(changed) >= min(len(last.state.labelled), _LONGEST_ROUND)
            or np.isin(changed, scan.shortlist.units, invert=True).sum() >= self.round_size(last.state)
            or not np.isin(pool.space.counts(pool.current[changed]).nonzero()[0], offered.nonzero()[0]).all()
        )

    def _label_scores(self, trained: Trained, units: Ints) -> Floats:
        """The shortlist's are the latest."""
        scan, trainer = self._scan(), self.pool.cached(ClassifierTrainer)
        if scan.trained is not trained or scan.updated is None or not np.isin(units, scan.updated.units).all():
            return trainer.scores(trained.model, units)
        order = np.argsort(scan.updated.units)
        return scan.updated.scores[order[np.searchsorted(scan.updated.units, units, sorter=order)]]

    def _screen(self, model: LabelModel, units: Ints, count: int) -> Ints:
        """The `count` units most worth scoring exactly. Linear fits stand in for the slow parts of the scores."""
        dense, sparse, (sample, points, solver) = self.pool.features.dense, self.pool.features.sparse, self._sketch
        meaning = model.regression.dense_scores(points)

        def least_sure(units: Ints, count: int, targets: Floats, *, worded: bool) -> Ints:
            weights = solver @ targets

            def uncertainties(rows: slice) -> Floats:
                vectors = dense[units[rows]]
                scores = vectors @ weights[:-1] + weights[-1]
                return model.calibration.uncertainty(
                    model.complete(scores, vectors, sparse[units[rows]]) if worded else scores
                )

            return units[highest(np.concatenate(list(map_threads(uncertainties, blocks(len(units))))), count)]

        if len(units) > 2 * _WORDED:
            whole = model.complete(meaning, dense[sample], sparse[sample])
            units = np.sort(least_sure(units, _WORDED, whole, worded=False))
        return least_sure(units, count, meaning, worded=True)

    @cached_property
    def _sketch(self) -> tuple[Ints, Points, Floats]:
        """Some units, their points, and the matrix that turns their scores into the weights of a ridge regression."""
        trainer = self.pool.cached(ClassifierTrainer)
        sample = trainer.landmarks[:_SKETCH]

        def compute() -> Arrays:
            inputs = np.pad(self.pool.features.dense[sample], ((0, 0), (0, 1)), constant_values=1)
            moments = inputs.T @ inputs + _SKETCH_RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
            return trainer.points(sample)._asdict() | {"solver": np.linalg.solve(moments, inputs.T)}

        found = self.pool.cached_arrays("sketch-1", compute)
        return sample, Points(found["own"], found["smoothed"]), found["solver"]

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


def _can_learn(state: Snapshot) -> bool:
    return len(state.labelled) > 0 and state.width > 0


def _afforded(count: int, trained: Trained | None) -> int:
    """Each unit costs more as the examples grow, so fewer are weighed, and a round takes about as long."""
    return count if trained is None else int(count * min(1, _FULL_EFFORT / len(trained.units)))
