"""How a corpus came to its size, so that features of its earlier rows need not be made again."""

from collections.abc import Sequence
from typing import TypeAlias

# The corpus's fingerprint and its number of items, at some time. Later editions only append rows.
Edition: TypeAlias = tuple[str, int]

LARGE = 50_000  # items; a smaller corpus gets a new vocabulary at every import, which takes seconds
_GROWTH = 1.2


def basis_of(editions: Sequence[Edition]) -> Edition:
    """The edition whose items choose the last one's vocabulary. It follows from the imports, never from a cache."""
    basis = editions[0]
    for edition in editions:
        if not LARGE <= basis[1] <= edition[1] <= _GROWTH * basis[1]:
            basis = edition
    return basis
