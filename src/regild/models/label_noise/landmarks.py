"""Cells of the space of token vectors: each token belongs to the nearest of some others, drawn at random."""

from collections.abc import Sequence

import numpy as np

from regild.arrays import Floats, Ints
from regild.features.projection import unit_length
from regild.parallel import map_threads
from regild.progress import step

_CHUNK = 2048


def nearest_landmarks(vectors: Floats, partitions: Sequence[tuple[int, int]]) -> Ints:
    """Tokens by partitions. Each of those is the number of tokens to average over, and the number of landmarks."""
    rng, found = np.random.default_rng(0), np.empty((len(vectors), len(partitions)), np.int16)
    centre = vectors[:: 1 + len(vectors) // 20_000].mean(axis=0)

    def around(start: int, stop: int, width: int) -> Floats:
        if width == 1:
            return vectors[start:stop]
        first, places = max(0, start - width // 2), np.arange(start, stop) - width // 2
        totals = np.pad(np.cumsum(vectors[first : stop + width] - centre, axis=0), ((1, 0), (0, 0)))
        return np.asarray(totals[(places + width - first).clip(max=len(totals) - 1)] - totals[(places - first).clip(0)])

    landmarks = [
        unit_length(np.vstack([around(at, at + 1, width) for at in rng.integers(len(vectors), size=count).tolist()])).T
        for width, count in partitions
    ]

    def fill(start: int) -> int:
        stop = min(start + _CHUNK, len(vectors))
        for column, (width, _) in enumerate(partitions):
            found[start:stop, column] = (around(start, stop, width) @ landmarks[column]).argmax(axis=1)
        return stop - start

    with step("Comparing words", len(vectors)) as advance:
        for count in map_threads(fill, range(0, len(vectors), _CHUNK)):
            advance(count)
    return found
