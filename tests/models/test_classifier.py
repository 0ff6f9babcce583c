import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit, softmax
from scipy.stats import binomtest
from simulation import accuracy, contents, documents, mixtures, project_of, review, sentences, source
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import accuracy_score, f1_score

from regild import Classifier, Project
from regild.features import growth
from regild.features.projection import unit_length
from regild.methods import trainer
from regild.models.classifier import centroids, sgd_logistic
from regild.models.classifier.calibration import LabelSetCalibration, OneLabelCalibration
from regild.models.classifier.gaussian_process import Examples, GaussianProcess, kernel
from regild.models.classifier.neighbour_smoother import Points
from regild.models.classifier.scores import Resampled, interval
from regild.models.classifier.sgd_logistic import SgdLogistic
from regild.project.state import pool


def random_examples(count, rng):
    own, smoothed, ngrams = (unit_length(rng.random((count, 20)) * (rng.random((count, 20)) < 0.4)) for _ in range(3))
    return Examples(Points(own, smoothed), csr_array(ngrams))


def test_the_process_equals_kernel_ridge_and_its_misses_equal_leaving_one_out():
    rng = np.random.default_rng(0)
    train, test, targets = random_examples(30, rng), random_examples(5, rng), rng.random((30, 3), np.float32)
    process, matrix = GaussianProcess(train, np.full(30, 0.2), 3), kernel(train, train)
    regression, oracle = process.regression(process.solve(targets)), KernelRidge(alpha=0.2, kernel="precomputed")
    scores = regression.dense_scores(test.points) + regression.ngram_scores(test.sparse)
    assert scores == pytest.approx(oracle.fit(matrix, targets).predict(kernel(test, train)), abs=1e-3)
    cross = kernel(test, train)
    unknown = kernel(test, test) - cross @ np.linalg.solve(matrix + 0.2 * np.eye(30), cross.T)
    assert process.covariance(test) == pytest.approx(unknown, abs=1e-3)
    left_out = oracle.fit(matrix[1:, 1:], targets[1:]).predict(matrix[:1, 1:])[0]
    assert targets[0] - process.misses(regression.duals)[0] == pytest.approx(left_out, abs=1e-3)


@pytest.mark.parametrize("exclusive", [True, False])
def test_confidence_matches_how_often_the_label_is_right(exclusive):
    rng = np.random.default_rng(0)
    scores = rng.random((8000, 4), np.float32)
    if exclusive:
        truth = rng.multinomial(1, softmax(5 * scores.astype(float), axis=1)) > 0
    else:
        truth = rng.random(scores.shape) < expit(14 * (scores - 0.6))
    kind = OneLabelCalibration if exclusive else LabelSetCalibration
    labels, confidences = kind.fit(scores[:4000], truth[:4000], np.zeros(4000, bool)).decide(scores[4000:])
    right = truth[4000:][np.arange(4000), labels] if exclusive else (labels == truth[4000:]).all(axis=1)
    for part in np.array_split(np.argsort(confidences), 4):
        assert confidences[part].mean() == pytest.approx(right[part].mean(), abs=0.05)


@pytest.mark.parametrize("multi", [False, True])
def test_scores_equal_scikit_learns(multi):
    rng = np.random.default_rng(0)
    truth, guesses = rng.random((2, 200, 4)) < 0.3 if multi else rng.integers(4, size=(2, 200))
    scores = Resampled.of(truth, guesses, np.arange(200), 4)
    assert scores.accuracy[0] == pytest.approx(accuracy_score(truth, guesses))
    assert scores.micro_f1[0] == pytest.approx(f1_score(truth, guesses, average="micro"))
    assert scores.macro_f1[0] == pytest.approx(f1_score(truth, guesses, average="macro"))


