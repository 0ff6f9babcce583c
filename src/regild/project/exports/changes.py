"""The list of what differs from the sources."""

from typing import Any

import numpy as np

from regild.corpus.labels import UNLABELLED
from regild.formats.base import Record
from regild.project.case import excerpt
from regild.project.sources.outgoing import rows_with
from regild.project.state.workspace import Workspace
from regild.store.log import Kind

COLUMNS = ("id", "position", "old_label", "new_label", "change", "reviewer", "text")


def list_changes(workspace: Workspace, *, with_excluded: bool = True) -> list[Record]:
    with workspace.synced() as ledger:
        index, tokenised, exported = ledger.index, workspace.task.tokenised, ledger.exported
        excluded = rows_with(index, ledger.excluded & with_excluded)
        rows = [row for row in np.union1d(ledger.changed_rows(), np.flatnonzero(excluded)).tolist() if index.live[row]]
        items, listed = workspace.items(rows), list[tuple[Any, ...]]()
        for row in rows:
            item, units = items[row], index.units(row)
            if excluded[row]:
                entries = (mark.entry for unit in units for mark in reversed(ledger.marks.get(unit, ())))
                reviewer = next(entry.reviewer for entry in entries if entry.kind == Kind.EXCLUDE)
                old = None if tokenised else ledger.as_imported(index.imported[units.start])
                listed.append((item.id, None, old, None, "excluded", reviewer, excerpt(item, None)))
                continue
            for unit in units:
                old, new = ledger.as_imported(index.imported[unit]), ledger.space.decode(exported[unit])
                if old != new or exported[unit] != ledger.given[unit]:
                    position = unit - units.start if tokenised else None
                    kind = "corrected" if exported[unit] != ledger.given[unit] else "renamed"
                    kind = "labelled" if ledger.given[unit] == UNLABELLED else kind
                    kind = "auto-corrected" if exported[unit] != ledger.current[unit] else kind
                    author = ledger.reviewers.get(unit) if kind != "renamed" else None
                    listed.append((item.id, position, old, new, kind, author, excerpt(item, position)))
    return [dict(zip(COLUMNS, values, strict=True)) for values in listed]
