"""Learning from answers about documents.

Kernel regression carries each answer's surprise (`Signals.targets`) to similar documents. A stack then turns that, the
prior's scores and the given label into chances. It is fitted on each answered document's scores with that document's
own answer left out.
"""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.labels import LabelSpace
from regild.models.label_noise.candidates import CandidateLabels, marks_of
from regild.models.label_noise.kernel import Space, Vectors, inverse_factor, sparse_products
from regild.models.label_noise.model import NoiseModel
from regild.models.label_noise.posterior import Posterior
from regild.models.label_noise.prior import Prior
from regild.models.label_noise.signals import Signals, widen
from regild.models.label_noise.stack import Stack, fit_stack

DENSE, SPARSE, CONSTANT, RIDGE = 0.125, 0.6, 0.1, 0.5  # the kernel's parts
RECENT_RIDGE = 1.0
GENERATION = 2500  # answers that are solved together; later ones fit what these leave over
_STACK_EXAMPLES = 5000
_WORK_AN_ANSWER = 2e7  # multiplications that a refit may cost for each answer since the last
_LIKE = 0.2
_SHORTLIST = 1000  # units, at most


class AnswerRegression(NamedTuple):
    """The signals' targets, as a linear function of a document's vectors."""

    dense: Floats
    sparse: Floats
    constant: Floats
    left_out: Floats  # for each answer in turn, what the other answers predict

    def predict(self, vectors: Vectors, width: int, ngrams: Floats | None = None) -> Floats:
        ngrams = vectors.sparse @ self.sparse if ngrams is None else ngrams
        return widen(vectors.dense @ self.dense + ngrams + self.constant, width)


class Fit(NamedTuple):
    answers: list[tuple[int, int]]
    places: dict[int, int]  # unit -> its place among them
    regression: AnswerRegression | None
    stack: Stack
    remembered: dict[int, Floats]  # unit -> the regression's n-gram part

    def predict(self, units: Ints, vectors: Vectors, width: int) -> Floats:
        """The shortlist is scored after every answer, and a long text's n-grams are most of the cost."""
        assert self.regression is not None
        if not 0 < len(units) <= _SHORTLIST or len(self.remembered) > 10 * _SHORTLIST:
            return self.regression.predict(vectors, width)
        new = [place for place, unit in enumerate(units.tolist()) if unit not in self.remembered]
        if new:
            self.remembered.update(zip(units[new].tolist(), vectors.sparse[new] @ self.regression.sparse, strict=True))
        return self.regression.predict(vectors, width, np.array([self.remembered[unit] for unit in units.tolist()]))


