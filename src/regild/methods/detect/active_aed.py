"""ActiveAED (Weber and Plank, 2023)."""

from typing import Any

import numpy as np

from regild.arrays import Floats, Ints
from regild.methods.checks import with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.choice import model_with_epochs, start_training
from regild.models.folds import held_out_masks
from regild.models.network import Network
from regild.models.targets import Labels, indicators, is_multi_label, label_count
from regild.progress import step

FOLDS = 10
REVIEWS = 50  # between refits
_MODEL = Network(epochs=10)  # its authors train for 5 to 40 epochs, and every round fits ten models


def active_aed(
    vectors: Floats,
    labels: Labels,
    *,
    model: Any = None,
    groups: Ints | None = None,
    use_probabilities: bool = False,
    seed: int = 0,
) -> Floats:
    """One round's scores: how far another label leads each item's own, over epochs, in and out of sample.

    Review the 50 highest, correct `labels`, and call it again. The lead is in logits unless `use_probabilities`.
    """
    vectors, labels = with_vectors(vectors, labels)
    groups = np.arange(len(labels)) if groups is None else groups
    return _cross_train(vectors, labels, model, groups, use_probabilities, seed)[0]


def _cross_train(
    vectors: Floats, labels: Labels, model: Any, groups: Ints, use_probabilities: bool, seed: int
) -> tuple[Floats, Floats]:
    """(scores, each item's held-out probabilities after the last epoch)"""
    width, masks = label_count(labels), list(held_out_masks(groups, FOLDS, seed))
    model = _MODEL if model is None else model_with_epochs(model)
    scores, probabilities = np.zeros(len(labels)), np.full((len(labels), width), 1 / max(width, 2), np.float32)
    with step("Watching ten models learn", len(masks)) as advance:
        for held in masks:
            training = start_training(model, vectors[~held], labels[~held], width, seed)
            outputs = training.model.probabilities if use_probabilities else training.model.logits
            leads = np.zeros((len(labels), width if is_multi_label(labels) else 1))
            for _ in range(training.epochs):
                training.epoch()
                leads += _leads(outputs(vectors), labels, use_probabilities) / training.epochs
            scores += leads.max(axis=1) * np.where(held, 1, 1 / (len(masks) - 1)) / 2
            probabilities[held] = training.model.probabilities(vectors[held])
            advance(1)
    return scores, probabilities


def _leads(outputs: Floats, labels: Labels, are_probabilities: bool) -> Floats:
    """A column for each decision: one for each label if multi-label, or else a single one."""
    if is_multi_label(labels):
        for_presence = 2 * outputs - 1 if are_probabilities else outputs
        return np.where(labels, -for_presence, for_presence)
    given = indicators(labels, outputs.shape[1])
    best_other: Floats = outputs.max(axis=1, where=~given, initial=outputs.min())
    return (best_other - outputs[given])[:, None]


@register("active-aed", mode="fix", kind="scorer", summary="Margins over ten folds' training, redone every 50 answers.")
class ActiveAed(Detector):
    def round_size(self, state: Snapshot) -> float:
        return REVIEWS

    def detect(self, state: Snapshot) -> Ranking:
        units, tokenised = state.labelled, self.pool.features.tokenised
        scores, probabilities = _cross_train(
            state.vectors(units), state.labels, state.model, self.pool.families[units], tokenised, state.seed
        )
        return self.advised(state, Ranking(units, scores), probabilities, "A model that did not see this label")
