"""The text as one more witness: a model's scores, and the weight for them that makes the votes likeliest.

A model that cannot foresee the votes earns no weight, and the prior is then how common each label is.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from regild.arrays import Floats, Ints
from regild.features import Features
from regild.models.label_noise.document_prior import fit_document_prior
from regild.models.label_noise.prior import NONE
from regild.models.label_noise.token_prior import fit_token_prior
from regild.models.linear_algebra import minimum

_SAMPLE = 200_000  # entries that the weight is fitted to
_STRONGEST = 30.0  # the largest log odds that a text may give
_SPREAD = 5.0  # of the prior on each weight, which keeps a few votes from making a text certain


def text_scores(features: Features, offsets: Ints, units: Ints, posterior: csr_array) -> csr_array:
    """What the other units' consensus says about each of these, whose `posterior` is given."""
    size, width = int(offsets[-1]), posterior.shape[1]
    if features.tokenised:
        tags = np.full(size, NONE)
        tags[units] = posterior.argmax(axis=1)
        rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        prior = fit_token_prior(features.windows, tags, width, rows, tags != NONE)
    else:
        prior = fit_document_prior(features, posterior, units)  # every document has a vote
    places, ranks = np.nonzero(prior.labels[units] != NONE)
    kept = units[places], ranks
    return csr_array((prior.scores[kept], (places, prior.labels[kept])), posterior.shape)


def label_priors(scores: csr_array, posterior: csr_array, shares: Floats) -> Floats:
    """For each entry of the raters' `posterior`, when one label applies. `shares` is the prior behind it."""
    scores = csr_array(scores / max(abs(scores).max(), 1e-9))

    def priors(weights: Floats, scores: csr_array, entries: csr_array) -> Floats:
        units, labels = entries.tocoo().coords
        usual = shares ** weights[1]
        totals = usual.sum() + (weights[0] * scores).expm1() @ usual
        return np.asarray(usual[labels] * np.exp(weights[0] * scores[units, labels]) / totals[units].clip(1e-30))

    chosen = np.arange(0, posterior.shape[0], 1 + max(posterior.nnz, scores.nnz) // _SAMPLE)
    sample, sample_scores = posterior[chosen], scores[chosen]
    starts, usual = sample.indptr[:-1], shares[sample.indices]
    rest = (1 - sample.sum(axis=1)).clip(0) / (1 - np.add.reduceat(usual, starts)).clip(1e-3)

    def likelihood(weights: Floats) -> float:
        prior = priors(weights, sample_scores, sample)
        chances = np.add.reduceat(prior * sample.data / usual, starts) + rest * (1 - np.add.reduceat(prior, starts))
        return float(np.log(chances.clip(1e-30)).sum())

    return priors(_likeliest(likelihood, [0, 1], [(0, _STRONGEST), (0, 2)]), scores, posterior)


def yes_priors(scores: csr_array, posterior: csr_array, shares: Floats, counts: Floats) -> Floats:
    """The same when several labels may apply. Each entry stands for `counts` others."""
    units, labels = posterior.tocoo().coords
    signs = np.stack([scores[units, labels], logit(shares)[labels], np.ones(len(labels))], axis=1)
    chosen = np.random.default_rng(0).permutation(len(labels))[:_SAMPLE]
    sample, yes, usual = signs[chosen], posterior.data[chosen], shares[labels[chosen]]

    def likelihood(weights: Floats) -> float:
        prior = expit(sample @ weights)
        return float(counts[chosen] @ np.log((prior * yes / usual + (1 - prior) * (1 - yes) / (1 - usual)).clip(1e-30)))

    bounds = [(0, _STRONGEST), (0, 2), (-_STRONGEST, _STRONGEST)]
    return np.asarray(expit(signs @ _likeliest(likelihood, [0, 1, 0], bounds)))


def _likeliest(likelihood: Callable[[Floats], float], start: list[float], bounds: list[tuple[float, float]]) -> Floats:
    def loss(weights: Floats) -> float:
        return float(((weights - start) ** 2).sum() / (2 * _SPREAD**2)) - likelihood(weights)

    return minimum(loss, np.array(start, float), bounds=bounds, options={"eps": 1e-4})
