"""Confident Learning (Northcutt, Jiang and Chuang, 2021)."""

from functools import partial
from typing import Literal, TypeAlias, get_args

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.errors import InputError
from regild.methods.checks import with_probabilities
from regild.methods.detect.detector import Detector
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, is_multi_label

Rule: TypeAlias = Literal["noise-rate", "class", "both"]

_TOLERANCE = 1e-6


def confident_learning(probabilities: Floats, labels: Labels, *, rule: Rule = "noise-rate") -> Bools:
    """Estimate how many items of each label belong to each other label, and flag that many.

    "noise-rate" takes those that lean most to the other label, "class" those with the least likely label, and
    "both" those that the two agree on. Multi-label: each label is a binary problem, and any flag counts.
    """
    if rule not in get_args(Rule):
        raise InputError(f"There is no rule {rule!r}. Choose from: {', '.join(get_args(Rule))}.")
    probabilities, labels = with_probabilities(probabilities, labels)
    if not is_multi_label(labels):
        return _flags(probabilities, labels, rule)
    flags = np.zeros(len(labels), bool)
    for chances, present in zip(probabilities.T, labels.T, strict=True):
        flags |= _flags(np.column_stack([1 - chances, chances]), present.astype(np.intp), rule)
    return flags


def _flags(probabilities: Floats, labels: Ints, rule: Rule) -> Bools:
    width, own = probabilities.shape[1], probabilities[np.arange(len(labels)), labels]
    guesses = _guesses(probabilities, labels, own)
    by_noise_rate, by_class = np.zeros((2, len(labels)), bool)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        confident = guesses[members][guesses[members] >= 0]
        counts = _calibrated(np.bincount(confident, minlength=width), label, len(members))
        by_class[members[highest(-own[members], len(members) - counts[label])]] = True
        for other in np.flatnonzero(counts):
            if other != label:
                by_noise_rate[members[highest(probabilities[members, other] - own[members], counts[other])]] = True
    flags: Bools = {"noise-rate": by_noise_rate, "class": by_class, "both": by_noise_rate & by_class}[rule]
    outvoted: Bools = own < probabilities.max(axis=1)
    return flags & outvoted


def _guesses(probabilities: Floats, labels: Ints, own: Floats) -> Ints:
    """Each item's confident class, or -1."""
    sizes = np.bincount(labels, minlength=probabilities.shape[1])
    means = np.bincount(labels, own, len(sizes)) / np.maximum(sizes, 1)
    # Without the floor, a class that the model never predicts would be confident for every item.
    confident = probabilities >= np.where(sizes, np.maximum(means - _TOLERANCE, _TOLERANCE), np.inf)
    claims = confident.sum(axis=1)
    return np.where(claims > 1, probabilities.argmax(axis=1), np.where(claims, confident.argmax(axis=1), -1))


def _calibrated(counts: Ints, label: int, size: int) -> Ints:
    """One row of the confident joint, scaled to whole numbers that add up to the label's size."""
    counts[label] = max(counts[label], 1)
    whole, remainders = np.divmod(counts * size, counts.sum())
    whole[np.argsort(-remainders, kind="stable")[: size - whole.sum()]] += 1
    return np.asarray(whole)


@register("confident-learning", mode="fix", kind="flagger", summary="Flags as many as each confusion is estimated at.")
class ConfidentLearning(Detector):
    rule: Rule = "noise-rate"

    def detect(self, state: Snapshot) -> Ranking:
        return self.by_probabilities(state, partial(confident_learning, rule=self.rule))


@register("confident-learning-both", mode="fix", kind="flagger", summary="The same, where both pruning rules agree.")
class ConfidentLearningBoth(ConfidentLearning):
    rule = "both"
