"""Texts that repeat another with light edits.

One changed word takes a short text far below the similarity that MinHash groups need, so the candidates come from an
index of rare words, and are compared by their letters. The work for each text is bounded.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from regild.arrays import Floats, Ints
from regild.features.hashes import BUCKETS
from regild.features.ngrams import word_grams
from regild.progress import Advance

_SAME_LETTERS, _SAME_WORDS = 0.8, 0.55  # Dice similarities: of runs of three letters, and of words and their pairs
_REACH = 5_000  # characters; longer texts hold most runs of three letters, whatever they say
_RAREST, _MOST_MET, _CANDIDATES = 32, 2_000, 4
_CHUNK = 2_000
_MARKS = "".join(chr(code) for code in range(0x3040) if unicodedata.category(chr(code))[0] == "P")
_PUNCTUATION = re.compile(f"[{re.escape(_MARKS)}]+")


class NearCopies(NamedTuple):
    copies: Ints
    originals: Ints  # the closest to each


class CopyFinder:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [plain(text) for text in texts]
        starts = range(0, len(self._texts), _CHUNK)
        self._grams = csr_array(vstack([_grams(self._texts[start : start + _CHUNK]) for start in starts], format="csr"))

    def find(self, rows: Ints, among: Ints, advance: Advance = lambda _count: None) -> NearCopies:
        """Those of `rows` that repeat one of `among`. Texts without a word repeat nothing."""
        distinct = {self._texts[row]: row for row in among[::-1].tolist() if self._texts[row]}
        among = np.fromiter(distinct.values(), int)
        index, found = csr_array(self._grams[among].T), {}
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            left, right = self._candidates(chunk, among, index)
            best: dict[int, float] = {}
            for row, other in zip(left.tolist(), right.tolist(), strict=True):
                if (likeness := _likeness(self._texts[row], self._texts[other])) >= best.get(row, _SAME_LETTERS):
                    best[row], found[row] = likeness, other
            found |= {row: distinct[self._texts[row]] for row in chunk.tolist() if self._texts[row] in distinct}
            advance(len(chunk))
        return NearCopies(np.array(sorted(found), int), np.array([found[row] for row in sorted(found)], int))

    def _candidates(self, rows: Ints, among: Ints, index: csr_array) -> tuple[Ints, Ints]:
        grams, uses = self._grams[rows], np.diff(index.indptr)
        owners, columns = grams.nonzero()
        owners, columns = owners[uses[columns] > 0], columns[uses[columns] > 0]
        kept = _first_of_each(owners, uses[columns], _RAREST)
        owners, columns = owners[kept], columns[kept]
        before = np.cumsum(uses[columns]) - uses[columns]
        kept = np.flatnonzero(before - before[np.searchsorted(owners, owners)] + uses[columns] <= _MOST_MET)
        weights = np.log1p(len(among) / uses[columns[kept]]).astype(np.float32)
        met = (csr_array((weights, (owners[kept], columns[kept])), grams.shape) @ index).tocoo()
        kept = _first_of_each(met.row, -met.data, _CANDIDATES)
        left, right = rows[met.row[kept]], among[met.col[kept]]
        sizes = np.diff(self._grams.indptr)
        alike = 2 * (self._grams[left] * self._grams[right]).sum(axis=1) >= _SAME_WORDS * (sizes[left] + sizes[right])
        return left[alike], right[alike]


def plain(text: str) -> str:
    """The start of a text, without case, punctuation or extra spaces."""
    return " ".join(_PUNCTUATION.sub("", unicodedata.normalize("NFKC", text[:_REACH]).casefold()).split())


def _grams(texts: list[str]) -> csr_array:
    rows, columns = word_grams(texts)
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns.astype(np.int32))), (len(texts), BUCKETS))
    matrix.data[:] = 1
    return matrix


def _first_of_each(owners: Ints, keys: Ints | Floats, count: int) -> Ints:
    """The places of each owner's `count` lowest keys, by owner and then by key."""
    order = np.lexsort((keys, owners))
    return order[np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) < count]


def _likeness(left: str, right: str) -> float:
    first, second = (set(zip(f" {text}", text, f"{text[1:]} ", strict=False)) for text in (left, right))
    return 2 * len(first & second) / (len(first) + len(second))
