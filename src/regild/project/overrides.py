"""The user's own model, embeddings and probabilities. They last while the project is open, and are not stored."""

from dataclasses import dataclass
from typing import Any

from regild.arrays import Floats
from regild.errors import InputError
from regild.project.state.ledger import Ledger


@dataclass
class Overrides:
    """The matrices have one row for each unit, and are arrays, frames or files."""

    model: Any = None
    embeddings: Any = None
    probabilities: Any = None

    def vectors(self, ledger: Ledger) -> Floats | None:
        return None if self.embeddings is None else _load(self.embeddings, "embeddings", ledger)[0]

    def chances(self, ledger: Ledger) -> Floats | None:
        """The probabilities, with a column for each of the project's labels."""
        if self.probabilities is None:
            return None
        from regild.formats.matrices import by_label

        return by_label(*_load(self.probabilities, "probabilities", ledger), ledger.space.names, ledger.declared)


def _load(source: Any, what: str, ledger: Ledger) -> tuple[Floats, list[str] | None]:
    from regild.formats.matrices import load_matrix  # slow to import, and seldom needed

    matrix, columns = load_matrix(source, what)
    if len(matrix) != len(ledger.given):
        raise InputError(
            f"The {what} have {len(matrix):,} rows, and the corpus has {len(ledger.given):,} {ledger.task.noun}s. "
            "Give one row for each, in the corpus's order."
        )
    return matrix, columns
