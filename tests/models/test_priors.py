import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from support import ListContent, topic_rows

from regild.corpus.item import Item
from regild.corpus.labels import LabelSpace
from regild.features import Features
from regild.models.label_noise import document_prior, stack
from regild.models.label_noise.candidates import Focus
from regild.models.label_noise.kernel import sparse_products
from regild.models.label_noise.prior import NONE, Prior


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


def test_the_stack_is_a_penalised_logistic_regression(monkeypatch):
    monkeypatch.setattr(stack, "ASSUMED_SLIP_RATE", 1e-9)
    rng = np.random.default_rng(0)
    signals = rng.normal(size=(2, 300, 1)).astype("f4")
    truth = (rng.logistic(size=(300, 1)) < 2 * signals[0] - signals[1]).astype("f4")
    two_options, marks = np.dstack([signals, 0 * signals]), np.hstack([truth, 1 - truth])
    fitted = stack.fit_stack(True, np.zeros(2, "f4"), two_options, 0 * marks, marks)
    peer = LogisticRegression(C=stack.WEIGHT_SPREAD**2, fit_intercept=False).fit(signals[:, :, 0].T, truth[:, 0])
    assert fitted.weights == pytest.approx(peer.coef_[0], abs=0.02)


def test_among_many_labels_the_options_hold_the_given_the_likely_and_the_corrected():
    space, prior = LabelSpace(map(str, range(300))), Prior.blank(2, 300)
    prior.labels[0, :2], prior.scores[0, :2] = [7, 299], [0.6, 0.1]
    focus = Focus(space, np.array([299, 5]), prior)
    focus.notice(1, 42)
    labels, given, scores, _ = (np.ravel(part) for part in focus.options(np.array([0])))
    listed = labels != NONE
    assert labels[listed].tolist() == [5, 42, 299, 7]
    assert given[listed].tolist() == [0, 0, 1, 0]
    assert scores[listed] == pytest.approx([0, 0, 0.1, 0.6])
