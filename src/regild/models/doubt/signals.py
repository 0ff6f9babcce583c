"""What the stack is told about each option of a document, and how much each signal counts before any answer."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.doubt.learner import ASSUMED_ERROR_RATE
from regild.models.doubt.options import Focus, Options
from regild.models.doubt.prior import NONE
from regild.models.doubt.stack import fit_stack

SHRINK = 0.3  # how much less a correction counts than a prior score of the same size
KINSHIP = 1.0
WHOLE_SET = 1.5  # of the trust in given labels, the log odds that go to their set as a whole
_RIVALS = 6  # of a unit's best labels, those that show which labels are akin
_KINSHIP_SAMPLE = 100_000
_REMOTE = 1e-4  # kinship that counts as none


class Signals(ABC):
    kinds: int  # of target, for each label

    def __init__(self, focus: Focus) -> None:
        self.focus = focus

    def targets(self, options: Options, truth: Floats) -> Floats:
        """What answers teach similar documents: `self.kinds` columns for each label in focus."""
        return np.stack(self._targets(options, truth), axis=2)[:, : options.in_focus].reshape(len(truth), -1)

    def __call__(self, units: Ints, options: Options, taught: Floats) -> Floats:
        """Signals by units by options. `taught` is what the answers predict for these units' `targets`."""
        size = options.given.shape[1]
        taught = widen(taught, self.kinds * size).reshape(len(units), size, self.kinds)
        return np.stack(self._signals(units, options, taught), dtype=np.float32)

    @abstractmethod
    def starting_weights(self, units: Ints) -> Floats:
        """Fit the chances of these units' given labels, then assume that errors among them are random."""

    @abstractmethod
    def _targets(self, options: Options, truth: Floats) -> list[Floats]: ...

    @abstractmethod
    def _signals(self, units: Ints, options: Options, taught: Floats) -> list[Floats]: ...

    def _fit_given(self, units: Ints, first_signals: int, guess: list[float]) -> Floats:
        """Weights that predict the given labels from the first signals, which do not look at them."""
        options = self.focus.options(units)
        signals = self(units, options, options.scores[:, :0])[:first_signals]
        exclusive = self.focus.space.exclusive
        return fit_stack(exclusive, np.array(guess, np.float32), signals, 0 * options.given, options.given).weights

    @property
    def _trust(self) -> float:
        """The log odds that a label gains by being given."""
        return float(np.log(max(1, self.focus.imported - 1) / ASSUMED_ERROR_RATE))


class OneLabelSignals(Signals):
    """Answers teach what the prior missed."""

    kinds = 1

    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        size, self._width = len(focus.given), int(focus.prior.labels.max(initial=0)) + 2
        shares = self._shares(np.arange(0, size, 1 + size // _KINSHIP_SAMPLE))
        together = csr_array(shares.T @ shares)
        self._kinship = (together / (together.sum(axis=1)[:, None] + 1e-9)).tocsr().astype(np.float32)
        self._kinship.data[self._kinship.data < _REMOTE] = 0
        self._kinship.eliminate_zeros()

    def starting_weights(self, units: Ints) -> Floats:
        score, odds, kinship, bias = self._fit_given(units, 4, [3, 3, 0, 0])
        return np.array([score, odds, kinship, bias, self._trust, 1, -SHRINK * (score + odds)], np.float32)

    def _targets(self, options: Options, truth: Floats) -> list[Floats]:
        return [truth - options.scores]

    def _signals(self, units: Ints, options: Options, taught: Floats) -> list[Floats]:
        given, missed = options.given, taught[:, :, 0]
        scores = options.scores + missed
        odds = np.log(scores.clip(0, 1) + 0.05)
        # Scores near zero do not tell an unlikely label from an absurd one. Kinship with the likely labels does.
        akin = (self._shares(units) @ self._kinship).toarray()
        akin = np.take_along_axis(akin, np.where(options.labels < akin.shape[1], options.labels, NONE), axis=1)
        kinship, careless = KINSHIP * np.log(akin + _REMOTE), self.focus.prior.carelessness[units, None]
        return [scores, odds / 4, kinship / 4, np.ones_like(scores), given, -careless * given, missed]

    def _shares(self, units: Ints) -> csr_array:
        """Units by labels, and an empty last column for NONE: the prior's belief, summing to one."""
        labels, scores = (table[units, :_RIVALS] for table in self.focus.prior[:2])
        shares = scores.clip(min=0) ** 2
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        starts = np.arange(0, labels.size + 1, labels.shape[1])
        return csr_array((shares.ravel(), labels.clip(min=0).ravel(), starts), (len(units), self._width))


class LabelSetSignals(Signals):
    """Answers teach removals and additions apart: raters overuse a label on some texts and overlook it on others."""

    kinds = 2

    def starting_weights(self, units: Ints) -> Floats:
        score, odds, bias, empty, single, whole = self._fit_given(units, 3, [3, 3, -1.5, 0, 0, 0])
        absence = np.log(ASSUMED_ERROR_RATE) + WHOLE_SET / 2  # a label that was not given is evidence too
        weights = [score, odds, bias + absence, self._trust - WHOLE_SET / 2 - absence, 1, 2, 2, 0]
        return np.array([*weights, empty + whole, single, WHOLE_SET], np.float32)  # that fit was given the empty set

    def _targets(self, options: Options, truth: Floats) -> list[Floats]:
        change = truth - options.given
        return [change.clip(max=0), change.clip(min=0)]

    def _signals(self, units: Ints, options: Options, taught: Floats) -> list[Floats]:
        given, scores, bounded = options.given, options.scores, options.scores.clip(0, 1)
        odds = np.log((bounded + 0.05) / (1.05 - bounded))
        careless = self.focus.prior.carelessness[units, None] * (0.5 - given)
        removed, added = given * taught[:, :, 0], (1 - given) * taught[:, :, 1]
        others = (given * scores).sum(axis=1, keepdims=True) - given * scores  # how well the rest explain the text
        return [scores, odds / 4, np.ones_like(scores), given, careless, removed, added, others / 2]


def signals_for(focus: Focus) -> Signals:
    return OneLabelSignals(focus) if focus.space.exclusive else LabelSetSignals(focus)


def widen(values: Floats, width: int) -> Floats:
    """Add zeros for the labels that came into focus after `values` were computed."""
    if values.shape[-1] >= width:
        return values[..., :width]
    return np.concatenate([values, np.zeros((*values.shape[:-1], width - values.shape[-1]), values.dtype)], axis=-1)
