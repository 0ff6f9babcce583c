"""The label-noise model for tokens."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.features.hashes import Hashes, bucket, combine
from regild.features.projection import unit_length
from regild.features.windows import COLUMNS, TEMPLATES, shifted
from regild.methods.pool import Pool
from regild.methods.reannotation.prior import fitted_prior, is_prior_quick, provisional_prior, sample_of
from regild.methods.reannotation.setup import Setup
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.fold_regression import FoldRegression
from regild.models.label_noise.landmarks import nearest_landmarks
from regild.models.label_noise.signal import Group, Refit, Signal
from regild.models.linear_algebra import principal_axes, softmax, widen

# What a group's tokens share: the variances of its trust, and of its weight for each true tag.
GROUPS: dict[tuple[str, ...], tuple[float, float]] = {
    ("tag", "rival"): (0.5, 0.4),
    ("doubt",): (0.5, 0),
    ("word",): (0.2, 3.5),
    ("word", "tag"): (1.4, 2),
    ("form", "tag"): (0.5, 0.4),
    ("shape",): (0, 0.6),
    ("shape", "tag"): (0.4, 0.4),
    ("last 2",): (0, 0.6),
    ("last 3",): (0, 1.1),
    ("last 4",): (0, 0.8),
    ("first 4", "tag"): (0.35, 0.6),
    ("previous",): (0, 0.4),
    ("next",): (0, 0.4),
    ("previous", "tag"): (0.5, 0.6),
    ("next", "tag"): (0.5, 0.6),
    ("previous pair", "tag"): (0.8, 0.4),
    ("next pair", "tag"): (0.8, 0.4),
    ("previous tag",): (0, 0.8),
    ("next tag",): (0, 0.8),
    ("previous tag", "tag"): (0.35, 0.3),
    ("next tag", "tag"): (0.35, 0.3),
    ("previous tag", "next tag", "tag"): (0.2, 0.15),
    ("verdicts",): (2, 0.3),
    ("verdicts", "tag"): (0.8, 0.6),
    ("previous answer",): (0.7, 4),
    ("next answer",): (0.7, 4),
    ("sentence",): (0.5, 0),
    ("passage", "tag"): (0.35, 0.15),
}
DENSE, SCORES = (0.25, 1.3), (0.1, 1.2)  # the same variances, for the encoder's vectors and the prior's chances
RIDGE, SPREAD = 3.0, 2.2
_WIDTH = 128
# Tokens form a group if the mean vector of so many words around them is nearest to the same one of so many landmarks.
# Together these groups make a local kernel, on the word in its context and on the topic of its passage.
LANDMARKS = [*((1, count) for count in (100, 200, 400, 800, 1600, 3200)), (60, 10), (40, 30), (20, 100)]
LANDMARK_VARIANCE = 0.45
_SAME_CASE = 2  # an answer this shortly before a token's own may have come with it, so it was not known beforehand
_SHAPES, _SHAPE_TRAITS = 60, ("shape", "previous shape", "next shape")
_REGRESSION_SAMPLE = 30_000
_PASSAGE = 500  # tokens
_MOST_RELATED = 100
_CHUNK = 2048
_AROUND = ("previous tag", "next tag", "previous answer", "next answer", "verdicts")
_TRAITS = (*TEMPLATES, "tag", "rival", "doubt", *_AROUND, "sentence", "passage", "")


class TokenSetup(Setup):
    shortlist_size, scan_size = 400, 300_000
    dispute_variances = 1, 1

    def __init__(self, pool: Pool, provisional: bool = False) -> None:
        super().__init__(pool, provisional_prior(pool) if provisional else pool.cached(fitted_prior), provisional)
        self._windows, self._sample = pool.features.windows, sample_of(pool, _REGRESSION_SAMPLE)
        self._words = np.ascontiguousarray(self._windows[:, COLUMNS["word"]])
        self._around = [shifted(np.arange(len(pool), dtype=np.int32), pool.rows, offset, -1) for offset in (-1, 1)]
        self._parts = np.array([[_TRAITS.index(trait) for trait in (*group, "", "")[:3]] for group in GROUPS]).T
        self._factors = np.random.default_rng(0).integers(1 << 32, size=self._parts.shape, dtype=np.uint32) | 1
        self._vectors = np.zeros((len(pool), 0), np.float32)
        self._landmarks: Ints = np.zeros((len(pool), 0), np.int16)
        if not provisional:
            found = pool.cached_arrays("token-vectors", self._reduce_vectors)
            self._vectors, self._landmarks = found["vectors"], found["landmarks"]

    @staticmethod
    def is_quick(pool: Pool) -> bool:
        return pool.features.contextual_is_ready and is_prior_quick(pool)

    def vectors(self, units: Ints, candidates: CandidateLabels) -> Floats:
        return np.hstack([self._vectors[units], widen(softmax(candidates.scores), self._labels)])

    def keys(self, units: Ints, known: int) -> Hashes:
        """A hash of what the token shares with the rest of each group."""
        tags, labels, scores = self.pool.given[units], self.prior.labels[units], self.prior.scores[units]
        own, second = labels == tags[:, None], min(1, labels.shape[1] - 1)
        rivals, rival_scores = (np.where(own[:, 0], table[:, second], table[:, 0]) for table in (labels, scores))
        doubts = (rival_scores - np.einsum("ij,ij->i", scores, own)).clip(-6, 6) // 1 + 6
        # The neighbours as they stood when this token was answered.
        beside = np.stack([side[units] for side in self._around])
        seen = (beside >= 0) & (self.answer_places[beside] < (self.answer_places[units] - _SAME_CASE).clip(max=known))
        around = np.where(beside < 0, -2, np.where(seen, self.pool.current[beside], self.pool.given[beside]))
        verdicts = seen * (1 + (around != self.pool.given[beside]))
        answered = np.where(seen, around, -3)
        others = [tags, rivals, doubts, *around, *answered, 3 * verdicts[0] + verdicts[1], self.pool.rows[units]]
        others += [units // _PASSAGE, np.zeros_like(units)]
        traits = np.vstack([self._windows[units].T, combine(np.array(others, np.int64).astype(np.uint32), 1)])
        return np.asarray((traits[self._parts] * self._factors[:, :, None]).sum(axis=0, dtype=np.uint32).T)

    def variances(self) -> tuple[Sequence[tuple[float, float]], Floats, tuple[float, float]]:
        return [*GROUPS.values()], np.repeat([DENSE, SCORES], [self._vectors.shape[1], self._labels], axis=0), (0, 0)

    def own_evidence(self) -> Iterator[Signal | Group]:
        if not self._vectors.size:
            return
        for column in range(len(LANDMARKS)):
            yield Group(
                f"landmark {column}", partial(self._landmark_keys, column), LANDMARK_VARIANCE, LANDMARK_VARIANCE
            )
        # The encoder may ignore letter case, so the commonest shapes are added.
        columns = np.array([COLUMNS[trait] for trait in _SHAPE_TRAITS])
        shapes, counts = np.unique(self._windows[self._sample[:, None], columns], return_counts=True)
        shapes = np.sort(shapes[np.argsort(-counts, kind="stable")[:_SHAPES]])

        def vectors(units: Ints) -> Floats:
            found = np.zeros((len(units), self._vectors.shape[1] + len(shapes)), np.float32)
            found[:, len(shapes) :], own = self._vectors[units], self._windows[units[:, None], columns]
            places = shapes.searchsorted(own).clip(max=len(shapes) - 1)
            rows, traits = np.nonzero(shapes[places] == own)
            found[rows, places[rows, traits]] = 0.5
            return found

        # Folds are by word, so that it does not repeat a mistake that is made on every use of one.
        regression = FoldRegression(vectors, bucket(self._words), self._sample, RIDGE)
        yield from self._regression("context", Refit(regression, 1), 1, SPREAD)

    def interval(self) -> int:
        return min(len(self.pool), self.scan_size) // 1000

    def kinds(self, units: Ints) -> Ints:
        return self._words[units]

    def related(self, unit: int, code: int) -> Ints:
        near, pool = np.arange(max(0, unit - 1), min(unit + 2, len(self.pool))), self.pool
        if code == pool.given[unit]:
            return near
        (order, words), word = self._by_word, self._words[unit]
        same = order[words.searchsorted(word) : words.searchsorted(word, "right")]
        return np.concatenate(
            [near, same[(pool.given[same] == pool.given[unit]) & ~pool.answered[same]][:_MOST_RELATED]]
        )

    def likeness(self, unit: int, others: Ints) -> Floats:
        shared = (self._windows[others] == self._windows[unit]).mean(axis=1)
        return np.asarray(shared * (self._words[others] == self._words[unit]))

    @cached_property
    def _by_word(self) -> tuple[Ints, Hashes]:
        order = np.argsort(self._words, kind="stable")
        return order, self._words[order]

    def _landmark_keys(self, column: int, units: Ints) -> Ints:
        return np.asarray((self.pool.given[units] << 16) + self._landmarks[units, column])

    def _reduce_vectors(self) -> Arrays:
        """The encoder's vectors along their principal axes, and their nearest landmarks."""
        features = self.pool.features
        vectors = features.dense if features.own_embeddings else features.contextual
        if vectors is None:
            return {"vectors": self._vectors, "landmarks": self._landmarks}
        sample = vectors[:: 1 + len(vectors) // _REGRESSION_SAMPLE].astype(np.float32)
        centre, axes = principal_axes(sample)
        axes = axes[:, -_WIDTH:]
        found = np.empty((len(vectors), axes.shape[1]), np.float32)
        for start in range(0, len(found), _CHUNK):
            found[start : start + _CHUNK] = unit_length((vectors[start : start + _CHUNK] - centre) @ axes)
        return {"vectors": found, "landmarks": nearest_landmarks(found, LANDMARKS)}
