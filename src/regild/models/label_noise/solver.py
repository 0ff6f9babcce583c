"""The most probable weights of the signals and values of the Gaussian process, given some answers."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.posterior import ASSUMED_SLIP_RATE, Posterior
from regild.models.linear_algebra import cholesky, minimum, solve_triangular

_JITTER = 0.05  # makes the kernels definite
_STEPS = 40


class Examples(NamedTuple):
    candidates: CandidateLabels
    truth: Floats  # units by candidates
    signals: Floats  # signals by units by candidates
    offsets: Floats  # log odds that are not being fitted


class Solution(NamedTuple):
    weights: Floats  # of the signals, and then the posterior's bonuses
    duals: Floats  # units by trust and the labels in focus


def solve(
    kind: type[Posterior], examples: Examples, expected: Floats, spreads: Floats, kernels: Floats | None = None
) -> Solution:
    """The weights have Gaussian priors. Without kernels, they alone are fitted."""
    (_, given, _, size), truth, signals, offsets = examples
    count, flat, trust = len(truth), signals.reshape(len(signals), truth.size), kind.trust(given)
    if kernels is None:
        factors = [np.zeros((count, 0), np.float32)] * 2
    else:
        factors = [cholesky(each + np.float32(_JITTER) * np.eye(count, dtype="f4")) for each in kernels]
    # Searching in units of each parameter's rough uncertainty takes far fewer steps.
    scales = (1 + count * spreads**2 / 20) ** -0.5
    slip, usable = ASSUMED_SLIP_RATE / max(1, truth.shape[1]), kind.can_hold(truth)

    def unpack(point: Floats) -> tuple[Floats, Floats]:
        moved = (scales * point[: len(scales)]).astype(np.float32)
        return moved, point[len(scales) :].astype(np.float32).reshape(factors[0].shape[1], 1 + size)

    def loss(point: Floats) -> tuple[float, Floats]:
        moved, whitened = unpack(point)
        weights = expected + spreads * moved
        logits = (
            offsets + (weights[: len(signals)] @ flat).reshape(truth.shape) + trust * (factors[0] @ whitened[:, :1])
        )
        logits[:, :size] += factors[1] @ whitened[:, 1:]
        posterior = kind.of_logits(logits, weights[len(signals) :], given)
        right = posterior.of(truth)
        # An answer that the model finds very unlikely may be a slip, and counts for less.
        heed = (usable * right / (right + slip)).astype(np.float32)[:, None]
        errors, bonus_errors = (heed * misses.astype(np.float32) for misses in posterior.misses(truth))
        by_weight = np.concatenate([flat @ errors.ravel(), bonus_errors.sum(axis=0)]) * spreads + moved
        by_trust = factors[0].T @ (errors * trust).sum(axis=1, keepdims=True)
        by_value = np.hstack([by_trust, factors[1].T @ errors[:, :size]]) + whitened
        value = (moved @ moved + (whitened**2).sum(dtype=float)) / 2 - np.log(right + slip).sum(dtype=float)
        return value, np.concatenate([by_weight * scales, by_value.ravel()], dtype=float)

    point: Floats = np.zeros(len(scales) + factors[0].shape[1] * (1 + size))
    if truth.size:
        options = {"maxiter": _STEPS, "ftol": 1e-4, "maxcor": 5}
        point = minimum(loss, point, jac=True, method="L-BFGS-B", options=options)
    moved, whitened = unpack(point)
    if kernels is not None:
        parts = zip(factors, (whitened[:, :1], whitened[:, 1:]), strict=True)
        whitened = np.hstack([solve_triangular(factor.T, part, lower=False) for factor, part in parts])
    return Solution(expected + spreads * moved, whitened)
