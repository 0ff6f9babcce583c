"""The label-noise model: the chance of each true label, from named signals and from the answers on similar units.

A candidate label's log odds are a weighted sum of signals, plus a Gaussian process. docs/ranking.md explains it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.features.cache import Arrays
from regild.models.label_noise.candidates import CandidateLabels, Focus, marks_of
from regild.models.label_noise.linear_witness import LinearWitness
from regild.models.label_noise.posterior import Posterior, kind_of
from regild.models.label_noise.signal import Signal
from regild.models.label_noise.similarity import Inputs, Variances, Weights, kernels
from regild.models.label_noise.solver import Examples, solve
from regild.models.linear_algebra import inverse_factor, widen

Answers: TypeAlias = list[tuple[int, int]]  # (unit, code), oldest first

GENERATION = 1200  # answers that are solved together; later ones fit what these leave over
MOST_RECENT = 100  # answers that count between checkpoints
ROUNDS = 2  # of correcting the labels and fitting the witnesses to them
RECENT_SHARE = 1.0
_LEAST_CURVATURE = 0.02
_CHUNK = 4096
_ARRAYS = ("units", "weights", "spreads", "pulls", "directions", "factor")
_WEIGHTS = ("dense", "keys", "groups", "counts", "duals")


class Witness(NamedTuple):
    """Gives two signals: what the imported labels predict, and what correcting them changes in that."""

    name: str
    regression: LinearWitness
    weights: tuple[float, float]
    spread: float


class Reading(NamedTuple):
    """All that the model needs to know about some units, whatever the answers."""

    units: Ints
    candidates: CandidateLabels
    signals: Floats  # by signal, unit and candidate; the witnesses' imported labels come last
    inputs: Inputs
    vectors: list[Floats]  # by witness


class Margins(NamedTuple):
    """For each of some units, a difference between candidates' log odds, as a linear function of the weights."""

    inputs: Inputs
    labels: Floats  # its direction among the labels in focus
    trust: Floats
    signals: Floats  # units by signals, each times the spread of its weight


