"""Margin sampling."""

import numpy as np

from regild.arrays import Floats
from regild.methods.checks import as_probabilities
from regild.methods.query.strategy import uncertainty_strategy


@uncertainty_strategy("margin", "The two best guesses are closest.")
def margin(probabilities: Floats, *, multi_label: bool = False) -> Floats:
    """One minus the gap between the two highest probabilities. Multi-label: between a label's presence and absence."""
    chances = as_probabilities(probabilities)
    return np.asarray(1 - gaps(chances, multi_label).min(axis=1))


def gaps(probabilities: Floats, multi_label: bool) -> Floats:
    """A column for each decision: one for each label if multi-label, or else a single one."""
    if multi_label:
        return np.abs(2 * probabilities - 1)
    if probabilities.shape[1] < 2:
        return probabilities
    return np.diff(np.partition(probabilities, -2, axis=1)[:, -2:])
