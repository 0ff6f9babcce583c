"""From the store to the evidence that methods see, in terms of the labels as they are named now."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from zipfile import BadZipFile

import numpy as np
from xxhash import xxh3_64_hexdigest

from regild.arrays import Floats
from regild.corpus.evidence import NO_VALUE, PROBABILITIES, RATERS, Evidence
from regild.corpus.evidence_index import EvidenceIndex, OpinionTable
from regild.corpus.index import CorpusIndex
from regild.corpus.item import Label, Opinion
from regild.corpus.labels import variant_key
from regild.corpus.tasks import Task
from regild.project.state.follower import LogFollower, StoredCorpus
from regild.project.state.ledger import Ledger
from regild.store import matrices, replies
from regild.store.matrices import Matrix
from regild.store.replies import Reply


def load_evidence(state: LogFollower, probabilities: Matrix | None) -> Evidence:
    corpus, ledger, index = state.corpus, state.ledger, state.corpus.index
    imported, column_of = corpus.cached(evidence_index, ledger.task), _label_columns(state)
    opinions = {
        name: table.matrix(len(index.rows), ledger.space, column_of) for name, table in imported.opinions.items()
    }

    said: dict[str, list[tuple[int, Opinion]]] = defaultdict(list)
    for reply in _replies_by_row(corpus):
        if reply.label is not None:
            said[reply.model].append((reply.row, _named_now(ledger, reply.label, reply.seq)))
    later = {model: OpinionTable.build(ledger.task, index.offsets, given) for model, given in said.items()}
    if probabilities is not None:
        units = np.flatnonzero(probabilities.present[index.rows])
        later[PROBABILITIES] = OpinionTable.of_chances(ledger.space.names, units, probabilities.values[units])
    for name, table in later.items():
        matrix = table.matrix(len(index.rows), ledger.space, lambda label: ledger.space.columns.get(label, NO_VALUE))
        opinions[f"{name} (2)" if name in opinions else name] = matrix
    versions = [probabilities and probabilities.header, dict(said)]
    return Evidence(imported.groupings, opinions, xxh3_64_hexdigest(repr(versions).encode()))


def stored_matrix(corpus: StoredCorpus, name: str) -> Matrix | None:
    """An item that has no row of its own takes that of an item with the same text."""
    index = corpus.index
    with corpus.database.read() as connection:
        matrix = matrices.load(connection, name, index.offsets)
    if matrix is not None:
        donors, sizes = np.full(len(index), -1), np.diff(index.offsets)
        donors[index.copies[matrix.present]] = np.flatnonzero(matrix.present)
        donors = donors[index.copies]
        takers = ~matrix.present & (donors >= 0) & (sizes[donors] == sizes)
        units = np.flatnonzero(takers[index.rows])
        matrix.values[units] = matrix.values[units + (index.offsets[donors] - index.offsets[:-1])[index.rows[units]]]
        matrix.present[takers] = True
    return matrix


def stored_probabilities(corpus: StoredCorpus, ledger: Ledger) -> Matrix | None:
    """With a column for each label as it is named now. Merged labels add up, and newer ones have zero."""
    if (matrix := stored_matrix(corpus, PROBABILITIES)) is None:
        return None
    values = np.zeros((len(matrix.values), len(ledger.space.names)), np.float32)
    for stored, label in enumerate(matrix.header.labels):
        if (column := ledger.space.columns.get(ledger.present_name(label, matrix.header.seq))) is not None:
            values[:, column] += matrix.values[:, stored]
    return matrix._replace(values=values.clip(max=1, out=values))


def is_whole(matrix: Matrix, index: CorpusIndex) -> bool:
    return bool(matrix.present[index.live].all())


def whole_values(matrix: Matrix | None, index: CorpusIndex) -> Floats | None:
    """For the methods that need a row for every unit."""
    return matrix.values if matrix is not None and is_whole(matrix, index) else None


def evidence_index(corpus: StoredCorpus, task: Task) -> EvidenceIndex:
    cache, index = corpus.derived_path("evidence.npz"), corpus.index
    if cache is not None:
        with suppress(OSError, ValueError, StopIteration, EOFError, BadZipFile):  # missing or damaged
            return EvidenceIndex.load(cache)
    evidence = EvidenceIndex.build(task, index.offsets, corpus.content.evidence())
    if len((ballots := index.ballots.on(index.live[index.rows])).units) and index.space.names:
        from regild.models.consensus.posterior import Votes, label_posterior  # slow to import

        # Without the texts, of which the ranking has its own view.
        rated, votes = Votes.of(ballots, index.space)
        posterior = label_posterior(votes, exclusive=task.exclusive)
        evidence.opinions[RATERS] = OpinionTable.of_chances(index.space.names, rated, posterior)
    if cache is not None:
        with suppress(OSError):  # a cache that cannot be written costs only time
            evidence.save(cache)
    return evidence


def _label_columns(state: LogFollower) -> Callable[[str], int]:
    """Finds the column of the label that an imported name means now, or NO_VALUE. It never adds a label."""
    ledger, settings = state.ledger, state.settings
    known = dict.fromkeys([*ledger.index.space.names, *settings.labels, *ledger.space.names])
    apart = ledger.task.tokenised or settings.keep_label_variants
    spellings = {} if apart else {variant_key(name): name for name in reversed(known)}

    def column_of(name: str) -> int:
        spelt = name if name in known else spellings.get(variant_key(name), name)
        return ledger.space.columns.get(ledger.present_name(spelt), NO_VALUE)

    return column_of


def _named_now(ledger: Ledger, label: Label, seq: int) -> Label:
    if isinstance(label, str):
        return ledger.present_name(label, seq)
    return [name and ledger.present_name(name, seq) for name in label]


def _replies_by_row(corpus: StoredCorpus) -> list[Reply]:
    """A reply holds for every item with the text that was asked about."""
    copies, by_text = corpus.index.copies, defaultdict[int, dict[str, Reply]](dict)
    with corpus.database.read() as connection:
        for reply in replies.load(connection):
            if reply.row < len(copies):
                by_text[int(copies[reply.row])][reply.model] = reply
    rows = np.flatnonzero(np.isin(copies, list(by_text))).tolist()
    return [reply._replace(row=row) for row in rows for reply in by_text[int(copies[row])].values()]
