"""The model's corrections: the labels that it would change, where that is expected to help."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.pool import Pool
from regild.methods.reannotation.default import ErrorRanker

LEAST_ANSWERS = 10


class Proposal(NamedTuple):
    units: Ints  # ascending
    codes: Ints
    confidences: Floats  # the chance that the new label is right
    entities: Ints  # equal for units that must be corrected together, to keep entity tags valid
    errors_before: float  # expected, among the units that were asked about
    errors_after: float


def propose(pool: Pool, among: Bools, min_confidence: float = 0.0) -> Proposal:
    """Corrections to the current labels of some unanswered, labelled units. With too few answers there are none."""
    units = np.flatnonzero(among)
    scores, codes, confidences = pool.cached(ErrorRanker).assess(units)
    chosen = (confidences > np.maximum(1.3 - scores, min_confidence)) & (codes != pool.current[units])
    chosen &= pool.answered.sum() >= LEAST_ANSWERS
    before, gain = float(scores.sum()), float((confidences + scores - 1)[chosen].sum())
    return Proposal(units[chosen], codes[chosen], confidences[chosen], units[chosen], before, before - gain)
