"""Login, captcha, redirect, error and empty pages, learned from those that reviewers have marked."""

from __future__ import annotations

from itertools import compress

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.pool import Pool

LIKELY = 0.5
_MARKED, _ANSWERED, _UNSEEN = 300, 500, 300  # the most examples of each kind in one fit
_RIDGE = 0.2
_ALIKE = 0.4  # an unseen page this close to a marked one may be of its kind, so it is no counter-example
_MIDPOINT, _SLOPE = 0.35, 12.0  # from the regression's output to a chance
_LONGER = 3.0  # a page with this many times the n-grams of the marked ones has content of its own


def likely_uninformative(pool: Pool) -> Bools:
    """Units that are probably not worth a label."""
    return uninformative_chance(pool) >= LIKELY


def uninformative_chance(pool: Pool) -> Floats:
    """For each unit, from 0 to 1. Until a page is marked, only blank ones score. It refits only when it has to."""
    if pool.features.tokenised:
        return np.zeros(len(pool), np.float32)
    marked, answered = np.flatnonzero(pool.uninformative), pool.answered & ~pool.uninformative
    state = marked.tobytes(), pool.features.dense_is_ready
    latest = pool.cached(_LatestFit)
    fitted_to, known, chance = latest.fit
    # An answer matters at once if it proves the fit wrong, and otherwise only with many others.
    if fitted_to != state or (len(marked) and _outdated(answered & ~known, known, chance)):
        chance = _fit(pool, marked, answered, chance) if len(marked) else np.zeros(len(pool), np.float32)
        chance[pool.cached(_blank)] = 1
        latest.fit = state, answered, chance
    return np.where(answered, np.float32(0), chance)


class _LatestFit:
    def __init__(self, pool: Pool) -> None:
        # What it was fitted to, the answers that it knew, and its chances
        self.fit: tuple[object, Bools, Floats] = None, np.zeros(len(pool), bool), np.ones(len(pool), np.float32)


def _outdated(new: Bools, known: Bools, chance: Floats) -> bool:
    return bool((chance[new] >= LIKELY).any() or new.sum() > max(20, known.sum() // 2))


def _fit(pool: Pool, marked: Ints, answered: Bools, before: Floats) -> Floats:
    """Kernel ridge regression of marked pages against answered ones and a sample of the rest."""
    rng, sparse = np.random.default_rng(pool.seed), pool.features.sparse
    dense = pool.features.dense if pool.features.semantic and pool.features.dense_is_ready else None
    positive = _one_of_each(pool, rng.permutation(marked))[:_MARKED]
    sure = rng.permutation(np.flatnonzero(answered))
    sure = sure[np.argsort(before[sure] < LIKELY / 2, kind="stable")]  # those that looked uninformative teach the most
    unseen = np.flatnonzero(pool.active & ~answered)
    unseen = rng.choice(unseen, min(_UNSEEN, len(unseen)), replace=False)
    examples = np.concatenate([positive, sure[:_ANSWERED], unseen])

    grams = sparse[examples]
    kernel = (grams @ grams.T).toarray()
    if dense is not None:
        kernel = (kernel + dense[examples] @ dense[examples].T) / 2
    kept = np.ones(len(examples), bool)
    first_unseen = len(examples) - len(unseen)
    kept[first_unseen:] = kernel[first_unseen:, : len(positive)].max(axis=1) < _ALIKE
    targets = (np.arange(len(examples)) < len(positive))[kept]
    weights = np.zeros(len(examples), np.float32)
    weights[kept] = np.linalg.solve(kernel[np.ix_(kept, kept)] + _RIDGE * np.eye(len(targets)), targets)

    scores = sparse @ (grams.T @ weights)
    if dense is not None:
        scores = (scores + dense @ (weights @ dense[examples])) / 2
    sizes = np.diff(sparse.indptr)
    scores *= np.minimum(1, _LONGER * sizes[positive].max() / np.maximum(sizes, 1)) ** 2
    return np.asarray(1 / (1 + np.exp(-_SLOPE * (scores - _MIDPOINT))), np.float32)


def _one_of_each(pool: Pool, units: Ints) -> Ints:
    return units[np.sort(np.unique(pool.groups[units], return_index=True)[1])]


def _blank(pool: Pool) -> list[int]:
    # A text with no n-grams may only have rare ones, so these are read to be sure.
    bare = np.diff(pool.features.sparse.indptr) == 0
    texts = compress(enumerate(pool.features.content.texts()), bare) if bare.any() else ()
    return [unit for unit, text in texts if not text.strip()]
