"""Discriminative Active Learning (Gissin and Shalev-Shwartz, 2019). It uses no labels."""

from typing import Any

import numpy as np

from regild.arrays import Floats, Ints, highest
from regild.methods.base import Reason
from regild.methods.checks import as_vectors
from regild.methods.query.strategy import COLD_START
from regild.methods.ranking import BatchRanker, Ranking, at_random, growing_round
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.choice import fit_model

_UNLABELLED_RATIO = 10  # the classifier sees at most this many unlabelled items for each labelled one


def dal(
    vectors: Floats, labelled: Floats, count: int, *, sub_batches: int = 10, classifier: Any = None, seed: int = 0
) -> Ints:
    """Pick the `vectors` that a classifier tells most surely from the `labelled` ones.

    Each sub-batch counts as labelled for the next. The default classifier is a balanced logistic regression.
    """
    vectors, labelled, rng = as_vectors(vectors), as_vectors(labelled), np.random.default_rng(seed)
    left, picks = np.ones(len(vectors), bool), np.zeros(0, np.intp)
    for places in np.array_split(np.arange(min(count, len(vectors))), sub_batches):
        if len(places):
            known = np.vstack([labelled, vectors[picks]])
            strangeness = _strangeness(vectors, np.flatnonzero(left), known, classifier, rng)
            picks = np.concatenate([picks, highest(strangeness, len(places), left)])
            left[picks] = False
    return picks


def _strangeness(vectors: Floats, unlabelled: Ints, known: Floats, classifier: Any, rng: np.random.Generator) -> Floats:
    """For each of `vectors`, the probability that it is one of the `unlabelled` rows and not `known`."""
    from sklearn.linear_model import LogisticRegression

    if not len(known):
        return rng.random(len(vectors))
    sample = np.sort(rng.permutation(unlabelled)[: _UNLABELLED_RATIO * len(known)])
    sides = np.repeat([0, 1], [len(known), len(sample)])
    model = LogisticRegression(class_weight="balanced") if classifier is None else classifier
    fitted = fit_model(model, np.vstack([known, vectors[sample]]), sides, 2, int(rng.integers(2**31)))
    return fitted.probabilities(vectors)[:, 1]


@register("dal", mode="learn", kind="strategy", summary="Easiest to tell from the labelled items.")
class Dal(BatchRanker):
    follows_batches = True

    def round_size(self, state: Snapshot) -> float:
        return growing_round(len(state.labelled))

    def rank(self, state: Snapshot) -> Ranking:
        units, rng = state.unlabelled, np.random.default_rng(state.seed)
        if not len(state.labelled) or not len(units):
            return at_random(state, COLD_START)
        scores = _strangeness(state.vectors(units), np.arange(len(units)), state.vectors(state.labelled), None, rng)
        return Ranking(
            units, scores, reason=lambda row: Reason(f"It is unlike the labelled ones, at {scores[row]:.0%}.")
        )

    def choose(self, state: Snapshot, candidates: Ints, count: int) -> Ints | None:
        if not len(state.labelled):
            return None
        return dal(state.vectors(candidates), state.vectors(state.labelled), count, seed=state.seed)
