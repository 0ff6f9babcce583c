"""The label-noise model for documents."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.hashes import Hashes
from regild.features.projection import unit_length
from regild.methods.pool import Pool
from regild.methods.reannotation.prior import SAMPLE, fitted_prior, prior_name, provisional_prior, sample_of
from regild.methods.reannotation.setup import Setup
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.kernel import Space
from regild.models.label_noise.linear_witness import LinearWitness
from regild.models.label_noise.model import Witness
from regild.models.linear_algebra import widen

# Variances, of trust and of each label.
DENSE, SPARSE, SCORES, MARKS = (1.0, 6.0), (1.0, 6.0), (0.0, 1.0), (0.3, 1.0)
RIDGE, WEIGHTS, SPREAD, JOINT = 10.0, (0.0, 1.3), 2.0, 1
_WITNESS_SAMPLE = 12_000
_WORK_AN_ANSWER = 2e7  # multiplications that a checkpoint may cost for each answer since the last
_LIKE = 0.2


class DocumentSetup(Setup):
    shortlist_size, scan_size = 90, 60_000

    def __init__(self, pool: Pool, provisional: bool = False) -> None:
        super().__init__(pool, provisional_prior(pool) if provisional else pool.cached(fitted_prior), provisional)
        self.vectors = Space(pool.features, pool.features.semantic and not provisional)
        self._labels = 0 if self.focus.partial else self.focus.imported

    @staticmethod
    def is_quick(pool: Pool) -> bool:
        """Whether the final model is about as quick to make as a provisional one."""
        return pool.features.dense_is_ready and (
            len(pool) <= 2 * SAMPLE or pool.cached(prior_name) in pool.cached_arrays
        )

    def inputs(self, units: Ints, candidates: CandidateLabels) -> tuple[Floats, csr_array, Hashes]:
        dense, sparse = self.vectors[units]
        parts = [dense, widen(candidates.scores, self._labels), widen(candidates.given, self._labels)]
        return np.hstack(parts), sparse, np.zeros((len(units), 0), np.uint32)

    def variances(self) -> tuple[Sequence[tuple[float, float]], Floats, tuple[float, float]]:
        marks = (0, 0) if self.pool.space.exclusive else MARKS  # one label is a group already
        return [], np.repeat([DENSE, SCORES, marks], [self.vectors.dense.shape[1], *[self._labels] * 2], axis=0), SPARSE

    def witnesses(self) -> list[Witness]:
        if self.provisional:
            return []
        features, sample = self.pool.features, sample_of(self.pool, _WITNESS_SAMPLE)
        views: dict[str, Callable[[Ints], Floats]] = {"n-grams": lambda units: unit_length(self._projected(units))}
        if features.semantic:
            views["meaning"] = self.vectors.centred
        if JOINT:
            parts = list(views.values())
            views = {"both": lambda units: np.hstack([part(units) for part in parts])}
        return [
            Witness(
                name,
                LinearWitness(view, self.pool.groups, sample, RIDGE),
                (WEIGHTS[0], WEIGHTS[1] / len(views)),
                SPREAD,
            )
            for name, view in views.items()
        ]

    def _projected(self, units: Ints) -> Floats:
        features = self.pool.features
        vectors = features.projected if features.semantic else features.dense
        if not hasattr(self, "_centre"):
            self._centre = vectors[:: 1 + len(vectors) // 5000].mean(axis=0)
        return np.asarray(vectors[units] - self._centre)

    def interval(self) -> int:
        entries = self.vectors.sparse.nnz * min(1, self.scan_size / max(1, len(self.pool)))
        return int(entries * max(8, min(self.focus.imported, self.focus.limit)) / _WORK_AN_ANSWER)

    def likeness(self, unit: int, others: Ints) -> Floats:
        one, many = self.vectors[np.array([unit])], self.vectors[others]
        shared = many.sparse @ one.sparse.toarray()[0]
        return np.asarray(((shared + many.dense @ one.dense[0]) / 2 if one.dense.size else shared) - _LIKE)
