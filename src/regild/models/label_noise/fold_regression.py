"""Ridge regression on dense vectors, quick enough to fit again to the corrected labels at every checkpoint.

Each unit is predicted by the folds that it is not in, so its own label never vouches for it.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from regild.arrays import Floats, Ints
from regild.models.label_noise.kernel import remembering

FOLDS = 6


class FoldRegression:
    def __init__(self, vectors: Callable[[Ints], Floats], folds: Ints, sample: Ints, ridge: float) -> None:
        """`folds` has a number for every unit, and the regression is fitted to the `sample`."""
        self.sample, self._vectors, self._folds, self._ridge = sample, vectors, folds, ridge
        self.vectors = remembering(vectors)

    def fit(self, targets: Floats) -> Floats:
        """Folds by columns, and a constant, by labels. `targets` has a row for each unit of the sample."""
        moments = np.array([inputs.T @ targets[members] for members, inputs in self._parts])
        return np.asarray(self._inverses @ (moments.sum(axis=0) - moments))

    def predict(self, units: Ints, weights: Floats, vectors: Floats | None = None) -> Floats:
        vectors = self.vectors(units) if vectors is None else vectors
        found, folds = np.empty((len(units), weights.shape[2]), np.float32), self._folds[units] % FOLDS
        for fold in np.unique(folds):
            members = folds == fold
            found[members] = vectors[members] @ weights[fold, :-1] + weights[fold, -1]
        return found

    @cached_property
    def _parts(self) -> list[tuple[Ints, Floats]]:
        """Each fold's places in the sample, and its vectors."""
        places = (np.flatnonzero(self._folds[self.sample] % FOLDS == fold) for fold in range(FOLDS))
        return [(own, np.pad(self._vectors(self.sample[own]), ((0, 0), (0, 1)), constant_values=1)) for own in places]

    @cached_property
    def _inverses(self) -> Floats:
        squares = np.array([inputs.T @ inputs for _, inputs in self._parts])
        ridge = np.float32(self._ridge) * np.eye(squares.shape[1], dtype=np.float32)
        return np.linalg.inv(squares.sum(axis=0) - squares + ridge)
