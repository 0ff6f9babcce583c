"""The random order in which items become test items. It is fixed before any label is chosen."""

import numpy as np

from regild.arrays import Bools, Floats

_STREAM = 7  # keeps these numbers apart from other uses of the project's seed
_SHARE, _MOST = 0.15, 1000


def tickets(seed: int, items: int) -> Floats:
    """A number from 0 to 1 for each item; the lowest is drawn first. Adding items changes no earlier number."""
    return np.random.default_rng([_STREAM, seed]).random(items)


def reserved(seed: int, items: int) -> Bools:
    """The first items of the draw. Labelling them last saves taking them out of the training set later."""
    return tickets(seed, items) < min(_SHARE, _MOST / max(items, 1))
