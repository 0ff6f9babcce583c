"""Learning from answers about tokens: Bayesian logistic regression, updated in constant time by each answer.

A token belongs to many overlapping groups, such as "this word with this tag" or "this tag after that one". Each group
has a weight for each true tag, and one more for "the given tag is right". Every weight has a variance, which sets how
far an answer moves it and how much there is to gain by asking about its group.
"""

from collections import deque

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.labels import LabelSpace
from regild.features.hashes import Hashes, combine
from regild.features.windows import TEMPLATES, shifted
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.model import NoiseModel
from regild.models.label_noise.posterior import OneLabel, Posterior
from regild.models.label_noise.prior import Prior
from regild.models.label_noise.token_prior import one_hot
from regild.models.linear_algebra import softmax

# What a group's tokens share: (prior variance of its weight for each true tag, and for "the given tag is right").
GROUPS: dict[tuple[str, ...], tuple[float, float]] = {
    (): (1, 4),
    ("tag",): (1.5, 0.75),
    ("tag", "rival"): (0.6, 0.75),
    ("doubt",): (0, 0.75),
    ("word",): (5, 0.3),
    ("word", "tag"): (3, 2),
    ("form", "tag"): (0.6, 0.75),
    ("shape",): (0.8, 0),
    ("shape", "tag"): (0.6, 0.6),
    ("last 2",): (0.4, 0),
    ("last 3",): (0.8, 0),
    ("last 4",): (0.6, 0),
    ("first 4", "tag"): (0.4, 0.5),
    ("previous",): (0.6, 0),
    ("next",): (0.6, 0),
    ("previous", "tag"): (0.8, 0.75),
    ("next", "tag"): (0.8, 0.75),
    ("previous pair", "tag"): (0.6, 1.2),
    ("next pair", "tag"): (0.6, 1.2),
    ("previous tag",): (1.2, 0),
    ("next tag",): (1.2, 0),
    ("previous tag", "tag"): (0.4, 0.5),
    ("next tag", "tag"): (0.4, 0.5),
    ("previous tag", "next tag", "tag"): (0.2, 0.3),
    ("verdicts",): (0.2, 1.5),
    ("verdicts", "tag"): (0.4, 0.6),
    ("sentence",): (0, 0.75),
    ("passage", "tag"): (0.2, 0.5),
}
TRUST, CURIOSITY = 2.5, 0.4
_PASSAGE = 500  # tokens
_KEY_BITS, _MOST_SLOTS = 23, 1 << 20
_SIZE_SAMPLE = 300_000
_JOURNAL = 1000  # answers that can be undone without starting again
_MOST_RELATED = 100
_TRAITS = (*TEMPLATES, "tag", "rival", "doubt", "previous tag", "next tag", "verdicts", "sentence", "passage", "")


