"""Other labels for a unit: a column of them, the user's probabilities, a language model's, or the raters' votes."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.corpus.evidence import PROBABILITIES, RATERS, likeliest_label
from regild.methods.pool import Pool
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.posterior import kind_of
from regild.models.label_noise.prior import NONE
from regild.models.label_noise.signal import Group, Signal

SHARE, SPREAD, CONFUSION, RELIABILITY = 0.8, 0.8, 1.0, 1.0


def evidence(pool: Pool, focus: Focus) -> Iterator[Signal | Group]:
    for name, opinions in pool.evidence.opinions.items():
        source = _Source(pool, name, opinions)
        yield Signal(f"opinion: {name}", source.values, 0.5, SPREAD, source.reason, fitted_share=SHARE)
        # So that it can be heeded for some pairs of labels and not for others.
        yield Group(f"opinion: {name}", source.keys, CONFUSION, RELIABILITY)


class _Source:
    def __init__(self, pool: Pool, name: str, opinions: csr_array) -> None:
        self._pool, self._name, self._opinions = pool, name, opinions
        self._covered = np.diff(opinions.indptr) > 0

    def values(self, units: Ints, candidates: CandidateLabels) -> Floats:
        chances = np.pad(self._opinions[units].toarray(), ((0, 0), (0, 1)))
        columns = np.where(candidates.labels < chances.shape[1], candidates.labels, NONE)
        link = kind_of(self._pool.space.exclusive).link
        values = link(np.take_along_axis(chances, columns, axis=1)) - link(np.array(0.5))
        return np.asarray(values * self._covered[units, None])

    def keys(self, units: Ints) -> Ints:
        """The imported label, with the labels that the opinion favours."""
        rows = self._opinions[units]
        favoured = csr_array(((rows.data > 0.5) * (rows.indices + 1) ** 3, rows.indices, rows.indptr), rows.shape)
        return np.where(self._covered[units], (favoured.sum(axis=1) << 12) + self._pool.given[units], -1 - units)

    def reason(self, unit: int) -> str | None:
        space = self._pool.space
        label = likeliest_label(self._opinions, unit, space)
        if self._name == RATERS or label is None or label == space.decode(self._pool.current[unit]):
            return None  # the votes themselves are given as a reason
        subject = (
            "Your model's probabilities favour" if self._name == PROBABILITIES else f"The opinion “{self._name}” is"
        )
        return f"{subject} “{space.describe(space.encode(label))}”."
