"""The label-noise model: the chance of each true label, from named signals and from the answers on similar units.

A candidate label's log odds are a weighted sum of signals, plus a Gaussian process. docs/ranking.md explains it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from regild.arrays import Floats, Ints
from regild.models.label_noise.candidates import CandidateLabels, Focus, marks_of
from regild.models.label_noise.fit import Fit
from regild.models.label_noise.posterior import Posterior, kind_of
from regild.models.label_noise.signal import Signal
from regild.models.label_noise.similarity import Inputs, Variances, Weights, kernels
from regild.models.label_noise.solver import Examples, solve
from regild.models.linear_algebra import inverse_factor, widen

Answers: TypeAlias = list[tuple[int, int]]  # (unit, code), oldest first

ALL = 1 << 30  # as a number of answers
GENERATION = 1200  # answers that are solved together; later ones fit what these leave over
MOST_RECENT = 100  # answers that count between checkpoints
ROUNDS = 3  # of correcting the labels and fitting the regressions to them
RECENT_VARIANCE = 1.6  # the latest answers move no signal's weight, so the process is given more room
_LEAST_CURVATURE = 0.02
_ANSWERS_A_PRECISION = 100  # what earlier generations tell about the signals' weights, roughly
_CHUNK = 4096


class Reading(NamedTuple):
    """All that the model needs to know about some units, whatever the answers."""

    units: Ints
    candidates: CandidateLabels
    signals: Floats  # by signal, unit and candidate
    inputs: Inputs
    vectors: list[Floats]  # for each signal that is refitted


class Margins(NamedTuple):
    """For each of some units, a difference between candidates' log odds, as a linear function of the weights."""

    inputs: Inputs
    labels: Floats  # its direction among the labels in focus
    trust: Floats
    signals: Floats  # units by signals, each times the spread of its weight


