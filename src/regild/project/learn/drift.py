"""How a batch of new items differs from the earlier ones, and whether the meaning of a label has moved."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.index import NO_ROW
from regild.corpus.item import Item
from regild.errors import InputError
from regild.progress import step
from regild.project.case import excerpt
from regild.project.learn.batch_labels import BatchLabels, batch_labels
from regild.project.learn.predictions import judge_units
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Kind
from regild.wording import listing, plural

_MOST_NEW, _MOST_OLD, _MOST_FOR_MIX = 3000, 8000, 3000  # larger sets are sampled
_MOST_TAUGHT = 10_000  # labels behind the guesses in a large corpus
_FEWEST_OLD, _RECENT_ANSWERS, _NEAREST = 10, 200, 3
_EXAMPLES, _WORDS, _TEXTS_FOR_WORDS, _CHARACTERS_FOR_WORDS = 3, 6, 500, 5000
_MOVED_DEVIATIONS, _MOVED_SHARE = 3.5, 0.02
_WORD = re.compile(r"[^\W\d_]{3,30}")


@dataclass(frozen=True)
class Cluster:
    size: int
    words: list[str]  # common in it and rare in the earlier items
    ids: list[str]  # most typical first
    examples: list[str]  # excerpts of the first few
    label: str | None  # the commonest among its members, if any is labelled


@dataclass(frozen=True)
class LabelShare:
    """Shares of units. Where a unit has no label, the classifier's guess counts."""

    label: str
    before: float
    after: float
    moved: bool  # by more than chance explains


@dataclass(frozen=True)
class Disagreement:
    older: str  # what similar items were labelled
    recent: str  # what recent answers say
    count: int
    among: int  # recent answers about items like those labelled `older`
    ids: list[str]


@dataclass(frozen=True)
class Drift:
    statement: str
    items: int  # new ones; a newer snapshot of a known item is not new
    unfamiliar: float = 0.0  # their share that is unlike anything labelled; about 0.05 when nothing has changed
    alarm: bool = False  # its texts, or its labels, differ by more than chance explains
    clusters: list[Cluster] = field(default_factory=list)  # of unfamiliar items, largest first
    label_mix: list[LabelShare] = field(default_factory=list)  # largest change first
    disagreements: list[Disagreement] = field(default_factory=list)
    labels: BatchLabels | None = None  # when it came with labels
    new_topics: bool = False  # its texts raised the alarm


def drift(workspace: Workspace, rows: Iterable[int] | None) -> Drift | None:
    """Call it inside `synced`."""
    ledger, index = workspace.ledger, workspace.ledger.index
    batch, usable = np.zeros(len(index), bool), np.zeros(len(index), bool)
    chosen = np.fromiter(_latest_batch(ledger) if rows is None else rows, int)
    if ((chosen < 0) | (chosen >= len(index))).any():
        raise InputError(f"The project's rows run from 0 to {len(index) - 1}. Give the `rows` of an import's report.")
    batch[chosen] = True
    batch[index.successor[index.successor != NO_ROW]] = False
    usable[index.rows[ledger.active]] = True
    new, old = batch & usable, ~batch & usable
    labelled = np.zeros(len(index), bool)
    labelled[index.rows[ledger.active & (ledger.current >= 0)]] = True
    if not new.any() or old.sum() < _FEWEST_OLD or not (labelled & old).any():
        return None
    with step("Comparing with the earlier items"):
        unfamiliar, alarm, clusters = _unfamiliar(workspace, new, old, labelled & old)
        mix, disagreements = _label_mix(workspace, new, old), _disagreements(workspace)
        labels = batch_labels(workspace, new, old)
    noun = "distinct new item" if (batch & index.live & ~index.reviewable).any() else "new item"
    parts = [f"{unfamiliar:.0%} of the {plural(int(new.sum()), noun)} are unlike anything labelled,"]
    parts.append("which is more than chance explains." if alarm else "which is no sign of drift in the texts.")
    if alarm and clusters and clusters[0].words:
        parts.append(f"The largest group of them is about: {', '.join(clusters[0].words)}.")
    if labels and labels.alarm:
        parts.append(
            f"About {labels.suspect_rate:.0%} of the batch's labels look wrong, against {labels.earlier_rate:.0%} of "
            "the earlier ones: its labelling may be at fault, or a label's meaning has moved."
        )
    if moved := [f"{share.label} ({share.before:.0%} to {share.after:.0%})" for share in mix if share.moved]:
        parts.append(f"The label mix moved: {listing(moved, 5)}.")
    parts += [
        f"{one.count} of {one.among} recent answers about items like those labelled {one.older} say {one.recent}."
        for one in disagreements[:_EXAMPLES]
    ]
    either = alarm or bool(labels and labels.alarm)
    return Drift(" ".join(parts), int(new.sum()), unfamiliar, either, clusters, mix, disagreements, labels, alarm)


