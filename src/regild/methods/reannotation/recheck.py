"""The default order for second looks: the answers most likely to be a reviewer's slips."""

import numpy as np

from regild.arrays import Bools, Ints, highest
from regild.methods.reannotation.default import ErrorRanker
from regild.methods.registry import DEFAULT, register


@register(DEFAULT, mode="recheck", kind="ranker", summary="Answers that all the other answers and labels contradict.")
class Rechecker(ErrorRanker):
    def pick(self, count: int, available: Bools) -> Ints:
        units = np.flatnonzero(available)
        return units[highest(self.assess(units).scores, count)]
