"""The mode that serves a probability sample of the labels that no one has reviewed."""

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus import iob
from regild.errors import InputError
from regild.methods.base import Method
from regild.methods.registry import DEFAULT
from regild.project.audits.draws import AUDIT, DrawLog, unreviewed
from regild.project.modes.base import Mode
from regild.project.state.workspace import Workspace

# Short rounds follow the model as it learns. But each scores every unit, so they grow with the audit and the corpus.
_SHORTEST_ROUND, _GROWTH, _UNITS_PER_DRAW = 25, 0.25, 500


class Audit(Mode):
    name = AUDIT
    blind = samples = True

    def available(self, workspace: Workspace, reviewer: str) -> Bools:
        return unreviewed(workspace.ledger)

    def method(self, workspace: Workspace, name: str | None) -> Method:
        if name not in (None, DEFAULT):
            raise InputError(f"There is no method {name!r} for mode 'audit', which always serves a random sample.")
        return _InDrawnOrder(workspace)


class _InDrawnOrder(Method):
    """A draw waits until someone deals with it, so asking again never shops for an easier sample."""

    def __init__(self, workspace: Workspace) -> None:  # serving old draws needs no pool
        self._workspace = workspace

    def pick(self, count: int, available: Bools) -> Ints:
        draws = DrawLog.of(self._workspace)
        usual = int(max(_SHORTEST_ROUND, _GROWTH * len(draws.units), len(available) / _UNITS_PER_DRAW))
        if draws.outgrown():
            draws.draw(usual, draws.reached())
        while len(waiting := draws.waiting(available)) < count and (draws.undrawn() & available).any():
            draws.draw(max(count - len(waiting), usual))
        return waiting[:count]

    def case_of(self, unit: int) -> list[int]:
        """A drawn token's entity, as imported and as the model corrected it. Its prefix cannot be judged alone."""
        ledger = self._workspace.ledger
        sentence = ledger.index.units(int(ledger.index.rows[unit]))
        cases = ledger.index.cases[sentence.start : sentence.stop]
        continues = np.append(False, cases[1:] == cases[:-1])
        if ledger.scheme:
            tags = [ledger.space.names[code] if code >= 0 else None for code in ledger.unanswered_labels(sentence)]
            for span in iob.spans(tags):
                continues[span.start + 1 : span.stop] = True
        runs = np.cumsum(~continues)
        return [other for other, run in zip(sentence, runs, strict=True) if run == runs[unit - sentence.start]]
