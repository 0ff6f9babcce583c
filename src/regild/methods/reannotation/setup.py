"""What the label-noise model is built from, and the part of that which differs between documents and tokens."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.features.hashes import Hashes, combine
from regild.methods.pool import Pool
from regild.methods.reannotation import signals
from regild.methods.reannotation.prior import SAMPLE, prior_name, sample_of
from regild.methods.reannotation.signals.given import WHOLE_SET
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.model import NoiseModel, Witness
from regild.models.label_noise.posterior import kind_of
from regild.models.label_noise.prior import Prior
from regild.models.label_noise.signal import Group, Signal
from regild.models.label_noise.similarity import Inputs, Variances
from regild.models.label_noise.solver import Examples, solve

_MOST_FITTED = 2.0  # spreads that a fitted weight may rise above its guess: a copy of the imported labels fits too well


class Setup(ABC):
    """A provisional one does without the encoder, so that it need not wait for it."""

    shortlist_size: int  # how many units can be scored after every answer
    scan_size: int  # and how many at every checkpoint

    def __init__(self, pool: Pool, prior: Prior, provisional: bool) -> None:
        self.pool, self.prior, self.provisional = pool, prior, provisional
        self.focus = Focus(pool.space, pool.given, prior)
        # Of whatever is fitted on this and cached.
        self.name = None if provisional else f"{pool.cached(prior_name)}-{pool.evidence.fingerprint}"

    def build(self) -> NoiseModel:
        evidence = [*signals.gather(self.pool, self.focus), *self.own_evidence()]
        named, bonuses = self._with_starting_weights([piece for piece in evidence if isinstance(piece, Signal)])
        groups = [piece for piece in evidence if isinstance(piece, Group)]
        own, dense, sparse = self.variances()
        by_group = [*own, *((group.trust_variance, group.label_variance) for group in groups)]
        variances = Variances(*(np.array(part, np.float32) for part in (dense, sparse, by_group)))

        def inputs(units: Ints, candidates: CandidateLabels) -> Inputs:
            dense, sparse, keys = self.inputs(units, candidates)
            codes = np.array([group.keys(units) for group in groups], np.int64).astype(np.uint32).T
            salts = np.arange(0, len(groups) << 24, 1 << 24, dtype=np.uint32)
            return Inputs(dense, sparse, np.hstack([keys, combine(combine(codes, 1), salts)]).clip(1))

        witnesses = [] if self.focus.partial or not self.focus.imported else self.witnesses()
        return NoiseModel(self.focus, named, witnesses, inputs, variances, bonuses)

    def own_evidence(self) -> Sequence[Signal | Group]:
        return []

    @abstractmethod
    def inputs(self, units: Ints, candidates: CandidateLabels) -> tuple[Floats, csr_array, Hashes]:
        """What makes units alike: vectors, n-grams and the keys of groups."""

    @abstractmethod
    def variances(self) -> tuple[Sequence[tuple[float, float]], Floats, tuple[float, float]]:
        """Of trust and label: for each of the keys, for each of the vectors' columns, and for n-grams."""

    @abstractmethod
    def witnesses(self) -> list[Witness]: ...

    @abstractmethod
    def interval(self) -> int:
        """The least number of answers between checkpoints, for their cost."""

    @abstractmethod
    def likeness(self, unit: int, others: Ints) -> Floats:
        """Positive for the others that a person would accept as similar cases, and highest for the closest."""

    def kinds(self, units: Ints) -> Ints:
        """Units of one kind would teach the same thing, so a batch holds one of each if it can."""
        return units

    def related(self, unit: int, code: int) -> Ints:
        """Units that this answer may have brought to the front."""
        near = self.prior.neighbours[unit]
        return np.asarray(near[(near >= 0) & (code != self.pool.given[unit])])

    def _with_starting_weights(self, named: list[Signal]) -> tuple[list[Signal], Floats]:
        """Fit the chances of the imported labels, from the signals that do not know them."""
        fitted, exclusive = [signal for signal in named if signal.fitted_share], self.pool.space.exclusive

        def compute() -> Arrays:
            units = sample_of(self.pool, SAMPLE)
            candidates = self.focus.candidates(units)
            blind = candidates._replace(given=0 * candidates.given)
            values = np.array([signal.values(units, blind) for signal in fitted], np.float32)
            guess = np.array([signal.weight for signal in fitted] + [0] * 3 * (not exclusive), np.float32)
            examples = Examples(blind, candidates.given, values, blind.given)
            return {"weights": solve(kind_of(exclusive), examples, guess, np.full_like(guess, 2)).weights}

        found = (self.pool.cached_arrays(f"weights-{self.name}", compute) if self.name else compute())["weights"]
        weights = {
            signal.name: signal.fitted_share * min(float(weight), signal.weight + _MOST_FITTED * signal.spread * 2)
            for signal, weight in zip(fitted, found, strict=False)
        }
        named = [replace(signal, weight=weights.get(signal.name, signal.weight)) for signal in named]
        if exclusive:
            return named, found[:0]
        empty, single, given = found[len(fitted) :]  # in that fit, the given set was the empty one
        return named, np.array([empty + given, single, WHOLE_SET])
