"""Detectors against cleanlab, scikit-learn, brute force and hand-worked cases."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cosine, euclidean
from scipy.special import softmax
from scipy.stats import entropy
from sklearn.neighbors import NearestCentroid
from support import require_module

from regild import InputError
from regild.methods import functions as f
from regild.methods.detect import knn_entropy
from regild.models.choice import start_training
from regild.models.folds import held_out_masks
from regild.models.network import Network

MODEL = Network(hidden=8, epochs=6, learning_rate=0.03)


def cleanlab_flags(probabilities, labels, rule):
    if labels.ndim == 1:
        return require_module("cleanlab").filter.find_label_issues(labels, probabilities, filter_by=rule, n_jobs=1)
    find = require_module("cleanlab").multilabel_classification.filter.find_label_issues
    return find([row.nonzero()[0].tolist() for row in labels], probabilities, filter_by=rule, n_jobs=1)


@pytest.mark.parametrize(
    ("rule", "theirs"), [("noise-rate", "prune_by_noise_rate"), ("class", "prune_by_class"), ("both", "both")]
)
def test_confident_learning_is_cleanlabs(noisy, rule, theirs):
    flags = f.confident_learning(noisy.probabilities, noisy.labels, rule=rule)
    assert flags.sum() > 10
    assert flags.tolist() == cleanlab_flags(noisy.probabilities, noisy.labels, theirs).tolist()


def test_retag_is_cleanlabs(noisy):
    expected = cleanlab_flags(noisy.probabilities, noisy.labels, "predicted_neq_given")
    assert f.retag(noisy.probabilities, noisy.labels).tolist() == expected.tolist()


def means(noisy):
    return [noisy.vectors[column].mean(axis=0) for column in noisy.marks.T]


@pytest.mark.parametrize("metric", [euclidean, cosine])
def test_mean_distance_by_brute_force(noisy, metric):
    scores, centres = f.mean_distance(noisy.vectors, noisy.labels, cosine=metric is cosine), means(noisy)
    labelled = noisy.marks.any(axis=1)
    expected = [
        max(metric(vector, centres[label]) for label in row.nonzero()[0])
        for vector, row in zip(noisy.vectors[labelled], noisy.marks[labelled], strict=True)
    ]
    assert scores[labelled] == pytest.approx(expected)
    assert (scores[~labelled] > max(expected)).all()


def test_dled_by_brute_force(noisy):
    orders = [np.argsort([euclidean(vector, centre) for centre in means(noisy)]) for vector in noisy.vectors]
    pairs = list(zip(orders, noisy.marks, strict=True))
    assert f.dled(noisy.vectors, noisy.labels).tolist() == [not row[order[0]] for order, row in pairs]
    strict = [not row[order[: row.sum()]].all() for order, row in pairs]
    assert f.dled(noisy.vectors, noisy.labels, strict=True).tolist() == strict
    if not noisy.multi:
        assert (
            strict
            == (NearestCentroid().fit(noisy.vectors, noisy.labels).predict(noisy.vectors) != noisy.labels).tolist()
        )


def test_knn_entropy_by_brute_force(noisy):
    expected = []
    for vector in noisy.vectors:
        squares = ((noisy.vectors - vector) ** 2).sum(axis=1)
        nearest, by_class = np.argsort(squares)[:10], {}
        for row, weight in zip(nearest, softmax(-squares[nearest]), strict=True):
            by_class[tuple(noisy.marks[row])] = by_class.get(tuple(noisy.marks[row]), 0) + weight
        expected.append(entropy(list(by_class.values())))
    assert f.knn_entropy(noisy.vectors, noisy.labels) == pytest.approx(expected, abs=1e-9)


def test_knn_entropy_by_hand_and_on_a_sample(monkeypatch):
    points, labels = [[0.0], [0.0], [9.0], [9.0]], [0, 1, 1, 1]
    assert f.knn_entropy(points, labels, neighbours=2) == pytest.approx([math.log(2), math.log(2), 0, 0])
    monkeypatch.setattr(knn_entropy, "_MOST_PAIRS", 8)
    monkeypatch.setattr(knn_entropy, "_SMALLEST_SAMPLE", 2)
    assert f.knn_entropy(points, labels, neighbours=2) == pytest.approx([0, math.log(2), 0, 0])  # rows 0 and 2 are it


def test_datamap_by_hand():
    history = [[[0.6, 0.4], [0.9, 0.2]], [[0.8, 0.2], [0.7, 0.4]]]
    assert f.datamap(history, [0, 1]) == pytest.approx([0.3, 0.7])
    # The second item lacks the label that the model believes in, which the authors' form cannot see.
    assert f.datamap(history, [[1, 1], [0, 0]]) == pytest.approx([0.7, 0.8])
    assert f.datamap(history, [[1, 1], [0, 0]], given_only=True) == pytest.approx([0.7, 0])


def watch(training, noisy):
    """Each item's (loss, whether it is predicted right)."""
    found = []
    for chances, row in zip(training.model.probabilities(noisy.vectors).astype(float), noisy.marks, strict=True):
        if noisy.multi:
            found.append((-np.log(np.where(row, chances, 1 - chances)).mean(), ((chances > 0.5) == row).all()))
        else:
            found.append((-np.log(chances[row][0]), row[chances.argmax()]))
    return found


