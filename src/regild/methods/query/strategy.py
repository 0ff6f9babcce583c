"""What the named query strategies share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import entr

from regild.arrays import Floats, Ints
from regild.methods.base import Reason
from regild.methods.ranking import BatchRanker, Ranker, Ranking, at_random, growing_round
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot

COLD_START = "It was drawn at random, because there are too few labels to learn from."


class Uncertainty(Protocol):
    def __call__(self, probabilities: Floats, *, multi_label: bool = False) -> Floats: ...


def binary_entropy(probabilities: Floats) -> Floats:
    return np.asarray(entr(probabilities) + entr(1 - probabilities))


@dataclass
class ModelOutputs:
    """What the model makes of some units. The user's own probabilities stand in for the model's."""

    state: Snapshot
    units: Ints

    def probabilities(self) -> Floats:
        own = self.state.own_probabilities(self.units)
        return self._model_gives("probabilities") if own is None else own

    def hidden(self) -> Floats:
        has_own = self.state.pool.probabilities is not None
        return self.state.vectors(self.units) if has_own else self._model_gives("hidden")

    def _model_gives(self, output: str) -> Floats:
        return np.asarray(getattr(self.state.fitted(), output)(self.state.vectors(self.units)))


class Strategy(Ranker):
    """Retrains the model from scratch after each round, and scores the unlabelled units with it."""

    follows_batches = True

    @abstractmethod
    def score(self, probabilities: Floats, outputs: ModelOutputs) -> Floats: ...

    def round_size(self, state: Snapshot) -> float:
        return growing_round(len(state.labelled))

    def rank(self, state: Snapshot) -> Ranking:
        if not can_learn(state):
            return at_random(state, COLD_START)
        outputs = ModelOutputs(state, state.unlabelled)
        probabilities = outputs.probabilities()
        ranking = Ranking(outputs.units, self.score(probabilities, outputs)).suggest(probabilities, state.multi_label)
        suggestions, confidences = ranking.suggestions, ranking.confidences
        assert suggestions is not None and confidences is not None
        ranking.reason = lambda row: Reason(
            f"The model's best guess is {self.words(suggestions, row)}, at {confidences[row]:.0%}."
        )
        return ranking


class BatchStrategy(Strategy, BatchRanker):
    @abstractmethod
    def spread(self, outputs: ModelOutputs, count: int) -> Ints:
        """`count` rows of the outputs."""

    def choose(self, state: Snapshot, candidates: Ints, count: int) -> Ints | None:
        return self.spread(ModelOutputs(state, candidates), count) if can_learn(state) else None


def can_learn(state: Snapshot) -> bool:
    varied = len(np.unique(state.codes[state.labelled])) > 1
    return (varied or state.pool.probabilities is not None) and state.width > 0 and len(state.unlabelled) > 0


def uncertainty_strategy(name: str, summary: str) -> Callable[[Uncertainty], Uncertainty]:
    """Register a function of the probabilities alone as a strategy."""

    def add(measure: Uncertainty) -> Uncertainty:
        @register(name, mode="learn", kind="strategy", summary=summary)
        class ByUncertainty(Strategy):
            def score(self, probabilities: Floats, outputs: ModelOutputs) -> Floats:
                return measure(probabilities, multi_label=outputs.state.multi_label)

        return measure

    return add
