"""What the reannotation queries of Ménard and Mougeot share."""

from abc import abstractmethod

from regild.methods.ranking import Ranker, Ranking, at_random, growing_round
from regild.methods.snapshot import Snapshot


class Query(Ranker):
    """Ranks by what reviewers have answered, starting from a random seed."""

    follows_batches = True

    @abstractmethod
    def query(self, state: Snapshot) -> Ranking:
        """A ranking of `state.labelled`, of which at least one is reviewed."""

    def rank(self, state: Snapshot) -> Ranking:
        if not len(state.reviewed) or not state.width:
            return at_random(state, "It was drawn at random, because this method starts from answers.")
        return self.query(state)

    def round_size(self, state: Snapshot) -> float:
        return growing_round(len(state.reviewed))
