"""What Label Studio needs, to show a project's cases and to bring their answers back."""

from collections.abc import Sequence

import numpy as np

from regild.corpus.index import text_key
from regild.corpus.labels import UNLABELLED
from regild.project.case import Case, add_opinion, plain_cases
from regild.project.modes import mode_named
from regild.project.state.workspace import Workspace
from regild.store import items
from regild.store.keys import actions_with_prefix
from regild.store.log import DEFAULT_REVIEWER
from regild.store.values import storable


def case_with_text(
    workspace: Workspace, text: str, *, item_id: str | None = None, row: int | None = None
) -> Case | None:
    """A case for the whole of the item that now has this text. Among several, `row` and `item_id` choose."""
    text = storable(text)
    with workspace.synced() as ledger:
        named = [row] if row is not None and 0 <= row < len(ledger.index) else []
        with workspace.database.read() as connection:
            named += items.rows_by_id(connection, [item_id]).get(storable(item_id), []) if item_id else []
        # Tokens are joined by spaces here, and perhaps not there.
        wanted, stored = "".join(text.split()), workspace.items(named)
        same = (row for row in named if ledger.index.live[row] and "".join(stored[row].text.split()) == wanted)
        found = next(same, None)
        if found is None:
            found = workspace.cached(_rows_by_text).get(text_key(text))
        if found is None or not ledger.index.units(found):
            return None
        return plain_cases(workspace, [ledger.index.units(found)], "edit", DEFAULT_REVIEWER)[0]


def assess_cases(workspace: Workspace, cases: Sequence[Case]) -> None:
    """Fill in the default method's present score, suggestion and reasons, as `next` does for its own cases."""
    with workspace.synced() as ledger:
        by_mode: dict[str, list[tuple[Case, list[int]]]] = {}
        for case in cases:
            units = [ledger.index.units(case.row)[position] for position in case.positions or [0]]
            mode = "learn" if np.any(ledger.given[units] == UNLABELLED) else "fix"
            by_mode.setdefault(mode, []).append((case, units))
        for mode, pairs in by_mode.items():
            method = mode_named(mode).method(workspace, None)
            add_opinion(workspace, [case for case, _ in pairs], [units for _, units in pairs], method)


def keyed_actions(workspace: Workspace, prefix: str) -> dict[str, int]:
    """The actions that were recorded with a `key` that starts so, by key, oldest first."""
    with workspace.database.read() as connection:
        return actions_with_prefix(connection, storable(prefix))


def _rows_by_text(workspace: Workspace) -> dict[int, int]:
    live, rows = workspace.ledger.index.live, dict[int, int]()
    for row, text in enumerate(workspace.content.texts()):
        if live[row]:
            rows.setdefault(text_key(text), row)
    return rows
