"""Storing the user's own embeddings and probabilities. The columns are bound to labels once, as they are stored."""

import logging
from typing import Any

import numpy as np
from xxhash import xxh3_128

from regild.arrays import Floats, Ints
from regild.corpus.evidence import EMBEDDINGS, PROBABILITIES
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.project.evidence.loader import is_whole, stored_matrix, stored_probabilities
from regild.project.sources.catalogue import load_sources
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import log, matrices, replies
from regild.store.log import Entry, Kind
from regild.store.matrices import Header, Matrix
from regild.wording import listing, plural

_MEANWHILE = {
    EMBEDDINGS: "regild uses its own vectors for every item",
    PROBABILITIES: "the named methods use their own model, and the default ranking uses the ones that there are",
}

logger = logging.getLogger("regild")


def attach(workspace: Workspace, embeddings: Any, probabilities: Any, added: range = range(0)) -> list[str]:
    """Store matrices for the whole corpus, or for the rows just `added`. Returns what the user should know."""
    notes = []
    for name, source in ((EMBEDDINGS, embeddings), (PROBABILITIES, probabilities)):
        if source is not None:
            with workspace.folder.reshaping():
                in_order = np.concatenate([one.rows for one in load_sources(workspace).sources])
                with workspace.synced():
                    notes += _store(workspace, name, source, in_order, added)
        if added:
            notes += _gaps(workspace, name)
    for note in notes:
        logger.warning("%s", note)
    return notes


def detach(workspace: Workspace, name: str) -> None:
    with workspace.database.write() as connection:
        if not (matrices.delete(connection, name) or replies.delete(connection, name)):
            raise InputError(f"The project has no {name!r}. Name the embeddings, the probabilities or a model asked.")
        log.append(connection, [Entry(kind=Kind.SETTINGS)])


def _store(workspace: Workspace, name: str, source: Any, in_order: Ints, added: range) -> list[str]:
    """`in_order` are the items as their sources now have them, which after an edit is not as they were imported."""
    from regild.formats.matrices import load_matrix  # slow to import, and seldom needed

    ledger, index = workspace.ledger, workspace.ledger.index
    values, columns = load_matrix(source, name)
    hashed = xxh3_128(repr((values.shape, columns)).encode())
    hashed.update(np.ascontiguousarray(values).data)
    digests = [hashed.hexdigest()]
    sizes, new = np.diff(index.offsets), np.arange(added.start, added.stop)
    size, new_units = int(sizes[in_order].sum()), int(sizes[new].sum())
    is_part = len(values) == new_units and new_units not in (size, len(index.rows))
    rows = new if is_part else in_order if len(values) == size else np.arange(len(index))
    with workspace.database.read() as connection:
        header = matrices.header(connection, name)
    if header is not None and digests[0] in header.digests and not is_part:
        return []  # it is bound already, whatever was renamed or added since
    if len(values) != sizes[rows].sum():
        also = f", of which {new_units:,} were just added" if new_units not in (0, size) else ""
        raise InputError(
            f"The {name} have {len(values):,} rows, and the corpus has {plural(size, ledger.task.noun)}"
            f"{also}. Give one row for each, in the order of its sources."
        )
    units = np.arange(len(values)) + np.repeat(index.offsets[rows + 1] - np.cumsum(sizes[rows]), sizes[rows])
    labels, notes = list[str](), list[str]()
    if name == PROBABILITIES:
        labels = list(ledger.space.names)
        values, notes = _bound(ledger, values, columns, units)
    earlier = None
    if is_part:
        corpus, digests = workspace.corpus, [*(header.digests if header else ()), *digests]
        earlier = stored_matrix(corpus, name) if name == EMBEDDINGS else stored_probabilities(corpus, ledger)
    if earlier is not None:
        whole = earlier.values
    elif np.array_equal(rows, np.arange(len(index))):
        whole = values  # which may be too large to copy
    else:
        whole = np.zeros((len(index.rows), values.shape[1]), np.float32)
    if whole.shape[1] != values.shape[1]:
        raise InputError(
            f"The {name} have {values.shape[1]} columns, and the project's have {whole.shape[1]}. The items were "
            "added. Make theirs with the same model, or give new ones for the whole corpus."
        )
    present = np.zeros(len(index), bool) if earlier is None else earlier.present
    present[rows] = ~index.purged[rows]
    if whole is not values:
        whole[units] = values
    matrix = Matrix(Header(values.shape[1], digests, labels, ledger.entries[-1].seq), whole, present)
    with workspace.database.write() as connection:
        matrices.save(connection, name, matrix, index.offsets)
        log.append(connection, [Entry(kind=Kind.SETTINGS)])
    return notes


def _bound(ledger: Ledger, values: Floats, columns: list[str] | None, units: Ints) -> tuple[Floats, list[str]]:
    """Probabilities with a column for each of the project's labels, and remarks on them."""
    from regild.formats.matrices import by_label, has_label_names
    from regild.project.evidence import probability_checks as checks

    space = ledger.space
    used = [name for name, count in zip(space.names, space.counts(ledger.given), strict=True) if count]
    chances = by_label(values, columns, space.names, ledger.declared, used)
    judged = ledger.given[units] != UNLABELLED
    guessed, labels = (
        checks.guesses(chances, exclusive=space.exclusive)[judged],
        space.matrix(ledger.given[units][judged]),
    )
    if (order := checks.better_order(guessed, labels)) is not None:
        moves = (f"{space.names[old]!r} fits {space.names[new]!r}" for new, old in enumerate(order) if new != old)
        finding = f"The probabilities' columns look misordered: the one for {listing(moves, 4)}."
        if has_label_names(columns, space.names):
            return chances, [f"{finding} They were taken by their names, so check those."]
        raise InputError(
            f"{finding} Columns without names follow the declared labels (--labels, or a ClassLabel's names), or else "
            "the sorted labels. Put them in that order, or name each column after its label."
        )
    if share := checks.agreement_if_in_sample(guessed, labels, tokenised=ledger.task.tokenised):
        return chances, [
            f"The probabilities look in-sample: they agree with {share:.1%} of the labels, as a model does that was "
            "trained on them, and then cannot show which are wrong. If so, make them by cross-validation, as with "
            'scikit-learn\'s cross_val_predict(..., method="predict_proba").'
        ]
    return chances, []


def _gaps(workspace: Workspace, name: str) -> list[str]:
    with workspace.synced() as ledger:
        matrix = stored_matrix(workspace.corpus, name)
    if matrix is None or is_whole(matrix, ledger.index):
        return []
    return [
        f"Your {name} do not cover {plural(int((ledger.index.live & ~matrix.present).sum()), 'item')}. Until you give "
        f"--{name} ({name}=) for the whole corpus, {_MEANWHILE[name]}."
    ]
