"""The label-noise model for tokens."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.features.hashes import Hashes, bucket, combine
from regild.features.projection import unit_length
from regild.features.windows import COLUMNS, TEMPLATES, shifted
from regild.methods.pool import Pool
from regild.methods.reannotation.prior import fitted_prior, sample_of
from regild.methods.reannotation.setup import Setup
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.linear_witness import LinearWitness
from regild.models.label_noise.model import Witness

# What a group's tokens share: the variances of its trust, and of its weight for each true tag.
GROUPS: dict[tuple[str, ...], tuple[float, float]] = {
    ("tag", "rival"): (0.75, 0.6),
    ("doubt",): (0.75, 0),
    ("word",): (0.3, 5),
    ("word", "tag"): (2, 3),
    ("form", "tag"): (0.75, 0.6),
    ("shape",): (0, 0.8),
    ("shape", "tag"): (0.6, 0.6),
    ("last 2",): (0, 0.4),
    ("last 3",): (0, 0.8),
    ("last 4",): (0, 0.6),
    ("first 4", "tag"): (0.5, 0.4),
    ("previous",): (0, 0.6),
    ("next",): (0, 0.6),
    ("previous", "tag"): (0.75, 0.8),
    ("next", "tag"): (0.75, 0.8),
    ("previous pair", "tag"): (1.2, 0.6),
    ("next pair", "tag"): (1.2, 0.6),
    ("previous tag",): (0, 1.2),
    ("next tag",): (0, 1.2),
    ("previous tag", "tag"): (0.5, 0.4),
    ("next tag", "tag"): (0.5, 0.4),
    ("previous tag", "next tag", "tag"): (0.3, 0.2),
    ("sentence",): (0.75, 0),
    ("passage", "tag"): (0.5, 0.2),
}
SCALE, WORD_SCALE = (0.4, 0.4), 1.0
DENSE, WIDTH = (1.0, 4.0), 128
RIDGE, WEIGHTS, SPREAD = 3.0, (1.0, 1.5), 2.2
_SHAPES, _SHAPE_TRAITS = 60, ("shape", "previous shape", "next shape")
_WITNESS_SAMPLE = 30_000
_PASSAGE = 500  # tokens
_MOST_RELATED = 100
_CHUNK = 20_000
_TRAITS = (*TEMPLATES, "tag", "rival", "doubt", "previous tag", "next tag", "sentence", "passage", "")


class TokenSetup(Setup):
    shortlist_size, scan_size = 400, 300_000

    def __init__(self, pool: Pool, provisional: bool = False) -> None:
        super().__init__(pool, pool.cached(fitted_prior), provisional)
        self._windows, self._sample = pool.features.windows, sample_of(pool, _WITNESS_SAMPLE)
        self._words = np.ascontiguousarray(self._windows[:, COLUMNS["word"]])
        self._around = [shifted(pool.given, pool.rows, offset, -2) for offset in (-1, 1)]
        self._parts = np.array([[_TRAITS.index(trait) for trait in (*group, "", "")[:3]] for group in GROUPS]).T
        self._factors = np.random.default_rng(0).integers(1 << 32, size=self._parts.shape, dtype=np.uint32) | 1
        self._vectors = np.zeros((len(pool), 0), np.float32)
        if not provisional:
            self._vectors = pool.cached_arrays(f"token-vectors-{WIDTH}", self._reduce_vectors)["vectors"]

    @staticmethod
    def is_quick(pool: Pool) -> bool:
        return pool.features.contextual_is_ready

    def inputs(self, units: Ints, candidates: CandidateLabels) -> tuple[Floats, csr_array, Hashes]:
        tags, labels, scores = self.pool.given[units], self.prior.labels[units], self.prior.scores[units]
        own, second = labels == tags[:, None], min(1, labels.shape[1] - 1)
        rivals, rival_scores = (np.where(own[:, 0], table[:, second], table[:, 0]) for table in (labels, scores))
        doubts = (rival_scores - np.einsum("ij,ij->i", scores, own)).clip(-6, 6) // 1 + 6
        others = [tags, rivals, doubts, *(side[units] for side in self._around), self.pool.rows[units]]
        others += [units // _PASSAGE, np.zeros_like(units)]
        traits = np.vstack([self._windows[units].T, combine(np.array(others, np.int64).astype(np.uint32), 1)])
        keys = (traits[self._parts] * self._factors[:, :, None]).sum(axis=0, dtype=np.uint32)
        return self._vectors[units], csr_array(np.zeros((len(units), 1), np.float32)), keys.T

    def variances(self) -> tuple[Sequence[tuple[float, float]], Floats, tuple[float, float]]:
        own: Any = [np.multiply(v, SCALE) * (WORD_SCALE if k[0] in ("word", "form") else 1) for k, v in GROUPS.items()]
        return own, np.tile(DENSE, (self._vectors.shape[1], 1)), (0, 0)

    def witnesses(self) -> list[Witness]:
        """Its folds are by word, so that it does not repeat a mistake that is made on every use of one."""
        if not self._vectors.size:
            return []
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

        return [Witness("context", LinearWitness(vectors, bucket(self._words), self._sample, RIDGE), WEIGHTS, SPREAD)]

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

    def _reduce_vectors(self) -> Arrays:
        """The encoder's vectors along their principal axes, which is quicker and smaller."""
        features = self.pool.features
        vectors = features.dense if features.own_embeddings else features.contextual
        if vectors is None:
            return {"vectors": self._vectors}
        sample = vectors[:: 1 + len(vectors) // _CHUNK].astype(np.float32)
        centre = sample.mean(axis=0)
        axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -WIDTH:]
        found = np.empty((len(vectors), axes.shape[1]), np.float32)
        for start in range(0, len(found), _CHUNK):
            found[start : start + _CHUNK] = unit_length((vectors[start : start + _CHUNK] - centre) @ axes)
        return {"vectors": found}
