import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from support import ListContent, topic_rows

from regild.corpus.item import Item
from regild.corpus.labels import LabelSpace
from regild.features import Features
from regild.models.label_noise import document_prior, solver
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.posterior import OneLabel
from regild.models.label_noise.prior import NONE, Prior
from regild.models.linear_algebra import sparse_products


def prior_of(rows):
    space = LabelSpace()
    given = np.array([space.encode(row["label"]) for row in rows])
    features = Features(ListContent([Item(None, row["text"]) for row in rows]), None, None)
    prior = document_prior.fit_document_prior(features, space.matrix(given), np.flatnonzero(given >= 0))
    return space, given, features, prior


def test_sparse_products_are_plain_products():
    left, right = (random_array((size, 300), density=0.04, format="csr", dtype="f4", rng=size) for size in (30, 80))
    for other in (left, right):
        assert sparse_products(left, other) == pytest.approx((left @ other.T).toarray(), abs=1e-5)


def test_the_prior_equals_refitting_without_each_document():
    space, given, features, prior = prior_of(topic_rows(30)[0])
    kernel, targets = (features.sparse @ features.sparse.T).toarray() + 0.1, space.matrix(given).toarray()
    for unit in range(30):
        rest = np.arange(30) != unit
        model = KernelRidge(alpha=document_prior.RIDGE, kernel="precomputed").fit(kernel[rest][:, rest], targets[rest])
        expected = model.predict(kernel[[unit]][:, rest])[0]
        assert prior.scores[unit] == pytest.approx(expected[prior.labels[unit]], abs=1e-4)


def test_blocks_judge_a_large_corpus_and_its_unlabelled_documents(monkeypatch):
    monkeypatch.setattr(document_prior, "EXACT_SIZE", 100)
    rows, gold = topic_rows(500)
    space, _, _, prior = prior_of([row | {"label": None} for row in rows[:50]] + rows[50:])
    right = np.array([space.names[best] for best in prior.labels[:, 0]]) == list(gold.values())
    assert right[:50].mean() > 0.95 and right[50:].mean() > 0.95


def test_the_signals_weights_are_a_penalised_logistic_regression(monkeypatch):
    monkeypatch.setattr(solver, "ASSUMED_SLIP_RATE", 1e-9)
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(2, 300, 1)).astype("f4")
    truth = (rng.logistic(size=(300, 1)) < 2 * signals[0] - signals[1]).astype("f4")
    two_options, marks = np.dstack([signals, 0 * signals]), np.hstack([truth, 1 - truth])
    examples = solver.Examples(CandidateLabels(None, 0 * marks, None, 2), marks, two_options, 0 * marks)
    fitted = solver.solve(OneLabel, examples, np.zeros(2, "f4"), np.full(2, 2, "f4"))
    peer = LogisticRegression(C=4, fit_intercept=False).fit(signals[:, :, 0].T, truth[:, 0])
    assert fitted.weights == pytest.approx(peer.coef_[0], abs=0.02)


def test_the_gaussian_process_is_a_penalised_logistic_regression_on_its_vectors(monkeypatch):
    monkeypatch.setattr(solver, "ASSUMED_SLIP_RATE", 1e-9)
    monkeypatch.setattr(solver, "_JITTER", 1e-3)
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(80, 5)).astype("f4") / 2
    labels = (vectors[:, :3] * 3 + rng.gumbel(size=(80, 3))).argmax(axis=1)
    marks, gram = np.eye(3, dtype="f4")[labels], vectors @ vectors.T
    examples = solver.Examples(CandidateLabels(None, 0 * marks, None, 3), marks, np.zeros((0, 80, 3), "f4"), 0 * marks)
    duals = solver.solve(OneLabel, examples, *np.zeros((2, 0), "f4"), np.stack([0 * gram, gram])).duals
    peer = LogisticRegression(fit_intercept=False).fit(vectors, labels)
    assert pytest.approx(peer.coef_, abs=0.05) == (vectors.T @ duals[:, 1:]).T


def test_among_many_labels_the_candidates_hold_the_given_the_likely_and_the_corrected():
    space, prior = LabelSpace(map(str, range(300))), Prior.blank(2, 300)
    prior.labels[0, :2], prior.scores[0, :2] = [7, 299], [0.6, 0.1]
    focus = Focus(space, np.array([299, 5]), prior)
    focus.notice(np.array([1]), np.array([42]))
    labels, given, scores, _ = (np.ravel(part) for part in focus.candidates(np.array([0])))
    listed = labels != NONE
    assert labels[listed].tolist() == [5, 42, 299, 7]
    assert given[listed].tolist() == [0, 0, 1, 0]
    assert scores[listed] == pytest.approx([0, 0, 0.1, 0.6])