class TokenNoiseModel(NoiseModel):
    shortlist_size, scan_size = 500, 400_000

    def __init__(self, space: LabelSpace, given: Ints, prior: Prior, windows: Hashes, rows: Ints) -> None:
        super().__init__(space, given, prior)
        self.windows, self.rows = windows, rows
        self._words = np.ascontiguousarray(windows[:, _TRAITS.index("word")])
        self._by_word = np.argsort(self._words, kind="stable")
        self._sorted_words = self._words[self._by_word]
        self._previous, self._next = (shifted(np.arange(len(given)), rows, offset, len(given)) for offset in (-1, 1))
        self._parts = np.array([[_TRAITS.index(trait) for trait in (*group, "", "", "")[:3]] for group in GROUPS]).T
        self._factors = np.random.default_rng(0).integers(1 << 32, size=self._parts.shape, dtype=np.uint32) | 1
        width = self.focus.limit
        self._variances = np.array([[tag] * width + [verdict] for tag, verdict in GROUPS.values()], np.float32)
        self._reset()
        stride = 1 + len(given) // _SIZE_SAMPLE
        sample = np.array_split(np.arange(0, len(given), stride), 20)
        keys = np.concatenate([self._keys(units).ravel() for units in sample])
        keys, counts = np.unique(keys, return_counts=True)
        self._log_sizes = np.zeros(1 << _KEY_BITS, np.float16)
        self._log_sizes[keys] = np.log(1 + (counts - 1) * stride)

    def _reset(self) -> None:
        self._tags = np.append(self.given, -2)  # as they stand; the last entry is the edge of a sentence
        self._verdicts = np.zeros(len(self._tags), np.uint32)  # 0 unanswered, 1 confirmed, 2 corrected
        self._slots, self._used = np.zeros(1 << _KEY_BITS, np.int32), 1  # slot 0 stands for every unseen group
        # Zeros take no memory until they are written. The second table is how far each variance has fallen.
        self._means, self._learned = np.zeros((2, _MOST_SLOTS, self._variances.shape[1]), np.float32)
        self._journal: deque[tuple[Ints, Floats, Floats]] = deque(maxlen=_JOURNAL)
        self._pushes: dict[int, tuple[Ints, Floats]] = {}  # answered unit -> its groups, and how it moved them

    def interval(self, count: int) -> int:
        return int(max(np.clip(count / 2, 25, 100), min(count, min(len(self.given), self.scan_size) / 1000)))

    def refit(self, answers: list[tuple[int, int]]) -> None:
        """Every answer is learned in full when it arrives."""

    def learn(self, answers: list[tuple[int, int]]) -> None:
        for unit, code in answers:
            super().learn([(unit, code)])
            self._update(unit, code)
            self._tags[unit], self._verdicts[unit] = code, 1 + (code != self.given[unit])

    def rewind(self, count: int) -> None:
        if len(self.answers) - count > len(self._journal):
            kept, self.answers = self.answers[:count], []
            self._reset()
            self.learn(kept)
        for unit, _ in reversed(self.answers[count:]):
            slots, self._means[slots], self._learned[slots] = self._journal.pop()
            self._tags[unit], self._verdicts[unit] = self.given[unit], 0
            del self._pushes[unit]
        super().rewind(count)

    def belief(self, units: Ints) -> tuple[CandidateLabels, Posterior]:
        options, slots = self.focus.options(units), self._slots[self._keys(units)]
        answered = np.flatnonzero(self._verdicts[units])
        if not len(answered):
            return options, OneLabel(softmax(self._logits(options, self._sum(self._means, slots))))
        slots[answered], pushes = zip(*(self._pushes[unit] for unit in units[answered].tolist()), strict=True)
        sums = self._sum(self._means, slots)
        sums[answered] -= np.array(pushes) * (self._variances.sum(axis=0) - self._sum(self._learned, slots[answered]))
        return options, OneLabel(softmax(self._logits(options, sums)))

    def priority(self, units: Ints) -> Floats:
        """Log odds of an error, plus a bonus where large groups are still uncertain."""
        options, keys = self.focus.options(units), self._keys(units)
        slots = self._slots[keys]
        logits = self._logits(options, self._sum(self._means, slots))
        logits -= np.einsum("ij,ij->i", logits, options.given)[:, None]
        odds = np.einsum("ij,ij->i", np.exp(logits.clip(max=40)), 1 - options.given)
        variances = self._variances[:, -1] - self._learned[slots, -1]
        bonus = np.sqrt(np.einsum("ij,ij->i", variances, self._log_sizes[keys].astype(np.float32)).clip(min=0))
        return np.asarray(np.log(odds + 1e-20) + CURIOSITY * bonus)

    def kinds(self, units: Ints) -> Ints:
        return self._words[units]

    def related(self, unit: int, code: int) -> Ints:
        near = np.array([self._previous[unit], self._next[unit]])
        near = near[near < len(self.given)]
        if code == self.given[unit]:
            return near
        word = self._words[unit]
        same = self._by_word[self._sorted_words.searchsorted(word) : self._sorted_words.searchsorted(word, "right")]
        same = same[(self.given[same] == self.given[unit]) & (self._verdicts[same] == 0)]
        return np.concatenate([near, same[:_MOST_RELATED]])

    def likeness(self, unit: int, others: Ints) -> Floats:
        return np.asarray(
            (self.windows[others] == self.windows[unit]).mean(axis=1) * (self._words[others] == self._words[unit])
        )

    def _keys(self, units: Ints) -> Ints:
        """Tokens by groups: a hash of what the token shares with the rest of that group."""
        tags, labels, scores = self.given[units], self.prior.labels[units], self.prior.scores[units]
        own = labels == tags[:, None]
        second = min(1, labels.shape[1] - 1)
        rivals, rival_scores = (np.where(own[:, 0], table[:, second], table[:, 0]) for table in (labels, scores))
        doubts = (rival_scores - np.einsum("ij,ij->i", scores, own)).clip(-6, 6) // 1 + 6
        before, after = self._previous[units], self._next[units]
        verdicts = 3 * self._verdicts[before] + self._verdicts[after]
        others = [tags, rivals, doubts, self._tags[before], self._tags[after], verdicts, self.rows[units]]
        others += [units // _PASSAGE, np.zeros_like(units)]
        traits = np.vstack([self.windows[units].T, combine(np.array(others, np.int64).astype(np.uint32), 1)])
        mixed = (traits[self._parts] * self._factors[:, :, None]).sum(axis=0, dtype=np.uint32)
        return np.ascontiguousarray((mixed >> (32 - _KEY_BITS)).T)

    @staticmethod
    def _sum(table: Floats, slots: Ints) -> Floats:
        return np.asarray(one_hot(slots, len(table)) @ table)

    @staticmethod
    def _logits(options: CandidateLabels, sums: Floats) -> Floats:
        logits: Floats = options.scores + options.given * (TRUST + sums[:, -1:])
        logits[:, : options.in_focus] += sums[:, : options.in_focus]
        return logits

    def _update(self, unit: int, code: int) -> None:
        """Move each weight by its share of the surprise: a Laplace approximation with independent weights."""
        units = np.array([unit])
        options, keys = self.focus.options(units), self._keys(units)[0]
        unseen = keys[self._slots[keys] == 0][: _MOST_SLOTS - self._used]
        self._slots[unseen] = np.arange(self._used, self._used + len(unseen))
        self._used += len(unseen)
        slots = self._slots[keys]
        means, learned = self._means[slots], self._learned[slots]
        self._journal.append((slots, means, learned))
        variances = (self._variances - learned) * (slots > 0)[:, None]
        given, truth, size = options.given[0], options.labels[0] == code, options.in_focus
        totals = variances.sum(axis=0)
        spread = given * totals[-1] + 1e-6
        spread[:size] += totals[:size]
        logits = self._logits(options, means.sum(axis=0, keepdims=True))
        before = after = softmax(logits)[0]
        shift = np.zeros_like(spread)
        for _ in range(3):  # damped Newton steps towards the most probable logits
            shift += 0.8 * ((truth - after - shift / spread) / (after * (1 - after) + 1 / spread)).clip(-2.5, 2.5)
            after = softmax(logits + shift)[0]
        curvature = (before * (1 - before) + after * (1 - after)) / 2
        steps = np.stack([shift / spread, curvature / (1 + curvature * spread)])
        push, firmness = changes = np.zeros((2, len(totals)), np.float32)
        changes[:, :size], changes[:, -1] = steps[:, :size], steps @ given
        self._means[slots] = means + variances * push
        self._learned[slots] = learned + variances**2 * firmness
        self._pushes[unit] = slots, push
