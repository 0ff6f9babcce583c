"""The label-noise model for documents."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.methods.pool import Pool
from regild.methods.reannotation.prior import fitted_prior, is_prior_quick, provisional_prior, sample_of
from regild.methods.reannotation.setup import Setup
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.fold_regression import FoldRegression
from regild.models.label_noise.kernel import Space, centred
from regild.models.label_noise.relations import field_relations
from regild.models.label_noise.signal import Group, Refit, Signal
from regild.models.linear_algebra import widen

# Variances, of trust and of each label. In a set every label is a decision of its own, so each may vary less.
DENSE, SPARSE, SCORES = (0.8, 4.0), (3.0, 7.0), (0.0, 1.0)
SET_DENSE, SET_SPARSE, SET_MARKS = (0.5, 0.8), (2.0, 4.0), (0.3, 1.0)
RIDGE, SHARE, CORRECTED, SPREAD = 4.0, 0.5, 0.8, 2.0  # for the regressions: see `Signal` and `Refit`
_REGRESSION_SAMPLE = 12_000
_WORK_AN_ANSWER = 2e7  # multiplications that a checkpoint may cost for each answer since the last
_LIKE = 0.2


class DocumentSetup(Setup):
    shortlist_size, scan_size = 90, 60_000
    dispute_variances = 0.1, 0.5

    def __init__(self, pool: Pool, provisional: bool = False) -> None:
        super().__init__(pool, provisional_prior(pool) if provisional else pool.cached(fitted_prior), provisional)
        self._space = Space(pool.features, pool.features.semantic and not provisional)

    @staticmethod
    def is_quick(pool: Pool) -> bool:
        """Whether the final model is about as quick to make as a provisional one."""
        return pool.features.dense_is_ready and is_prior_quick(pool)

    def vectors(self, units: Ints, candidates: CandidateLabels) -> Floats:
        labels = (widen(table, self._labels) for table in (candidates.scores, candidates.given))
        return np.hstack([self._space.centred(units), *labels])

    def ngrams(self, units: Ints) -> csr_array:
        return self._space.sparse[units]

    def variances(self) -> tuple[Sequence[tuple[float, float]], Floats, tuple[float, float]]:
        # One imported label is a group already.
        dense, sparse, marks = (
            (DENSE, SPARSE, (0, 0)) if self.pool.space.exclusive else (SET_DENSE, SET_SPARSE, SET_MARKS)
        )
        return [], np.repeat([dense, SCORES, marks], [self._space.dense.shape[1], *[self._labels] * 2], axis=0), sparse

    def own_evidence(self) -> Iterator[Signal | Group]:
        pool, features = self.pool, self.pool.features
        regression = partial(FoldRegression, folds=pool.groups, sample=sample_of(pool, _REGRESSION_SAMPLE), ridge=RIDGE)
        # The prior has all that the n-grams say of the imported labels, so they are not needed before the first answer.
        topics = Refit(regression(lambda units: self._topics(units)), CORRECTED)
        yield from self._regression("topics", topics, 0, SPREAD)
        if features.semantic:
            yield from self._regression("meaning", Refit(regression(self._space.centred), CORRECTED), 1, SPREAD, SHARE)
        if features.field_names and not features.own_embeddings:
            found = pool.cached_arrays("fields", lambda: {"relations": field_relations(features)})
            relations = Refit(regression(found["relations"].__getitem__), CORRECTED)
            yield from self._regression("relations", relations, 1, SPREAD, 1.4 * SHARE)

    @cached_property
    def _topics(self) -> Callable[[Ints], Floats]:
        features = self.pool.features
        return centred(features.projected if features.semantic else features.dense)

    def interval(self) -> int:
        entries = self._space.sparse.nnz * min(1, self.scan_size / max(1, len(self.pool)))
        return int(entries * max(8, min(self.focus.imported, self.focus.limit)) / _WORK_AN_ANSWER)

    def likeness(self, unit: int, others: Ints) -> Floats:
        one, many = self._space[np.array([unit])], self._space[others]
        shared = many.sparse @ one.sparse.toarray()[0]
        return np.asarray(((shared + many.dense @ one.dense[0]) / 2 if one.dense.size else shared) - _LIKE)
