"""Turning a scorer into a flagger."""

import numpy as np

from regild.arrays import Bools, Floats, highest
from regild.errors import InputError
from regild.methods.detect.confident_learning import confident_learning
from regild.models.targets import Labels


def estimate_error_rate(probabilities: Floats, labels: Labels) -> float:
    """The share of items that Confident Learning flags. It runs low when a model can learn the errors."""
    return float(confident_learning(probabilities, labels).sum() / max(len(labels), 1))


def cut_size(count: int, error_rate: float) -> int:
    if not 0 <= error_rate <= 1:
        raise InputError(f"An error rate is a share between 0 and 1, such as 0.1 for 10%, not {error_rate}.")
    return round(count * error_rate)


def cut(scores: Floats, error_rate: float) -> Bools:
    """Flag the highest scores: those above the percentile of correct items."""
    flags = np.zeros(len(scores), bool)
    flags[highest(np.asarray(scores, float), cut_size(len(scores), error_rate))] = True
    return flags
