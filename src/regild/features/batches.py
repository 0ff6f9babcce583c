"""Texts to padded batches of token ids, sorted by length so that little work goes on padding."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from regild.arrays import Floats, Ints

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Model: TypeAlias = Callable[[Ints, Ints], Floats]  # of ids and their attention mask

_CHARACTERS_A_TOKEN = 10  # generous: text past this is never reached, so it is not tokenised
_WORD_PIECES = 16  # no more of a word is read
_WINDOW_TOKENS = 128


class Batcher:
    """It can be shared between threads."""

    def __init__(
        self, tokenizer: Tokenizer, text_tokens: int, batch_tokens: int, padding: int = 0, prompt: str = ""
    ) -> None:
        self._tokenizer, self._batch_tokens, self._padding, self._prompt = tokenizer, batch_tokens, padding, prompt
        self._reach = text_tokens * _CHARACTERS_A_TOKEN
        tokenizer.no_padding()
        tokenizer.enable_truncation(text_tokens)
        sample = tokenizer.encode("a")
        own = [place for place, special in enumerate(sample.special_tokens_mask) if not special] or [0]
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]
        self._window = min(text_tokens, _WINDOW_TOKENS) - len(self._opening) - len(self._closing)
        self.prompt_tokens = len(tokenizer.encode(prompt).ids) - len(self._closing) if prompt else 0

    def map(self, model: Model, texts: Sequence[str]) -> Floats:
        """One row for each text, from a model that pools."""
        openings = [self._prompt + " ".join(text[: 4 * self._reach].split())[: self._reach] for text in texts]
        tokens = [encoding.ids or [self._padding] for encoding in self._tokenizer.encode_batch_fast(openings)]
        return np.stack(self._run(model, tokens))

    def map_words(self, model: Model, sentences: Sequence[Sequence[str]]) -> Floats:
        """One row for each word, the mean of its pieces, from a model that gives each piece's state."""
        pieces = self._pieces(list(dict.fromkeys(chain.from_iterable(sentences))))
        inputs, cores = [[*self._opening, self._padding, *self._closing]], [slice(0)]  # gives the width if none follow
        for sentence in sentences:
            ids = [piece for word in sentence for piece in pieces[word]]
            for window, core in _windows(len(ids), self._window):
                inputs.append([*self._opening, *ids[window], *self._closing])
                shift = len(self._opening) - window.start
                cores.append(slice(core.start + shift, core.stop + shift))
        states = np.concatenate([found[core] for found, core in zip(self._run(model, inputs), cores, strict=True)])
        sizes = np.array([len(pieces[word]) for sentence in sentences for word in sentence], np.int32)
        return np.asarray(np.add.reduceat(states, np.cumsum(sizes) - sizes) / sizes[:, None].astype(np.float32))

    def _pieces(self, words: list[str]) -> dict[str, list[int]]:
        # Byte-level tokenizers know a word's start by its space. A word with no pieces is read as a dash.
        spaced = [" " + word[: _WORD_PIECES * _CHARACTERS_A_TOKEN] for word in ["-", *words]]
        dash, *found = (part.ids for part in self._tokenizer.encode_batch_fast(spaced, add_special_tokens=False))
        return {word: (ids or dash or [self._padding])[:_WORD_PIECES] for word, ids in zip(words, found, strict=True)}

    def _run(self, model: Model, tokens: list[list[int]]) -> list[Floats]:
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        batches = self._batches([tokens[row] for row in order])
        found = [row for batch in batches for row in model(*self._padded(batch))]
        return [found[place] for place in np.argsort(order)]

    def _batches(self, shortest_first: list[list[int]]) -> Iterator[list[list[int]]]:
        batch: list[list[int]] = []
        for ids in shortest_first:
            if batch and (len(batch) + 1) * len(ids) > self._batch_tokens:
                yield batch
                batch = []
            batch.append(ids)
        yield batch

    def _padded(self, batch: list[list[int]]) -> tuple[Ints, Ints]:
        mask = np.arange(len(batch[-1])) < np.array([len(ids) for ids in batch])[:, None]
        ids = np.full(mask.shape, self._padding, np.int64)
        ids[mask] = np.fromiter(chain.from_iterable(batch), np.int64)
        return ids, mask.astype(np.int64)


def _windows(length: int, most: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping windows over a sentence's pieces, each with the core whose states are kept."""
    margin, done = most // 8, 0
    while done < length:
        start = max(0, min(done - margin, length - most))
        stop = length if start + most >= length else start + most - margin
        yield slice(start, start + most), slice(done, stop)
        done = stop
