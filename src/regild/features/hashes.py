"""Hashes of many features at once. They are part of saved classifiers, so they never vary by run or machine."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

Hashes = NDArray[np.uint32]

BUCKET_BITS = 21
BUCKETS = 1 << BUCKET_BITS


def combine(first: Hashes, second: Hashes | int) -> Hashes:
    """A hash of each ordered pair."""
    mixed: Hashes = (first * np.uint32(0x9E3779B1) + second) * np.uint32(0x85EBCA6B)
    mixed ^= mixed >> 15
    return mixed


def bucket(hashes: Hashes) -> Hashes:
    buckets: Hashes = hashes * np.uint32(0xC2B2AE35)
    buckets >>= 32 - BUCKET_BITS
    return buckets


def hash_strings(strings: Iterable[str]) -> Hashes:
    return np.fromiter((xxh32_intdigest(string.encode(errors="replace")) for string in strings), np.uint32)
