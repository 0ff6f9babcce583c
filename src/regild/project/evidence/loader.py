"""From the store to the evidence that methods see, in terms of the labels as they are named now."""

from collections.abc import Callable
from contextlib import suppress
from zipfile import BadZipFile

from regild.corpus.evidence import NO_VALUE, RATERS, Evidence
from regild.corpus.evidence_index import EvidenceIndex, OpinionTable
from regild.corpus.labels import variant_key
from regild.corpus.tasks import Task
from regild.project.state.follower import LogFollower, StoredCorpus


def load_evidence(state: LogFollower) -> Evidence:
    ledger = state.ledger
    index, column_of = state.corpus.cached(evidence_index, ledger.task), _label_columns(state)
    opinions = {
        name: table.matrix(len(ledger.given), ledger.space, column_of) for name, table in index.opinions.items()
    }
    return Evidence(index.groupings, opinions)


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
