"""What the default ranking needs from a model that learns from answers."""

from abc import ABC, abstractmethod

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.labels import LabelSpace
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.posterior import Posterior
from regild.models.label_noise.prior import Prior

ASSUMED_ERROR_RATE = 0.1  # until answers say otherwise


class NoiseModel(ABC):
    """Its state depends on the answers and their order, and not on how they were split into calls."""

    shortlist_size: int  # how many units `priority` can score after every answer
    scan_size: int  # and how many after every refit

    def __init__(self, space: LabelSpace, given: Ints, prior: Prior) -> None:
        self.space, self.given, self.prior = space, given, prior
        self.focus = Focus(space, given, prior)
        self.answers: list[tuple[int, int]] = []  # (unit, code), oldest first

    def learn(self, answers: list[tuple[int, int]]) -> None:
        for unit, code in answers:
            self.focus.notice(unit, code)
        self.answers += answers

    def rewind(self, count: int) -> None:
        """Forget all but the first `count` answers."""
        del self.answers[count:]

    @abstractmethod
    def refit(self, answers: list[tuple[int, int]]) -> None:
        """Do the slow part of learning, for these first answers. It may run beside the other methods."""

    @abstractmethod
    def interval(self, count: int) -> int:
        """How many answers should pass between refits, once there are `count`."""

    @abstractmethod
    def belief(self, units: Ints) -> tuple[CandidateLabels, Posterior]:
        """Which of its options are true of each unit. An answered unit's own answer is left out."""

    @abstractmethod
    def likeness(self, unit: int, others: Ints) -> Floats:
        """Positive for the others that a person would accept as similar cases, and highest for the closest."""

    def priority(self, units: Ints) -> Floats:
        """Higher is served sooner."""
        options, belief = self.belief(units)
        return belief.against(options.given)

    def kinds(self, units: Ints) -> Ints:
        """Units of one kind would teach the same thing, so a batch holds one of each if it can."""
        return units

    def related(self, unit: int, code: int) -> Ints:
        """Units that this answer may have brought to the front."""
        near = self.prior.neighbours[unit]
        return np.asarray(near[(near >= 0) & (code != self.given[unit])])
