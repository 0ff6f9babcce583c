"""A small logistic model of the true label, from each option's signals and from the label that was given."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats
from regild.models.label_noise.posterior import ASSUMED_SLIP_RATE, LabelSets, OneLabel, Posterior
from regild.models.linear_algebra import softmax

WEIGHT_SPREAD, PAIR_SPREAD, BIAS_SPREAD = 2.0, 1.0, 0.5  # standard deviations of the Gaussian priors


class Stack(NamedTuple):
    """Signals are signals by units by options. `given` is units by options, of which the first are in focus."""

    exclusive: bool
    weights: Floats  # one for each signal, and then the bonuses of `LabelSets`
    confusions: Floats  # given label, then a row for any unit, by true label: for the labels in focus

    def belief(self, signals: Floats, given: Floats) -> Posterior:
        logits = np.tensordot(self.weights[: len(signals)], signals, 1)
        size = self.confusions.shape[1]
        logits[:, :size] += given[:, :size] @ self.confusions[:-1] + self.confusions[-1]
        return OneLabel(softmax(logits)) if self.exclusive else LabelSets(logits, self.weights[len(signals) :], given)


def fit_stack(exclusive: bool, expected: Floats, signals: Floats, given: Floats, truth: Floats, size: int = 0) -> Stack:
    """The most probable stack, with weights near the `expected` ones unless the examples disagree.

    It learns confusions among the first `size` options.
    """
    from scipy.optimize import minimize  # slow to import, and not needed before the first answers

    if exclusive:
        known = truth.any(axis=1)
        signals, given, truth = signals[:, known], given[known], truth[known]
    flat, inputs = signals.reshape(len(signals), -1), np.pad(given[:, :size], ((0, 0), (0, 1)), constant_values=1)
    spreads = np.full((size + 1, size), PAIR_SPREAD)
    spreads[-1] = BIAS_SPREAD
    precisions = np.concatenate([np.full(len(expected), WEIGHT_SPREAD), spreads.ravel()]) ** -2
    # Searching in units of each parameter's rough uncertainty takes far fewer steps.
    evidence = np.concatenate([np.full(len(expected), len(truth) / 10), (inputs.T @ truth[:, :size]).ravel() / 4])
    scales = (precisions + evidence) ** -0.5
    guess = ASSUMED_SLIP_RATE / max(1, truth.shape[1])

    def unpack(point: Floats) -> Stack:
        moved = (point * scales).astype(np.float32)
        return Stack(exclusive, expected + moved[: len(expected)], moved[len(expected) :].reshape(size + 1, size))

    def loss(point: Floats) -> tuple[float, Floats]:
        belief = unpack(point).belief(signals, given)
        right = belief.of(truth)[:, None]
        # An answer that the model finds very unlikely may be a slip, and counts for less.
        errors, bonus_errors = (
            (misses * right / (right + guess)).astype(np.float32) for misses in belief.misses(truth)
        )
        parts = [flat @ errors.ravel(), bonus_errors.sum(axis=0), (inputs.T @ errors[:, :size]).ravel()]
        pull = precisions * point * scales
        value = pull @ (point * scales) / 2 - np.log(right + guess).sum(dtype=float)
        return value, (np.concatenate(parts) + pull) * scales

    start = np.zeros(len(scales))
    if not truth.size:
        return unpack(start)
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40, "ftol": 1e-5}).x)
