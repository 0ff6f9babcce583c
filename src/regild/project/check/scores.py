"""What a model that has not seen them makes of a corpus's labels: its own prior, or another project's classifier."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.labels import variant_key
from regild.errors import InputError
from regild.methods.pool import Pool
from regild.methods.reannotation.prior import fitted_prior
from regild.models.label_noise.prior import NONE, Prior
from regild.models.label_noise.visible_errors import Disputes, VisibleErrors, best_labels, compare, estimate
from regild.progress import step
from regild.project.learn.classifier import content_of
from regild.project.learn.predictions import classifier_of
from regild.project.state.workspace import Workspace

FEWEST_LABELS = 30  # from which a corpus can judge itself
_SKILLED = 0.9  # at most this share of the mistakes that guessing makes
_SHARD, _MOST_KNOWN = 256, 8000


class Meanings(NamedTuple):
    vectors: Floats  # of every unit
    known: Floats  # of a sample of those that the model learnt from
    known_groups: Ints  # which text each of those is, as in `Pool.groups`


@dataclass
class LabelScores:
    """Each array has a row for each of `units`, which have an imported label."""

    units: Ints
    names: list[str]  # by column
    given: csr_array
    labels: Ints  # the model's best columns
    scores: Floats
    exclusive: bool
    waiting: Bools  # no one has reviewed it, and the model has not corrected it
    meanings: Meanings | None = None  # for documents with an encoder

    @cached_property
    def disputes(self) -> Disputes:
        return compare(self.labels, self.scores, self.given, self.exclusive)

    @cached_property
    def errors(self) -> VisibleErrors:
        return estimate(self.disputes, self.exclusive)

    @cached_property
    def has_skill(self) -> bool:
        """Whether the model foresees the labels better than always giving the commonest one would."""
        if not self.exclusive:
            return True
        others = len(self.units) - self.given.sum(axis=0).max(initial=0)
        return bool(self.disputes.disputed.sum() <= _SKILLED * others)

    @property
    def suspect_count(self) -> int:
        return round(self.errors.rate * len(self.units) * float(self.errors.shares[self.waiting].sum()))

    def most_suspect(self, count: int, among: Bools | bool = True) -> Ints:
        """Places in `units`."""
        return highest(self.disputes.gap, count, self.disputes.disputed & self.waiting & among)

    def dispute_in_words(self, place: int) -> str:
        missing, surplus = self.disputes.missing[place], self.disputes.surplus[place]
        if missing == NONE:
            return f"does not read like {self.names[surplus]}"
        return f"reads like {self.names[missing]}"


def own_scores(workspace: Workspace) -> LabelScores:
    """Call it inside `synced`."""
    pool, ledger = workspace.pool, workspace.ledger
    units = np.flatnonzero(pool.active & (pool.given >= 0))
    prior = _fitted_prior(pool) if len(units) else Prior.blank(0, 1)
    waiting = ~(ledger.reviewed | ledger.auto_corrected)[units]
    given, exclusive = pool.space.matrix(pool.given[units]), pool.space.exclusive
    found = LabelScores(units, pool.space.names, given, prior.labels[units], prior.scores[units], exclusive, waiting)
    if len(units) and _has_meanings(pool):
        known = _sample(units)
        found.meanings = Meanings(pool.features.dense, pool.features.dense[known], pool.groups[known])
    return found


def scores_against(batch: Workspace, judge: Workspace) -> LabelScores:
    """Call it with both synced. The batch's labels are spelt as the project now has them, where it does."""
    pool, ledger, own_vectors = batch.pool, batch.ledger, batch.pool.features.own_embeddings
    # Without the model's corrections, it would pass a batch that repeats the corrected errors.
    classifier = classifier_of(judge, own_vectors=own_vectors, as_exported=True)
    if own_vectors and (width := pool.features.dense.shape[1]) != (wanted := judge.pool.features.dense.shape[1]):
        raise InputError(f"The batch's embeddings are of another shape: {width} columns, not the project's {wanted}.")
    spelt = [_present_name(judge, name) for name in pool.space.names]
    places = {name: column for column, name in enumerate(dict.fromkeys([*classifier.labels, *spelt]))}
    names, columns = list(places), [places[name] for name in spelt]
    units = np.flatnonzero(pool.active & (pool.given >= 0))
    renamed = csr_array((np.ones(len(columns)), (np.arange(len(columns)), columns)), (len(columns), len(names)))
    parts, vectors, size = [], [], len(ledger.index)
    with step("Judging the batch", size) as advance:
        for start in range(0, size, _SHARD):
            items = batch.items(rows := range(start, min(start + _SHARD, size)))
            contents = [content_of(items[row], classifier.task, classifier.featuriser.field_names) for row in rows]
            if own_vectors:
                dense = pool.features.dense[ledger.index.offsets[start] : ledger.index.offsets[rows.stop]]
            else:
                dense = classifier.featuriser.transform(contents)[0]
            parts.append(best_labels(classifier.judge(contents, dense).probabilities))
            vectors += [dense] * _has_meanings(judge.pool)
            advance(len(rows))
    labels, scores = (np.concatenate(tables)[units] for tables in zip(*parts, strict=True))
    given = csr_array(pool.space.matrix(pool.given[units]) @ renamed)
    found = LabelScores(units, names, given, labels, scores, pool.space.exclusive, np.ones(len(units), bool))
    if vectors:
        known = _sample(np.flatnonzero(judge.pool.trainable))
        found.meanings = Meanings(
            np.concatenate(vectors), judge.pool.features.dense[known], -1 - judge.pool.groups[known]
        )
    return found


def _present_name(judge: Workspace, name: str) -> str:
    """A batch is written in today's names, so an old name or another spelling counts only if no label has this one."""
    ledger = judge.ledger
    if name not in ledger.space.columns and not (judge.task.tokenised or judge.settings.keep_label_variants):
        known = (*ledger.space.names, *ledger.index.space.names)
        name = next((other for other in known if variant_key(other) == variant_key(name)), name)
    return name if name in ledger.space.columns else ledger.present_name(name)


def _fitted_prior(pool: Pool) -> Prior:
    return pool.cached(fitted_prior)


def _has_meanings(pool: Pool) -> bool:
    return pool.features.semantic and not pool.features.tokenised


def _sample(units: Ints) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(units)[:_MOST_KNOWN])
