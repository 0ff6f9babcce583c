"""Query strategies against scikit-activeml, brute force and hand-worked cases."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from support import require_module

from regild.methods import functions as f
from regild.methods.query.badge import Gradients
from regild.methods.query.clue import weighted_centres

RNG = np.random.default_rng(0)
CHANCES, HIDDEN = softmax(RNG.normal(0, 2, (200, 4)), axis=1), RNG.normal(size=(200, 5))
UNKNOWN = np.full(200, np.nan)


@pytest.fixture(scope="module")
def peer():
    require_module("skactiveml")
    return require_module("skactiveml.pool")


def ready(chances):
    class Ready(require_module("skactiveml.base").SkactivemlClassifier):
        def fit(self, X, y, sample_weight=None):
            return self

        def predict_proba(self, X):
            return chances

    return Ready(classes=range(chances.shape[1]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (f.least_confidence, "least_confident"),
        (f.margin, "margin_sampling"),
        (f.mean_entropy, "entropy"),
        (f.max_entropy, "entropy"),
    ],
)
def test_uncertainty_is_scikit_activemls(peer, ours, theirs):
    assert ours(CHANCES) == pytest.approx(peer.uncertainty_scores(CHANCES, method=theirs))


def bits(p):
    return -p * math.log(p) - (1 - p) * math.log(1 - p)


@pytest.mark.parametrize(
    ("strategy", "multi_label", "expected"),
    [
        (f.least_confidence, True, -0.2),
        (f.mean_entropy, True, (bits(0.7) + bits(0.2) + bits(0.1)) / 3),
        (f.max_entropy, True, bits(0.7)),
        (f.max_score, True, 0.35),
        (f.max_score, False, 0.7),
        (f.mean_max_loss, True, -math.log(0.7 * 0.8 * 0.9) / 3),
        (f.mean_max_loss, False, -math.log(0.7)),
        (f.margin, True, 0.6),
    ],
)
def test_uncertainty_by_hand(strategy, multi_label, expected):
    assert strategy([[0.7, 0.2, 0.1]], multi_label=multi_label) == pytest.approx([expected])
    assert np.isfinite(strategy([[1.0, 0.0, 0.0]], multi_label=multi_label)).all()


def test_max_score_with_nothing_predicted():
    assert f.max_score([[0.4, 0.2]], multi_label=True) == pytest.approx([-0.1])


def test_egl_by_enumerating_the_labels(noisy):
    outcomes = np.array(list(itertools.product([0, 1], repeat=4))) if noisy.multi else np.eye(4)
    expected = []
    for chances, hidden in zip(noisy.probabilities, noisy.vectors, strict=True):
        odds = np.where(outcomes, chances, 1 - chances).prod(axis=1) if noisy.multi else chances
        expected.append(odds @ [(np.outer(chances - outcome, hidden) ** 2).sum() for outcome in outcomes])
    assert f.egl(noisy.probabilities, noisy.vectors) == pytest.approx(expected)


def test_badge_has_scikit_activemls_distances(peer):
    picks, utilities = peer.Badge(random_state=0).query(
        HIDDEN, UNKNOWN, ready(CHANCES), fit_clf=False, batch_size=6, return_utilities=True
    )
    assert f.badge(CHANCES, HIDDEN, 6)[0] == picks[0]
    gradients = Gradients(CHANCES, HIDDEN, False)
    for step in range(1, 6):
        # Unlike the paper, scikit-activeml also counts the origin as a pick.
        nearest = np.min([gradients.squared_norms, *map(gradients.squared_distances, picks[:step])], axis=0)
        assert nearest / nearest.sum() == pytest.approx(np.nan_to_num(utilities[step]), abs=1e-6)


def test_badge_draws_in_proportion_to_the_squared_distance(noisy):
    chances, hidden = noisy.probabilities[:5], noisy.vectors[:5]
    residuals = chances - (chances > 0.5 if noisy.multi else np.eye(4)[chances.argmax(axis=1)])
    built = np.array([np.outer(residual, vector).ravel() for residual, vector in zip(residuals, hidden, strict=True)])
    squares = ((built - built[np.linalg.norm(built, axis=1).argmax()]) ** 2).sum(axis=1)
    seconds = [f.badge(chances, hidden, 2, multi_label=noisy.multi, seed=seed)[1] for seed in range(1000)]
    assert np.bincount(seconds, minlength=5) / 1000 == pytest.approx(squares / squares.sum(), abs=0.045)


@pytest.mark.parametrize("strategy", [f.badge, f.clue])
def test_equal_and_certain_items_still_give_distinct_picks(strategy):
    assert len(set(strategy(np.tile([1.0, 0.0], (9, 1)), np.ones((9, 3)), 6))) == 6


def test_clue_picks_what_scikit_activeml_picks_from_clear_clusters(peer):
    hidden = HIDDEN + 30 * np.eye(5)[np.arange(200) % 5]
    theirs = peer.Clue(random_state=0).query(hidden, UNKNOWN, ready(CHANCES), fit_estimator=False, batch_size=5)
    assert set(f.clue(CHANCES, hidden, 5)) == set(theirs)


def test_clue_clusters_as_well_as_scikit_learn():
    weights = f.mean_entropy(CHANCES)
    ours = [
        weights @ cdist(HIDDEN, weighted_centres(HIDDEN, weights, 25, seed), "sqeuclidean").min(1) for seed in range(8)
    ]
    theirs = [KMeans(25, random_state=seed).fit(HIDDEN, sample_weight=weights).inertia_ for seed in range(8)]
    assert np.mean(ours) < 1.03 * np.mean(theirs)


@pytest.mark.parametrize("greedy", [False, True])
def test_dal_is_scikit_activemls(peer, greedy):
    discriminator = require_module("skactiveml.classifier").SklearnClassifier(
        LogisticRegression(class_weight="balanced")
    )
    known = np.where(np.arange(200) < 30, 0, np.nan)
    theirs = peer.DiscriminativeAL(greedy_selection=greedy).query(HIDDEN, known, discriminator, batch_size=10)
    assert (30 + f.dal(HIDDEN[30:], HIDDEN[:30], 10, sub_batches=1 if greedy else 10)).tolist() == theirs.tolist()


def test_dalucs_by_hand():
    chances, vectors = [[0.5, 0.6], [0.6, 0.5], [0.9, 0.6]], [[1, 0], [3, 4], [0, 2]]
    # Ranks are (1, 2.5), (2, 1) and (3, 2.5), and summed cosines 1, 1.4 and 1.
    expected = np.sqrt([0.625 / 1, 0.75 / 1.4, 0.125 / 1])
    assert f.dalucs(chances, vectors, [[5, 0], [0, 1]], multi_label=True) == pytest.approx(expected)
    # A sum of -1 moves every sum: to (s + 1) / 2.
    assert f.dalucs([[0.9, 0.1], [0.6, 0.4], [0.5, 0.5]], [[-1], [1], [1]], [[1]]) == pytest.approx([0, 0.5**0.5, 1])
    assert f.dalucs([[0.9, 0.1]], [[1]], [[1]]) == pytest.approx([1])


def test_random_picks_are_uniform_and_distinct():
    draws = np.array([f.random_picks(5, 2, seed=seed) for seed in range(1000)])
    assert (draws[:, 0] != draws[:, 1]).all()
    assert np.bincount(draws.ravel()) / 1000 == pytest.approx([0.4] * 5, abs=0.05)