@dataclass(frozen=True)
class Fit:
    units: Ints  # answered, oldest first
    weights: Floats  # of the signals, of the witnesses' corrections, and then the posterior's bonuses
    spreads: Floats  # of those weights, before the last generation
    process: Weights
    corrected: list[Floats]  # by witness: its regression on the corrected labels
    pulls: Floats  # by answer and candidate: how far it moved its own unit's log odds
    # The last generation, as seen by the Laplace approximation: one margin for each answer
    directions: Floats
    factor: Floats  # F, where F.T @ F is the inverse of those margins' covariance and noise

    @cached_property
    def places(self) -> dict[int, int]:
        return {unit: place for place, unit in enumerate(self.units.tolist())}

    def to_arrays(self) -> Arrays:
        ngrams = self.process.ngrams
        arrays = {name: getattr(self, name) for name in _ARRAYS} | {
            name: getattr(self.process, name) for name in _WEIGHTS
        }
        arrays |= {f"corrected {place}": weights for place, weights in enumerate(self.corrected)}
        return arrays | {
            "data": ngrams.data,
            "indices": ngrams.indices,
            "starts": ngrams.indptr,
            "shape": np.array(ngrams.shape),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Fit:
        ngrams = csr_array((arrays["data"], arrays["indices"], arrays["starts"]), tuple(arrays["shape"]))
        process = Weights(ngrams=ngrams, **{name: arrays[name] for name in _WEIGHTS})
        corrected = [weights for name, weights in arrays.items() if name.startswith("corrected")]
        return cls(process=process, corrected=corrected, **{name: arrays[name] for name in _ARRAYS})


class NoiseModel:
    """It keeps no answers: a `Fit` depends on the answers that it is given, and on nothing that went before."""

    def __init__(
        self,
        focus: Focus,
        signals: Sequence[Signal],
        witnesses: Sequence[Witness],
        inputs: Callable[[Ints, CandidateLabels], Inputs],
        variances: Variances,
        bonuses: Floats,
    ) -> None:
        self.focus, self.signals, self.witnesses, self.inputs, self.variances = (
            focus,
            signals,
            witnesses,
            inputs,
            variances,
        )
        self.kind, self.space = kind_of(focus.space.exclusive), focus.space
        beliefs = [(signal.weight, signal.spread) for signal in signals]
        beliefs += [(witness.weights[part], witness.spread) for part in (0, 1) for witness in witnesses]
        weights, spreads = np.array([*beliefs, *((bonus, 1) for bonus in bonuses)], np.float32).T
        nothing, none = np.zeros(0, int), np.zeros((0, 0), np.float32)
        self.untaught = Fit(
            nothing, weights, spreads, Weights.blank(inputs(nothing, focus.candidates(nothing))), [], none, none, none
        )
        # Witnesses that start with no weight are not fitted before the first answer.
        self._needs_witnesses = any(witness.weights[0] for witness in witnesses)

    def read(self, units: Ints, taught: bool = True) -> Reading:
        candidates = self.focus.candidates(units)
        rows = [signal.values(units, candidates) for signal in self.signals]
        asked = self.witnesses if taught or self._needs_witnesses else []
        vectors = [witness.regression.vectors(units) for witness in asked]
        reading = Reading(units, candidates, np.array(rows, np.float32), self.inputs(units, candidates), vectors)
        return reading._replace(
            signals=np.vstack([reading.signals, self._testimony(reading, self._imported if asked else [])])
        )

    def signals_of(self, reading: Reading, fit: Fit) -> Floats:
        imported = reading.signals[len(self.signals) :]
        changes = self._testimony(reading, fit.corrected) - imported if fit.corrected else np.zeros_like(imported)
        return np.vstack([reading.signals, changes])

    def logits(self, reading: Reading, fit: Fit) -> Floats:
        signals = self.signals_of(reading, fit)
        logits: Floats = np.tensordot(fit.weights[: len(signals)], signals, 1)
        return logits + self.carried(reading, fit.process) if len(fit.units) else logits

    def carried(self, reading: Reading, process: Weights) -> Floats:
        """What answers on similar units add to the log odds."""
        values, given = process.predict(reading.inputs), reading.candidates.given
        labels = widen(values[:, 1 : 1 + reading.candidates.in_focus], given.shape[1])
        return labels + self.kind.trust(given) * values[:, :1]

    def posterior(self, logits: Floats, candidates: CandidateLabels, fit: Fit) -> Posterior:
        return self.kind.of_logits(logits, fit.weights[len(self.signals) + 2 * len(self.witnesses) :], candidates.given)

    def extend(self, earlier: Fit, answers: Answers) -> Fit:
        """The fit to one more generation of answers. `earlier` has whole generations."""
        reading, truth = self._examples(answers)
        variances = self.variances.after(earlier.process, reading.inputs.keys)
        gram = kernels(reading.inputs, reading.inputs, variances)
        offsets = self.carried(reading, earlier.process)
        spreads = self.untaught.spreads / np.sqrt(1 + len(earlier.units) * self.untaught.spreads**2 / 100)
        fit = replace(earlier, units=np.append(earlier.units, reading.units), spreads=spreads)
        for rounds_left in range(ROUNDS if self.witnesses else 0, -1, -1):
            examples = Examples(reading.candidates, truth, self.signals_of(reading, fit), offsets)
            weights, duals = solve(self.kind, examples, earlier.weights, spreads, gram)
            fit = replace(fit, weights=weights, process=earlier.process.plus(reading.inputs, duals, variances))
            if rounds_left:
                fit = replace(fit, corrected=self._refit_witnesses(fit, answers))

        logits = self.logits(reading, fit)
        misses = self.posterior(logits, reading.candidates, fit).misses(truth)[0].astype(np.float32)
        doubts = np.abs(misses).max(axis=1, initial=1e-6)
        directions = -misses / doubts[:, None]
        margins = self.margins(reading, fit, directions)
        noise = 1 / (doubts * (1 - doubts)).clip(_LEAST_CURVATURE)
        factor = inverse_factor(covariance(margins, margins, gram) + np.diag(noise))
        # Leaving an answer out takes back its dual, times its margin's variance given all the other answers.
        variance = (1 / np.einsum("ij,ij->j", factor, factor) - noise).clip(0)
        size = np.maximum(np.abs(duals[:, 1:]).max(axis=1, initial=0), 0)
        pulls = directions * (variance * size / (directions**2).sum(axis=1).clip(1))[:, None]
        pulls = np.vstack([widen(earlier.pulls, pulls.shape[1]), pulls])
        return replace(fit, pulls=pulls, directions=directions, factor=factor)

    def recent(self, fit: Fit, answers: Answers) -> Weights:
        """What a few answers since the fit add to it. It is quick enough to redo after each."""
        reading, truth = self._examples(answers[-MOST_RECENT:])
        variances = self.variances.after(fit.process, reading.inputs.keys)
        variances = Variances(*(np.float32(RECENT_SHARE) * part for part in variances))
        bonuses = fit.weights[len(self.signals) + 2 * len(self.witnesses) :]
        examples = Examples(reading.candidates, truth, reading.signals[:0], self.logits(reading, fit))
        duals = solve(
            self.kind, examples, bonuses, 0 * bonuses, kernels(reading.inputs, reading.inputs, variances)
        ).duals
        return self.untaught.process.plus(reading.inputs, duals, variances)

    def margins(self, reading: Reading, fit: Fit, directions: Floats) -> Margins:
        """`directions` weighs each unit's candidates."""
        signals, (_, given, _, size) = self.signals_of(reading, fit), reading.candidates
        directions = widen(directions, given.shape[1])
        slopes = np.einsum("suc,uc->us", signals, directions) * fit.spreads[: len(signals)]
        return Margins(reading.inputs, directions[:, :size], (directions * self.kind.trust(given)).sum(axis=1), slopes)

    def _examples(self, answers: Answers) -> tuple[Reading, Floats]:
        units, codes = np.array(answers).T
        reading = self.read(units)
        return reading, marks_of(self.space, codes, reading.candidates.labels)

    def _testimony(self, reading: Reading, regressions: Sequence[Floats]) -> Floats:
        """By witness, unit and candidate."""
        found = np.zeros((len(self.witnesses), *reading.candidates.given.shape), np.float32)
        for row, witness, vectors, weights in zip(found, self.witnesses, reading.vectors, regressions, strict=False):
            scores = witness.regression.predict(reading.units, weights, vectors)
            row[:] = self.kind.link(widen(scores, row.shape[1]))
        return found

    @cached_property
    def _imported(self) -> list[Floats]:
        sample = self.witnesses[0].regression.sample
        given = self.space.matrix(self.focus.given[sample])[:, : self.focus.imported].toarray()
        return [witness.regression.fit(given) for witness in self.witnesses]

    def _sample(self) -> list[Reading]:
        sample, known = self.witnesses[0].regression.sample, getattr(self, "_readings", [])
        if not known or known[0].candidates.in_focus != len(self.focus):
            self._readings = [self.read(sample[start : start + _CHUNK]) for start in range(0, len(sample), _CHUNK)]
        return self._readings

    def _refit_witnesses(self, fit: Fit, answers: Answers) -> list[Floats]:
        """Fit them to the labels that the model now believes in: a step of expectation maximisation."""
        targets = np.vstack(
            [self.posterior(self.logits(part, fit), part.candidates, fit).marginals() for part in self._sample()]
        ).astype(np.float32)
        units, codes = np.array(answers).T
        _, in_sample, answered = np.intersect1d(self.witnesses[0].regression.sample, units, return_indices=True)
        targets[in_sample] = widen(self.space.matrix(codes[answered]).toarray(), targets.shape[1])
        return [witness.regression.fit(targets) for witness in self.witnesses]


def covariance(left: Margins, right: Margins, gram: Floats) -> Floats:
    """Before the last generation's answers. `gram` is the `kernels` of their inputs."""
    size = min(left.labels.shape[1], right.labels.shape[1])
    labels = left.labels[:, :size] @ right.labels[:, :size].T
    return np.asarray(gram[0] * np.outer(left.trust, right.trust) + gram[1] * labels + left.signals @ right.signals.T)
