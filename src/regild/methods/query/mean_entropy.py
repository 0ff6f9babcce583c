"""Mean entropy."""

import numpy as np
from scipy.special import entr

from regild.arrays import Floats
from regild.methods.checks import as_probabilities
from regild.methods.query.strategy import binary_entropy, uncertainty_strategy


@uncertainty_strategy("mean-entropy", "The prediction has the most entropy, on average over labels.")
def mean_entropy(probabilities: Floats, *, multi_label: bool = False) -> Floats:
    """The entropy of the prediction. Multi-label: the mean of the labels' binary entropies."""
    chances = as_probabilities(probabilities)
    return np.asarray(binary_entropy(chances).mean(axis=1) if multi_label else entr(chances).sum(axis=1))
