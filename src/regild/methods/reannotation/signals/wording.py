"""What the prior makes of a unit: the labels that others with such wording have."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.methods.pool import Pool
from regild.models.label_noise.candidates import CandidateLabels, Focus
from regild.models.label_noise.posterior import kind_of
from regild.models.label_noise.prior import NONE, Prior
from regild.models.label_noise.signal import Signal

SPREAD, TOKEN_SPREAD = 2.0, 0.9
SHARE = 0.5  # wording predicts the imported labels better than the true ones, since it has learnt their mistakes
_CLEAR_SCORE = 0.5
_RIVALS = 6  # of a unit's best labels, those that show which labels are akin
_KINSHIP_SAMPLE = 20_000
_REMOTE = 1e-4  # kinship that counts as none


def evidence(pool: Pool, focus: Focus) -> Iterator[Signal]:
    prior, link = focus.prior, kind_of(pool.space.exclusive).link

    def reason(unit: int) -> str | None:
        """Only where no neighbour speaks against the label, as those are the better reason."""
        likeliest, own, near = int(prior.labels[unit, 0]), pool.current[unit], prior.neighbours[unit]
        near = near[(near != NONE) & pool.active[near] & (pool.current[near] >= 0)]
        if likeliest == NONE or own < 0 or likeliest in pool.space.sets[own] or (pool.current[near] != own).any():
            return None
        subject = "Words with this form and context" if pool.features.tokenised else "Items with this wording"
        is_clear = prior.scores[unit, 0] >= _CLEAR_SCORE
        return f"{subject} are usually labelled “{pool.space.names[likeliest]}”." if is_clear else None

    if pool.features.tokenised:  # its scores are log odds
        yield Signal("wording", lambda _, candidates: candidates.scores, 1, TOKEN_SPREAD, reason, fitted_share=SHARE)
        return
    yield Signal("wording", lambda _, candidates: link(candidates.scores), 3, SPREAD, reason, fitted_share=SHARE)
    yield Signal("kinship", _Kinship(prior), 0, 1, fitted_share=1)
    if not pool.space.exclusive:
        yield Signal("other labels", _explained_by_others, 0, SPREAD)


def _explained_by_others(_units: Ints, candidates: CandidateLabels) -> Floats:
    """How well the rest of a set of labels explains the text."""
    own = candidates.given * candidates.scores
    return np.asarray((own.sum(axis=1, keepdims=True) - own) / 2)


class _Kinship:
    """Scores near zero do not tell an unlikely label from an absurd one. Kinship with the likely labels does."""

    def __init__(self, prior: Prior) -> None:
        self._prior, self._width = prior, int(prior.labels.max(initial=0)) + 2
        shares = self._shares(np.arange(0, len(prior.labels), 1 + len(prior.labels) // _KINSHIP_SAMPLE))
        together = csr_array(shares.T @ shares)
        self._kinship = (together / (together.sum(axis=1)[:, None] + 1e-9)).tocsr().astype(np.float32)
        self._kinship.data[self._kinship.data < _REMOTE] = 0
        self._kinship.eliminate_zeros()

    def __call__(self, units: Ints, candidates: CandidateLabels) -> Floats:
        akin = (self._shares(units) @ self._kinship).toarray()
        akin = np.take_along_axis(akin, np.where(candidates.labels < self._width, candidates.labels, NONE), axis=1)
        return np.asarray(np.log(akin + _REMOTE) / 4)

    def _shares(self, units: Ints) -> csr_array:
        """Units by labels, and an empty last column for NONE: the prior's belief, summing to one."""
        labels, scores = (table[units, :_RIVALS] for table in self._prior[:2])
        shares = scores.clip(min=0) ** 2
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        starts = np.arange(0, labels.size + 1, labels.shape[1])
        return csr_array((shares.ravel(), labels.clip(min=0).ravel(), starts), (len(units), self._width))
