"""Dual Active Learning based on Uncertainty and Cosine Similarity (San Gil et al.)."""

import numpy as np

from regild.arrays import Floats
from regild.methods.checks import as_vectors, with_hidden
from regild.methods.geometry import unit_rows
from regild.methods.query.margin import gaps
from regild.methods.query.strategy import ModelOutputs, Strategy
from regild.methods.registry import register

_EPSILON = 1e-12


def dalucs(
    probabilities: Floats, vectors: Floats, labelled: Floats, *, multi_label: bool = False, beta: float = 0.5
) -> Floats:
    """High for items with small margins that are unlike the `labelled` vectors. `beta` weighs the margins."""
    from scipy.stats import rankdata

    probabilities, vectors = with_hidden(probabilities, vectors)
    size, labelled = len(vectors), as_vectors(labelled)
    ranks = rankdata(gaps(probabilities, multi_label), axis=0).mean(axis=1)
    uncertainty = (size - ranks) / (size - 1) if size > 1 else np.ones(size)
    similarity = (unit_rows(vectors) @ unit_rows(labelled).sum(axis=0)).astype(float)
    if (similarity <= 0).any():  # the paper divides by it, so each cosine is moved from [-1, 1] to [0, 1]
        similarity = np.maximum((similarity + len(labelled)) / 2, _EPSILON)
    return np.asarray(uncertainty**beta * similarity ** (beta - 1))


@register("dalucs", mode="learn", kind="strategy", summary="Small margins, and unlike the labelled items.")
class Dalucs(Strategy):
    def score(self, probabilities: Floats, outputs: ModelOutputs) -> Floats:
        state = outputs.state
        vectors, labelled = state.vectors(outputs.units), state.vectors(state.labelled)
        return dalucs(probabilities, vectors, labelled, multi_label=state.multi_label)
