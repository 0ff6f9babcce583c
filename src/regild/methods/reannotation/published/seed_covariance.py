"""Seeding by robust covariance (Rousseeuw and Van Driessen, 1999)."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.reannotation.published.seeder import Seeder, outliers
from regild.methods.registry import register
from regild.models.targets import Labels

_COMPONENTS, _ITEMS_A_COMPONENT = 10, 5


def _scores(vectors: Floats, sample: Ints, seed: int) -> Floats:
    from sklearn.covariance import MinCovDet
    from sklearn.decomposition import PCA

    width = min(_COMPONENTS, len(sample) // _ITEMS_A_COMPONENT, vectors.shape[1])
    projected = PCA(width, random_state=seed).fit(vectors[sample]).transform(vectors).astype(float)
    try:
        return np.asarray(MinCovDet(random_state=seed).fit(projected[sample]).mahalanobis(projected))
    except ValueError:  # most of the items are one point; with equal scores, the distance from the mean decides
        return np.zeros(len(vectors))


def seed_covariance(vectors: Floats, labels: Labels | None = None, *, seed: int = 0) -> Bools:
    """Flag each label's outliers, or the whole corpus's if there are no `labels`."""
    return outliers(_scores, vectors, labels, seed=seed)


@register("seed-covariance", mode="fix", kind="seeder", summary="Each label's outliers, by robust covariance.")
class SeedCovariance(Seeder):
    scorer = staticmethod(_scores)


@register("seed-covariance-blind", mode="fix", kind="seeder", summary="The same, over the whole corpus.")
class SeedCovarianceBlind(SeedCovariance):
    blind = True