class DocumentNoiseModel(NoiseModel):
    shortlist_size, scan_size = 90, 60_000

    def __init__(self, space: LabelSpace, given: Ints, prior: Prior, vectors: Space, starting_weights: Floats) -> None:
        super().__init__(space, given, prior)
        self.vectors, self._signals, self._expected = vectors, Signals(self.focus), starting_weights
        untaught = Stack(space.exclusive, starting_weights, np.zeros((1, 0), np.float32))
        self._fit = self._first_fit = Fit([], {}, None, untaught, {})
        self._finished: tuple[list[tuple[int, int]], AnswerRegression | None] = [], None  # the whole generations
        self._gram = np.zeros(0, int), np.zeros((0, 0), np.float32)
        self._recent: tuple[Fit, list[tuple[int, int]], _Recent | None] = self._fit, [], None

    def interval(self, count: int) -> int:
        entries = self.vectors.sparse.nnz * min(1, self.scan_size / max(1, len(self.given)))
        work = entries * max(8, self._signals.kinds * min(self.focus.imported, self.focus.limit))
        # Often at first, when each answer teaches most, and then seldom enough that few replies wait for a refit.
        return int(max(10, min(count / 2, max(35, min(count, GENERATION) / 30, work / _WORK_AN_ANSWER))))

    def refit(self, answers: list[tuple[int, int]]) -> None:
        if not answers:
            self._fit = self._first_fit
            return
        settled, regression = self._finished if answers[: len(self._finished[0])] == self._finished[0] else ([], None)
        for start in range(len(settled), len(answers), GENERATION):
            regression = self._regress(answers[start : start + GENERATION], regression)
            if start + GENERATION <= len(answers):
                self._finished = answers[: start + GENERATION], regression
        assert regression is not None
        units, codes = np.array(answers[-_STACK_EXAMPLES:]).T
        options = self.focus.options(units)
        signals = self._signals(units, options, regression.left_out[-len(units) :])
        truth = marks_of(self.space, codes, options.labels)
        stack = fit_stack(self.space.exclusive, self._expected, signals, options.given, truth, options.in_focus)
        self._fit = Fit(answers, {unit: place for place, (unit, _) in enumerate(answers)}, regression, stack, {})

    def belief(self, units: Ints) -> tuple[CandidateLabels, Posterior]:
        fit, options = self._fit, self.focus.options(units)
        width = self._signals.kinds * options.in_focus
        taught, recent = np.zeros((len(units), width), np.float32), self._since(fit)
        if fit.regression or recent:
            vectors = self.vectors[units]
            if fit.regression:
                taught += fit.predict(units, vectors, width)
            if recent:
                taught += widen(recent.predict(units, vectors), width)
        if fit.regression:
            answered = np.flatnonzero(np.isin(units, np.fromiter(fit.places, int)))
            places = [fit.places[unit] for unit in units[answered].tolist()]
            taught[answered] = widen(fit.regression.left_out[places], width)
        return options, fit.stack.belief(self._signals(units, options, taught), options.given)

    def likeness(self, unit: int, others: Ints) -> Floats:
        one, many = self.vectors[np.array([unit])], self.vectors[others]
        shared = many.sparse @ one.sparse.toarray()[0]
        return np.asarray(((shared + many.dense @ one.dense[0]) / 2 if one.dense.size else shared) - _LIKE)

    def _surprises(
        self, answers: list[tuple[int, int]], earlier: AnswerRegression | None
    ) -> tuple[Ints, Vectors, Floats]:
        """Units, their vectors, and what the prior and an earlier regression missed about their answers."""
        units, codes = np.array(answers).T
        options, vectors = self.focus.options(units), self.vectors[units]
        surprises = self._signals.targets(options, marks_of(self.space, codes, options.labels))
        return units, vectors, surprises - earlier.predict(vectors, surprises.shape[1]) if earlier else surprises

    def _regress(self, answers: list[tuple[int, int]], earlier: AnswerRegression | None) -> AnswerRegression:
        units, vectors, surprises = self._surprises(answers, earlier)
        width, kernel = surprises.shape[1], self._kernel(units, vectors) + CONSTANT
        kernel[np.diag_indices(len(units))] += RIDGE
        factor = inverse_factor(kernel)
        duals = factor.T @ (factor @ surprises)
        left_out = surprises - duals / np.einsum("ij,ij->j", factor, factor)[:, None]
        parts = [vectors.dense.T @ (DENSE * duals), vectors.sparse.T @ (SPARSE * duals), CONSTANT * duals.sum(axis=0)]
        if earlier:
            parts = [part + widen(before, width) for part, before in zip(parts, earlier[:3], strict=True)]
            left_out = np.vstack([widen(earlier.left_out, width), left_out + earlier.predict(vectors, width)])
        return AnswerRegression(parts[0], parts[1], parts[2], left_out)

    def _kernel(self, units: Ints, vectors: Vectors) -> Floats:
        """Among the units. Only the rows that the last call did not have are computed."""
        known_units, known = self._gram
        size = min(len(units), len(known_units))
        size = int(np.argmin(np.append(units[:size] == known_units[:size], False)))
        kernel = np.empty((len(units), len(units)), np.float32)
        kernel[:size, :size] = known[:size, :size]
        products = sparse_products(vectors.sparse, vectors.sparse[size:] if size else vectors.sparse)
        kernel[:, size:] = SPARSE * products + DENSE * (vectors.dense @ vectors.dense[size:].T)
        kernel[size:, :size] = kernel[:size, size:].T
        self._gram = units, kernel
        return kernel

    def _since(self, fit: Fit) -> "_Recent | None":
        """What the answers since the fit add to it."""
        answers = self.answers[len(fit.answers) :][-_Recent.MOST :]
        if self._recent[0] is not fit or self._recent[1] != answers:
            self._recent = fit, answers, _Recent(*self._surprises(answers, fit.regression)) if answers else None
        return self._recent[2]


class _Recent:
    """The same regression on a few answers, quick enough to redo after each."""

    MOST = 50

    def __init__(self, units: Ints, vectors: Vectors, surprises: Floats) -> None:
        self.units, self.dense, self.columns = units, vectors.dense.T, vectors.sparse.T.tocsr()
        self.duals = np.linalg.solve(self._kernel(vectors) + RECENT_RIDGE * np.eye(len(units)), surprises)

    def predict(self, units: Ints, vectors: Vectors) -> Floats:
        return np.asarray((self._kernel(vectors) @ self.duals) * ~np.isin(units, self.units)[:, None])

    def _kernel(self, vectors: Vectors) -> Floats:
        return np.asarray(SPARSE * (vectors.sparse @ self.columns).toarray() + DENSE * (vectors.dense @ self.dense))
