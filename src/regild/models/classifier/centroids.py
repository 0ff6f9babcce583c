"""The base model for many small classes. Gradients learn little from a few examples each, and a class's mean does."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.linear_algebra import inverse_link, minimum
from regild.models.targets import TINY

_LABELS_A_COLUMN = 128  # an n-gram speaks for no more, so that scoring a text does not slow as labels are added
_USUAL_SCALES, _SPREADS = np.array([[2.5, 40, 0], [10, 80, 4]], np.float32)  # of meaning, of wording and of 1


@dataclass(frozen=True)
class Centroids:
    centre: Floats
    dense: Floats  # dense columns by labels
    values: Floats  # these three are a sparse matrix of n-gram columns by labels
    labels: Ints
    starts: Ints
    bias: Floats  # the logarithm of each label's share
    scales: Floats  # of closeness in meaning, of closeness in wording, and of 1

    @classmethod
    def fit(cls, dense: Floats, sparse: csr_array, units: Ints, targets: csr_array) -> "Centroids":
        """`targets` has a row for each of `units`. The cost is linear in them."""
        members = targets.astype(np.float32).T.tocsr()
        places = units[members.indices].astype(np.int32)
        members = csr_array((members.data, places, members.indptr), (targets.shape[1], len(dense)))
        sums, sizes = members @ dense, members.sum(axis=1)
        centre = sums.sum(axis=0) / max(sizes.sum(), 1)
        sums -= sizes[:, None] * centre
        sums /= np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-9)
        ngrams = _strongest(members @ sparse)
        bias = np.log((sizes + 0.1) / (len(units) + 1)).astype(np.float32)
        return cls(centre, sums.T.copy(), ngrams.data, ngrams.indices, ngrams.indptr, bias, _USUAL_SCALES)

    def probabilities(self, dense: Floats, sparse: csr_array, exclusive: bool) -> Floats:
        return self._chances(*self._closeness(dense, sparse), exclusive)

    def sharpened(self, dense: Floats, sparse: csr_array, targets: Floats, exclusive: bool) -> "Centroids":
        """The model with the scales that suit these unseen examples.

        The bias is not scaled: a small class looks rarer than it is just where some of its examples were held out.
        """
        meaning, wording = self._closeness(dense, sparse)

        def moved(steps: Floats) -> Centroids:
            return replace(self, scales=_USUAL_SCALES + _SPREADS * steps.astype(np.float32))

        def loss(steps: Floats) -> tuple[float, Floats]:
            chances = moved(steps)._chances(meaning, wording, exclusive)
            right = chances[targets > 0] if exclusive else np.where(targets > 0, chances, 1 - chances)
            errors = chances - targets
            gradient = _SPREADS * np.array([np.vdot(errors, meaning), np.vdot(errors, wording), errors.sum()])
            return steps @ steps / 2 - np.log(right + TINY).sum(dtype=float), gradient + steps

        return moved(minimum(loss, np.zeros(3), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}))

    def _closeness(self, dense: Floats, sparse: csr_array) -> tuple[Floats, Floats]:
        ngrams = csr_array((self.values, self.labels, self.starts), (sparse.shape[1], len(self.bias)))
        return (dense - self.centre) @ self.dense, (sparse @ ngrams).toarray()

    def _chances(self, meaning: Floats, wording: Floats, exclusive: bool) -> Floats:
        logits = self.scales[0] * meaning + self.scales[1] * wording + (self.bias + self.scales[2])
        return inverse_link(logits, exclusive)


def _strongest(sums: csr_array) -> csr_array:
    """From labels by n-grams to n-grams by labels. Each n-gram keeps what its best labels have over the next best."""
    for start, stop in pairwise(sums.indptr.tolist()):
        sums.data[start:stop] /= np.linalg.norm(sums.data[start:stop])
    turned = csr_array(sums.T)
    for column in np.flatnonzero(np.diff(turned.indptr) > _LABELS_A_COLUMN).tolist():
        values = turned.data[turned.indptr[column] : turned.indptr[column + 1]]
        values -= np.minimum(values, np.partition(values, -_LABELS_A_COLUMN - 1)[-_LABELS_A_COLUMN - 1])
    turned.eliminate_zeros()
    return turned.copy()  # of what is kept alone
