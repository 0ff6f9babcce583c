"""How alike an item's fields are, by their own vectors and by the company that each keeps in the corpus.

Two wordings of one thing can be far apart and still have the same neighbours.
"""

from itertools import combinations

import numpy as np

from regild.arrays import Floats
from regild.features import Features
from regild.features.cache import Arrays
from regild.features.fields import as_angles
from regild.features.projection import unit_length
from regild.models.classifier.neighbour_smoother import LANDMARKS, neighbour_graph
from regild.models.linear_algebra import principal_axes
from regild.progress import step

_AXES, _RANKS = 96, (8, 32, 96)  # principal axes. The first few are broad topics
_MOST_COMPARISONS = 4e9
_CHUNK = 20_000


def field_relations(features: Features) -> Floats:
    """Items by measures, each as a few curves, so that a linear model can bend it. An `add` measures only its items."""
    fields, basis = features.field_vectors, features.basis

    def fit() -> Arrays:
        most = int(np.clip(_MOST_COMPARISONS / (basis * len(fields)), LANDMARKS // 8, LANDMARKS))
        sample = np.vstack([vectors[: basis : -(-basis * len(fields) // most)] for vectors in fields])
        centre, axes = principal_axes(sample)
        axes = axes[:, ::-1][:, :_AXES]
        frame = {"centre": centre, "axes": axes, "landmarks": unit_length((sample - centre) @ axes)}
        return frame | {"cosines": np.vstack(_measures([vectors[:basis] for vectors in fields], frame))}

    kept = features.kept("relations", "", fit)
    cosines = np.vstack([kept["cosines"], *_measures([vectors[basis:] for vectors in fields], kept)])
    angles = as_angles(cosines, cosines.mean(axis=0), cosines.std(axis=0) + 1e-6)
    return np.hstack([np.sin(angles), np.cos(angles), np.tanh(2 * angles)], dtype=np.float32)


def _measures(fields: list[Floats], frame: Arrays) -> list[Floats]:
    """Items by measures, in chunks."""
    centre, axes, landmarks, found = frame["centre"], frame["axes"], frame["landmarks"], []
    with step("Comparing fields", len(fields[0])) as advance:
        for start in range(0, len(fields[0]), _CHUNK):
            own = [unit_length((vectors[start : start + _CHUNK] - centre) @ axes) for vectors in fields]
            smoothed = [neighbour_graph(vectors, landmarks)[0] @ landmarks for vectors in own]
            pairs = [*combinations(own, 2), *combinations(smoothed, 2)]
            cosines = [_cosines(left[:, :rank], right[:, :rank]) for left, right in pairs for rank in _RANKS]
            found.append(np.column_stack(cosines))
            advance(len(own[0]))
    return found


def _cosines(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", unit_length(left), unit_length(right)))
