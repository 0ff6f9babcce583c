"""How alike an item's fields are, by their own vectors and by the company that each keeps in the corpus.

Two wordings of one thing can be far apart and still have the same neighbours.
"""

from itertools import combinations

import numpy as np

from regild.arrays import Floats
from regild.features.fields import as_angles
from regild.features.projection import unit_length
from regild.models.classifier.neighbour_smoother import LANDMARKS, neighbour_graph
from regild.models.linear_algebra import principal_axes
from regild.progress import step

_AXES, _RANKS = 96, (8, 32, 96)  # principal axes. The first few are broad topics
_MOST_COMPARISONS = 4e9
_CHUNK = 20_000


def field_relations(fields: list[Floats]) -> Floats:
    """Items by measures, each as a few curves, so that a linear model can bend it."""
    size = len(fields[0])
    most = int(np.clip(_MOST_COMPARISONS / (size * len(fields)), LANDMARKS // 8, LANDMARKS))
    sample = np.vstack([vectors[:: -(-size * len(fields) // most)] for vectors in fields])
    centre, axes = principal_axes(sample)
    axes = axes[:, ::-1][:, :_AXES]
    landmarks, found = unit_length((sample - centre) @ axes), []
    with step("Comparing fields", size) as advance:
        for start in range(0, size, _CHUNK):
            own = [unit_length((vectors[start : start + _CHUNK] - centre) @ axes) for vectors in fields]
            smoothed = [neighbour_graph(vectors, landmarks)[0] @ landmarks for vectors in own]
            pairs = [*combinations(own, 2), *combinations(smoothed, 2)]
            found.append([_cosines(left[:, :rank], right[:, :rank]) for left, right in pairs for rank in _RANKS])
            advance(len(own[0]))
    cosines = np.hstack(found).T
    angles = as_angles(cosines, cosines.mean(axis=0), cosines.std(axis=0) + 1e-6)
    return np.hstack([np.sin(angles), np.cos(angles), np.tanh(2 * angles)], dtype=np.float32)


def _cosines(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", unit_length(left), unit_length(right)))
