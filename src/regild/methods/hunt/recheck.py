"""The default order for second looks: the answers most likely to be a reviewer's slips."""

import numpy as np

from regild.arrays import Bools, Ints, highest
from regild.methods.hunt.default import Hunter
from regild.methods.registry import DEFAULT, register


@register(DEFAULT, mode="recheck", kind="hunter", summary="Answers that all the other answers and labels contradict.")
class Rechecker(Hunter):
    def pick(self, count: int, available: Bools) -> Ints:
        units = np.flatnonzero(available)
        return units[highest(self.assess(units).scores, count)]
