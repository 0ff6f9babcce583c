"""Stretches of a file that were labelled worse than the rest."""

from collections.abc import Iterator

import numpy as np

from regild.methods.pool import Pool
from regild.models.label_noise.candidates import Focus
from regild.models.label_noise.posterior import kind_of
from regild.models.label_noise.signal import Signal

_CARELESS = np.log(2)
_REASON = "The rows around this one hold unusually many doubtful labels."


def evidence(pool: Pool, focus: Focus) -> Iterator[Signal]:
    carelessness, trust = focus.prior.carelessness, kind_of(pool.space.exclusive).trust
    if carelessness.any():
        yield Signal(
            "careless stretch",
            lambda units, candidates: -carelessness[units, None] * trust(candidates.given),
            weight=1,
            spread=0.5,
            reason=lambda unit: _REASON if carelessness[unit] > _CARELESS and not pool.answered[unit] else None,
        )
