"""Who or what made a label: its annotator, and metadata such as a vendor or a batch."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.evidence import NO_VALUE, Grouping
from regild.methods.pool import Pool
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.carelessness import group_carelessness
from regild.models.label_noise.posterior import kind_of
from regild.models.label_noise.signal import Group, Signal

RELIABILITY, CONFUSION = 0.3, 0.3  # variances, shared among the columns
_CARELESS = np.log(1.5)


def evidence(pool: Pool, focus: Focus) -> Iterator[Signal | Group]:
    groupings = {name: found for name, found in pool.evidence.groupings.items() if len(found.values) > 1}
    for name, grouping in groupings.items():
        source, share = _Source(pool, focus, name, grouping), 1 / len(groupings)
        yield Group(name, source.keys, share * CONFUSION, share * RELIABILITY)
        yield Group(f"{name} and given", partial(source.keys, by_label=True), share * CONFUSION, share * RELIABILITY)
        if source.carelessness.any():
            yield Signal(f"careless {name}", source.values, 1, 0.5, source.reason)


class _Source:
    def __init__(self, pool: Pool, focus: Focus, name: str, grouping: Grouping) -> None:
        self._pool, self._name, self._values, self._codes = pool, name, grouping.values, grouping.codes[pool.rows]
        found = group_carelessness(focus.prior, pool.space, pool.given, pool.first_active, self._codes, pool.groups)
        self.carelessness = np.append(found, np.zeros(len(self._values) + 1 - len(found), np.float32))

    def keys(self, units: Ints, by_label: bool = False) -> Ints:
        codes = self._codes[units].astype(np.int64)
        return np.where(codes == NO_VALUE, -1 - units, codes * 65_537 + by_label * self._pool.given[units])

    def values(self, units: Ints, candidates: CandidateLabels) -> Floats:
        trust = kind_of(self._pool.space.exclusive).trust(candidates.given)
        return np.asarray(-self.carelessness[self._codes[units], None] * trust)

    def reason(self, unit: int) -> str | None:
        code = self._codes[unit]
        if self.carelessness[code] <= _CARELESS or self._pool.answered[unit]:
            return None
        return f"Rows whose {self._name} is “{self._values[code]}” hold unusually many doubtful labels."