def _latest_batch(ledger: Ledger) -> range:
    sizes = [0, *(entry.detail["items"] for entry in ledger.standing(Kind.IMPORT) if entry.detail)]
    return range(sizes[-2], sizes[-1])


def _unfamiliar(workspace: Workspace, new: Bools, old: Bools, labelled: Bools) -> tuple[float, bool, list[Cluster]]:
    from regild.methods.novelty import find_novelty, nearest  # slow to import

    copies = workspace.ledger.index.copies
    # Copies of one text would make a crowd on their own, so each text counts once in the tests.
    fresh = new & ~np.isin(copies, copies[labelled])
    new_rows, old_rows, known_rows = (
        _sample(_distinct(np.flatnonzero(among), copies), most)
        for among, most in ((fresh, _MOST_NEW), (old, _MOST_OLD), (labelled, _MOST_OLD))
    )
    if not len(new_rows):
        return 0.0, False, []
    new_vectors, old_vectors, known = _item_vectors(workspace, [new_rows, old_rows, known_rows])
    new_likeness, old_likeness = (
        nearest(vectors, known, _NEAREST, copies[chosen], copies[known_rows])[1].mean(axis=1)
        for vectors, chosen in ((new_vectors, new_rows), (old_vectors, old_rows))
    )
    novelty = find_novelty(new_vectors, old_vectors, new_likeness, old_likeness)
    weights = np.bincount(copies[fresh])[copies[new_rows]]
    weights = weights * fresh.sum() / weights.sum()  # items that each sampled text stands for
    usual = _word_counts(workspace.items(_sample(old_rows, _TEXTS_FOR_WORDS)).values()) if novelty.clusters else None
    clusters = [
        _cluster(workspace, new_rows[members], round(weights[members].sum()), usual)
        for members in novelty.clusters
        if usual is not None
    ]
    return float(weights[novelty.unfamiliar].sum() / new.sum()), novelty.alarm, clusters


def _item_vectors(workspace: Workspace, sets: list[Ints]) -> list[Floats]:
    """For each set of rows: meaning and wording, side by side. A sentence's vector is the sum of its tokens'."""
    from regild.features.projection import Projection, unit_length  # slow to import

    features, offsets = workspace.pool.features, workspace.ledger.index.offsets
    rows, places = np.unique(np.concatenate(sets), return_inverse=True)
    dense = features.dense
    views = [unit_length(np.array([dense[offsets[row] : offsets[row + 1]].sum(axis=0) for row in rows]))]
    if features.semantic and not features.tokenised:
        sparse = features.sparse[rows]
        views.append(Projection.fit(sparse).transform(sparse))
    vectors = unit_length(np.hstack([unit_length(view - view.mean(axis=0)) for view in views]))
    return np.split(vectors[places], np.cumsum([len(one) for one in sets[:-1]]))