class NoiseModel:
    """It keeps no answers: a `Fit` depends on the answers that it is given, and on nothing that went before."""

    def __init__(
        self,
        focus: Focus,
        signals: Sequence[Signal],
        bonuses: Floats,
        inputs: Callable[[Ints, CandidateLabels, int], Inputs],
        variances: Variances,
    ) -> None:
        self.focus, self.signals, self.inputs, self.variances = focus, signals, inputs, variances
        self.kind, self.space = kind_of(focus.space.exclusive), focus.space
        self._refits = {place: signal.refit for place, signal in enumerate(signals) if signal.refit}
        beliefs = [(signal.weight, signal.spread) for signal in signals]
        beliefs += [(refit.weight, signals[place].spread) for place, refit in self._refits.items()]
        self._bonuses = slice(len(beliefs), None)
        weights, spreads = np.array([*beliefs, *((bonus, 1) for bonus in bonuses)], np.float32).T
        nothing, none = np.zeros(0, int), np.zeros((0, 0), np.float32)
        process = Weights.blank(inputs(nothing, focus.candidates(nothing), 0))
        self.untaught = Fit(nothing, weights, spreads, process, [], none, none, none)
        self._sample: list[Reading] = []

    def read(self, units: Ints, known: int, *, whole: bool = False) -> Reading:
        """Given this many first answers. Before any, only what starts with a weight is worked out, unless `whole`."""
        candidates, whole = self.focus.candidates(units), whole or known > 0
        signals = np.zeros((len(self.signals), *candidates.given.shape), np.float32)
        for row, signal in zip(signals, self.signals, strict=True):
            if whole or signal.weight:
                row[:] = signal.values(units, candidates)
        vectors = [refit.regression.vectors(units) for refit in self._refits.values() if whole]
        return Reading(units, candidates, signals, self.inputs(units, candidates, known), vectors)

    def signals_of(self, reading: Reading, fit: Fit) -> Floats:
        """With the changes that refitting has made."""
        changes = np.zeros((len(self._refits), *reading.candidates.given.shape), np.float32)
        parts = zip(changes, self._refits.items(), fit.refitted, reading.vectors, strict=False)
        for change, (place, refit), weights, vectors in parts:
            scores = widen(refit.regression.predict(reading.units, weights, vectors), change.shape[1])
            change[:] = self.kind.link(scores) - reading.signals[place]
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
        return self.kind.of_logits(logits, fit.weights[self._bonuses], candidates.given)

    def extend(self, earlier: Fit, answers: Answers) -> Fit:
        """The fit to one more generation of answers. `earlier` has whole generations."""
        reading, truth = self._examples(answers)
        variances = self.variances.after(earlier.process, reading.inputs.keys)
        gram = kernels(reading.inputs, reading.inputs, variances)
        offsets = self.carried(reading, earlier.process)
        spreads = self.untaught.spreads / np.sqrt(
            1 + len(earlier.units) * self.untaught.spreads**2 / _ANSWERS_A_PRECISION
        )
        fit = replace(earlier, units=np.append(earlier.units, reading.units), spreads=spreads)
        for rounds_left in range(ROUNDS if self._refits else 0, -1, -1):
            examples = Examples(reading.candidates, truth, self.signals_of(reading, fit), offsets)
            weights, duals = solve(self.kind, examples, earlier.weights, spreads, gram)
            fit = replace(fit, weights=weights, process=earlier.process.plus(reading.inputs, duals, variances))
            if rounds_left:
                fit = replace(fit, refitted=self._refit(fit, reading.units, truth))

        logits = self.logits(reading, fit)
        misses = self.posterior(logits, reading.candidates, fit).misses(truth)[0].astype(np.float32)
        doubts = np.abs(misses).max(axis=1, initial=1e-6)
        directions = -misses / doubts[:, None]
        margins = self.margins(reading, fit, directions)
        noise = 1 / (doubts * (1 - doubts)).clip(_LEAST_CURVATURE)
        factor = inverse_factor(covariance(margins, margins, gram) + np.diag(noise))
        # Leaving an answer out takes back its dual, times its margin's variance given all the other answers.
        variance = (1 / np.einsum("ij,ij->j", factor, factor) - noise).clip(0)
        size = np.abs(duals[:, 1:]).max(axis=1, initial=0)
        pulls = directions * (variance * size / (directions**2).sum(axis=1).clip(1))[:, None]
        labels = self.focus.candidates(earlier.units, reading.candidates.in_focus).labels
        pulls = np.vstack([self.focus.aligned(earlier.pulls, earlier.units, labels), pulls])
        return replace(fit, pulls=pulls, directions=directions, factor=factor)

    def recent(self, fit: Fit, answers: Answers) -> Weights:
        """What a few answers since the fit add to it. It is quick enough to redo after each."""
        reading, truth = self._examples(answers[-MOST_RECENT:])
        variances = self.variances.after(fit.process, reading.inputs.keys)
        variances = Variances(*(np.float32(RECENT_VARIANCE) * part for part in variances))
        gram, bonuses = kernels(reading.inputs, reading.inputs, variances), fit.weights[self._bonuses]
        examples = Examples(reading.candidates, truth, reading.signals[:0], self.logits(reading, fit))
        duals = solve(self.kind, examples, bonuses, 0 * bonuses, gram).duals
        return self.untaught.process.plus(reading.inputs, duals, variances)

    def margins(self, reading: Reading, fit: Fit, directions: Floats) -> Margins:
        """`directions` weighs each unit's candidates."""
        signals, (labels, given, _, size) = self.signals_of(reading, fit), reading.candidates
        directions = self.focus.aligned(directions, reading.units, labels)
        slopes = np.einsum("suc,uc->us", signals, directions) * fit.spreads[: len(signals)]
        return Margins(reading.inputs, directions[:, :size], (directions * self.kind.trust(given)).sum(axis=1), slopes)

    def _examples(self, answers: Answers) -> tuple[Reading, Floats]:
        units, codes = np.array(answers).T
        reading = self.read(units, ALL)
        return reading, marks_of(self.space, codes, reading.candidates.labels)

    def _refit(self, fit: Fit, answered: Ints, truth: Floats) -> list[Floats]:
        """Fit the regressions to the labels that the model now believes in: a step of expectation maximisation."""
        regressions = [refit.regression for refit in self._refits.values()]
        sample, parts = regressions[0].sample, self._sample
        if not parts or parts[0].candidates.in_focus != len(self.focus):
            chunks = np.array_split(sample, 1 + len(sample) // _CHUNK)
            parts = self._sample = [self.read(chunk, 0, whole=True) for chunk in chunks]
        beliefs = (self.posterior(self.logits(part, fit), part.candidates, fit).marginals() for part in parts)
        # In a server, an answer can bring a new label while the parts are read.
        targets = np.vstack([widen(part, truth.shape[1]) for part in beliefs], dtype=np.float32)
        _, in_sample, in_answers = np.intersect1d(sample, answered, return_indices=True)
        targets[in_sample] = truth[in_answers]
        return [regression.fit(targets) for regression in regressions]


def covariance(left: Margins, right: Margins, gram: Floats) -> Floats:
    """Before the last generation's answers. `gram` is the `kernels` of their inputs."""
    size = min(left.labels.shape[1], right.labels.shape[1])
    labels = left.labels[:, :size] @ right.labels[:, :size].T
    return np.asarray(gram[0] * np.outer(left.trust, right.trust) + gram[1] * labels + left.signals @ right.signals.T)
