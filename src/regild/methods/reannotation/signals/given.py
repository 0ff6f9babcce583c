"""The imported label itself. Until answers say otherwise, it is wrong at random, now and then."""

from collections.abc import Iterator

import numpy as np

from regild.methods.pool import Pool
from regild.models.label_noise.candidates import Focus
from regild.models.label_noise.prior import ASSUMED_ERROR_RATE
from regild.models.label_noise.signal import Group, Signal

WHOLE_SET = 1.5  # of the trust in a set of labels, the log odds that go to the set as a whole
TOKEN_TRUST, SPREAD = 2.2, 2.0
SHARE = 0.7  # of the trust that random errors would earn: real ones are harder to tell
CONFUSION, RELIABILITY, FREQUENCY = 0.4, 0.5, 0.3  # variances


def evidence(pool: Pool, focus: Focus) -> Iterator[Signal | Group]:
    trust = SHARE * float(np.log(max(1, focus.imported - 1) / ASSUMED_ERROR_RATE))
    if pool.features.tokenised:  # a tagger's scores are already raised by the tags around
        trust = TOKEN_TRUST
    elif not pool.space.exclusive:
        trust -= WHOLE_SET / 2
        absence = float(np.log(ASSUMED_ERROR_RATE)) + WHOLE_SET / 2
        yield Signal("not given", lambda _, candidates: 1 - candidates.given, absence, SPREAD)
        yield Signal("any label", lambda _, candidates: np.ones_like(candidates.given), -1.5, 0.5, fitted_share=1)
    yield Signal("given", lambda _, candidates: candidates.given, trust, SPREAD)
    yield Group("given", lambda units: pool.given[units], CONFUSION, RELIABILITY)
    yield Group("corpus", np.zeros_like, FREQUENCY, 0)
