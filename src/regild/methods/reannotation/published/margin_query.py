"""Margin sampling by a model of the reviewed labels alone: a baseline of Ménard and Mougeot."""

from regild.methods.base import Reason
from regild.methods.query.margin import margin
from regild.methods.ranking import Ranking
from regild.methods.reannotation.published.query import Query
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.choice import fit_model


@register("margin", mode="fix", kind="query", summary="A random forest of the answers can hardly choose a label.")
class MarginQuery(Query):
    def query(self, state: Snapshot) -> Ranking:
        probabilities = state.own_probabilities(state.labelled)
        if probabilities is None:
            model, answers = "forest" if state.model is None else state.model, state.decode(state.codes[state.reviewed])
            fitted = fit_model(model, state.vectors(state.reviewed), answers, state.width, state.seed)
            probabilities = fitted.probabilities(state.vectors(state.labelled))
        scores = margin(probabilities, multi_label=state.multi_label)
        ranking = Ranking(state.labelled, scores).suggest(probabilities, state.multi_label)
        ranking.reason = lambda row: Reason(f"The model's two best choices are {1 - scores[row]:.0%} apart.")
        return ranking
