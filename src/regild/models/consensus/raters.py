"""A model of raters who answer closed questions, fitted by expectation maximisation.

Each vote comes about in one of four ways, and each rater has their own mixture of them: the rater knows the answer,
guesses by habit (as in MACE; Hovy et al., 2013), confuses what the crowd confuses, or has confusions of their own (as
in Dawid and Skene, 1979). The counts behind the last three leave out the vote that they explain, so a rater's own
confusions earn weight only where they predict that rater's other votes.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints

_ROUNDS, _SETTLED = 40, 2e-3
_GUESS = 1  # its place in a mixture
_FIRST_MIXTURE = np.array([0.4, 0.1, 0.4, 0.1], np.float32)
_FIRST_ACCURACY = 0.7
# How many votes each estimate's starting point is worth
_MIXTURE_PRIOR, _HABIT_PRIOR, _CROWD_PRIOR, _OWN_PRIOR = 4.0, 5.0, 3.0, 3.0


class Questions(NamedTuple):
    candidates: csr_array  # questions by answers, with an entry for each that is weighed; they include all those given
    weights: Floats  # how many questions each stands for
    topics: Ints  # by answer: the answers of one topic exclude each other


class Answers(NamedTuple):
    """One entry for each vote."""

    questions: Ints
    raters: Ints
    answers: Ints


class RaterModel:
    """Arrays are by candidate, by vote, or by pair: a vote together with one candidate of its question."""

    def __init__(self, questions: Questions, votes: Answers) -> None:
        self.questions, self.votes = questions, votes
        starts, self._candidate_answers = questions.candidates.indptr, questions.candidates.indices
        self._candidate_questions = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        self._vote, self._candidate = expand(starts, votes.questions)
        self._weights = questions.weights[votes.questions]
        raters, said, truth = (
            votes.raters[self._vote],
            votes.answers[self._vote],
            self._candidate_answers[self._candidate],
        )
        self._hit = said == truth
        self._usual = self._shares(votes.answers, self._weights)
        self._habit = _Tally(
            _keys(votes.raters, votes.answers), _keys(votes.raters, questions.topics[votes.answers])
        ).rate(self._weights, self._usual[votes.answers], _HABIT_PRIOR)
        self._crowd, self._own = (
            _Tally(_keys(truth, said), truth),
            _Tally(_keys(raters, truth, said), _keys(raters, truth)),
        )
        # To overlook an entity or a label is one fault and to invent it is another, so each has its own mixture.
        self._mixture_of = 2 * raters + (self._usual[truth] > 0.5)
        self._mixtures = np.tile(_FIRST_MIXTURE, (2 * (int(votes.raters.max()) + 1), 1))
        slip = (1 - _FIRST_ACCURACY) * self._usual[said] / (1 - self._usual[truth]).clip(1e-6)
        self._plain = np.where(self._hit, _FIRST_ACCURACY, slip).astype(np.float32)
        counts = np.bincount(self._candidate, self._hit, len(self._candidate_answers)).astype(float)
        self.posterior: Floats = counts / self._by_question(counts)[self._candidate_questions]

    def fit(self, prior: Floats | None = None) -> Floats:
        """The chance of each candidate. Without a `prior` for each, it is how common its answer is."""
        for _ in range(_ROUNDS):
            before = self.posterior
            self.posterior = self._round(self.shares()[self._candidate_answers] if prior is None else prior)
            if np.abs(self.posterior - before).mean() < _SETTLED / 100:
                break
        return self.posterior

    def shares(self) -> Floats:
        """How often each answer is the true one, within its topic."""
        return self._shares(self._candidate_answers, self.posterior * self.questions.weights[self._candidate_questions])

    def _round(self, prior: Floats) -> Floats:
        weights = (self.posterior[self._candidate] * self._weights[self._vote]).astype(np.float32)
        mixtures = self._mixtures[self._mixture_of]
        crowd = self._crowd.rate(weights * (1 - mixtures[:, _GUESS]), self._plain, _CROWD_PRIOR)
        ways = [self._hit, self._habit[self._vote], crowd, self._own.rate(weights, crowd, _OWN_PRIOR)]
        parts = [mixtures[:, number] * way for number, way in enumerate(ways)]
        likelihood = sum(parts[1:], parts[0]).clip(1e-12)
        used = np.stack(
            [np.bincount(self._mixture_of, weights * part / likelihood, len(self._mixtures)) for part in parts], axis=1
        ).reshape(-1, 2, len(ways))
        typical = _normalised(used.sum(axis=0) + _FIRST_MIXTURE)
        self._mixtures = _normalised(used + _MIXTURE_PRIOR * typical).reshape(-1, len(ways)).astype(np.float32)

        scores = np.log(prior.clip(1e-12)) + np.bincount(self._candidate, np.log(likelihood), len(prior))
        # The answers that are no candidates are weighed as one, which every rater would have got wrong.
        rest = np.log((1 - self._by_question(prior)).clip(1e-30)) + self._all_wrong(weights)
        top = np.maximum(np.maximum.reduceat(scores, self.questions.candidates.indptr[:-1]), rest)
        odds = np.exp(scores - top[self._candidate_questions])
        return np.asarray(odds / (self._by_question(odds) + np.exp(rest - top))[self._candidate_questions])

    def _all_wrong(self, weights: Floats) -> Floats:
        raters = self.votes.raters
        right = np.bincount(raters[self._vote], weights * self._hit)
        errors = 1 - (right + _FIRST_ACCURACY) / (np.bincount(raters, self._weights) + 1)
        return np.bincount(self.votes.questions, np.log(errors[raters].clip(1e-6) * self._habit)).astype(float)

    def _by_question(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.questions.candidates.indptr[:-1])

    def _shares(self, answers: Ints, weights: Floats) -> Floats:
        topics = self.questions.topics
        counts = np.bincount(answers, weights, len(topics)) + 0.5
        return counts / np.bincount(topics, counts)[topics]


class _Tally(NamedTuple):
    """How often an outcome follows in a setting."""

    outcomes: Ints
    settings: Ints

    def rate(self, weights: Floats, expected: Floats, strength: float) -> Floats:
        """For each entry, the rate among the others, drawn towards the `expected` one."""
        seen, total = (np.bincount(keys, weights).astype(np.float32)[keys] - weights for keys in self)
        return np.asarray((seen.clip(0) + strength * expected) / (total.clip(0) + strength), np.float32)


def expand(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Every entry of these rows of a sparse matrix: its place in `rows`, and in the matrix."""
    sizes = np.diff(starts)[rows]
    owners = np.repeat(np.arange(len(rows)), sizes)
    return owners, np.arange(len(owners)) + (starts[rows] - (np.cumsum(sizes) - sizes))[owners]


def _keys(*columns: Ints) -> Ints:
    """Small numbers that are equal where all the columns are."""
    shape = [int(column.max()) + 1 for column in columns]
    keys = np.ravel_multi_index(columns, shape)
    return keys if np.prod(shape, dtype=float) <= len(keys) else np.unique(keys, return_inverse=True)[1]


def _normalised(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