def test_curriculum_by_brute_force(noisy):
    training, items = start_training(MODEL, noisy.vectors, noisy.labels, 4), range(len(noisy.labels))
    scores, chosen = [0] * len(items), list(items)
    for epoch in range(1, MODEL.epochs):
        training.epoch(np.array(sorted(chosen)))
        seen = watch(training, noisy)
        limit = np.mean([loss for loss, right in seen if right])
        easy = [item for item in items if seen[item][0] <= limit]
        hard = sorted(set(items) - set(easy), key=lambda item: seen[item][0])[: len(items) * epoch // MODEL.epochs]
        for item in hard:
            scores[item] += seen[item][0] + 1 / len(hard)
        chosen = easy + hard
    training.epoch(np.array(sorted(chosen)))
    expected = [score or loss for score, (loss, _) in zip(scores, watch(training, noisy), strict=True)]
    assert f.curriculum(noisy.vectors, noisy.labels, model=MODEL) == pytest.approx(expected, rel=1e-4)


def test_leitner_by_brute_force(noisy):
    training, size = start_training(MODEL, noisy.vectors, noisy.labels, 4), len(noisy.labels)
    scores, queues = [0] * size, [set(range(size)), set(), set()]
    for epoch in range(1, MODEL.epochs + 1):
        due = [(item, number) for number, queue in enumerate(queues) if epoch % 2**number == 0 for item in queue]
        training.epoch(np.array(sorted(item for item, _ in due), int))
        seen = watch(training, noisy)
        for item, number in due:
            queues[number].remove(item)
            queues[min(number + 1, 2) if seen[item][1] else 0].add(item)
        for item in queues[0]:
            scores[item] += seen[item][0] + 1 / len(queues[0])
    expected = [score or loss for score, (loss, _) in zip(scores, seen, strict=True)]
    assert f.leitner(noisy.vectors, noisy.labels, queues=3, model=MODEL) == pytest.approx(expected, rel=1e-4)


def test_active_aed_by_brute_force(noisy):
    margins, masks = [], np.array(list(held_out_masks(np.arange(len(noisy.labels)), 10, 0)))
    assert (masks.sum(axis=0) == 1).all()
    for held in masks:
        training, history = start_training(MODEL, noisy.vectors[~held], noisy.labels[~held], 4), []
        for _ in range(MODEL.epochs):
            training.epoch()
            history.append(training.model.logits(noisy.vectors))
        by_item = zip(np.transpose(history, (1, 0, 2)), noisy.marks, strict=True)
        if noisy.multi:
            margins.append([((1 - 2 * row) * logits).mean(axis=0).max() for logits, row in by_item])
        else:
            margins.append([(logits[:, ~row].max(axis=1) - logits[:, row][:, 0]).mean() for logits, row in by_item])
    expected = [
        (own[~held].mean() + own[held][0]) / 2 for own, held in zip(np.transpose(margins), masks.T, strict=True)
    ]
    assert f.active_aed(noisy.vectors, noisy.labels, model=MODEL) == pytest.approx(expected, abs=1e-4)


def test_a_scorer_is_cut_at_a_rate():
    assert f.cut([0.1, 0.9, 0.5, 0.7, 0.2], 0.4).tolist() == [False, True, False, True, False]
    chances = np.array([[0.9, 0.1]] * 5 + [[0.1, 0.9]] * 5)
    assert f.estimate_error_rate(chances, [0, 0, 0, 0, 1, 1, 1, 1, 1, 0]) == pytest.approx(0.2)
    with pytest.raises(InputError, match="between 0 and 1"):
        f.cut([1, 2], 10)


@pytest.mark.parametrize(
    ("probabilities", "labels", "message"),
    [
        ([[2.0, -1.0]], [0], "logits"),
        ([[0.5, np.nan]], [0], "Row 0 .* NaN"),
        ([0.5, 0.5], [0, 1], "one row for each item"),
        ([[0.5, 0.5]], ["cat"], "column numbers"),
        ([[0.5, 0.5]], [-1], "column numbers"),
        ([[0.5, 0.5]] * 2, [[0], [0, 1]], "0/1 matrix"),
        ([[0.5, 0.5]], [0, 1], "2 labels for 1 items"),
        ([[0.5, 0.5]], [2], "need 3 columns"),
    ],
)
def test_bad_arrays_are_explained(probabilities, labels, message):
    with pytest.raises(InputError, match=message):
        f.confident_learning(probabilities, labels)