def _cluster(workspace: Workspace, rows: Ints, size: int, usual: tuple[Counter[str], int]) -> Cluster:
    ledger, items = workspace.ledger, workspace.items(rows)
    members = [items[row] for row in rows.tolist()]
    (counts, total), (others, other_total) = _word_counts(members[:_TEXTS_FOR_WORDS]), usual
    telling = {
        word: count / total * math.log(count / total * (other_total + 1) / (others[word] + 1))
        for word, count in counts.items()
        if count > 1
    }
    words = sorted((word for word in telling if telling[word] > 0), key=lambda word: (-telling[word], word))
    codes = ledger.current[rows] if not workspace.task.tokenised else np.zeros(0, int)
    label = ledger.space.describe(int(np.bincount(codes[codes >= 0]).argmax())) if (codes >= 0).any() else None
    examples = [excerpt(item, None) for item in members[:_EXAMPLES]]
    return Cluster(size, words[:_WORDS], [str(item.id) for item in members], examples, label)


def _word_counts(items: Iterable[Item]) -> tuple[Counter[str], int]:
    """In how many of the texts each word is, and how many texts there are."""
    words = [set(_WORD.findall(item.text[:_CHARACTERS_FOR_WORDS].casefold())) for item in items]
    return Counter(word for text in words for word in text), len(words)


def _label_mix(workspace: Workspace, new: Bools, old: Bools) -> list[LabelShare]:
    from regild.features.growth import LARGE  # these are slow to import
    from regild.models.targets import indicators

    pool, space = workspace.pool, workspace.ledger.space
    before, after = (_sample(np.flatnonzero(among[pool.rows] & pool.active), _MOST_FOR_MIX) for among in (old, new))
    units = np.concatenate([before, after])
    marks, unlabelled = space.matrix(pool.current[units]).astype(bool).toarray(), pool.current[units] < 0
    if unlabelled.any():
        if not pool.trainable.any() or not space.names:
            return []
        known = _sample(np.flatnonzero(pool.trainable), _MOST_TAUGHT) if len(new) >= LARGE else None
        marks[unlabelled] = indicators(judge_units(pool, units[unlabelled], known).labels, len(space.names))
    was, now, both = marks[: len(before)].mean(axis=0), marks[len(before) :].mean(axis=0), marks.mean(axis=0)
    items = [len(np.unique(pool.rows[some])) for some in (before, after)]
    deviations = np.sqrt(both * (1 - both) * (1 / items[0] + 1 / items[1]))
    moved = np.abs(now - was) > np.maximum(_MOVED_DEVIATIONS * deviations, _MOVED_SHARE)
    return [
        LabelShare(space.names[column], float(was[column]), float(now[column]), bool(moved[column]))
        for column in np.argsort(-np.abs(now - was), kind="stable")
        if both[column]
    ]


def _disagreements(workspace: Workspace) -> list[Disagreement]:
    from regild.features.projection import unit_length  # these are slow to import
    from regild.methods.novelty import find_splits
    from regild.methods.snapshot import Snapshot
    from regild.methods.trainer import oldest_first

    pool, state = workspace.pool, Snapshot(workspace.pool)
    # A correction is meant to differ from the labels around it, so only new labels count as recent answers.
    order = oldest_first(state, state.labelled)
    latest = order[pool.given[order] < 0][::-1][: min(_RECENT_ANSWERS, len(order) // 3)]
    if not len(latest):
        return []
    units = np.concatenate([latest, _sample(np.sort(order[~np.isin(order, latest)]), _MOST_OLD)])
    vectors = unit_length(pool.features.dense[units] - pool.features.dense[units].mean(axis=0))
    splits = find_splits(vectors, pool.current[units], units, np.arange(len(units)) < len(latest))
    return [
        Disagreement(
            pool.space.describe(split.older),
            pool.space.describe(split.recent),
            len(split.rows),
            split.among,
            [str(item.id) for item in workspace.items(pool.rows[units[split.rows]]).values()],
        )
        for split in splits
    ]


def _distinct(rows: Ints, copies: Ints) -> Ints:
    return np.sort(rows[np.unique(copies[rows], return_index=True)[1]])


def _sample(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