@pytest.mark.parametrize("right", [0, 70, 100])
def test_the_interval_of_accuracy_is_wilsons_and_widens_when_units_go_together(right):
    guesses, truth = (np.arange(100) >= right).astype(int), np.zeros(100, int)
    _, low, high = interval(Resampled.of(truth, guesses, np.arange(100), 2).accuracy, 100)
    assert (low, high) == pytest.approx(binomtest(right, 100).proportion_ci(method="wilson"), abs=0.01)
    if right == 70:
        _, wide_low, wide_high = interval(Resampled.of(truth, guesses, np.arange(100) // 10, 2).accuracy, 100)
        assert wide_high - wide_low > 2 * (high - low)


@pytest.fixture
def base_fits(monkeypatch):
    """Makes a few hundred labels too many for the exact model, and lists the size of each base fit."""
    sizes, fit = [], SgdLogistic.fit
    monkeypatch.setattr(trainer, "EXACT", 60)
    monkeypatch.setattr(trainer, "_SPARE", 20)
    monkeypatch.setattr(SgdLogistic, "fit", lambda *arguments: sizes.append(len(arguments[2])) or fit(*arguments))
    return sizes


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
def test_many_imported_labels_all_count(make, base_fits):
    assert accuracy(project_of(make(400), labelled=True), make(60, seed=1)) > 0.95
    assert len(base_fits) == 1


@pytest.mark.parametrize("make", [documents, mixtures, sentences])
def test_when_gradients_cost_too_much_centroids_do(make, base_fits, monkeypatch, tmp_path):
    monkeypatch.setattr(sgd_logistic, "_MOST_WORK", 0)
    project_of(make(400), labelled=True).classifier().save(tmp_path / "saved")
    assert accuracy(Classifier.load(tmp_path / "saved"), make(60, seed=1)) > 0.9
    assert not base_fits


def test_centroids_keep_each_ngrams_lead_over_the_other_labels(monkeypatch):
    monkeypatch.setattr(centroids, "_LABELS_A_COLUMN", 1)
    sparse, targets = csr_array(np.array([[9, 9], [3, 0], [0, 4], [8, 6]], np.float32)), csr_array(np.eye(2)[[0, 0, 1]])
    model = centroids.Centroids.fit(np.ones((4, 1), np.float32), sparse, np.arange(1, 4), targets)
    # The labels' means point along (0.6, 0.8) and (0.8, 0.6).
    assert csr_array((model.values, model.labels, model.starts)).toarray() == pytest.approx(
        0.2 * np.eye(2)[::-1], abs=1e-6
    )


def test_many_small_classes_are_told_apart_by_their_words(base_fits):
    rng = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (3000, 6))])
    texts = [[*rng.choice(words[:2400].reshape(400, 6)[one % 400], 3), *rng.choice(words, 12)] for one in range(2800)]
    rows = [{"id": str(one), "text": " ".join(text), "gold": f"c{one % 400}"} for one, text in enumerate(texts)]
    assert accuracy(project_of(rows[:2400], labelled=True, prepare=False), rows[2400:]) > 0.8
    assert not base_fits


def test_many_classes_with_few_examples_each_are_told_apart(base_fits):
    rng, classes = np.random.default_rng(0), np.arange(3600) % 600
    vectors = 0.6 * rng.normal(size=(600, 128))[classes] + rng.normal(size=(3600, 128))
    rows = [{"id": str(number), "text": "same", "gold": f"c{one}"} for number, one in enumerate(classes)]
    project = project_of(rows[:3000], labelled=True, embeddings=vectors[:3000], prepare=False)
    found = project.predict(["same"] * 600, embeddings=vectors[3000:])
    assert np.mean([one.label == row["gold"] for one, row in zip(found, rows[3000:], strict=True)]) > 0.7


def test_after_an_add_the_base_model_is_kept_and_a_new_label_is_learnt(base_fits, tmp_path):
    rows, later = documents(200), documents(30, ("cooking",), prefix="n")
    test = documents(40, ("sport", "money", "science", "cooking"), seed=1)
    with project_of(rows, tmp_path / "p", labelled=True, encoder="Xenova/all-MiniLM-L6-v2") as project:
        project.predict(contents(test))
    with Project.open(tmp_path / "p") as project:
        project.add(source(later))
        review(project, later, 12)
        assert accuracy(project, test) > 0.9
    assert base_fits == [160]


def test_weights_follow_their_ngrams_and_labels_to_new_places():
    weights = np.array([[1, 2], [3, 4], [0, 0]], np.float32)
    model = SgdLogistic(np.zeros(1), np.zeros((1, 2)), np.zeros(2, np.float32), np.array([0, 2]), weights)
    moved = model.moved(np.array([10, 20, 30]), np.array([5, 7, 20, 30])).relabelled([2, 0])
    chances = moved.probabilities(np.zeros((1, 1)), csr_array([[9.0, 9, 9, 1]]), exclusive=False)
    assert chances[0] == pytest.approx([expit(4), 0, expit(3)])


def test_a_classifier_file_keeps_the_released_array_names(base_fits, tmp_path):
    project_of(documents(400), labelled=True).classifier().save(tmp_path / "saved.npz")
    with np.load(tmp_path / "saved.npz") as saved:
        assert {"terrain.landmarks", "bulk.bias", "blend.bulk_weight", "calibration.slopes"} <= set(saved)


def test_a_few_added_labels_do_not_train_a_large_base_model_again(base_fits, monkeypatch, tmp_path):
    for module in (growth, pool):
        monkeypatch.setattr(module, "LARGE", 300)
    rows = [{"id": row["id"], "text": row["text"], "label": row["gold"]} for row in documents(450)]
    with Project.create(tmp_path / "p", rows[:400], encoder=None, prepare=False) as project:
        for batch, fits in (([], [360]), (rows[400:425], [360]), (rows[425:], [360, 410])):
            if batch:
                project.add(batch, prepare=False)
            assert accuracy(project, documents(60, seed=1)) > 0.95
            assert base_fits == fits
