"""Near-duplicate texts, by MinHash over words and pairs of words. Time and memory are linear in the corpus."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from regild.arrays import Ints
from regild.features.counts import shards
from regild.features.hashes import combine, hash_strings
from regild.features.ngrams import word_grams
from regild.parallel import map_threads

NEAR = 0.8  # the Jaccard similarity from which two texts are near duplicates
HASHES = 128  # one byte each; the estimate's standard error at `NEAR` is 0.035
_BAND = 8  # hashes that must all agree for two texts to be compared
_MULTIPLIERS = hash_strings(map(str, range(HASHES))) | np.uint32(1)

Signatures = NDArray[np.uint8]


def signatures(texts: Iterable[str], advance: Callable[[int], None] = lambda _count: None) -> Signatures:
    """Texts by `HASHES`. Two texts agree in a column about as often as their Jaccard similarity. No words: zeros."""
    parts = [np.zeros((0, HASHES), np.uint8)]
    for part in map_threads(_sign, shards(texts)):
        parts.append(part)
        advance(len(part))
    return np.concatenate(parts)


def near_groups(signed: Signatures) -> Ints:
    """For each text, a number that it shares with its near duplicates, and with theirs."""
    worded = np.flatnonzero(signed.any(axis=1))
    bands = signed.view(f"u{_BAND}")
    groups: Ints = np.arange(len(signed))
    for band in range(bands.shape[1]):
        order = worded[np.argsort(bands[worded, band], kind="stable")]
        keys = bands[order, band]
        later = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        # Each text meets the one before it and the first of its bucket, so a large bucket costs no more than its size.
        left, right = np.tile(order[later], 2), order[np.concatenate([later - 1, np.searchsorted(keys, keys[later])])]
        apart = groups[left] != groups[right]
        left, right = left[apart], right[apart]
        near = (signed[left] == signed[right]).sum(axis=1) >= NEAR * HASHES
        if near.any():
            groups = _components(len(signed), groups[left[near]], groups[right[near]])[groups]
    return groups


def join_groups(*groupings: Ints) -> Ints:
    """The finest grouping that keeps together whatever any of these does. Its numbers count from zero."""
    members = np.arange(len(groupings[0]))
    firsts = []
    for grouping in groupings:
        _, first, inverse = np.unique(grouping, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    return _components(len(members), np.tile(members, len(groupings)), np.concatenate(firsts))


def _components(size: int, left: Ints, right: Ints) -> Ints:
    links = coo_array((np.ones(len(left), bool), (left, right)), shape=(size, size))
    return connected_components(links, directed=False)[1]


def _sign(texts: list[str]) -> Signatures:
    rows, grams = word_grams(texts)
    order = np.argsort(rows, kind="stable")
    rows, grams = rows[order], combine(grams[order], 1)
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    least = np.stack([np.minimum.reduceat(grams * multiplier, starts) for multiplier in _MULTIPLIERS], axis=1)
    signed = np.zeros((len(texts), HASHES), np.uint8)
    signed[rows[starts]] = combine(least, 1) >> 24
    return signed
