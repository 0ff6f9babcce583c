"""Units as the examples and ids of a finding."""

from collections.abc import Iterable
from itertools import chain, repeat

from regild.arrays import Ints
from regild.project.case import excerpt
from regild.project.check.health import EXAMPLES, Example
from regild.project.state.workspace import Workspace

_MOST_IDS = 10_000


def unit_examples(workspace: Workspace, units: Ints, notes: Iterable[str] = ()) -> list[Example]:
    """The first few, as documents or tokens."""
    ledger, units = workspace.ledger, units[:EXAMPLES]
    rows, found = ledger.index.rows[units].tolist(), []
    items = workspace.items(rows)
    for unit, row, note in zip(units.tolist(), rows, chain(notes, repeat("")), strict=False):
        position = int(unit - ledger.index.offsets[row]) if workspace.task.tokenised else None
        label = ledger.space.describe(ledger.exported[unit])
        found.append(Example(str(items[row].id), excerpt(items[row], position), label, note, position))
    return found


def item_examples(workspace: Workspace, rows: Ints, notes: Iterable[str] = ()) -> list[Example]:
    """The first few, as documents or whole sentences."""
    if not workspace.task.tokenised:
        return unit_examples(workspace, rows, notes)
    items = workspace.items(chosen := rows[:EXAMPLES].tolist())
    noted = zip(chosen, chain(notes, repeat("")), strict=False)
    return [Example(str(items[row].id), excerpt(items[row], None), "", note) for row, note in noted]


def ids_of(workspace: Workspace, rows: Ints) -> list[str]:
    items = workspace.items(chosen := rows[:_MOST_IDS].tolist())
    return [str(items[row].id) for row in chosen]
