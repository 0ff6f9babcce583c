"""CLUE (Prabhu et al., 2021): k-means over the hidden vectors, weighted by entropy."""

import warnings

import numpy as np

from regild.arrays import Floats, Ints
from regild.methods.checks import with_hidden
from regild.methods.geometry import blocks, squared_distances, squared_norms
from regild.methods.query.mean_entropy import mean_entropy
from regild.methods.query.strategy import BatchStrategy, ModelOutputs
from regild.methods.registry import register


def clue(probabilities: Floats, hidden: Floats, count: int, *, multi_label: bool = False, seed: int = 0) -> Ints:
    """Make `count` clusters, and pick a different item nearest to each centre."""
    probabilities, hidden = with_hidden(probabilities, hidden)
    if not 0 < count < len(hidden):
        return np.arange(len(hidden))[:count]
    points = (hidden - hidden.mean(axis=0)).astype(np.float32)
    centres = weighted_centres(points, mean_entropy(probabilities, multi_label=multi_label), count, seed)
    picks: list[int] = []
    for rows in blocks(count, len(points)):
        for apart in squared_distances(centres[rows], points):
            apart[picks] = np.inf
            picks.append(int(apart.argmin()))
    return np.array(picks, np.intp)


def weighted_centres(points: Floats, weights: Floats, count: int, seed: int) -> Floats:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    weights = (weights / weights.max() if weights.any() else np.ones(len(points))).astype(points.dtype)
    first = points[_spread_out(points, weights, count, np.random.default_rng(seed))]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # there are fewer distinct points than clusters
        return np.asarray(KMeans(count, init=first, n_init=1).fit(points, sample_weight=weights).cluster_centers_)


def _spread_out(points: Floats, weights: Floats, count: int, rng: np.random.Generator) -> list[int]:
    """Greedy k-means++. scikit-learn's converts the points to double precision again for every centre."""
    norms, trials = squared_norms(points), 2 + int(np.log(count))
    # With these two extra rows, one product gives squared distances.
    targets = np.vstack([-2 * points.T, norms, np.ones_like(norms)])
    sources = np.column_stack([points, np.ones_like(norms), norms])
    nearest, picks = np.full(len(points), 4 * norms.max() + 1), list[int]()
    for _ in range(count):
        totals = (nearest * weights).cumsum(dtype=float)
        drawn = totals.searchsorted(rng.random(trials if picks else 1) * totals[-1])
        outcomes = sources[drawn] @ targets
        np.minimum(outcomes, nearest, out=outcomes)
        best = (outcomes @ weights).argmin()
        nearest = np.maximum(outcomes[best], 0)
        picks.append(int(drawn[best]))
    return picks


@register("clue", mode="learn", kind="strategy", summary="The centres of clusters that are weighted by entropy.")
class Clue(BatchStrategy):
    def score(self, probabilities: Floats, outputs: ModelOutputs) -> Floats:
        return mean_entropy(probabilities, multi_label=outputs.state.multi_label)

    def spread(self, outputs: ModelOutputs, count: int) -> Ints:
        state = outputs.state
        return clue(outputs.probabilities(), outputs.hidden(), count, multi_label=state.multi_label, seed=state.seed)
