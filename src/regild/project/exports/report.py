"""What the user should know about an export."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from regild.arrays import Bools
from regild.corpus import iob
from regild.corpus.labels import UNLABELLED
from regild.project.exports.plan import ExportPlan
from regild.project.exports.rebase import Misfit
from regild.project.sources.outgoing import rows_with
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.wording import listing, plural


@dataclass(frozen=True)
class Conflict:
    """A unit that was corrected here and changed in its source. It is written as the source has it."""

    id: str
    position: int | None
    source_label: str
    correction: str


@dataclass
class ExportReport:
    files: list[Path] = field(default_factory=list)
    items: int = 0  # written; for a list of changes, its rows
    changed: int = 0  # items whose label differs from their source's
    auto_corrected: int = 0  # of those, items with a correction that is the model's
    predicted: int = 0  # items with a model's label
    excluded: int = 0  # items left out
    disputed: list[tuple[str, int | None]] = field(default_factory=list)  # (id, position): kept as imported
    invalid: list[tuple[str, int]] = field(default_factory=list)  # (id, position) of tags that break the IOB scheme
    conflicts: list[Conflict] = field(default_factory=list)
    misfits: list[Misfit] = field(default_factory=list)  # corrections that do not fit the newer version
    gone: list[str] = field(default_factory=list)  # ids of the items that have left their source
    remarks: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        notes = list(self.remarks)
        if self.conflicts:
            places = (
                f"{_place(one.id, one.position)} (the file has {one.source_label!r}, the project {one.correction!r})"
                for one in self.conflicts
            )
            notes.append(
                f"{plural(len(self.conflicts), 'conflict')} with an edit of the source, left as the source has it: "
                f"{listing(places, 50)}. An answer in the mode 'recheck' settles each."
            )
        if self.disputed:
            notes.append(
                f"{plural(len(self.disputed), 'disputed label')} exported as imported, until someone settles them: "
                f"{_places(self.disputed)}."
            )
        if self.invalid:
            notes.append(f"{plural(len(self.invalid), 'tag')} in an invalid IOB sequence: {_places(self.invalid)}.")
        if self.misfits:
            reasons = listing((f"{misfit.id} ({misfit.reason})" for misfit in self.misfits), 50)
            notes.append(f"{plural(len(self.misfits), 'correction')} not applied to the newer version: {reasons}.")
        if self.gone:
            notes.append(
                f"{plural(len(self.gone), 'item')} not written, as the latest version of their file lacks them: "
                f"{listing(self.gone, 5)}."
            )
        return notes


def _place(item_id: str, position: int | None) -> str:
    return item_id if position is None else f"{item_id} (position {position})"


def _places(found: Iterable[tuple[str, int | None]]) -> str:
    return listing((_place(*one) for one in found), 5)


def describe(workspace: Workspace, parts: list[ExportPlan], going: Bools, gone: Bools) -> ExportReport:
    """`going` are the items that are written. Call it inside `synced`."""
    ledger, index = workspace.ledger, workspace.ledger.index
    disputed = [unit for unit in sorted(ledger.disputed) if going[index.rows[unit]]]
    conflicts = sorted({unit for part in parts for unit in part.conflicts})
    invalid, lost = _invalid_units(ledger, going), np.flatnonzero(gone).tolist()
    found = workspace.items([*index.rows[disputed + conflicts + invalid], *lost])

    def place(unit: int) -> tuple[str, int | None]:
        row = int(index.rows[unit])
        return str(found[row].id), unit - int(index.offsets[row]) if workspace.task.tokenised else None

    in_words, exported = ledger.space.describe, ledger.exported
    report = ExportReport(
        changed=int(going[ledger.changed_rows(but=conflicts)].sum()),
        auto_corrected=int(going[np.unique(index.rows[ledger.auto_corrected])].sum()),
        disputed=list(map(place, disputed)),
        invalid=[(name, position or 0) for name, position in map(place, invalid)],
        conflicts=[
            Conflict(*place(unit), in_words(ledger.given[unit]), in_words(exported[unit])) for unit in conflicts
        ],
        gone=[str(found[row].id) for row in lost],
    )
    report.excluded = len({row for part in parts for row in part.version.dropped})
    return report


def _invalid_units(ledger: Ledger, going: Bools) -> list[int]:
    """Those whose tag the corpus's IOB scheme forbids where it stands."""
    if (scheme := ledger.scheme) is None:
        return []
    offsets, codes = ledger.index.offsets, ledger.exported
    outside = ledger.space.columns.get(iob.OUTSIDE, UNLABELLED)
    names = np.array([*ledger.space.names, None], object)
    return [
        int(offsets[row]) + position
        for row in np.flatnonzero(rows_with(ledger.index, (codes != outside) & (codes != UNLABELLED)) & going).tolist()
        for position in iob.invalid_positions(names[codes[offsets[row] : offsets[row + 1]]].tolist(), scheme)
    ]
