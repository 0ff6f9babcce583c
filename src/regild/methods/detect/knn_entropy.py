"""k-Nearest Neighbour Entropy (Grivas et al., 2020)."""

import numpy as np
from scipy.special import softmax

from regild.arrays import Floats, Ints
from regild.methods.base import Reason
from regild.methods.checks import with_vectors
from regild.methods.detect.detector import Detector
from regild.methods.geometry import blocks, squared_norms
from regild.methods.ranking import Ranking
from regild.methods.registry import register
from regild.methods.snapshot import Snapshot
from regild.models.targets import Labels, label_sets
from regild.progress import step

NEIGHBOURS = 10
_MOST_PAIRS = 60_000**2  # past this, neighbours come from an even sample, so that the cost stays linear
_SMALLEST_SAMPLE = 10_000
_SHOWN = 3


def knn_entropy(vectors: Floats, labels: Labels, *, neighbours: int = NEIGHBOURS) -> Floats:
    """The entropy of the labels among each item's neighbours, itself included. A set of labels is one class."""
    vectors, labels = with_vectors(vectors, labels)
    found, weights = _neighbours(vectors, neighbours)
    return _entropy(weights, _class_shares(label_sets(labels)[found], weights))


def _neighbours(vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """Each item, then its nearest others, with weights that add up to one."""
    size = len(vectors)
    stride = -(-size // max(_MOST_PAIRS // max(size, 1), _SMALLEST_SAMPLE)) or 1
    sample = np.ascontiguousarray(vectors[::stride])
    halves, count = squared_norms(sample) / 2, min(count, len(sample))
    found, logits = np.empty((size, count), np.intp), np.zeros((size, count))
    found[:, 0] = np.arange(size)
    with step("Finding neighbours", size) as advance:
        for rows in blocks(size, len(sample) // 8):  # tall blocks keep the product near the processor's peak
            closeness = vectors[rows] @ sample.T
            closeness -= halves
            places, selves = np.arange(len(closeness)), found[rows, 0]
            closeness[places[selves % stride == 0], selves[selves % stride == 0] // stride] = -np.inf
            own = squared_norms(vectors[rows])
            for rank in range(1, count):  # for so few, faster than a partition
                best = closeness.argmax(axis=1)
                found[rows, rank], logits[rows, rank] = best * stride, 2 * closeness[places, best] - own
                closeness[places, best] = -np.inf
            advance(len(places))
    return found, softmax(logits, axis=1)


def _class_shares(classes: Ints, weights: Floats) -> Floats:
    """For each neighbour, the weight of all the neighbours in its class."""
    return np.column_stack([(weights * (classes == column[:, None])).sum(axis=1) for column in classes.T])


def _entropy(weights: Floats, shares: Floats) -> Floats:
    # Rounding makes all unanimous neighbourhoods tie exactly.
    entropy: Floats = -(weights * np.log(shares, where=shares > 0, out=np.zeros_like(shares))).sum(axis=1)
    return entropy.round(12) + 0


@register("knn-entropy", mode="fix", kind="scorer", summary="The ten nearest items have mixed labels.")
class KnnEntropy(Detector):
    def detect(self, state: Snapshot) -> Ranking:
        found, weights = _neighbours(state.vectors(state.labelled), NEIGHBOURS)
        classes = state.codes[state.labelled][found]
        shares = _class_shares(classes, weights)
        heaviest = found[np.arange(len(found)), shares.argmax(axis=1)]

        def reason(row: int) -> Reason:
            others = state.labelled[found[row][classes[row] != classes[row, 0]]]
            text = f"Of its {found.shape[1] - 1} nearest neighbours, {len(others) or 'none'} had another label."
            return Reason(text, "similar", tuple(others[:_SHOWN].tolist()))

        return Ranking(state.labelled, _entropy(weights, shares), suggestions=state.labels[heaviest], reason=reason)
