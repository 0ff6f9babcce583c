"""Max entropy."""

import numpy as np
from scipy.special import entr

from regild.arrays import Floats
from regild.methods.checks import as_probabilities
from regild.methods.query.strategy import binary_entropy, uncertainty_strategy


@uncertainty_strategy("max-entropy", "One label's prediction has the most entropy.")
def max_entropy(probabilities: Floats, *, multi_label: bool = False) -> Floats:
    """The entropy of the prediction. Multi-label: the highest of the labels' binary entropies."""
    chances = as_probabilities(probabilities)
    return np.asarray(binary_entropy(chances).max(axis=1) if multi_label else entr(chances).sum(axis=1))
