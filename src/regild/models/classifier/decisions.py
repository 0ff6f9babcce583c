"""What a model decides about some units."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from regild.arrays import Floats
from regild.models.targets import Labels, predicted


class Decisions(NamedTuple):
    labels: Labels
    confidences: Floats  # the chance that the label, or the whole set of labels, is right


def plain_decisions(probabilities: Floats, multi_label: bool) -> Decisions:
    """For a model that the user chose, whose probabilities are taken at their word."""
    labels = predicted(probabilities, multi_label)
    if multi_label:
        return Decisions(labels, np.where(labels, probabilities, 1 - probabilities).prod(axis=1))
    return Decisions(labels, probabilities.max(axis=1))


def joined(parts: Iterable[Decisions]) -> Decisions:
    return Decisions(*map(np.concatenate, zip(*parts, strict=True)))
