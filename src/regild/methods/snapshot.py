"""A pool's labels at one moment, and the fits that several methods share."""

from functools import cached_property

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.methods.checks import as_probabilities
from regild.methods.memo import Memo
from regild.methods.pool import Pool
from regild.models.choice import Fitted, fit_model
from regild.models.folds import cross_validated
from regild.models.targets import Labels

_UNUSABLE = -2  # in place of the label of a unit that is excluded or held out


def usable_codes(pool: Pool) -> Ints:
    return np.where(pool.active & ~pool.held_out, pool.current, _UNUSABLE)


class Snapshot:
    """Later answers do not change it, so a fit can read it on another thread."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.seed, self.model = pool, pool.seed, pool.model
        self.codes, self.changes = usable_codes(pool), len(pool.changes)
        self.width, self.multi_label = len(pool.space.names), not pool.space.exclusive
        self.labelled = np.flatnonzero(self.codes >= 0)
        self.unlabelled = np.flatnonzero(self.codes == UNLABELLED)
        self.reviewed = self.labelled[pool.answered[self.labelled]]
        self._sets = list(pool.space.sets)

    @cached_property
    def labels(self) -> Labels:
        """Of the `labelled` units."""
        return self.decode(self.codes[self.labelled])

    def vectors(self, units: Ints) -> Floats:
        """`units` must be ascending. The result is read-only."""
        dense = self.pool.features.dense
        return dense if len(units) == len(dense) else dense[units]

    def decode(self, codes: Ints) -> Labels:
        if not self.multi_label:
            return codes.astype(np.intp)
        table = np.zeros((len(self._sets), self.width), bool)
        for code, columns in enumerate(self._sets):
            table[code, list(columns)] = True
        return table[codes]

    def own_probabilities(self, units: Ints) -> Floats | None:
        """The user's, if there are any. Labels that reviewers have added since get zero."""
        if self.pool.probabilities is None:
            return None
        own = as_probabilities(self.pool.probabilities)
        if len(own) != len(self.codes) or own.shape[1] > self.width:
            raise InputError(
                f"The probabilities have the shape {own.shape}, but there are {len(self.codes):,} units and "
                f"{self.width} labels. Give a row for each unit and a column for each label."
            )
        return np.pad(own[units], ((0, 0), (0, self.width - own.shape[1])))

    def fitted(self) -> Fitted:
        """The chosen model, trained on every labelled unit."""
        return self.cached(Snapshot._fit)

    def out_of_sample(self, default_model: str = "network") -> Floats:
        """Probabilities for the `labelled` units: the user's own, or else from five folds."""
        own = self.own_probabilities(self.labelled)
        return self.cached(Snapshot._validate, default_model) if own is None else own

    @property
    def cached(self) -> "Memo[Snapshot]":
        """Makes something once for these labels and this model, whichever method asks."""
        latest = self.pool.cached(_LatestFits)
        if (memo := latest.memo) is None or not self._equals(memo.owner):
            memo = latest.memo = Memo(self)
        return memo

    def _fit(self) -> Fitted:
        return fit_model(self.model, self.vectors(self.labelled), self.labels, self.width, self.seed)

    def _validate(self, default_model: str) -> Floats:
        model, groups = default_model if self.model is None else self.model, self.pool.families[self.labelled]
        return cross_validated(self.vectors(self.labelled), self.labels, model=model, groups=groups, seed=self.seed)

    def _equals(self, other: "Snapshot") -> bool:
        return (self.model, self.width) == (other.model, other.width) and np.array_equal(self.codes, other.codes)


class _LatestFits:
    def __init__(self, _: Pool) -> None:
        self.memo: Memo[Snapshot] | None = None
