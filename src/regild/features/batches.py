"""Texts to padded batches of token ids, sorted by length so that little work goes on padding."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Floats, Ints

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_CHARACTERS_A_TOKEN = 10  # generous: text past this is never reached, so it is not tokenised


class Batcher:
    """It can be shared between threads."""

    def __init__(self, tokenizer: Tokenizer, text_tokens: int, batch_tokens: int, padding: int = 0) -> None:
        self._tokenizer, self._batch_tokens, self._padding = tokenizer, batch_tokens, padding
        self._reach = text_tokens * _CHARACTERS_A_TOKEN
        tokenizer.no_padding()
        tokenizer.enable_truncation(text_tokens)

    def map(self, model: Callable[[Ints, Ints], Floats], texts: Sequence[str]) -> Floats:
        """One row for each text, from `model(ids, attention_mask)`."""
        openings = [" ".join(text[: 4 * self._reach].split())[: self._reach] for text in texts]
        tokens = [encoding.ids or [self._padding] for encoding in self._tokenizer.encode_batch_fast(openings)]
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        batches = self._batches([tokens[row] for row in order])
        return np.concatenate([model(*self._padded(batch)) for batch in batches])[np.argsort(order)]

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
