"""One ranking of a corpus's labels, with no project to keep."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np

from regild.arrays import Bools, Ints, highest
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.formats.base import NO_COLUMN
from regild.methods import registry
from regild.methods.base import Method
from regild.progress import step
from regild.project import Project
from regild.project.case import excerpt
from regild.project.evidence.selection import Values, Where, conditions, units_where
from regild.project.exports.suspects import Suspect, Suspects
from regild.project.state.workspace import Workspace
from regild.store import sources

_CHUNK = 20_000


def find(
    source: Any,
    *,
    method: str | None = None,
    top: int | None = None,
    flagged: bool = False,
    error_rate: float | None = None,
    split: Values | None = None,
    where: Where | None = None,
    **options: Any,
) -> Suspects:
    """Rank every labelled unit, most suspect first.

    `source` is a path, several paths, a data frame or an iterable of dicts. `top` cuts the ranking, and so does
    `flagged`, at the number of labels that look wrong, or at the share `error_rate`. Errors that follow a rule do not
    look wrong, so that is no count of the errors. Other options are those of `Project.create`, such as
    `label_column`, or your own `embeddings` and out-of-sample `probabilities`.
    `split` and `where` keep the ranking to part of the corpus, and the models still learn from all of it.
    """
    if top is not None and (not isinstance(top, Integral) or top < 0):
        raise InputError(f"`top` must be a whole number, zero or more, not {top!r}.")
    method = method or registry.DEFAULT
    registry.look_up("fix", method)  # a mistyped name should not wait for the corpus to be read
    with Project.create(None, source, **options) as project:
        workspace = project.workspace
        with workspace.synced() as ledger:
            available = ledger.active & (ledger.current != UNLABELLED)
            if not available.any():
                asked = options.get("label_column")
                remedy = (
                    f"The column {asked!r} is empty."
                    if asked not in (None, NO_COLUMN)
                    else "If a column holds them, name it with --label-column."
                )
                raise InputError(f"The corpus has no labels to check. {remedy}")
            ranker, within = workspace.method("fix", method), units_where(workspace, conditions(split, where))
            if flagged or error_rate is not None:
                units = _ranked(ranker, method, project.flag_count(method, error_rate), available)
                units = units[within[units]][:top]
            else:
                units = _ranked(ranker, method, len(available) if top is None else int(top), available & within)
            total = int((available & within).sum())
            with workspace.database.read() as connection:
                paths = [source.path for source in sources.load(connection) if source.path]
            return Suspects(list(_describe(workspace, ranker, units)), total, paths)


def _ranked(ranker: Method, method: str, count: int, available: Bools) -> Ints:
    count = min(count, int(available.sum()))
    if method == registry.DEFAULT:
        # Its queue also spends cases on learning from the answers, and here there will be none.
        return highest(ranker.assess(np.arange(len(available))).scores, count, available)
    return ranker.pick(count, available)


def _describe(workspace: Workspace, ranker: Method, units: Ints) -> Iterator[Suspect]:
    ledger, index = workspace.ledger, workspace.ledger.index
    with step("Explaining the ranking", len(units)) as advance:
        for start in range(0, len(units), _CHUNK):
            chunk = units[start : start + _CHUNK]
            scores, suggestions, _ = ranker.assess(chunk)
            rows = index.rows[chunk]
            items = workspace.items(rows.tolist())
            columns = (rows, chunk - index.offsets[rows], ledger.current[chunk], suggestions, scores)
            for row, position, code, suggestion, score, reasons in zip(
                *(column.tolist() for column in columns), ranker.explain(chunk), strict=True
            ):
                item, tokenised = items[row], workspace.task.tokenised
                yield Suspect(
                    str(item.id),
                    position if tokenised else None,
                    ledger.space.decode(code) or [],
                    ledger.space.decode(suggestion),
                    float(f"{score:.6g}"),
                    " ".join(reason.text for reason in reasons),
                    excerpt(item, position) if tokenised else item.text,
                    row,
                )
            advance(len(chunk))
