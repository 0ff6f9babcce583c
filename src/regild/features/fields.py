"""Features of items that have several fields: each field apart, and how each pair of them relates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from regild.arrays import Bools, Floats, Ints
from regild.corpus.item import FIELD_SEPARATOR
from regild.features.cache import Arrays
from regild.features.hashes import BUCKETS
from regild.features.vocabulary import Vocabulary
from regild.progress import Advance

MOST_FIELDS = 4  # later fields are read as part of the last of these
# Each part's share of a row's squared length.
SPARSE_SHARES = {"fields": 0.6, "common": 0.2, "overlap": 0.2}
DENSE_SHARES = {"fields": 0.4, "product": 0.1, "difference": 0.1, "relations": 0.4}
_FIELD_COLUMNS, _PAIR_COLUMNS = 768, 128  # at most, over all fields, and over all pairs' products or differences
_OVERLAP_STEPS = 6
_TURN = 0.6  # radians for each standard deviation of a relation


class Fields(NamedTuple):
    """Some items' texts, field by field."""

    texts: list[list[str]]
    present: Bools  # items by fields
    related: Bools  # items by pairs of fields

    @classmethod
    def of(cls, items: Iterable[str | Sequence[str]], count: int) -> "Fields":
        """A bare text, such as a label's name, stands in every field, and has no relations."""
        listed = list(items)
        rows = [
            [item] * count if isinstance(item, str) else [*item[: count - 1], _joined(item[count - 1 :])]
            for item in listed
        ]
        present = np.array([[bool(text.strip()) for text in row] for row in rows], bool).reshape(-1, count)
        first, second = np.triu_indices(count, 1)
        related = present[:, first] & present[:, second]
        related[[isinstance(item, str) for item in listed]] = False
        return cls([[row[field] for row in rows] for field in range(count)], present, related)


@dataclass(frozen=True)
class FieldVocabulary:
    """Columns are each field's n-grams, the n-grams that fields have in common, and steps of each pair's overlap."""

    names: tuple[str, ...]
    shared: Vocabulary  # of one field's text, whichever it is
    tokenised = False

    @property
    def count(self) -> int:
        return min(len(self.names), MOST_FIELDS)

    @cached_property
    def buckets(self) -> Ints:
        """An ascending number for each column, which means the same in another corpus's vocabulary."""
        blocks = [self.shared.buckets] * (self.count + 1) + [np.arange(self.count * (self.count - 1) * _OVERLAP_STEPS)]
        return np.concatenate([block + number * 2 * BUCKETS for number, block in enumerate(blocks)]).astype(np.int32)

    def transform(self, items: Iterable[Any], advance: Advance = lambda _items: None) -> csr_array:
        fields = Fields.of(items, self.count)
        grams = self.by_field(fields)
        common = sum((first.multiply(second).sqrt() for first, second in combinations(grams, 2)), 0 * grams[0])
        # Each overlap lies between two steps, so that a linear model can weigh it as a curve.
        distances = overlaps(grams)[:, :, None] * (_OVERLAP_STEPS - 1) - np.arange(_OVERLAP_STEPS)
        steps = np.sqrt((1 - abs(distances)).clip(0)) * fields.related.repeat(2, axis=1)[:, :, None]
        parts = {
            "fields": hstack(grams, "csr"),
            "common": common.multiply(fields.related.any(axis=1, keepdims=True)),
            "overlap": csr_array(steps.reshape(len(steps), steps.shape[1] * _OVERLAP_STEPS), dtype=np.float32),
        }
        rows = hstack([_of_length(part, SPARSE_SHARES[name] ** 0.5) for name, part in parts.items()], "csr")
        rows = _of_length(rows, 1)
        rows.sort_indices()
        advance(len(steps))
        return csr_array((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape)

    def by_field(self, fields: Fields) -> list[csr_array]:
        return [self.shared.transform(texts) for texts in fields.texts]

    def to_arrays(self) -> Arrays:
        return self.shared.to_arrays() | {"field_names": np.array(self.names)}


def overlaps(grams: list[csr_array]) -> Floats:
    """For each pair of fields, two columns: the share of each one's n-grams, by weight, that the other has too."""
    pairs = [pair for first, second in combinations(grams, 2) for pair in ((first, second), (second, first))]
    return np.column_stack([own.power(2).multiply(other.sign()).sum(axis=1) for own, other in pairs]).clip(0, 1)


def relations(vectors: list[Floats], grams: list[csr_array]) -> Floats:
    """Items by pairs of fields by three measures: the cosine of their vectors, and their two overlaps."""
    cosines = np.column_stack([np.einsum("ij,ij->i", first, second) for first, second in combinations(vectors, 2)])
    return np.dstack([cosines, overlaps(grams).reshape(*cosines.shape, 2)])


def relation_scales(measures: Floats, related: Bools) -> Floats:
    """Each relation's mean and standard deviation in a sample. Encoders differ widely in their range of cosines."""
    weights = related[:, :, None] / related.sum(axis=0).clip(1)[:, None]
    means = (weights * measures).sum(axis=0)
    return np.array([means, np.sqrt((weights * (measures - means) ** 2).sum(axis=0)).clip(0.02)], np.float32)


def as_angles(measures: Floats, means: Floats, deviations: Floats) -> Floats:
    """As an angle, a relation leaves a row's length alone, and two rows' product falls with its difference."""
    return np.asarray((_TURN * (measures - means) / deviations).clip(-np.pi / 2, np.pi / 2))


def field_rows(fields: Fields, vectors: list[Floats], measures: Floats, scales: Floats) -> Floats:
    """Dense rows of unit length. A field that an item lacks adds nothing to its row."""
    pairs = [(*pair, known[:, None]) for pair, known in zip(combinations(vectors, 2), fields.related.T, strict=True)]
    angles = as_angles(measures, *scales) * fields.related[:, :, None]
    weights = np.sqrt([2, 1, 1], dtype=np.float32)  # the cosine counts as much as both overlaps
    parts = {
        "fields": [
            _folded(own * present[:, None], _FIELD_COLUMNS // len(vectors))
            for own, present in zip(vectors, fields.present.T, strict=True)
        ],
        "product": [_folded(first * second * known, _PAIR_COLUMNS // len(pairs)) for first, second, known in pairs],
        "difference": [_folded(abs(a - b) * known, _PAIR_COLUMNS // len(pairs)) for a, b, known in pairs],
        "relations": [turn(angle) * weights for angle in angles.swapaxes(0, 1) for turn in (np.sin, np.cos)],
    }
    return _unit(np.hstack([_unit(np.hstack(part)) * DENSE_SHARES[name] ** 0.5 for name, part in parts.items()]))


def _joined(texts: Sequence[str]) -> str:
    return FIELD_SEPARATOR.join(filter(None, texts))


def _folded(vectors: Floats, most: int) -> Floats:
    """At most this many columns, each the sum of some neighbouring ones."""
    width = vectors.shape[1]
    return vectors if width <= most else np.add.reduceat(vectors, np.arange(most) * width // most, axis=1)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12), np.float32)


def _of_length(matrix: Any, length: float) -> csr_array:
    rows = csr_array(matrix, dtype=np.float32)
    rows.eliminate_zeros()
    rows.data = rows.data * (length / np.sqrt(rows.power(2).sum(axis=1)).clip(1e-12)).repeat(np.diff(rows.indptr))
    return rows
