"""Numerical steps that the models share."""

import numpy as np
from scipy.special import expit

from regild.arrays import Floats


def softmax(logits: Floats) -> Floats:
    """By row. Unlike SciPy's, it takes a matrix with no columns, as before the first label."""
    chances: Floats = np.exp(logits - logits.max(axis=1, keepdims=True, initial=-np.inf))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def inverse_link(logits: Floats, exclusive: bool) -> Floats:
    """Probabilities of one label among many, or of each label in a set."""
    return softmax(logits) if exclusive else expit(logits)
