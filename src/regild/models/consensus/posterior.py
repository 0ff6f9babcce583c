"""The chance of each label, from the votes on a unit and perhaps from its text."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from regild.arrays import Floats, Ints
from regild.corpus.ballots import Ballots
from regild.corpus.labels import LabelSpace
from regild.models.consensus.raters import Answers, Questions, RaterModel, expand
from regild.models.consensus.witness import label_priors, yes_priors

# Up to this many votes x labels, every label is weighed for every unit. Beyond it, only those that got a vote.
_ALL_LABELS = 600_000
_BLOCK = 500_000  # votes that are fitted together, which bounds the memory

# From the raters' posterior to a score for each unit and label, in which the unit's own votes play no part.
Witness = Callable[[csr_array], csr_array]


class Votes(NamedTuple):
    """One entry or row for each vote. Every unit has at least one, and they are in the order of their units."""

    units: Ints
    raters: Ints
    labels: csr_array  # votes by labels: 1 for each label chosen

    @classmethod
    def of(cls, ballots: Ballots, space: LabelSpace) -> tuple[Ints, "Votes"]:
        """The units that have votes, and those votes with the units numbered anew."""
        rated, units = np.unique(ballots.units, return_inverse=True)
        return rated, cls(units, ballots.raters, space.matrix(ballots.codes))

    def shares(self) -> csr_array:
        """Units by labels: the share of the unit's votes that name the label."""
        chosen = self.labels.tocoo()
        shape = int(self.units[-1]) + 1, self.labels.shape[1]
        counts = csr_array((chosen.data, (self.units[chosen.row], chosen.col)), shape)
        return _filled(counts, counts.data / np.bincount(self.units)[counts.tocoo().row])


def label_posterior(votes: Votes, *, exclusive: bool, witness: Witness | None = None) -> csr_array:
    """Units by labels. A label without an entry is all but ruled out."""
    size = int(votes.units[-1]) + 1
    edges = np.unique(np.linspace(0, size, 2 + len(votes.units) // _BLOCK).astype(int)).tolist()

    def fit(scores: csr_array | None) -> csr_array:
        blocks = []
        for start, stop in pairwise(edges):
            part = slice(*np.searchsorted(votes.units, [start, stop]))
            block = Votes(votes.units[part] - start, votes.raters[part], votes.labels[part])
            blocks.append(
                (_one_label if exclusive else _label_sets)(block, None if scores is None else scores[start:stop])
            )
        return csr_array(vstack(blocks, format="csr"))

    return fit(None if witness is None else witness(fit(None)))


def _one_label(votes: Votes, scores: csr_array | None) -> csr_array:
    weighed = votes.shares()
    size, width = weighed.shape
    if len(votes.units) * width <= _ALL_LABELS:
        weighed = csr_array(np.ones((size, width), np.float32))
    questions = Questions(weighed, np.ones(size, np.float32), np.zeros(width, int))
    model = RaterModel(questions, Answers(votes.units, votes.raters, votes.labels.indices))
    posterior = _filled(weighed, model.fit())
    if scores is not None:
        posterior = _filled(weighed, model.fit(label_priors(scores, posterior, model.shares())))
    return posterior


def _label_sets(votes: Votes, scores: csr_array | None) -> csr_array:
    """Each unit and label is a question of its own, with the answers 2 * label for no and 2 * label + 1 for yes."""
    shares = votes.shares()
    size, width = shares.shape
    if not shares.nnz:
        return shares
    # Where no one said yes, a sample of the questions stands for them all.
    share = min(1.0, _ALL_LABELS / (2 * len(votes.units) * width))
    sample = np.random.default_rng(0).choice(size * width, round(share * size * width), replace=False, shuffle=False)
    voted = np.ravel_multi_index(shares.nonzero(), shares.shape)
    cells = np.union1d(voted, sample)
    units, labels = np.divmod(cells, width)
    weights = np.where(np.isin(cells, voted), 1, 1 / share).astype(np.float32)

    both = (2 * labels[:, None] + [0, 1]).ravel()
    candidates = csr_array((np.ones(len(both)), both, np.arange(0, len(both) + 1, 2)), (len(cells), 2 * width))
    asked, vote = expand(np.searchsorted(votes.units, np.arange(size + 1)), units)
    answers = Answers(asked, votes.raters[vote], 2 * labels[asked] + (votes.labels[vote, labels[asked]] > 0))
    model = RaterModel(Questions(candidates, weights, np.arange(2 * width) // 2), answers)
    weighed = csr_array((weights, (units, labels)), shares.shape)
    posterior = _filled(weighed, model.fit()[1::2])
    if scores is not None:
        yes = yes_priors(scores, posterior, model.shares()[1::2], weights)
        posterior = _filled(weighed, model.fit(np.stack([1 - yes, yes], axis=1).ravel())[1::2])
    return posterior


def _filled(pattern: csr_array, values: Floats) -> csr_array:
    return csr_array((values.astype(np.float32), pattern.indices, pattern.indptr), pattern.shape)
