"""Max Score, which picks the most confident predictions."""

import numpy as np

from regild.arrays import Floats
from regild.methods.checks import as_probabilities
from regild.methods.query.strategy import uncertainty_strategy


@uncertainty_strategy("max-score", "The most confident positive prediction.")
def max_score(probabilities: Floats, *, multi_label: bool = False) -> Floats:
    """The highest probability. Multi-label: the highest of p/2 for a predicted label and -p/2 for any other."""
    chances = as_probabilities(probabilities)
    return np.asarray((chances * ((chances > 0.5) - 0.5) if multi_label else chances).max(axis=1))
