"""Seeding by a one-class support vector machine (Schölkopf et al., 2001)."""

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.geometry import blocks, squared_distances
from regild.methods.reannotation.published.seeder import CONTAMINATION, Seeder, outliers
from regild.methods.registry import register
from regild.models.targets import Labels


def _scores(vectors: Floats, sample: Ints, _seed: int) -> Floats:
    from sklearn.svm import OneClassSVM

    gamma = 1 / (vectors.shape[1] * float(vectors.var()))  # scikit-learn's "scale"
    machine = OneClassSVM(nu=CONTAMINATION, gamma=gamma).fit(vectors[sample])
    # Its own score_samples takes one pair of vectors at a time, and is far slower than a matrix product.
    supports, weights = machine.support_vectors_, machine.dual_coef_[0]
    kernels = (
        np.exp(-gamma * squared_distances(vectors[rows].astype(float), supports))
        for rows in blocks(len(vectors), len(supports))
    )
    return -np.concatenate([kernel @ weights for kernel in kernels])


def seed_svm(vectors: Floats, labels: Labels | None = None, *, seed: int = 0) -> Bools:
    """Flag each label's outliers, or the whole corpus's if there are no `labels`."""
    return outliers(_scores, vectors, labels, seed=seed)


@register("seed-svm", mode="fix", kind="seeder", summary="Each label's outliers, by a one-class SVM.")
class SeedSvm(Seeder):
    scorer = staticmethod(_scores)


@register("seed-svm-blind", mode="fix", kind="seeder", summary="The same, over the whole corpus.")
class SeedSvmBlind(SeedSvm):
    blind = True
