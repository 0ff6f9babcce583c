"""What the detectors share."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.base import Assessment, Reason
from regild.methods.ranking import Ranker, Ranking, flagged
from regild.methods.snapshot import Snapshot
from regild.models.dynamics import Dynamics
from regild.models.targets import agree, support


class Detector(Ranker):
    """Judges the labels as they stand, once. It judges again when asked about a label that has changed since."""

    @abstractmethod
    def detect(self, state: Snapshot) -> Ranking:
        """A ranking of `state.labelled`, which holds at least two units."""

    def rank(self, state: Snapshot) -> Ranking:
        if len(state.labelled) < 2 or not state.width:
            return Ranking(state.labelled, np.zeros(len(state.labelled)))
        return self.detect(state)

    def assess(self, units: Ints) -> Assessment:
        self._current(units)
        return super().assess(units)

    def by_probabilities(self, state: Snapshot, flag: Callable[..., Bools]) -> Ranking:
        """The ranking of a flagger that reads out-of-sample probabilities."""
        probabilities = state.out_of_sample()
        chances = support(probabilities, state.labels)
        ranking = flagged(state.labelled, flag(probabilities, state.labels), 1 - chances)
        return self.advised(state, ranking, probabilities, "A model that did not see this label")

    def by_dynamics(self, state: Snapshot, score: Callable[[Dynamics], Floats]) -> Ranking:
        """The ranking of a scorer that watches a model learn."""
        dynamics = Dynamics(state.vectors(state.labelled), state.labels, state.model, state.seed)
        ranking = Ranking(state.labelled, score(dynamics))
        return self.advised(state, ranking, dynamics.mean_probabilities, "Averaged over its training, the model")

    def advised(self, state: Snapshot, ranking: Ranking, probabilities: Floats, speaker: str) -> Ranking:
        """Add the suggestions and reasons that follow from a model's probabilities."""
        suggestions = ranking.suggest(probabilities, state.multi_label).suggestions
        assert suggestions is not None
        chances, same = support(probabilities, state.labels), agree(suggestions, state.labels)

        def reason(row: int) -> Reason:
            preference = "" if same[row] else f", and prefers {self.words(suggestions, row)}"
            return Reason(f"{speaker} gives it {chances[row]:.0%}{preference}.")

        ranking.reason = reason
        return ranking
