"""Least confidence."""

import numpy as np

from regild.arrays import Floats
from regild.methods.checks import as_probabilities
from regild.methods.query.strategy import uncertainty_strategy


@uncertainty_strategy("least-confidence", "The best guess is least likely.")
def least_confidence(probabilities: Floats, *, multi_label: bool = False) -> Floats:
    """One minus the highest probability. Multi-label: minus the least distance of a probability from one half."""
    chances = as_probabilities(probabilities)
    return np.asarray(-np.abs(chances - 0.5).min(axis=1) if multi_label else 1 - chances.max(axis=1))
