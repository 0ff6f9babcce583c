"""What the label-noise model has learnt from some answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.models.label_noise.similarity import Weights

_OWN = ("units", "weights", "spreads", "pulls", "directions", "factor")
_OF_PROCESS = ("dense", "keys", "groups", "counts", "duals")


@dataclass(frozen=True)
class Fit:
    units: Ints  # answered, oldest first
    weights: Floats  # of the signals, of those that are refitted, and then the posterior's bonuses
    spreads: Floats  # of those weights, before the last generation
    process: Weights
    refitted: list[Floats]  # each regression's weights, on the corrected labels
    pulls: Floats  # by answer and candidate: how far it moved its own unit's log odds
    # The last generation, as the Laplace approximation sees it: one margin for each answer
    directions: Floats
    factor: Floats  # F, where F.T @ F is the inverse of those margins' covariance and noise

    @cached_property
    def places(self) -> dict[int, int]:
        return {unit: place for place, unit in enumerate(self.units.tolist())}

    def to_arrays(self) -> Arrays:
        """Without the answered units' n-grams."""
        arrays = {name: getattr(self, name) for name in _OWN}
        arrays |= {name: getattr(self.process, name) for name in _OF_PROCESS}
        return arrays | {f"refitted {place}": weights for place, weights in enumerate(self.refitted)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, ngrams: Callable[[], csr_array]) -> Fit:
        process = Weights(ngrams=ngrams, **{name: arrays[name] for name in _OF_PROCESS})
        refitted = [weights for name, weights in arrays.items() if name.startswith("refitted")]
        return cls(process=process, refitted=refitted, **{name: arrays[name] for name in _OWN})
