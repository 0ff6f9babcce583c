"""Cross-validation for any chosen model."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.models.choice import fit_model
from regild.models.targets import Labels, label_count
from regild.progress import step


def held_out_masks(groups: Ints, folds: int, seed: int) -> Iterator[Bools]:
    """Shuffled folds that keep each group whole. A single group gives none."""
    distinct, numbers = np.unique(groups, return_inverse=True)
    fold_of = np.random.default_rng(seed).permutation(len(distinct))[numbers] % folds
    return (fold_of == fold for fold in range(min(folds, len(distinct)) if len(distinct) > 1 else 0))


def cross_validated(
    vectors: Floats, labels: Labels, *, model: Any = None, groups: Ints | None = None, folds: int = 5, seed: int = 0
) -> Floats:
    """Each unit's probabilities, from a model that saw neither it nor the rest of its group."""
    width = label_count(labels)
    probabilities = np.full((len(labels), width), 1 / max(width, 2), np.float32)
    with step("Cross-validating", folds) as advance:
        for held in held_out_masks(np.arange(len(labels)) if groups is None else groups, folds, seed):
            fitted = fit_model(model, vectors[~held], labels[~held], width, seed)
            probabilities[held] = fitted.probabilities(vectors[held])
            advance(1)
    return probabilities
