"""BADGE (Ash et al., 2020): k-means++ seeding over the last layer's gradients."""

import numpy as np

from regild.arrays import Floats, Ints
from regild.methods.checks import with_hidden
from regild.methods.geometry import squared_norms
from regild.methods.query.strategy import BatchStrategy, ModelOutputs
from regild.methods.registry import register
from regild.models.targets import indicators, predicted


class Gradients:
    """An item's gradient is the outer product of its residual and its hidden vector. None is ever built."""

    def __init__(self, probabilities: Floats, hidden: Floats, multi_label: bool) -> None:
        guesses = indicators(predicted(probabilities, multi_label), probabilities.shape[1])
        # Column-major order makes the products with one row faster.
        self._residuals = np.asfortranarray(probabilities - guesses, np.float32)
        self._hidden = np.asfortranarray(hidden, np.float32)
        self.squared_norms = squared_norms(self._residuals) * squared_norms(self._hidden)

    def squared_distances(self, row: int) -> Floats:
        distances: Floats = self._hidden @ (-2 * self._hidden[row])
        distances *= self._residuals @ self._residuals[row]
        distances += self.squared_norms
        distances += self.squared_norms[row]
        return np.maximum(distances, 0, out=distances)


def badge(probabilities: Floats, hidden: Floats, count: int, *, multi_label: bool = False, seed: int = 0) -> Ints:
    """Pick the longest gradient, then draw each next item by its squared distance from the nearest pick."""
    gradients, rng = Gradients(*with_hidden(probabilities, hidden), multi_label), np.random.default_rng(seed)
    size = len(gradients.squared_norms)
    nearest, picks = np.full(size, np.inf, np.float32), list[int]()
    while len(picks) < min(count, size):
        if not picks:
            pick = gradients.squared_norms.argmax()
        elif (totals := nearest.cumsum(dtype=float))[-1] > 0:
            pick = totals.searchsorted(rng.random() * totals[-1], side="right")
        else:  # the rest are all copies of picks
            rest = rng.permutation(np.setdiff1d(np.arange(size), picks))
            return np.concatenate([picks, rest])[:count]
        picks.append(int(pick))
        np.minimum(nearest, gradients.squared_distances(picks[-1]), out=nearest)
        nearest[pick] = 0
    return np.array(picks, np.intp)


@register("badge", mode="learn", kind="strategy", summary="Large and varied gradients.")
class Badge(BatchStrategy):
    def score(self, probabilities: Floats, outputs: ModelOutputs) -> Floats:
        return np.sqrt(Gradients(probabilities, outputs.hidden(), outputs.state.multi_label).squared_norms)

    def spread(self, outputs: ModelOutputs, count: int) -> Ints:
        state = outputs.state
        seed = state.seed + len(state.labelled)
        return badge(outputs.probabilities(), outputs.hidden(), count, multi_label=state.multi_label, seed=seed)
