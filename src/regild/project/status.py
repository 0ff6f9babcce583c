"""Where a project stands, in counts. No model is needed for them."""

from dataclasses import dataclass

import numpy as np

from regild.corpus.item import TaskName
from regild.corpus.labels import UNLABELLED
from regild.project.imports.labels import SMALL_CLASS
from regild.project.state.workspace import Workspace
from regild.store import sources

RECENT_ANSWERS = 100


@dataclass(frozen=True)
class Status:
    """`items` and `excluded` count items. The other counts are units (documents or tokens) that are not excluded."""

    task: TaskName
    encoder: str | None
    scheme: str | None
    sources: list[str]
    items: int
    excluded: int
    units: int
    unlabelled: int
    reviewed: int
    corrected: int  # a person changed an imported label
    auto_corrected: int  # the model changed an imported label, and no one has reviewed it
    partly_reviewed: int  # changed, by a multi-label pattern or under a merge that was undone, but not `reviewed`
    confirmed: int  # an imported label was kept
    newly_labelled: int
    skipped: int
    disputed: int
    recent_hit_rate: float | None  # the share of errors among the latest answers in "fix"
    labels: dict[str, int]  # as they would be exported: with the model's corrections
    small_classes: list[str]  # too few members to judge


def status(workspace: Workspace) -> Status:
    with workspace.synced() as ledger:
        with workspace.database.read() as connection:
            names = [source.name for source in sources.load(connection)]
        index, active = ledger.index, ledger.active
        answered = active & ledger.answered
        imported, changed = ledger.given != UNLABELLED, ledger.current != ledger.given
        skipped = {unit for units in ledger.skipped.values() for unit in units}
        hits = [found > 0 for found in ledger.recent_finds(RECENT_ANSWERS)]
        table, exported = ledger.label_table(), ledger.space.counts(ledger.exported[active]).tolist()
        labels = {label.name: 0 for label in table}
        labels |= {name: count for name, count in zip(ledger.space.names, exported, strict=True) if count}
        return Status(
            task=workspace.task.name,
            encoder=workspace.settings.encoder,
            scheme=ledger.scheme,
            sources=names,
            items=int(index.live.sum()),
            excluded=int(index.live[np.unique(index.rows[ledger.excluded])].sum()),
            units=int(active.sum()),
            unlabelled=int((active & (ledger.current == UNLABELLED)).sum()),
            reviewed=int((active & ledger.reviewed).sum()),
            corrected=int((active & imported & changed).sum()),
            auto_corrected=int((active & ledger.auto_corrected).sum()),
            partly_reviewed=int((active & imported & ledger.partly_reviewed).sum()),
            confirmed=int((answered & ~changed).sum()),
            newly_labelled=int((answered & ~imported).sum()),
            skipped=sum(bool(active[unit] and not ledger.reviewed[unit]) for unit in skipped),
            disputed=sum(bool(active[unit]) for unit in ledger.disputed),
            recent_hit_rate=float(np.mean(hits)) if hits else None,
            labels=labels,
            small_classes=[label.name for label in table if 0 < label.count <= SMALL_CLASS],
        )
