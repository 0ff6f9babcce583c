"""Distances and label means, in blocks of bounded memory."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.models.targets import Labels, is_multi_label, label_count

_BLOCK_CELLS = 4_000_000


def blocks(count: int, width: int) -> Iterator[slice]:
    """Runs of rows, short enough that each can have `width` columns."""
    size = max(64, _BLOCK_CELLS // max(width, 1))
    return (slice(start, start + size) for start in range(0, count, size))


def squared_norms(vectors: Floats) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", vectors, vectors)
    return norms


def unit_rows(vectors: Floats) -> Floats:
    """Rows of zeros stay zero, so their cosine with anything is zero."""
    return vectors / np.maximum(np.sqrt(squared_norms(vectors)), 1e-30)[:, None]


def squared_distances(vectors: Floats, centres: Floats) -> Floats:
    distances = vectors @ (-2 * centres.T)
    distances += squared_norms(vectors)[:, None]
    distances += squared_norms(centres)
    return np.maximum(distances, 0, out=distances)


def distances(vectors: Floats, centres: Floats, cosine: bool = False) -> Floats:
    if cosine:
        return 1 - unit_rows(vectors) @ unit_rows(centres).T
    return np.sqrt(squared_distances(vectors, centres))


def label_means(vectors: Floats, labels: Labels) -> tuple[Ints, Floats]:
    """(the labels in use, the mean vector of each)"""
    rows, columns = labels.nonzero() if is_multi_label(labels) else (np.arange(len(labels)), labels)
    members = csr_array((np.ones(len(rows), vectors.dtype), (columns, rows)), (label_count(labels), len(labels)))
    sizes = np.diff(members.indptr).astype(vectors.dtype)
    used = np.flatnonzero(sizes)
    return used, members[used] @ vectors / sizes[used, None]
