"""Expected Gradient Length (Huang et al., 2016), of the last layer."""

import numpy as np

from regild.arrays import Floats
from regild.methods.checks import with_hidden
from regild.methods.geometry import squared_norms
from regild.methods.query.strategy import ModelOutputs, Strategy
from regild.methods.registry import register


def egl(probabilities: Floats, hidden: Floats) -> Floats:
    """The last layer's squared gradient norm, expected over the labels. One formula serves both tasks."""
    chances, hidden = with_hidden(probabilities, hidden)
    return np.asarray(squared_norms(hidden) * (chances * (1 - chances)).sum(axis=1))


@register("egl", mode="learn", kind="strategy", summary="The label is expected to change the last layer most.")
class Egl(Strategy):
    def score(self, probabilities: Floats, outputs: ModelOutputs) -> Floats:
        return egl(probabilities, outputs.hidden())
