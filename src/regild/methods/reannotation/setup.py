"""What the label-noise model is built from, and the part of that which differs between documents and tokens."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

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
from regild.models.label_noise.model import ALL, NoiseModel
from regild.models.label_noise.posterior import kind_of
from regild.models.label_noise.prior import Prior
from regild.models.label_noise.signal import Group, Refit, Signal
from regild.models.label_noise.similarity import Inputs, Variances
from regild.models.label_noise.solver import Examples, solve
from regild.models.linear_algebra import widen

_MOST_FITTED = 4.0  # spreads that a fitted weight may rise above its guess: a copy of the imported labels fits too well
_FITTED_CELLS = 2_000_000  # units x labels that the starting weights are fitted to


class Setup(ABC):
    """A provisional one does without the encoder, so that it need not wait for it."""

    shortlist_size: int  # how many units can be scored after every answer
    scan_size: int  # and how many at every checkpoint
    dispute_variances: tuple[float, float]  # of label and trust, where a regression favours one label over another

    def __init__(self, pool: Pool, prior: Prior, provisional: bool) -> None:
        self.pool, self.prior, self.provisional = pool, prior, provisional
        self.focus = Focus(pool.space, pool.given, prior)
        self.answer_places = np.full(len(pool), ALL, np.int32)  # by unit: how many answers came before its own
        self._labels = 0 if self.focus.partial else self.focus.imported  # that have a column among the vectors
        # What is fitted on this setup is cached under this name.
        self.name = None if provisional else f"{pool.cached(prior_name)}-{pool.evidence.fingerprint}"

    def build(self) -> NoiseModel:
        has_vectors = self._labels and not self.provisional
        evidence = [*signals.gather(self.pool, self.focus), *(self.own_evidence() if has_vectors else ())]
        named = [
            piece for piece in evidence if isinstance(piece, Signal) and not (self.provisional and piece.needs_encoder)
        ]
        named, bonuses = self._with_starting_weights(named)
        groups = [piece for piece in evidence if isinstance(piece, Group)]
        own, dense, sparse = self.variances()
        by_group = [*own, *((group.trust_variance, group.label_variance) for group in groups)]
        variances = Variances(*(np.array(part, np.float32) for part in (dense, sparse, by_group)))
        salts = np.arange(0, len(groups) << 24, 1 << 24, dtype=np.uint32)

        def inputs(units: Ints, candidates: CandidateLabels, known: int) -> Inputs:
            codes = np.array([group.keys(units) for group in groups], np.int64).astype(np.uint32).T
            keys = np.hstack([self.keys(units, known), combine(combine(codes, 1), salts)]).clip(1)
            return Inputs(self.vectors(units, candidates), self.ngrams(units), keys)

        return NoiseModel(self.focus, named, bonuses, inputs, variances)

    @abstractmethod
    def vectors(self, units: Ints, candidates: CandidateLabels) -> Floats:
        """These, the n-grams and the keys of groups are what makes units alike."""

    def ngrams(self, units: Ints) -> csr_array:
        return csr_array(np.zeros((len(units), 1), np.float32))

    def keys(self, units: Ints, known: int) -> Hashes:
        """Units by groups, given this many first answers."""
        return np.zeros((len(units), 0), np.uint32)

    @abstractmethod
    def variances(self) -> tuple[Sequence[tuple[float, float]], Floats, tuple[float, float]]:
        """Of trust and label: for each of the keys, for each of the vectors' columns, and for n-grams."""

    @abstractmethod
    def own_evidence(self) -> Iterator[Signal | Group]:
        """The evidence that rests on dense vectors, such as regressions that are quick to fit again."""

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

    def _regression(
        self, name: str, refit: Refit, weight: float, spread: float, share: float = 0
    ) -> Iterator[Signal | Group]:
        """What a regression makes of the imported labels, and the units on which it disputes a label in one way."""
        pool, regression, link = self.pool, refit.regression, kind_of(self.pool.space.exclusive).link

        def fit() -> Arrays:
            labels = pool.space.matrix(pool.given[regression.sample])
            return {"weights": regression.fit(labels[:, : self._labels].toarray())}

        weights = cache(lambda: pool.cached_arrays(f"{name}-{pool.cached(prior_name)}", fit)["weights"])

        def values(units: Ints, candidates: CandidateLabels) -> Floats:
            return link(widen(regression.predict(units, weights()), candidates.given.shape[1]))

        def disputes(units: Ints) -> Ints:
            return np.asarray((regression.predict(units, weights()).argmax(axis=1) << 16) + pool.given[units])

        yield Signal(name, values, weight, spread, fitted_share=share, refit=refit)
        if weight:
            yield Group(name, disputes, *self.dispute_variances)

    def _with_starting_weights(self, named: list[Signal]) -> tuple[list[Signal], Floats]:
        """Fit the chances of the imported labels, from the signals that do not know them."""
        fitted, exclusive = [signal for signal in named if signal.fitted_share], self.pool.space.exclusive

        def compute() -> Arrays:
            # Among a few candidates, an unlikely label is there only if it is the given one, which gives it away.
            focus = Focus(self.pool.space, self.pool.given, self.prior, whole=True)
            units = sample_of(self.pool, min(SAMPLE, _FITTED_CELLS // max(1, len(focus))))
            candidates = focus.candidates(units)
            blind = candidates._replace(given=0 * candidates.given)
            values = np.array([signal.values(units, blind) for signal in fitted], np.float32)
            guess = np.array([signal.weight for signal in fitted] + [0] * 3 * (not exclusive), np.float32)
            examples = Examples(blind, candidates.given, values, blind.given)
            return {"weights": solve(kind_of(exclusive), examples, guess, np.full_like(guess, 2)).weights}

        found = (self.pool.cached_arrays(f"weights-{self.name}", compute) if self.name else compute())["weights"]
        started = {signal.name: _started(signal, float(weight)) for signal, weight in zip(fitted, found, strict=False)}
        named = [started.get(signal.name, signal) for signal in named]
        if exclusive:
            return named, found[:0]
        empty, single, given = found[len(fitted) :]  # in that fit, the given set was the empty one
        return named, np.array([empty + given, single, WHOLE_SET])


def _started(signal: Signal, fitted: float) -> Signal:
    """Where signals say nearly the same, a fit can set one against another. Only a regression may start so."""
    least = 0 if signal.weight > 0 and not signal.refit else -np.inf
    most = signal.weight + _MOST_FITTED * signal.spread
    return replace(signal, weight=signal.fitted_share * float(np.clip(fitted, least, most)))
