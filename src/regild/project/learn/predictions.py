"""Labels from the classifier."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from regild.arrays import Floats, Ints
from regild.corpus.item import Item
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.progress import step
from regild.project.learn.classifier import Classifier, Prediction, check_confidence, content_of
from regild.project.state.follower import StoredCorpus
from regild.project.state.workspace import Workspace
from regild.store import items
from regild.store.pages import pages

if TYPE_CHECKING:
    from regild.methods.pool import Pool
    from regild.models.classifier.probabilities import Judgements


def classifier_of(workspace: Workspace, *, own_vectors: bool = False, as_exported: bool = False) -> Classifier:
    """With `own_vectors` it encodes nothing, and must be given each text's vector.

    `as_exported` has it learn from the model's corrections too.
    """
    from regild.features import Featuriser  # slow to import

    with workspace.synced() as ledger:
        pool, features = workspace.pool, workspace.pool.features
        if as_exported and ledger.auto_corrected.any():
            pool = replace(pool, current=ledger.exported, lasting_arrays=pool.lasting_arrays.within("as-exported"))
        return _classifier(workspace, pool, Featuriser(features.vocabulary, "") if own_vectors else features.featuriser)


def predict(
    workspace: Workspace, source: Any, min_confidence: float, embeddings: Floats | None, **read_options: Any
) -> list[Prediction]:
    if embeddings is None:
        return classifier_of(workspace).predict(source, min_confidence=min_confidence, **read_options)
    from regild.features.projection import unit_length  # slow to import

    check_confidence(min_confidence)
    with workspace.synced():
        features, classifier = workspace.pool.features, classifier_of(workspace, own_vectors=True)
    found = list(classifier.read(source, read_options))
    contents = [content_of(item, classifier.task, features.field_names) for item in found]
    shape = sum(map(len, contents)) if features.tokenised else len(found), features.dense.shape[1]
    if np.shape(embeddings) != shape:
        raise InputError(f"The embeddings have the shape {np.shape(embeddings)}, but these texts need {shape}.")
    return classifier.predictions(found, classifier.judge(contents, unit_length(embeddings)), min_confidence)


def predict_unlabelled(workspace: Workspace, *, min_confidence: float = 0.0) -> dict[int, Prediction]:
    """A prediction for each of the project's items that lacks a label, by row. A sentence keeps its known tags."""
    return {row: prediction for row, _, prediction in _unlabelled(workspace, min_confidence, brief=True)}


def unlabelled_with_predictions(workspace: Workspace, *, min_confidence: float = 0.0) -> list[tuple[Item, Prediction]]:
    """The same, each with its item. Here it is an error if there is no label to learn from."""
    with workspace.synced():
        _check_trainable(workspace.pool)
        return [(item, prediction) for _, item, prediction in _unlabelled(workspace, min_confidence, brief=False)]


def _unlabelled(workspace: Workspace, min_confidence: float, *, brief: bool) -> Iterator[tuple[int, Item, Prediction]]:
    check_confidence(min_confidence)
    with workspace.synced() as ledger:
        index = ledger.index
        rows = np.unique(index.rows[(ledger.current == UNLABELLED) & ~ledger.excluded & index.live[index.rows]])
        if not len(rows) or not workspace.pool.trainable.any() or not ledger.space.names:
            return
        classifier = _classifier(workspace, workspace.pool, None)
        with step("Predicting", len(rows)) as advance:
            for start in range(0, len(rows), items.CHUNK):
                chunk = rows[start : start + items.CHUNK].tolist()
                units = np.array([unit for row in chunk for unit in index.units(row)])
                decisions = _with_known(workspace, units, judge_units(workspace.pool, units))
                listed = list(map(workspace.items(chunk).__getitem__, chunk))
                predictions = classifier.predictions(listed, decisions, min_confidence, brief=brief)
                for row, item, prediction in zip(chunk, listed, predictions, strict=True):
                    yield row, item, _keeping_tags(workspace, row, prediction)
                advance(len(chunk))


def judge_units(pool: Pool, units: Ints, known: Ints | None = None) -> Judgements:
    """What the chosen model makes of some of the project's units. `known` limits the labels that it learns from."""
    from regild.methods.snapshot import Snapshot  # these are slow to import
    from regild.methods.trainer import ClassifierTrainer
    from regild.models.choice import fit_model
    from regild.models.classifier.model import blocks
    from regild.models.classifier.probabilities import Judgements

    state = Snapshot(pool)
    if pool.model is None:
        trainer = pool.cached(ClassifierTrainer)
        own = (trainer.trained(state) if known is None else trainer.train(state, known)).model
        scores = (trainer.scores(own, units[rows]) for rows in blocks(len(units)))
        return Judgements.joined([Judgements.of_scores(own.calibration, part) for part in scores])
    if known is None:
        model = state.fitted()
    else:
        model = fit_model(pool.model, state.vectors(known), state.decode(state.codes[known]), state.width, state.seed)
    return Judgements.of_probabilities(model.probabilities(pool.features.dense[units]), state.multi_label)


def _classifier(workspace: Workspace, pool: Pool, featuriser: Any) -> Classifier:
    from regild.methods.snapshot import Snapshot  # these are slow to import
    from regild.methods.trainer import ClassifierTrainer

    state = Snapshot(pool)
    _check_trainable(pool)
    model = pool.cached(ClassifierTrainer).trained(state).model if pool.model is None else state.fitted()
    clean = bool(workspace.settings.page_options.get("clean"))
    names, of_pages = list(pool.space.names), workspace.corpus.cached(has_pages)
    return Classifier(workspace.task.name, names, workspace.ledger.scheme, featuriser, model, clean, of_pages)


def has_pages(corpus: StoredCorpus) -> bool:
    with corpus.database.read() as connection:
        return sum(1 for _ in pages(connection, len(corpus.index))) > 0


def _check_trainable(pool: Pool) -> None:
    if not pool.trainable.any() or not pool.space.names:
        raise InputError(
            "The project has no label to learn from yet. Label some items first, with `regild review` or mode='learn'."
        )


def _with_known(workspace: Workspace, units: Ints, decisions: Judgements) -> Judgements:
    """A sentence's known tags are certain, and the spans around them are made to fit."""
    if workspace.task.tokenised:
        codes = workspace.ledger.current[units]
        known = codes != UNLABELLED
        decisions.labels[known], decisions.confidences[known] = codes[known], 1
        decisions.probabilities[known] = np.arange(decisions.probabilities.shape[1]) == codes[known, None]
    return decisions


def _keeping_tags(workspace: Workspace, row: int, prediction: Prediction) -> Prediction:
    """Making spans valid must not change a tag that a person gave."""
    known = workspace.label(workspace.ledger.index.units(row))
    if known is None or prediction.label is None:
        return prediction
    return replace(prediction, label=[tag or guess for tag, guess in zip(known, prediction.label, strict=True)])
