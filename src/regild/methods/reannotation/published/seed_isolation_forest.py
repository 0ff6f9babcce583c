"""Seeding by an isolation forest (Liu, Ting and Zhou, 2008)."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.reannotation.published.seeder import Seeder, outliers
from regild.methods.registry import register
from regild.models.targets import Labels


def _scores(vectors: Floats, sample: Ints, seed: int) -> Floats:
    from sklearn.ensemble import IsolationForest

    forest = IsolationForest(n_estimators=100, random_state=seed).fit(vectors[sample])
    return -np.asarray(forest.score_samples(vectors))


def seed_isolation_forest(vectors: Floats, labels: Labels | None = None, *, seed: int = 0) -> Bools:
    """Flag each label's outliers, or the whole corpus's if there are no `labels`."""
    return outliers(_scores, vectors, labels, seed=seed)


@register("seed-isolation-forest", mode="fix", kind="seeder", summary="Each label's outliers, by isolation forest.")
class SeedIsolationForest(Seeder):
    scorer = staticmethod(_scores)


@register("seed-isolation-forest-blind", mode="fix", kind="seeder", summary="The same, over the whole corpus.")
class SeedIsolationForestBlind(SeedIsolationForest):
    blind = True
