"""What the model believes about some units' true labels. Rows are units, and columns are their candidates."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from regild.arrays import Bools, Floats
from regild.models.linear_algebra import softmax

ASSUMED_SLIP_RATE = 0.02  # of reviewers' answers


class Posterior(ABC):
    @classmethod
    @abstractmethod
    def of_logits(cls, logits: Floats, bonuses: Floats, given: Floats) -> Posterior:
        """`given` marks the imported labels."""

    @staticmethod
    @abstractmethod
    def link(scores: Floats) -> Floats:
        """A regression's scores, from about 0 to 1, on a scale that is proportional to log odds."""

    @staticmethod
    @abstractmethod
    def trust(given: Floats) -> Floats:
        """How the log odds move when the imported label is trusted more."""

    @staticmethod
    @abstractmethod
    def can_hold(marks: Floats) -> Bools:
        """False where the true label is not among the candidates."""

    @abstractmethod
    def marginals(self) -> Floats:
        """The chance that each candidate is true."""

    @abstractmethod
    def of(self, marks: Floats) -> Floats:
        """The chance that exactly the marked candidates are true."""

    @abstractmethod
    def against(self, marks: Floats) -> Floats:
        """The chance that they are not."""

    @abstractmethod
    def best_other(self, marks: Floats, usable: Bools) -> Bools:
        """The likeliest alternative to the marked candidates."""

    @abstractmethod
    def after(self, judged: Bools, answers: Floats, given: Floats) -> Posterior:
        """Bayes' rule for a reviewer who now and then lets a wrong label pass, or chooses one at random.

        `judged` is units by candidates.
        """

    @abstractmethod
    def misses(self, truth: Floats) -> tuple[Floats, Floats]:
        """The gradient of `-log(of(truth))`: units by candidates for the logits, and units by bonuses."""

    def best(self, usable: Bools) -> Floats:
        """The marks of the likeliest label."""
        return self.best_other(np.full(usable.shape, -1, np.float32), usable).astype(np.float32)


class OneLabel(Posterior):
    """Exactly one candidate is true."""

    def __init__(self, chances: Floats) -> None:
        self.chances = chances

    @classmethod
    def of_logits(cls, logits: Floats, bonuses: Floats, given: Floats) -> Posterior:
        return cls(softmax(logits))

    @staticmethod
    def link(scores: Floats) -> Floats:
        bounded = scores.clip(0, 1)
        return np.asarray(bounded + np.log1p(20 * bounded) / 4)

    @staticmethod
    def trust(given: Floats) -> Floats:
        return given

    @staticmethod
    def can_hold(marks: Floats) -> Bools:
        return np.asarray(marks.any(axis=1))

    def marginals(self) -> Floats:
        return self.chances

    def of(self, marks: Floats) -> Floats:
        return np.asarray((self.chances * marks).sum(axis=1))

    def against(self, marks: Floats) -> Floats:
        return self.of(1 - marks).clip(max=1)  # unlike one minus a chance, this keeps the smallest ones apart

    def best_other(self, marks: Floats, usable: Bools) -> Bools:
        best = (self.chances * (1 - marks) * usable).argmax(axis=1)
        return np.asarray(np.arange(marks.shape[1]) == best[:, None])

    def after(self, judged: Bools, answers: Floats, given: Floats) -> Posterior:
        slip = _at_random(answers) + ASSUMED_SLIP_RATE * (answers * given).sum(axis=1, keepdims=True)
        weighted = self.chances * np.where(answers > 0, 1, slip) * answers.any(axis=1, keepdims=True)
        weighted /= weighted.sum(axis=1, keepdims=True).clip(min=1e-30)
        return OneLabel(np.where(judged.any(axis=1, keepdims=True), weighted, self.chances))

    def misses(self, truth: Floats) -> tuple[Floats, Floats]:
        return self.chances - truth, truth[:, :0]


