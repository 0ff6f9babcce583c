"""From the store to the evidence that methods see, in terms of the labels as they are named now."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

from regild.corpus.evidence import NO_VALUE, RATERS, Evidence
from regild.corpus.evidence_index import EvidenceIndex
from regild.corpus.labels import variant_key
from regild.project.evidence.ballots import Ballots
from regild.project.state.ledger import Ledger
from regild.store.items import StoredContent
from regild.store.settings import Settings


def load_evidence(content: StoredContent, ledger: Ledger, settings: Settings, cache: Path | None) -> Evidence:
    """`cache` is a file that holds only while the items stay as they are."""
    index = load_index(content, ledger, cache)
    column_of = label_columns(ledger, settings)
    opinions = {
        name: table.matrix(len(ledger.given), ledger.space, column_of) for name, table in index.opinions.items()
    }
    return Evidence(index.groupings, opinions)


def load_index(content: StoredContent, ledger: Ledger, cache: Path | None) -> EvidenceIndex:
    if cache is not None:
        with suppress(OSError, ValueError, StopIteration, EOFError, BadZipFile):  # missing or damaged
            return EvidenceIndex.load(cache)
    index = EvidenceIndex.build(ledger.task, ledger.index.offsets, content.evidence())
    if ledger.index.votes:
        rated = (one for one in content.votes() if ledger.index.live[one[0]])
        if (ballots := Ballots.build(ledger.task, ledger.index.offsets, rated)).space.names:
            index.opinions[RATERS] = ballots.opinion()
    if cache is not None:
        with suppress(OSError):  # a cache that cannot be written costs only time
            index.save(cache)
    return index


def label_columns(ledger: Ledger, settings: Settings) -> Callable[[str], int]:
    """Finds the column of the label that an imported name means now, or NO_VALUE. It never adds a label."""
    known = dict.fromkeys([*ledger.index.space.names, *settings.labels, *ledger.space.names])
    apart = ledger.task.tokenised or settings.keep_label_variants
    spellings = {} if apart else {variant_key(name): name for name in reversed(known)}

    def column_of(name: str) -> int:
        spelt = name if name in known else spellings.get(variant_key(name), name)
        return ledger.space.columns.get(ledger.present_name(spelt), NO_VALUE)

    return column_of
