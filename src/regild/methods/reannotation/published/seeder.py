"""Seeding a reannotation with the outliers of each label (Ménard and Mougeot)."""

import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.methods.base import Reason
from regild.methods.checks import as_labels, as_vectors, with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.geometry import squared_norms
from regild.methods.ranking import Ranking, flagged, lots
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, label_sets
from regild.parallel import core_count
from regild.progress import step

# (one label's vectors, the rows to fit to, seed) -> a score for every row; outliers are high
OutlierScorer: TypeAlias = Callable[[Floats, Ints, int], Floats]

CONTAMINATION = 0.1
_SAMPLE = 5_000  # the forest and the detectors are fitted to at most this many items, and then score them all
_TINY_CLASS = 5
_FOREST_CLASSES = 64  # rarer ones count as one, because each split costs time for every class
_WORTH_THREADS = 1_000  # items
_FORESTS, _TREES = 10, 10  # a hundred trees, few at a time: with many labels each one is large


def strong_features(vectors: Floats, labels: Labels, *, seed: int = 0) -> Bools:
    """The columns with at least the mean importance in a random forest that is fitted to the labels."""
    from sklearn.ensemble import RandomForestClassifier

    vectors, labels = with_vectors(vectors, labels)
    rng = np.random.default_rng(seed)
    rows = _sample(len(vectors), rng)
    vectors, classes, importances = vectors[rows], label_sets(labels[rows]), np.zeros(vectors.shape[1])
    classes = np.where(np.isin(classes, highest(np.bincount(classes).astype(float), _FOREST_CLASSES)), classes, -1)
    threads = core_count() if len(rows) >= _WORTH_THREADS else 1
    with step("Reducing features", _FORESTS) as advance, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        for _ in range(_FORESTS):
            forest = RandomForestClassifier(_TREES, random_state=int(rng.integers(2**31)), n_jobs=threads)
            importances += forest.fit(vectors, classes).feature_importances_
            advance(1)
    threshold = float(min(importances.mean(), importances.max()))  # a rounded mean can exceed equal values
    return importances >= threshold


def outliers(scorer: OutlierScorer, vectors: Floats, labels: Labels | None = None, *, seed: int = 0) -> Bools:
    """Flag the most outlying tenth of each label, and at least one item. Without `labels`, of all the items."""
    vectors = as_vectors(vectors)
    classes = np.zeros(len(vectors), np.intp) if labels is None else label_sets(as_labels(labels, len(vectors)))
    return _shares_beyond(scorer, vectors, classes, seed) < CONTAMINATION


def _shares_beyond(scorer: OutlierScorer, vectors: Floats, classes: Ints, seed: int) -> Floats:
    """For each item, the share of its class that is more outlying."""
    rng, shares = np.random.default_rng(seed), np.zeros(len(vectors))
    with step("Finding outliers", len(vectors)) as advance, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about repeated rows and flat covariances, which real corpora have
        for members in _members(classes):
            own = vectors[members]
            scores = from_mean = squared_norms(own - own.mean(axis=0))
            if len(members) >= _TINY_CLASS and np.ptp(own, axis=0).any():
                scores = scorer(own, _sample(len(own), rng), seed)
            order = np.lexsort((rng.random(len(own)), -from_mean, -scores))
            shares[members[order]] = np.arange(len(own)) / len(own)
            advance(len(own))
    return shares


def _members(classes: Ints) -> list[Ints]:
    order = np.argsort(classes, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)) if len(order) else []


def _sample(size: int, rng: np.random.Generator) -> Ints:
    return np.sort(rng.permutation(size)[:_SAMPLE])


class Seeder(Detector):
    """Serves one outlier of each label, drawn at random, then a second of each, and so on. Then the other items."""

    scorer: OutlierScorer
    blind = False  # outliers of the whole corpus, as a baseline

    def detect(self, state: Snapshot) -> Ranking:
        units = state.labelled
        vectors = state.vectors(units)
        columns = state.cached(_strong_columns)
        classes = np.zeros(len(units), np.intp) if self.blind else state.codes[units]
        shares = _shares_beyond(self.scorer, vectors[:, columns], classes, state.seed)
        flags, doubts, draws = shares < CONTAMINATION, 1 - shares, lots(state)[units]
        for members in _members(classes):
            drawn = members[flags[members]][np.argsort(draws[members[flags[members]]])]
            doubts[drawn] = 1 / (1 + np.arange(len(drawn)) + draws[drawn])
        ranking = flagged(units, flags, doubts)
        among = "the corpus" if self.blind else "those with this label"
        ranking.reason = lambda row: Reason(f"It is an outlier among {among}.") if flags[row] else None
        return ranking


def _strong_columns(state: Snapshot) -> Bools:
    return strong_features(state.vectors(state.labelled), state.labels, seed=state.seed)
