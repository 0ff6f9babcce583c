"""Finding units by their words, for search and for pattern fixes. Call these outside `Workspace.synced`:
a scan of a large corpus is slow, and reviewers must not wait for it."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Ints, highest
from regild.corpus.content import Content
from regild.project.review.editing import item_units
from regild.project.workspace import Workspace

if TYPE_CHECKING:
    from regild.features import Features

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
        forms: dict[str, int] = {}
        tokens = np.fromiter((forms.setdefault(form, len(forms)) for words in sentences for form in words), np.int32)
        self._numbers: dict[str, int] = {}
        folded = [self._numbers.setdefault(fold(form), len(self._numbers)) for form in forms]
        self._words, self._rows = np.array(folded, np.int32)[tokens], rows
        self._order = np.argsort(self._words, kind="stable")
        self._starts = np.cumsum([0, *np.bincount(self._words)])

    def phrase(self, words: list[str]) -> Ints:
        """The first unit of each place where these words follow one another in a sentence."""
        numbers = [self._numbers.get(fold(word), -1) for word in words]
        if not numbers or -1 in numbers:
            return np.empty(0, np.int64)
        starts = self._order[self._starts[numbers[0]] : self._starts[numbers[0] + 1]]
        starts = starts[starts + len(numbers) <= len(self._words)]
        for offset, number in enumerate(numbers[1:], 1):
            starts = starts[
                (self._words[starts + offset] == number) & (self._rows[starts + offset] == self._rows[starts])
            ]
        return starts

    def containing(self, part: str) -> Ints:
        part = fold(part)
        return np.flatnonzero(np.isin(self._words, [number for word, number in self._numbers.items() if part in word]))


def word_index(workspace: Workspace) -> WordIndex:
    with workspace.synced() as ledger:
        content, rows, memory = workspace.content, ledger.index.rows, workspace.kept("word index", list[WordIndex])
    if not memory:
        memory.append(WordIndex(content.sentences(), rows))
    return memory[0]


def documents_with(workspace: Workspace, query: str) -> Ints:
    """Documents that hold every word of the query, or each "quoted phrase" in it, in any case."""
    parts = fold(query).split('"')
    terms = [term for number, part in enumerate(parts) for term in ([part] if number % 2 else part.split()) if term]
    with workspace.synced():
        scan = workspace.kept("searches", lambda: lru_cache(_REMEMBERED)(partial(_scan, workspace.content)))
    return scan(tuple(terms))


def documents_like(workspace: Workspace, row: int) -> Ints:
    """The documents very similar to one, itself included, most similar first."""
    with workspace.synced() as ledger:
        item_units(ledger, row)
        features = workspace.pool.features
        like = workspace.kept("similar texts", lambda: lru_cache(_REMEMBERED)(partial(_compare, features)))
    return like(row, features.semantic and features.dense_is_ready)


def _scan(content: Content, terms: tuple[str, ...]) -> Ints:
    texts = map(fold, content.texts())
    return np.array([row for row, text in enumerate(texts) if all(map(text.__contains__, terms))], np.int64)


def _compare(features: "Features", row: int, by_meaning: bool) -> Ints:
    if by_meaning:
        cosines = features.dense @ features.dense[row]
    else:
        cosines = features.sparse @ features.sparse[[row]].toarray()[0]
    return highest(cosines, _MOST_SIMILAR, cosines >= (SIMILAR_MEANING if by_meaning else SIMILAR_WORDING))
