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
    labels: dict[str, int]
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
        labels = {label.name: label.count for label in ledger.label_table()}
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
            small_classes=[name for name, count in labels.items() if 0 < count <= SMALL_CLASS],
        )
