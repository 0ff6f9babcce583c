"""How often each hashed feature occurs in each unit. It depends on the unit alone, not on the corpus."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from regild.arrays import Floats, Ints
from regild.features.hashes import BUCKETS
from regild.features.ngrams import WORD_REACH, document_grams
from regild.features.windows import window_grams

Texts = Sequence[str] | Sequence[Sequence[str]]  # documents, or sentences as lists of tokens

# With at most 1,024 documents, a row and a feature fit in 32 bits, which sort twice as fast as 64.
_SHARD_CHARACTERS, _SHARD_DOCUMENTS, _SHARD_TOKENS = 200_000, 1_000, 50_000


class Counts(NamedTuple):
    """Of one shard. A run holds one unit's distinct features in one view, and a unit's runs are side by side."""

    items: int
    features: Ints  # each view has its own range of `BUCKETS`
    strengths: Floats  # one plus the logarithm of how often the feature occurs
    starts: Ints  # of each run, and the end of the last


def view_count(tokenised: bool) -> int:
    """Window features for tokens; words and characters for documents."""
    return 1 if tokenised else 2


def shards(texts: Iterable[Any], tokenised: bool = False) -> Iterator[list[Any]]:
    """Pieces that are small enough to stay in a processor's cache."""
    shard, length = [], 0
    for text in texts:
        shard.append(text)
        length += min(len(text), WORD_REACH) + 1
        if length >= _SHARD_TOKENS if tokenised else length >= _SHARD_CHARACTERS or len(shard) == _SHARD_DOCUMENTS:
            yield shard
            shard, length = [], 0
    if shard:
        yield shard


def count(shard: Texts, tokenised: bool) -> Counts:
    views = [window_grams(shard)] if tokenised else document_grams(cast("Sequence[str]", shard))
    runs = len(views) * (sum(map(len, shard)) if tokenised else len(shard))
    edges: Ints = (np.arange(runs + 1) * BUCKETS).astype(np.uint32 if runs * BUCKETS < 1 << 32 else np.uint64)
    keys = np.concatenate(
        [edges[number :: len(views)].take(rows) | found for number, (rows, found) in enumerate(views)]
    )
    keys.sort()
    is_first = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:-1])
    firsts = np.flatnonzero(is_first)
    keys, strengths = keys.take(firsts[:-1]), 1 + np.log(np.diff(firsts).astype(np.float32))
    features = (keys & (len(views) * BUCKETS - 1)).astype(np.int32)
    return Counts(len(shard), features, strengths, np.searchsorted(keys, edges).astype(np.int32))
