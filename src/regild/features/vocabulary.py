"""Which hashed features become columns, and what each weighs: all that is needed to treat new text like the corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.features.counts import Counts, count, shards, view_count
from regild.features.hashes import BUCKETS
from regild.parallel import map_threads
from regild.progress import Advance

_MOST_COLUMNS = 1 << 18  # over all views
_MOST_ENTRIES = 160_000_000  # over all views and units: 1.3 GB


@dataclass(frozen=True)
class Vocabulary:
    """Columns are words then characters for documents, and window features for tokens."""

    tokenised: bool
    buckets: Ints  # of each column, ascending; each view has its own range of `BUCKETS`
    weights: Floats  # of each column: inverse document frequency, or 1 for tokens

    @classmethod
    def fit(cls, sample: Iterable[Counts], tokenised: bool, corpus_size: int, blocks: int = 1) -> "Vocabulary":
        """Choose columns from a sample of a corpus of `corpus_size` texts. A matrix will repeat them `blocks` times."""
        views, size = view_count(tokenised), 0
        frequencies = np.zeros(views * BUCKETS, np.int32)
        for counts in sample:
            np.add.at(frequencies, counts.features, np.int32(1))
            size += counts.items
        budget = _MOST_ENTRIES * size / max(1, corpus_size) / views
        chosen = [
            _choose(view, _MOST_COLUMNS // views // blocks, budget) + number * BUCKETS
            for number, view in enumerate(frequencies.reshape(views, BUCKETS))
        ]
        buckets = np.concatenate(chosen)
        if not len(buckets):  # every text is blank, and libraries refuse a matrix without columns
            buckets = np.zeros(1, int)
        weights = np.ones(len(buckets)) if tokenised else 1 + np.log((1 + size) / (1 + frequencies[buckets]))
        return cls(tokenised, buckets.astype(np.int32), weights.astype(np.float32))

    def transform(self, texts: Iterable[Any], advance: Advance = lambda _items: None) -> csr_array:
        """One row for each document or token, of unit length unless it has no known feature."""
        pieces = shards(texts, self.tokenised)
        return self._stacked(map_threads(lambda shard: self._rows(count(shard, self.tokenised)), pieces), advance)

    def weigh(self, counted: Iterable[Counts], advance: Advance) -> csr_array:
        """`transform`, for texts that are already counted."""
        return self._stacked(map_threads(self._rows, counted), advance)

    def to_arrays(self) -> Arrays:
        return {"tokenised": np.array(self.tokenised), "buckets": self.buckets, "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Vocabulary":
        return cls(bool(arrays["tokenised"]), arrays["buckets"], arrays["weights"])

    @cached_property
    def _table(self) -> tuple[Ints, Floats]:
        """Each feature's column, and each column's weight. Unknown features share one more column, of no weight."""
        columns = np.full(view_count(self.tokenised) * BUCKETS, len(self.buckets), np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns, np.append(self.weights, np.float32(0))

    def _rows(self, counts: Counts) -> tuple[int, csr_array]:
        """How many items a shard has, and their rows. Each view that a unit has features in weighs the same."""
        (table, weights), views = self._table, view_count(self.tokenised)
        columns = table.take(counts.features)
        values = counts.strengths * weights.take(columns)
        runs = csr_array((values, columns, counts.starts.copy()), (len(counts.starts) - 1, len(weights)))
        runs.eliminate_zeros()
        sizes = np.diff(runs.indptr)
        filled = sizes > 0
        shares = filled.reshape(-1, views).sum(axis=1, dtype=np.float32).repeat(views)[filled]
        lengths = np.sqrt(shares * np.add.reduceat(runs.data**2, runs.indptr[:-1][filled]))
        parts = runs.data / lengths.repeat(sizes[filled]), runs.indices, runs.indptr[::views]
        return counts.items, csr_array(parts, (len(sizes) // views, len(self.buckets)))

    def _stacked(self, parts: Iterator[tuple[int, csr_array]], advance: Advance) -> csr_array:
        data, indices, sizes = [np.zeros(0, np.float32)], [np.zeros(0, np.int32)], [np.zeros(1, np.int32)]
        for items, part in parts:
            data.append(part.data)
            indices.append(part.indices)
            sizes.append(np.diff(part.indptr))
            advance(items)
        starts = np.cumsum(np.concatenate(sizes), dtype=np.int32)
        return csr_array((np.concatenate(data), np.concatenate(indices), starts), (len(starts) - 1, len(self.buckets)))


def _choose(frequencies: Ints, most_columns: int, most_entries: float) -> Ints:
    """Drop the rarest features if there are too many columns, then the commonest if there are too many entries."""
    present = np.flatnonzero(frequencies)
    rarest_first = present[np.argsort(frequencies[present], kind="stable")][-most_columns:]
    return np.sort(rarest_first[np.cumsum(frequencies[rarest_first]) <= most_entries])
