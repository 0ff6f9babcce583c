"""The contract between the project and a method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import UNLABELLED
from regild.methods.pool import Pool


class Assessment(NamedTuple):
    """One entry for each unit asked about."""

    scores: Floats  # higher is served sooner; for the default in "fix", the chance that the label is wrong
    suggestions: Ints  # label codes; UNLABELLED when the method has none
    confidences: Floats  # the chance that the suggestion is the right label; NaN when unknown


class Reason(NamedTuple):
    """Something that a person can check, with the units that show it."""

    text: str
    kind: Literal["similar", "corrected", "duplicate", "other"] = "other"
    units: tuple[int, ...] = ()


class Method(ABC):
    """Made once for a pool, then asked again and again while answers change that pool."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    @abstractmethod
    def pick(self, count: int, available: Bools) -> Ints:
        """`count` distinct available units, best first, or all of them if there are fewer.

        `available` is only lent: it must not be changed or kept.
        """

    def assess(self, units: Ints) -> Assessment:
        """Scores and suggestions as they stand now, for a few units or for all."""
        return Assessment(np.zeros(len(units)), np.full(len(units), UNLABELLED), np.full(len(units), np.nan))

    def assess_cases(self, cases: Sequence[Sequence[int]]) -> Assessment:
        """`assess` for the units of each case in turn. A method may suggest a case's tags as one whole."""
        return self.assess(np.concatenate([np.asarray(units, int) for units in cases]))

    def case_of(self, unit: int) -> list[int]:
        """The units to serve with a picked token: by default, its imported entity."""
        start = self.pool.cases[unit]
        return list(range(start, int(self.pool.cases.searchsorted(start, "right"))))

    def survey(self, units: Ints) -> Floats:
        """The scores of very many units, which may lag behind the answers if that is much quicker."""
        return self.assess(units).scores

    def explain(self, units: Ints) -> list[list[Reason]]:
        """Why each unit would be served, for a few units or for all."""
        return [[] for _ in units]
