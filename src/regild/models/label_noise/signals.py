"""What the stack is told about each option of a document, and how much each signal counts before any answer."""

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.model import ASSUMED_ERROR_RATE
from regild.models.label_noise.prior import NONE
from regild.models.label_noise.stack import fit_stack

SHRINK = 0.3  # how much less a correction counts than a prior score of the same size
KINSHIP = 1.0
WHOLE_SET = 1.5  # of the trust in given labels, the log odds that go to their set as a whole
_RIVALS = 6  # of a unit's best labels, those that show which labels are akin
_KINSHIP_SAMPLE = 100_000
_REMOTE = 1e-4  # kinship that counts as none


class Signals:
    def __init__(self, focus: Focus) -> None:
        self.focus, self.exclusive = focus, focus.space.exclusive
        self.kinds = 1 if self.exclusive else 2
        size, self._width = len(focus.given), int(focus.prior.labels.max(initial=0)) + 2
        shares = self._shares(np.arange(0, size, 1 + size // _KINSHIP_SAMPLE))
        together = csr_array(shares.T @ shares)
        self._kinship = (together / (together.sum(axis=1)[:, None] + 1e-9)).tocsr().astype(np.float32)
        self._kinship.data[self._kinship.data < _REMOTE] = 0
        self._kinship.eliminate_zeros()

    def targets(self, options: CandidateLabels, truth: Floats) -> Floats:
        """What answers teach similar documents: `self.kinds` columns for each label in focus.

        With one label, it is what the prior missed. With sets, it is whether the label was removed and whether it was
        added, since raters overuse a label on some kinds of text and overlook it on others.
        """
        change = truth - options.given
        kinds = [truth - options.scores] if self.exclusive else [change.clip(max=0), change.clip(min=0)]
        return np.stack(kinds, axis=2)[:, : options.in_focus].reshape(len(truth), -1)

    def __call__(self, units: Ints, options: CandidateLabels, taught: Floats) -> Floats:
        """Signals by units by options. `taught` is what the answers predict for these units' `targets`."""
        given, size = options.given, options.given.shape[1]
        taught = widen(taught, self.kinds * size).reshape(len(units), size, self.kinds)
        scores = options.scores + taught[:, :, 0] if self.exclusive else options.scores
        bounded = scores.clip(0, 1)
        odds = np.log(bounded + 0.05) if self.exclusive else np.log((bounded + 0.05) / (1.05 - bounded))
        # Scores near zero do not tell an unlikely label from an absurd one. Kinship with the likely labels does.
        akin = (self._shares(units) @ self._kinship).toarray()
        akin = np.take_along_axis(akin, np.where(options.labels < akin.shape[1], options.labels, NONE), axis=1)
        signals = [scores, odds / 4, KINSHIP * np.log(akin + _REMOTE) / 4, np.ones_like(scores), given]
        careless = -self.focus.prior.carelessness[units, None]
        if self.exclusive:
            signals += [careless * given, taught[:, :, 0]]
        else:
            others = (given * scores).sum(axis=1, keepdims=True) - given * scores  # how well the rest explain the text
            signals += [careless * (given - 0.5), given * taught[:, :, 0], (1 - given) * taught[:, :, 1], others / 2]
        return np.stack(signals, dtype=np.float32)

    def starting_weights(self, units: Ints) -> Floats:
        """Fit the chances of these units' given labels, then assume that errors among them are random."""
        options = self.focus.options(units)
        guess = np.array([3, 3, 0, 0] if self.exclusive else [3, 3, 0, -1.5, 0, 0, 0], np.float32)
        signals = self(units, options, options.scores[:, :0])[:4]
        stack = fit_stack(self.exclusive, guess, signals, 0 * options.given, options.given)
        score, odds, kinship, bias, *bonuses = stack.weights
        trust = np.log(max(1, self.focus.imported - 1) / ASSUMED_ERROR_RATE)
        if self.exclusive:
            return np.array([score, odds, kinship, bias, trust, 1, -SHRINK * (score + odds)], np.float32)
        absence = np.log(ASSUMED_ERROR_RATE) + WHOLE_SET / 2  # a label that was not given is evidence too
        weights = [score, odds, kinship, bias + absence, trust - WHOLE_SET / 2 - absence, 1, 2, 2, 0]
        empty, single = bonuses[0] + bonuses[2], bonuses[1]  # in that fit, the given set was the empty one
        return np.array([*weights, empty, single, WHOLE_SET], np.float32)

    def _shares(self, units: Ints) -> csr_array:
        """Units by labels, and an empty last column for NONE: the prior's belief, summing to one."""
        labels, scores = (table[units, :_RIVALS] for table in self.focus.prior[:2])
        shares = scores.clip(min=0) ** 2
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        starts = np.arange(0, labels.size + 1, labels.shape[1])
        return csr_array((shares.ravel(), labels.clip(min=0).ravel(), starts), (len(units), self._width))


def widen(values: Floats, width: int) -> Floats:
    """Add zeros for the labels that came into focus after `values` were computed."""
    if values.shape[-1] >= width:
        return values[..., :width]
    return np.concatenate([values, np.zeros((*values.shape[:-1], width - values.shape[-1]), values.dtype)], axis=-1)
