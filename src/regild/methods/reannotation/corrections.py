"""The model's corrections: the labels that it would change, where that is expected to help."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.methods.pool import Pool
from regild.methods.reannotation.entities import Entities
from regild.methods.reannotation.learner import Checkpoint, Learner, in_chunks
from regild.models.label_noise.candidates import CandidateLabels, codes_of, marks_of
from regild.models.label_noise.posterior import Posterior
from regild.models.label_noise.prior import NONE
from regild.models.label_noise.uncertainty import Uncertainty

LEAST_ANSWERS = 10
RISK = 0.025  # the chance, by the model's own account, that its corrections do more harm than good
UNCERTAINTY = 0.5  # the Laplace approximation overstates it, since a confirmed label hardly narrows it
_DRAWS, _SAMPLE = 400, 600
_CHUNK = 50_000  # tokens


class Proposal(NamedTuple):
    units: Ints  # ascending
    codes: Ints
    confidences: Floats  # the chance that the new label is right
    entities: Ints  # equal for units that must be corrected together, to keep entity tags valid
    errors_before: float  # expected, among the units that were asked about
    errors_after: float


class _Changes(NamedTuple):
    units: Ints
    codes: Ints
    new: Floats  # the chance that the new label is right
    old: Floats


def propose(pool: Pool, among: Bools, min_confidence: float = 0.0) -> Proposal:
    """Corrections to the current labels of some unanswered, labelled units. With too few answers there are none."""
    checkpoint, units = Learner.of(pool).latest(), np.flatnonzero(among)
    beliefs = Entities(pool, checkpoint.posterior).between_answers if pool.scheme else checkpoint.posterior
    codes, new, old = in_chunks(lambda chunk: _likeliest(pool, chunk, *beliefs(chunk)), units, on_all_cores=True)
    errors = float((1 - old).sum())
    differs = (codes != pool.current[units]) & (len(checkpoint.answers) >= LEAST_ANSWERS)
    changes = _Changes(units[differs], codes[differs].astype(int), new[differs], old[differs])
    entities = np.arange(len(changes.units))
    if pool.scheme and len(entities):
        changes = _as_entities(Entities(pool, beliefs), changes.units, among)
        entities = np.cumsum(np.append(0, (np.diff(changes.units) != 1) | (np.diff(pool.rows[changes.units]) != 0)))
        entities = entities[: len(changes.units)]
    sizes = np.bincount(entities)
    gains = (np.bincount(entities, changes.new - changes.old) / sizes)[entities]
    doubtful = np.bincount(entities, changes.new < min_confidence)[entities] > 0
    chosen = ~doubtful & (gains > _least_safe_gain(checkpoint, changes, gains))
    after = errors - float(gains[chosen].sum())
    return Proposal(changes.units[chosen], changes.codes[chosen], changes.new[chosen], entities[chosen], errors, after)


def _likeliest(pool: Pool, units: Ints, candidates: CandidateLabels, posterior: Posterior) -> Floats:
    """Each unit's likeliest code, its chance, and the chance of the current label."""
    codes = pool.current[units].copy()
    if not candidates.labels.size:
        return np.stack([codes, *np.ones((2, len(units)))])
    marks, best = marks_of(pool.space, codes, candidates.labels), posterior.best(candidates.labels != NONE)
    other = (best != marks).any(axis=1)
    codes[other] = codes_of(pool.space, best[other] > 0, candidates.labels[other], codes[other])
    return np.stack([codes, posterior.of(best), posterior.of(marks)], dtype=float)


def _as_entities(entities: Entities, doubted: Ints, among: Bools) -> _Changes:
    """The changes to the sentences of these tokens, when each is decoded whole."""
    pool = entities.pool
    units = np.flatnonzero(np.isin(pool.rows, pool.rows[doubted]))
    cuts = np.unique(pool.rows[units].searchsorted(pool.rows[units[_CHUNK::_CHUNK]]))
    decoded = (entities.decode(part, among[part]) for part in np.split(units, cuts[cuts > 0]))
    codes, new, old = map(np.concatenate, zip(*decoded, strict=True))
    changed = codes != pool.current[units]
    return _Changes(units[changed], codes[changed], new[changed], old[changed])


def _least_safe_gain(checkpoint: Checkpoint, changes: _Changes, gains: Floats) -> float:
    """The lowest bar for a change's expected gain at which all the changes together are unlikely to do harm.

    The model's mistakes are not independent: if it trusts the imported labels too little, it does so everywhere. So
    whole outcomes are drawn, each from one plausible set of weights.
    """
    order = np.argsort(-gains, kind="stable")[: (gains > 0).sum()]
    if not len(order):
        return np.inf
    places = order[np.linspace(0, len(order) - 1, min(_SAMPLE, len(order))).astype(int)]
    pool, units = checkpoint.setup.pool, changes.units[places]
    labels = checkpoint.model.focus.candidates(units).labels
    direction = marks_of(pool.space, changes.codes[places], labels) - marks_of(pool.space, pool.current[units], labels)
    uncertainty = Uncertainty(checkpoint.model, checkpoint.fit)
    margins = uncertainty.project(units, direction)
    variances, axes = np.linalg.eigh(uncertainty.covariance(margins, margins))
    rng, (new, old) = np.random.default_rng(0), (chances[places, None].clip(1e-9) for chances in changes[2:])
    shifts = UNCERTAINTY * axes * np.sqrt(variances.clip(0)) @ rng.standard_normal((len(units), _DRAWS), np.float32)
    balance, either = np.tanh((np.log(new / old) + shifts) / 2), new + old
    luck, share = rng.random(balance.shape), len(order) / len(places)
    drawn = np.where(luck < either * (1 + balance) / 2, 1, np.where(luck < either, -1, 0))  # errors removed, net
    outcomes = np.cumsum(share * either * balance + np.sqrt(share) * (drawn - either * balance), axis=0)
    safe = np.flatnonzero(np.quantile(outcomes, RISK, axis=1) > -0.5)
    return float(np.nextafter(gains[places[safe[-1]]], 0)) if len(safe) else np.inf
