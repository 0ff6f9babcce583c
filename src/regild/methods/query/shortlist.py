"""The units among which a batch is chosen. Answers about some of them update the others, with no new fit."""

from dataclasses import dataclass

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.trainer import ANSWER_NOISE
from regild.models.linear_algebra import solve_triangular


@dataclass(frozen=True)
class Shortlist:
    """A Gaussian process's belief about some units."""

    units: Ints
    scores: Floats  # units by labels
    covariance: Floats

    def given(self, known: Bools, targets: Floats) -> "Shortlist":
        """The exact belief about the other units, once the `known` ones turn out to have these `targets`."""
        if not known.any():
            return self
        rest, cross = self.among(~known), self.covariance[known]
        factor = np.linalg.cholesky(cross[:, known] + ANSWER_NOISE * np.eye(len(cross), dtype=np.float32))
        explained, surprises = (
            solve_triangular(factor, part, lower=True) for part in (cross[:, ~known], targets - self.scores[known])
        )
        return Shortlist(rest.units, rest.scores + explained.T @ surprises, rest.covariance - explained.T @ explained)

    def among(self, kept: Bools) -> "Shortlist":
        if kept.all():
            return self
        return Shortlist(self.units[kept], self.scores[kept], self.covariance[kept].compress(kept, axis=1))


def greedy_batch(covariance: Floats, uncertainties: Floats, count: int) -> Ints:
    """Greedily, the units whose labels would take most from the variance of all units, each weighted by uncertainty.

    After a pick the covariance is C - vv'. The v are kept apart from C, so that a step costs one product with it.
    """
    gains, variances = uncertainties @ covariance**2, covariance.diagonal().copy()
    updates, picks = np.zeros((count, len(uncertainties)), np.float32), np.zeros(count, np.intp)
    for number in range(count):
        worth = gains / (np.maximum(variances, 0) + ANSWER_NOISE)
        worth[picks[:number]] = -np.inf
        pick = picks[number] = worth.argmax()
        earlier = updates[:number]
        update = (covariance[pick] - earlier[:, pick] @ earlier) / np.sqrt(max(variances[pick], 0) + ANSWER_NOISE)
        weighted = uncertainties * update
        gains += update * (update * (weighted @ update) - 2 * (covariance @ weighted - (earlier @ weighted) @ earlier))
        variances -= update**2
        updates[number] = update
    return picks
