"""The mode for test labels: a uniform random sample of the corpus, which no model trains on.

Choosing what to label takes the hard items out of the pool, so a sample of what is left would flatter the model. The
draw therefore runs over all items. One that has an answer already is moved to the test set, and is not asked again.
"""

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.index import NO_ROW
from regild.errors import InputError
from regild.methods.base import Method
from regild.methods.registry import DEFAULT
from regild.methods.reserve import tickets
from regild.project.modes.base import Mode
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind

HOLDOUT = "holdout"
_FURTHEST = 0.5  # once there are labels, the draw stops here, so that it cannot take them all from the model


class Holdout(Mode):
    name = HOLDOUT
    blind = samples = True

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        ledger = workspace.ledger
        available: Bools = ledger.active & ~ledger.reviewed
        if ((ledger.current >= 0) & ~ledger.held_out).any():
            available &= workspace.cached(_tickets) < _FURTHEST
        return available

    def method(self, workspace: Workspace, name: str | None) -> Method:
        if name not in (None, DEFAULT):
            raise InputError(f"There is no method {name!r} for mode 'holdout', which always draws at random.")
        return _Draw(workspace)


class _Draw(Method):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.pool)
        self._workspace = workspace

    def pick(self, count: int, available: Bools) -> Ints:
        numbers, pool = self._workspace.cached(_tickets), self.pool
        last = numbers[highest(-numbers, count, available)].max(initial=-1)
        drawn = pool.active & (numbers <= last)
        related = np.isin(pool.families, pool.families[drawn])
        rows = np.unique(pool.rows[related & ~pool.held_out])
        if len(rows := rows[self._workspace.ledger.index.live[rows]]):
            self._workspace.append([Entry(kind=Kind.HOLD, row=row) for row in rows.tolist()])
        units = np.flatnonzero(drawn & available)
        return units[np.argsort(numbers[units], kind="stable")][:count]


def sample(workspace: Workspace) -> tuple[Ints, int]:
    """The test units, as far into the draw as the reviewers have got, and how many drawn units have no answer."""
    ledger, numbers = workspace.ledger, workspace.cached(_tickets)
    rows = [entry.row for entry in ledger.standing(Kind.ANSWER) if entry.mode == HOLDOUT and entry.row is not None]
    drawn = ledger.active & (numbers <= numbers[ledger.index.offsets[rows]].max(initial=-1))
    return np.flatnonzero(drawn & ledger.answered & ledger.held_out), int((drawn & ~ledger.answered).sum())


def _tickets(workspace: Workspace) -> Floats:
    """By unit. A sentence's tokens are drawn together, and a page keeps its number when it is crawled again."""
    index = workspace.ledger.index
    numbers = tickets(workspace.settings.seed, len(index))
    for row in np.flatnonzero(index.successor != NO_ROW):
        numbers[index.successor[row]] = numbers[row]
    return numbers[index.rows]
