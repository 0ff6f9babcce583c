"""Random order: the baseline of both papers."""

import numpy as np

from regild.arrays import Ints
from regild.methods.ranking import Ranker, Ranking, at_random
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot


def random_picks(size: int, count: int, *, seed: int = 0) -> Ints:
    """`count` of `size` items, uniformly and without replacement."""
    return np.random.default_rng(seed).permutation(size)[:count]


@register("random", mode="fix", kind="baseline", summary="A seeded random order.")
@register("random", mode="learn", kind="baseline", summary="A seeded random order.")
class RandomOrder(Ranker):
    def rank(self, state: Snapshot) -> Ranking:
        return at_random(state, "It was drawn at random.")
