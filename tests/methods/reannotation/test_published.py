"""The seeders and queries of Ménard and Mougeot against scikit-learn, SciPy and hand-worked cases."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM
from support import topic_rows

from regild import Project
from regild.methods import functions as f
from regild.methods.reannotation.published import seeder as seeding

POINTS, CLASSES = np.random.default_rng(0).standard_t(4, (160, 4)), np.arange(160) % 2
NORMALITY = {
    f.seed_svm: lambda points: OneClassSVM(nu=0.1).fit(points).score_samples(points),
    f.seed_lof: lambda points: LocalOutlierFactor(20).fit(points).negative_outlier_factor_,
    f.seed_isolation_forest: lambda points: IsolationForest(random_state=0).fit(points).score_samples(points),
    f.seed_covariance: lambda points: EllipticEnvelope(random_state=0).fit(points).score_samples(points),
}


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("seeder", NORMALITY)
def test_outliers_are_scikit_learns(seeder, blind):
    flags = seeder(POINTS, None if blind else CLASSES)
    for members in [np.arange(160)] if blind else [np.flatnonzero(label == CLASSES) for label in (0, 1)]:
        normality = NORMALITY[seeder](POINTS[members])
        assert flags[members].sum() == len(members) // 10
        assert normality[flags[members]].max() <= normality[~flags[members]].min() + 1e-6


@pytest.mark.parametrize("seeder", NORMALITY)
def test_a_sample_finds_the_outliers_beyond_it(seeder, monkeypatch):
    monkeypatch.setattr(seeding, "_SAMPLE", 60)
    points = POINTS.copy()
    points[:4] += 50 * np.eye(4) + 20
    assert seeder(points)[:4].all()


def test_a_tiny_class_gives_its_farthest_item():
    assert f.seed_lof([[0], [1], [5], [7]], [0, 0, 0, 1]).tolist() == [False, False, True, True]


def test_the_reduction_keeps_what_tells_the_labels_apart():
    assert f.strong_features(POINTS, POINTS[:, 2] > 0).tolist() == [False, False, True, False]


def test_a_seeder_serves_the_labels_in_turn_and_goes_on_past_its_flags():
    rows, _ = topic_rows(90, noise=0)
    with Project.create(None, rows, encoder=None) as project:
        cases = project.next(90, method="seed-lof")
        assert project.flag_count("seed-lof") == 9
    assert all(len({case.label for case in cases[start : start + 3]}) == 3 for start in (0, 3, 6))
    assert [case.score > 0.5 for case in cases] == [True] * 9 + [False] * 81


def test_double_centroid_by_hand():
    # The errors at 0 and 2 make one cluster, at 1. The confirmed item is at 10. The last item has another label.
    points, labels = [[0], [2], [10], [3], [9], [3]], [0, 0, 0, 0, 0, 1]
    expected = np.array([2 / 4 - 1 / 49, 2 / 64 - 1 / 1, 2 / 6 - 1 / 51])
    assert f.double_centroid(points, labels, [0, 1], [2])[3:] == pytest.approx(expected)
    assert f.double_centroid(points, labels, [0, 1], [2], signed=False)[3:] == pytest.approx(abs(expected))
    assert f.double_centroid(points, labels, [], []).tolist() == [0] * 6


def test_double_centroid_by_brute_force(noisy):
    points, expected = np.hstack([noisy.vectors, noisy.marks]), 0
    for sign, group in ((1, points[:15]), (-1, points[15:45])):
        apart = cdist(group, group)
        _, clusters = connected_components(apart <= np.median(np.sort(apart)[:, 1]))
        for members in (group[clusters == cluster] for cluster in set(clusters)):
            expected += sign * len(members) / ((points[45:] - members.mean(axis=0)) ** 2).sum(axis=1)
    assert f.double_centroid(noisy.vectors, noisy.labels, range(15), range(15, 45))[45:] == pytest.approx(expected)


def test_double_centroid_follows_a_reviewers_corrections():
    rng = np.random.default_rng(0)
    rows = [{"id": str(number), "text": f"text {number}", "label": "ab"[number % 2]} for number in range(60)]
    vectors = np.eye(6)[np.arange(60) % 6] + rng.normal(0, 0.02, (60, 6))
    with Project.create(None, rows, encoder=None, embeddings=vectors) as project:
        project.answer_all([(project.case("0"), "b"), (project.case("2"), "a")])
        cases = project.next(58, method="double-centroid")
    assert {int(case.id) % 6 for case in cases[:9]} == {0}
    assert {int(case.id) % 6 for case in cases[-9:]} == {2}
    assert [(neighbour.id, neighbour.kind) for neighbour in cases[0].neighbours] == [("0", "corrected")]


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_centroid_distance_by_brute_force(noisy, metric):
    centres = [noisy.vectors[:40][column].mean(axis=0) for column in noisy.marks[:40].T]
    scores = f.centroid_distance(noisy.vectors, noisy.vectors[:40], noisy.labels[:40], cosine=metric == "cosine")
    assert scores == pytest.approx(cdist(noisy.vectors, centres, metric).min(axis=1))


def test_hierarchical_is_scipys_ward(noisy):
    reviewed = noisy.vectors[:40], noisy.labels[:40]
    shortlist = np.argsort(-f.centroid_distance(noisy.vectors, *reviewed))[:30]
    groups = fcluster(linkage(noisy.vectors[shortlist], "ward"), 6, "maxclust")
    assert set(f.hierarchical(noisy.vectors, *reviewed, 6)) == {shortlist[groups == group][0] for group in set(groups)}
