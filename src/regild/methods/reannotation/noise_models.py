"""Chooses the learner for a pool, and fits its prior or reads it from the cache."""

import numpy as np
from xxhash import xxh3_64

from regild.arrays import Bools, Floats, Ints
from regild.features.cache import Arrays
from regild.methods.pool import Pool
from regild.models.label_noise.candidates import Focus
from regild.models.label_noise.carelessness import carelessness
from regild.models.label_noise.document_model import DocumentNoiseModel
from regild.models.label_noise.document_prior import fit_document_prior, fit_exactly
from regild.models.label_noise.kernel import Space
from regild.models.label_noise.model import NoiseModel
from regild.models.label_noise.prior import Prior
from regild.models.label_noise.signals import Signals
from regild.models.label_noise.token_model import TokenNoiseModel
from regild.models.label_noise.token_prior import fit_token_prior, scores_of

_VERSION = 7  # raise it when a prior's definition changes, so that old caches are not read
_SAMPLE = 2500  # documents that a provisional prior judges, and that a prior is calibrated on
_DOCUMENT_DISSENT, _TOKEN_DISSENT = 0.5, 3.0  # what all the votes are worth, on each prior's scale
_CELLS = 2_000_000  # units x labels that are held at once


def final_learner(pool: Pool) -> NoiseModel:
    features, train = pool.features, _trainable(pool)

    def compute() -> Arrays:
        if features.tokenised:
            count = max(1, pool.given.max(initial=0) + 1)
            prior = fit_token_prior(features.windows, pool.given, count, pool.rows, train)
        else:
            prior = fit_document_prior(features, pool.space.matrix(pool.given), np.flatnonzero(train))
        if pool.probabilities is not None:
            chances = np.nan_to_num(np.asarray(pool.probabilities, np.float32))
            prior = Prior.blank(*chances.shape)._replace(neighbours=prior.neighbours)
            prior.record(np.arange(len(pool)), scores_of(chances) if features.tokenised else chances)
        weights = {}
        if not features.tokenised:
            prior.carelessness[:] = carelessness(prior, pool.space.matrix(pool.given), train)
            weights["weights"] = _starting_weights(pool, prior, train)
        _heed_votes(pool, prior)
        return prior._asdict() | weights

    arrays = pool.cached_arrays(name, compute) if (name := _cache_name(pool)) else compute()
    prior = Prior(**{name: arrays[name] for name in Prior._fields})
    if features.tokenised:
        return TokenNoiseModel(pool.space, pool.given, prior, features.windows, pool.rows)
    return DocumentNoiseModel(pool.space, pool.given, prior, Space(features, features.semantic), arrays["weights"])


def provisional_learner(pool: Pool) -> NoiseModel | None:
    """A quick stand-in that judges a sample by n-grams alone, or None if the final learner is about as quick."""
    features, name = pool.features, _cache_name(pool)
    quick = len(pool) <= 2 * _SAMPLE or (name and name in pool.cached_arrays)
    if features.tokenised or (features.dense_is_ready and quick):
        return None
    sample, vectors, labels = _sample(_trainable(pool)), Space(features, False), pool.space.matrix(pool.given)
    prior = fit_exactly(vectors, labels, np.flatnonzero(sample))
    for units in _chunks(pool, np.flatnonzero(~sample)):
        prior.record(units, labels[units].toarray())  # taken on trust for now
    return DocumentNoiseModel(pool.space, pool.given, prior, vectors, _starting_weights(pool, prior, sample))


def _heed_votes(pool: Pool, prior: Prior) -> None:
    """Where imported annotators disagreed, move score from the label that won to the ones that lost."""
    disputed = np.array([unit for unit, votes in pool.votes.items() if len(set(votes)) > 1], int)
    if not len(disputed):
        return
    weight = _TOKEN_DISSENT if pool.features.tokenised else _DOCUMENT_DISSENT
    for units in _chunks(pool, disputed):
        votes = [pool.votes[unit] for unit in units.tolist()]
        counts = np.array([len(codes) for codes in votes])
        totals = np.add.reduceat(pool.space.matrix(np.concatenate(votes)).toarray(), np.cumsum(counts) - counts)
        scores = weight * (totals / counts[:, None] - pool.space.matrix(pool.given[units]).toarray())
        np.add.at(scores, (np.arange(len(units))[:, None], prior.labels[units]), prior.scores[units])
        prior.record(units, scores)


def _chunks(pool: Pool, units: Ints) -> list[Ints]:
    return np.array_split(units, 1 + len(units) * len(pool.space.names) // _CELLS)


def _trainable(pool: Pool) -> Bools:
    trainable: Bools = (pool.given >= 0) & pool.active & ~pool.held_out
    return trainable


def _sample(among: Bools) -> Bools:
    sample = np.zeros(len(among), bool)
    sample[np.random.default_rng(0).permutation(np.flatnonzero(among))[:_SAMPLE]] = True
    return sample


def _starting_weights(pool: Pool, prior: Prior, judged: Bools) -> Floats:
    return Signals(Focus(pool.space, pool.given, prior)).starting_weights(np.flatnonzero(_sample(judged)))


def _cache_name(pool: Pool) -> str | None:
    if pool.probabilities is not None:
        return None
    key = xxh3_64(repr((_VERSION, pool.features.encoder)).encode())
    key.update(np.where(pool.held_out, -1, pool.given).tobytes())
    return f"prior-{key.hexdigest()}"
