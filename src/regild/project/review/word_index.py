"""Finding units by their words, for search and for pattern fixes. Call these outside `Workspace.synced`:
a scan of a large corpus is slow, and reviewers must not wait for it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from itertools import chain, count
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Ints, highest
from regild.progress import step
from regild.project.review.answers import item_units
from regild.project.state.workspace import Workspace
from regild.store.values import storable

if TYPE_CHECKING:
    from regild.features import Features
    from regild.features.cache import Arrays

# Cosines at which two texts are "very similar": by the encoder's vectors, and by n-grams.
SIMILAR_MEANING, SIMILAR_WORDING = 0.7, 0.45
_MOST_SIMILAR = 1000
_REMEMBERED = 64


def fold(text: str) -> str:
    """Equal for texts that differ only by case or by how their accents are encoded."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


class WordIndex:
    """Where each word of a tokenised corpus occurs."""

    def __init__(self, sentences: Iterable[list[str]], rows: Ints) -> None:
        forms: dict[str, int] = defaultdict(count().__next__)
        tokens = np.fromiter(map(forms.__getitem__, chain.from_iterable(sentences)), np.int32)
        self._numbers: dict[str, int] = {}
        folded = [self._numbers.setdefault(fold(form), len(self._numbers)) for form in forms]
        self._words, self._rows = np.array(folded, np.int32).take(tokens), rows

    def number(self, unit: int) -> int:
        """Equal for the units that have one word."""
        return int(self._words[unit])

    def phrase(self, words: list[str]) -> Ints:
        """The first unit of each place where these words follow one another in a sentence."""
        numbers = [self._numbers.get(fold(word), -1) for word in words]
        if not numbers or -1 in numbers:
            return np.empty(0, np.int64)
        starts = np.flatnonzero(self._words == numbers[0])
        starts = starts[starts + len(numbers) <= len(self._words)]
        for offset, number in enumerate(numbers[1:], 1):
            starts = starts[
                (self._words[starts + offset] == number) & (self._rows[starts + offset] == self._rows[starts])
            ]
        return starts

    def containing(self, part: str) -> Ints:
        part = fold(part)
        return np.flatnonzero(np.isin(self._words, [number for word, number in self._numbers.items() if part in word]))


class FoldedTexts:
    """A corpus's documents, folded and end to end, which can be searched ten times as fast as the store."""

    def __init__(self, workspace: Workspace) -> None:
        self._content, self._path = workspace.content, workspace.derived_path("folded.arrays")
        self.rows_with = lru_cache(_REMEMBERED)(self._rows_with)

    def _rows_with(self, term: str) -> Ints:
        # No stored text holds a NUL, so it can end each. A match runs on to there, and so is its text's only one.
        matches = re.finditer(re.escape(storable(term).encode()) + b"[^\0]*", self._arrays["text"].data)
        return np.searchsorted(self._arrays["ends"], np.fromiter(map(re.Match.end, matches), np.int64))

    @cached_property
    def _arrays(self) -> "Arrays":
        from regild.features.cache import cached_arrays  # slow to import

        return cached_arrays(self._path, self._join)

    def _join(self) -> "Arrays":
        joined = bytearray()
        with step("Indexing the texts"):
            for text in self._content.texts():
                joined += fold(text).encode() + b"\0"
        codes = np.frombuffer(joined, np.uint8)
        return {"text": codes, "ends": np.flatnonzero(codes == 0)}


def _word_index_slot(_: Workspace) -> list[WordIndex]:
    return []  # filled outside the lock


def word_index(workspace: Workspace) -> WordIndex:
    with workspace.synced() as ledger:
        content, rows, memory = workspace.content, ledger.index.rows, workspace.cached(_word_index_slot)
    if not memory:
        memory.append(WordIndex(content.sentences(), rows))
    return memory[0]


def terms_of(query: str) -> list[str]:
    """A query's words and "quoted phrases", folded."""
    parts = fold(query).split('"')
    return [term for number, part in enumerate(parts) for term in ([part] if number % 2 else part.split()) if term]


def documents_with(workspace: Workspace, query: str) -> Ints:
    """Documents that hold every word of the query, or each "quoted phrase" in it, in any case."""
    with workspace.synced():
        content, texts = workspace.content, workspace.cached(FoldedTexts)
    rows: Ints = np.arange(len(content))
    for term in terms_of(query):
        rows = rows[np.isin(rows, texts.rows_with(term), kind="table")]
    return rows


def documents_like(workspace: Workspace, row: int) -> Ints:
    """The documents very similar to one, itself included, most similar first."""
    with workspace.synced() as ledger:
        item_units(ledger, row)
        features, like = workspace.pool.features, workspace.cached(_recent_comparisons)
    return like(row, features.semantic and features.dense_is_ready)


def _recent_comparisons(workspace: Workspace) -> Callable[[int, bool], Ints]:
    return lru_cache(_REMEMBERED)(partial(_compare, workspace.pool.features))


def _compare(features: "Features", row: int, by_meaning: bool) -> Ints:
    if by_meaning:
        cosines = features.dense @ features.dense[row]
    else:
        cosines = features.sparse @ features.sparse[[row]].toarray()[0]
    return highest(cosines, _MOST_SIMILAR, cosines >= (SIMILAR_MEANING if by_meaning else SIMILAR_WORDING))
