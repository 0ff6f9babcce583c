"""Seeding by the local outlier factor (Breunig et al., 2000), the best seeder of Ménard and Mougeot."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.reannotation.published.seeder import Seeder, outliers
from regild.methods.registry import register
from regild.models.targets import Labels

_NEIGHBOURS = 20


def _scores(vectors: Floats, sample: Ints, _seed: int) -> Floats:
    from sklearn.neighbors import LocalOutlierFactor

    detector = LocalOutlierFactor(min(_NEIGHBOURS, len(sample) - 1), novelty=True).fit(vectors[sample])
    scores = -detector.score_samples(vectors) if len(sample) < len(vectors) else np.empty(len(vectors))
    scores[sample] = -detector.negative_outlier_factor_  # these must not count as their own neighbours
    return np.asarray(scores)


def seed_lof(vectors: Floats, labels: Labels | None = None, *, seed: int = 0) -> Bools:
    """Flag each label's outliers, or the whole corpus's if there are no `labels`."""
    return outliers(_scores, vectors, labels, seed=seed)


@register("seed-lof", mode="fix", kind="seeder", summary="Each label's outliers, by local outlier factor.")
class SeedLof(Seeder):
    scorer = staticmethod(_scores)


@register("seed-lof-blind", mode="fix", kind="seeder", summary="The same, over the whole corpus.")
class SeedLofBlind(SeedLof):
    blind = True
