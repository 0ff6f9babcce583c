"""A pool's prior, fitted once and cached."""

from collections.abc import Callable

import numpy as np
from xxhash import xxh3_64

from regild.arrays import Bools, Ints
from regild.features.cache import Arrays
from regild.methods.pool import Pool
from regild.models.label_noise.carelessness import carelessness
from regild.models.label_noise.document_prior import fit_document_prior, fit_exactly
from regild.models.label_noise.kernel import Space
from regild.models.label_noise.prior import Prior
from regild.models.label_noise.token_prior import fit_token_prior

VERSION = 8  # raise it when the prior or the model changes, so that old caches are not read
SAMPLE = 2500  # documents that a provisional prior judges, and units that starting weights are fitted to
_QUICK_TOKENS, _TRUSTED_TAG = 100_000, 10  # that a provisional prior judges, and the log odds of the others
_CELLS = 2_000_000  # units x labels that are held at once


def fitted_prior(pool: Pool) -> Prior:
    features, train = pool.features, pool.cached(prior_units)

    def keep(key: str, fit: Callable[[], Arrays]) -> Arrays:
        return features.kept("prior", f"{VERSION}-{key}", fit)

    def compute() -> Arrays:
        if features.tokenised:
            count = max(1, pool.given.max(initial=0) + 1)
            return fit_token_prior(features.windows, pool.given, count, pool.rows, train)._asdict()
        labels = pool.space.matrix(pool.given)
        departed = np.flatnonzero((pool.given >= 0) & ~pool.held_out & ~train)
        prior = fit_document_prior(features, labels, np.flatnonzero(train), keep, departed)
        prior.carelessness[:] = carelessness(prior, labels, train)
        return prior._asdict()

    return Prior(**pool.cached_arrays(pool.cached(prior_name), compute))


def provisional_prior(pool: Pool) -> Prior:
    """A quick stand-in that judges some units without the encoder, and takes the rest on trust."""
    labels = pool.space.matrix(pool.given)
    if pool.features.tokenised:
        judged: Ints = np.arange(min(len(pool), _QUICK_TOKENS))
        prior, train = Prior.blank(*labels.shape), pool.cached(prior_units)[judged]
        first = fit_token_prior(
            pool.features.windows[judged], pool.given[judged], max(1, labels.shape[1]), pool.rows[judged], train
        )
        for table, part in zip(prior, first, strict=True):
            table[judged] = part
        labels = labels * _TRUSTED_TAG
    else:
        judged = sample_of(pool, SAMPLE)
        prior = fit_exactly(Space(pool.features, False), labels, judged)
    others = np.setdiff1d(np.arange(len(pool)), judged, assume_unique=True)
    for units in np.array_split(others, 1 + len(others) * len(pool.space.names) // _CELLS):
        prior.record(units, labels[units].toarray())
    return prior


def is_prior_quick(pool: Pool) -> bool:
    """Whether the final prior is about as quick as the provisional one, once the encoder is done."""
    few = _QUICK_TOKENS if pool.features.tokenised else SAMPLE
    return len(pool) <= 2 * few or pool.cached(prior_name) in pool.cached_arrays


def prior_units(pool: Pool) -> Bools:
    """The units whose imported labels the prior learns from."""
    units: Bools = (pool.given >= 0) & pool.first_active & ~pool.held_out
    return units


def sample_of(pool: Pool, size: int) -> Ints:
    """Of those units, ascending."""
    units = np.flatnonzero(pool.cached(prior_units))
    return np.sort(np.random.default_rng(0).choice(units, min(size, len(units)), replace=False))


def prior_name(pool: Pool) -> str:
    key = xxh3_64(np.where(pool.cached(prior_units), pool.given, -1).tobytes(), VERSION)
    return f"prior-{key.hexdigest()}"
