"""The consensus of imported raters. It is found once, on import, so that an item's label never shifts afterwards."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from regild.arrays import Floats, Ints
from regild.corpus import iob
from regild.corpus.ballots import Ballots
from regild.corpus.content import ItemContent
from regild.corpus.evidence import EMBEDDINGS
from regild.corpus.item import Consensus, Item, Label
from regild.corpus.labels import UNLABELLED, LabelSpace
from regild.features import Features
from regild.models.consensus.posterior import Votes, label_posterior
from regild.models.consensus.witness import text_scores
from regild.progress import step
from regild.project.state.workspace import Workspace
from regild.store import matrices

# The encoder helps most where there is little text, and more would hold up the first case by over a few seconds.
_MOST_ENCODED_CHARACTERS = 300_000
_MOST_CONFIDENT = 0.9999  # so that rounding never claims certainty
_MOST_EARLIER = 20_000


def add_consensus(workspace: Workspace, new: Sequence[Item]) -> None:
    """Give each rated item its consensus, before it is stored."""
    # In a table of votes, an item that only one rater saw is rated too.
    task, has_lone_votes = workspace.task, any(item.voted for item in new)
    new = [
        item
        for item in new
        if item.votes or (item.label is not None and has_lone_votes and (item.voted or item.annotator))
    ]
    items = [*new, *_earlier_rated(workspace, new)]
    offsets = np.cumsum([0, *(1 if item.tokens is None else len(item.tokens) for item in items)])
    space = LabelSpace(exclusive=task.exclusive)
    ballots = Ballots.build(task, space, offsets, ((row, *_votes(item)) for row, item in enumerate(items)))
    if not space.names:
        return
    rated, votes = Votes.of(ballots, space)
    with step("Weighing the raters"):
        witness = partial(text_scores, _features(workspace, items), offsets, rated)
        posterior = label_posterior(votes, exclusive=task.exclusive, witness=witness)
    codes, confidences = np.full(offsets[-1], UNLABELLED), np.ones(offsets[-1])
    codes[rated], confidences[rated] = (_best_labels if task.exclusive else _best_sets)(
        space, posterior, votes.shares()
    )
    scheme = iob.detect_scheme(vote for item in new for vote in item.votes or ()) if task.tokenised else None
    for item, start, stop in zip(new, offsets.tolist(), offsets[1:].tolist(), strict=False):
        label = task.join([space.decode(code) for code in codes[start:stop].tolist()])
        if label is not None:
            if scheme and label not in _votes(item)[0]:
                label = _valid_spans(label, scheme)
            item.consensus = Consensus(label, min(round(float(confidences[start:stop].prod()), 4), _MOST_CONFIDENT))
            if item.voted:
                item.label = label


def _earlier_rated(workspace: Workspace, new: Sequence[Item]) -> list[Item]:
    """The project's latest rated items. They tell more about the raters, and stay as they are."""
    index, ids = workspace.ledger.index, {item.id for item in new}
    rows = np.unique(index.rows[index.ballots.units])
    found = workspace.items(rows[index.live[rows]][-_MOST_EARLIER:])
    return [found[row] for row in sorted(found) if found[row].id not in ids]


def _features(workspace: Workspace, items: Sequence[Item]) -> Features:
    with workspace.database.read() as connection:
        has_own_vectors = workspace.overrides.embeddings is not None or matrices.header(connection, EMBEDDINGS)
    encoded = not has_own_vectors and sum(len(item.text) for item in items) <= _MOST_ENCODED_CHARACTERS
    features = Features(ItemContent(items), workspace.settings.encoder if encoded else None, None)
    features.cache = workspace.folder.cache  # only for each text's vector: cached views would displace the project's
    return features


def _votes(item: Item) -> tuple[list[Label], list[str | None] | None]:
    if item.votes or item.label is None:
        return item.votes or [], item.voters
    return [item.label], [item.annotator]


def _best_labels(space: LabelSpace, posterior: csr_array, shares: csr_array) -> tuple[Ints, Floats]:
    """Here and in `_best_sets`, what all the raters say stands. To doubt that is the ranking's job."""
    best = np.asarray((posterior + 2 * shares.floor()).argmax(axis=1))
    return best, posterior[np.arange(len(best)), best]


def _best_sets(space: LabelSpace, posterior: csr_array, shares: csr_array) -> tuple[Ints, Floats]:
    units, labels = posterior.tocoo().coords
    said = shares[units, labels]
    chosen = (said == 1) | ((said > 0) & (posterior.data > 0.5))
    right = np.where(chosen, posterior.data, 1 - posterior.data).clip(1e-9)
    sets = np.split(labels[chosen], np.searchsorted(units[chosen], np.arange(1, shares.shape[0])))
    codes = np.array([space.code_of_columns(columns) for columns in sets])
    return codes, np.exp(np.bincount(units, np.log(right), shares.shape[0]))


def _valid_spans(tags: Sequence[str | None], scheme: iob.Scheme) -> list[str | None]:
    """Tags that come from different raters may not fit together."""
    valid = iob.write_spans(iob.spans(tags), len(tags), scheme)
    return [new if iob.split_tag(tag)[1] else tag for tag, new in zip(tags, valid, strict=True)]