class LabelSets(Posterior):
    """A set's log odds are the sum of its labels' logits, plus a bonus if it is empty, has one label, or is given.

    Labels are not wrong independently: one that goes tends to be replaced, and most sets are right as a whole.
    The bonuses say so, and every sum over all the sets still has a closed form.
    """

    def __init__(self, logits: Floats, bonuses: Floats, given: Floats) -> None:
        self.logits, self.bonuses, self.given = logits.astype(float).clip(-25, 25), bonuses.astype(float), given
        self._odds = np.exp(self.logits)
        self._log_empty = -np.log1p(self._odds).sum(axis=1)
        # Each kind of set's chance without bonuses, and then what its bonus adds to that.
        empty = np.exp(self._log_empty)
        plain = [empty, empty * self._odds.sum(axis=1), np.exp(self._log_weight(given) - self.bonuses[-1])]
        self._added = np.stack(plain, axis=1) * np.expm1(self.bonuses)
        self._total = 1 + self._added.sum(axis=1)

    @classmethod
    def of_logits(cls, logits: Floats, bonuses: Floats, given: Floats) -> Posterior:
        return cls(logits, bonuses, given)

    @staticmethod
    def link(scores: Floats) -> Floats:
        bounded = scores.clip(0, 1)
        return np.asarray(bounded + np.log((bounded + 0.05) / (1.05 - bounded)) / 4)

    @staticmethod
    def trust(given: Floats) -> Floats:
        return np.asarray(given - np.float32(0.3))

    @staticmethod
    def can_hold(marks: Floats) -> Bools:
        return np.ones(len(marks), bool)

    def marginals(self) -> Floats:
        _, single, given = self._added.T[:, :, None]
        alone = self._odds / self._odds.sum(axis=1, keepdims=True)
        return np.asarray((self._odds / (1 + self._odds) + single * alone + given * self.given) / self._total[:, None])

    def of(self, marks: Floats) -> Floats:
        return np.asarray((np.exp(self._log_weight(marks)) / self._total).clip(max=1))

    def against(self, marks: Floats) -> Floats:
        return 1 - self.of(marks)

    def best_other(self, marks: Floats, usable: Bools) -> Bools:
        """It is the best or second best set among those with no label, one label or more, or else the given set."""
        logits = np.where(usable, self.logits, -np.inf)
        ranks, likely = np.argsort(np.argsort(-logits, axis=1), axis=1), (logits > 0).sum(axis=1, keepdims=True)
        sets = [ranks < size for size in (0, 1, 2, likely - 1, likely, likely + 1)]
        rivals = np.array([*sets, ranks == 1, (ranks == 0) | (ranks == 2), self.given > 0]) & usable
        weights = [np.where((each == marks).all(axis=1), -np.inf, self._log_weight(each)) for each in rivals]
        return np.asarray(rivals[np.argmax(weights, axis=0), np.arange(len(marks))])

    def after(self, judged: Bools, answers: Floats, given: Floats) -> Posterior:
        slip = _at_random(answers) + ASSUMED_SLIP_RATE * (answers == given)
        return LabelSets(self.logits + judged * (1 - 2 * answers) * np.log(slip), self.bonuses, self.given)

    def misses(self, truth: Floats) -> tuple[Floats, Floats]:
        given, empty = self._added[:, 2:], np.exp(self._log_empty)
        kinds = np.stack([empty, empty * self._odds.sum(axis=1), 0 * empty], axis=1) * np.exp(self.bonuses)
        kinds[:, :2] += given * self._kinds(self.given)[:, :2]
        kinds /= self._total[:, None]
        kinds[:, 2] = self.of(self.given)
        return self.marginals() - truth, kinds - self._kinds(truth)

    def _kinds(self, marks: Floats | Bools) -> Bools:
        """Units by bonuses: which of them the marked set gets."""
        sizes = marks.sum(axis=1)
        return np.stack([sizes == 0, sizes == 1, (marks == self.given).all(axis=1)], axis=1)

    def _log_weight(self, marks: Floats | Bools) -> Floats:
        return np.asarray(self._log_empty + (self.logits * marks).sum(axis=1) + self._kinds(marks) @ self.bonuses)


def kind_of(exclusive: bool) -> type[Posterior]:
    return OneLabel if exclusive else LabelSets


def _at_random(answers: Floats) -> float:
    return float(ASSUMED_SLIP_RATE / max(1, answers.shape[1] - 1))
