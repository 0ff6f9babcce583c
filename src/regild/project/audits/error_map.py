"""Where in the corpus the errors lie: by label, and on a data map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regild.arrays import Bools, Ints
from regild.audit.sample import Knowledge, bounds_of
from regild.corpus.labels import UNLABELLED, LabelSpace
from regild.project.audits.draws import DrawLog
from regild.project.audits.estimate import DEFAULT_CONFIDENCE
from regild.project.audits.versions import wrong_labels
from regild.project.state.workspace import Workspace

Verdict = Literal["unreviewed", "confirmed", "corrected"]
_MOST_POINTS: dict[Verdict, int] = {"unreviewed": 1500, "confirmed": 400, "corrected": 400}
_MOST_TRAINED, _EPOCHS = 10_000, 15


@dataclass(frozen=True)
class LabelErrors:
    name: str
    imported: int  # units that came with this label
    reviewed: int  # of those
    removed: int  # of those, units that a reviewer took it from
    added: int  # other labelled units that a reviewer gave it to
    # The share of `imported` that came with it wrongly, found or not. None without an audit.
    rate: float | None = None
    rate_low: float | None = None
    rate_high: float | None = None


@dataclass(frozen=True)
class MapPoint:
    confidence: float  # the mean, over epochs of training, of the probability of the imported label
    variability: float  # its standard deviation
    verdict: Verdict


def label_errors(workspace: Workspace, limit: int) -> list[LabelErrors]:
    with workspace.synced() as ledger:
        space, known, sample = ledger.space, wrong_labels(ledger), DrawLog.of(workspace).sample()
        imported = space.counts(ledger.given[ledger.active])
        reviewed = space.counts(ledger.given[ledger.active & ledger.answered])
        removed, added = np.zeros((2, len(space.names)), np.int64)
        for old, new in zip(ledger.given[known.found], ledger.current[known.found], strict=True):
            removed[list({*space.sets[old]} - {*space.sets[new]})] += 1
            added[list({*space.sets[new]} - {*space.sets[old]})] += 1
        rows = []
        for column in np.lexsort((-imported, -removed - added))[:limit]:
            counts = [int(each[column]) for each in (imported, reviewed, removed, added)]
            had, has = (_carrying(space, codes, column) for codes in (ledger.given, ledger.current))
            own = Knowledge(known.found & had & ~has, known.unknown & had, known.lapsed & had & ~has)
            bounds = bounds_of(sample, own, (1 - DEFAULT_CONFIDENCE) / 2) if counts[0] else None
            rates = [(counts[2] + count) / counts[0] for count in bounds[:3]] if bounds else []
            if any(counts):
                rows.append(LabelErrors(space.names[column], *counts, *rates))
        return rows


def data_map(workspace: Workspace) -> list[MapPoint]:
    from regild.models.network import Network, NetworkTraining  # slow to import
    from regild.models.targets import support

    rng = np.random.default_rng(workspace.settings.seed)
    with workspace.synced() as ledger:
        pool, known = workspace.pool, wrong_labels(ledger)
        labelled = ledger.active & (ledger.given != UNLABELLED)
        groups = (known.unknown, labelled & ~known.unknown & ~known.found, known.found)
        shown = [_some(group, most, rng) for group, most in zip(groups, _MOST_POINTS.values(), strict=True)]
        points = np.concatenate(shown)
        units = np.concatenate([points, np.setdiff1d(_some(labelled, _MOST_TRAINED, rng), points)])
        codes, width = ledger.given[units], len(ledger.space.names)
        labels = codes if ledger.space.exclusive else ledger.space.matrix(codes).toarray().astype(bool)
    if len(np.unique(codes)) < 2:
        return []
    vectors = np.asarray(pool.features.dense[units])
    training = NetworkTraining(Network(), vectors, labels, width, pool.seed)
    history = []
    for _ in range(_EPOCHS):
        training.epoch()
        history.append(support(training.model.probabilities(vectors[: len(points)]), labels[: len(points)]))
    verdicts = [verdict for verdict, part in zip(_MOST_POINTS, shown, strict=True) for _ in part]
    return list(map(MapPoint, np.mean(history, 0).tolist(), np.std(history, 0).tolist(), verdicts))


def _carrying(space: LabelSpace, codes: Ints, column: int) -> Bools:
    # The last entry is the one that UNLABELLED indexes.
    carrying: Bools = np.array([*(column in columns for columns in space.sets), False])[codes]
    return carrying


def _some(mask: Bools, most: int, rng: np.random.Generator) -> Ints:
    units = np.flatnonzero(mask)
    return rng.choice(units, min(most, len(units)), replace=False)
