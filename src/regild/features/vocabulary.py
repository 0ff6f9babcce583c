"""Which hashed features become columns, and what each weighs: all that is needed to treat new text like the corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.features.hashing import BUCKET_BITS, BUCKETS, Hashes
from regild.features.ngrams import WORD_REACH, character_grams, word_grams
from regild.features.windows import window_grams
from regild.parallel import map_threads
from regild.progress import Advance

Texts = Sequence[str] | Sequence[Sequence[str]]  # documents, or sentences as lists of tokens
View = Callable[[Any], tuple[Ints, Hashes]]

_MOST_COLUMNS = 1 << 18  # over all views
_MOST_ENTRIES = 160_000_000  # over all views and units: 1.3 GB
_SHARD_LENGTH = {False: 200_000, True: 50_000}  # characters, or tokens


@dataclass(frozen=True)
class Vocabulary:
    """Columns are words then characters for documents, and window features for tokens."""

    tokenised: bool
    buckets: Ints  # of each column, ascending; each view has its own range of `BUCKETS`
    weights: Floats  # of each column: inverse document frequency, or 1 for tokens

    @classmethod
    def fit(cls, sample: Texts, tokenised: bool, corpus_size: int) -> "Vocabulary":
        """Choose columns from a sample of a corpus of `corpus_size` items."""
        views = _views(tokenised)
        frequencies = np.zeros(len(views) * BUCKETS, np.int32)

        def tally(shard: Texts) -> tuple[Ints, Ints]:
            found = [_distinct(*view(shard))[1] + number * BUCKETS for number, view in enumerate(views)]
            return np.unique(np.concatenate(found), return_counts=True)

        for found, counts in map_threads(tally, _shards(sample, tokenised)):
            frequencies[found] += counts
        budget = _MOST_ENTRIES * len(sample) / max(1, corpus_size) / len(views)
        chosen = [
            _choose(view, _MOST_COLUMNS // len(views), budget) + number * BUCKETS
            for number, view in enumerate(frequencies.reshape(len(views), BUCKETS))
        ]
        buckets = np.concatenate(chosen)
        if not len(buckets):  # every text is blank, and libraries refuse a matrix without columns
            buckets = np.zeros(1, int)
        weights = np.ones(len(buckets)) if tokenised else 1 + np.log((1 + len(sample)) / (1 + frequencies[buckets]))
        return cls(tokenised, buckets.astype(np.int32), weights.astype(np.float32))

    def transform(self, texts: Iterable[Any], advance: Advance = lambda _items: None) -> csr_array:
        """One row for each document or token, of unit length unless it has no known feature."""
        data, indices, sizes = [np.zeros(0, np.float32)], [np.zeros(0, np.int32)], [np.zeros(1, np.int32)]
        for count, part in map_threads(lambda shard: (len(shard), self._rows(shard)), _shards(texts, self.tokenised)):
            data.append(part.data)
            indices.append(part.indices)
            sizes.append(np.diff(part.indptr))
            advance(count)
        starts = np.cumsum(np.concatenate(sizes), dtype=np.int32)
        return csr_array((np.concatenate(data), np.concatenate(indices), starts), (len(starts) - 1, len(self.buckets)))

    def to_arrays(self) -> Arrays:
        return {"tokenised": np.array(self.tokenised), "buckets": self.buckets, "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Vocabulary":
        return cls(bool(arrays["tokenised"]), arrays["buckets"], arrays["weights"])

    @cached_property
    def _columns(self) -> Ints:
        """Views by buckets: the column, or -1."""
        table = np.full(len(_views(self.tokenised)) * BUCKETS, -1, np.int32)
        table[self.buckets] = np.arange(len(self.buckets))
        return table.reshape(-1, BUCKETS)

    def _rows(self, shard: Texts) -> csr_array:
        count = sum(map(len, shard)) if self.tokenised else len(shard)
        parts = []
        for view, table in zip(_views(self.tokenised), self._columns, strict=True):
            rows, buckets = view(shard)
            columns = table[buckets]
            known = columns >= 0
            rows, columns, repeats = _distinct(rows[known], columns[known])
            values = (1 + np.log(repeats, dtype=np.float32)) * self.weights[columns]
            starts = np.searchsorted(rows, np.arange(count + 1)).astype(np.int32)
            parts.append(_unit_rows(csr_array((values, columns, starts), (count, len(self.buckets)))))
        return _unit_rows(sum(parts[1:], parts[0]))


def _views(tokenised: bool) -> tuple[View, ...]:
    return (window_grams,) if tokenised else (word_grams, character_grams)


def _shards(texts: Iterable[Any], tokenised: bool) -> Iterator[list[Any]]:
    """Pieces that are small enough to stay in a processor's cache."""
    shard, length = [], 0
    for text in texts:
        shard.append(text)
        length += min(len(text), WORD_REACH) + 1
        if length >= _SHARD_LENGTH[tokenised]:
            yield shard
            shard, length = [], 0
    if shard:
        yield shard


def _distinct(rows: Ints, columns: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct (row, column) pairs in order, and how often each occurs."""
    keys, repeats = np.unique(rows.astype(np.int64) << BUCKET_BITS | columns, return_counts=True)
    return keys >> BUCKET_BITS, (keys & (BUCKETS - 1)).astype(np.int32), repeats


def _choose(frequencies: Ints, most_columns: int, most_entries: float) -> Ints:
    """Drop the rarest features if there are too many columns, then the commonest if there are too many entries."""
    present = np.flatnonzero(frequencies)
    rarest_first = present[np.argsort(frequencies[present], kind="stable")][-most_columns:]
    return np.sort(rarest_first[np.cumsum(frequencies[rarest_first]) <= most_entries])


def _unit_rows(matrix: csr_array) -> csr_array:
    sizes = np.diff(matrix.indptr)
    filled = sizes > 0
    matrix.data /= np.repeat(np.sqrt(np.add.reduceat(matrix.data**2, matrix.indptr[:-1][filled])), sizes[filled])
    return matrix
