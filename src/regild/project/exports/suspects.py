"""The result of `regild.find`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple, overload

from regild.corpus.labels import set_in_words
from regild.formats import frames, reports
from regild.formats.base import Record
from regild.project.exports import destination

COLUMNS = ("id", "position", "label", "suggestion", "score", "reason", "text")
_SHOWN = 20
_SHOWN_CHARACTERS = 300


class Suspect(NamedTuple):
    id: str
    position: int | None  # the token's place in its sentence, from zero; None for a document
    label: str | list[str]
    suggestion: str | list[str] | None
    score: float  # by default, the chance that the label is wrong
    reason: str
    text: str  # for a token, the words around it, with the token in [brackets]
    row: int  # the item's place in the source, from zero, as `frame.iloc` counts


def in_words(value: Any) -> str:
    """A cell of a table that is only looked at."""
    if isinstance(value, float):
        return f"{value:.3f}"
    text = set_in_words(value) if isinstance(value, list) else "" if value is None else str(value)
    return " ".join(text[:_SHOWN_CHARACTERS].split()) + ("…" if len(text) > _SHOWN_CHARACTERS else "")


class Suspects(Sequence[Suspect]):
    """Labels, most suspect first."""

    def __init__(self, suspects: list[Suspect], total: int, sources: Sequence[str] = ()) -> None:
        self._suspects, self._sources = suspects, sources
        self.total = total  # how many labels were ranked

    def __len__(self) -> int:
        return len(self._suspects)

    @overload
    def __getitem__(self, index: int) -> Suspect: ...

    @overload
    def __getitem__(self, index: slice) -> Suspects: ...

    def __getitem__(self, index: int | slice) -> Suspect | Suspects:
        found = self._suspects[index]
        return Suspects(found, self.total, self._sources) if isinstance(found, list) else found

    def head(self, count: int = 10) -> Suspects:
        return self[:count]

    def to_dicts(self) -> list[Record]:
        return [suspect._asdict() for suspect in self._suspects]

    def to_pandas(self) -> Any:
        return self._frame("pandas")

    def to_polars(self) -> Any:
        return self._frame("polars")

    def to_dataset(self) -> Any:
        """A Hugging Face dataset."""
        return self._frame("datasets")

    def _frame(self, library: str) -> Any:
        from regild.formats.containers.arrow import table_of

        columns = {name: [suspect[at] for suspect in self._suspects] for at, name in enumerate(Suspect._fields)}
        return frames.from_arrow(table_of(columns, whole_numbers=("position", "row")), library)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write CSV, TSV, Excel, JSON, JSON Lines or Parquet, as the name tells. `-` is standard output."""
        target = Path(path).expanduser()
        destination.protect([target], self._sources)
        records = (dict(zip(COLUMNS, suspect, strict=False)) for suspect in self._suspects)
        with destination.drafted(target) as draft:
            reports.write_report(COLUMNS, records, draft, reports.report_format(target.name, format))

    def table(self, count: int = _SHOWN) -> tuple[list[str], list[list[str]]]:
        """The column names and the first rows, in words."""
        columns = [name for name in COLUMNS if name != "position" or (self and self[0].position is not None)]
        return columns, [[in_words(getattr(suspect, name)) for name in columns] for suspect in self._suspects[:count]]

    def _caption(self) -> str:
        return f"{min(len(self), _SHOWN):,} of {self.total:,} labels, most suspect first"

    def __repr__(self) -> str:
        lines = (
            f"{suspect.score:.3f}  {suspect.id!r}  {suspect.label!r} -> {suspect.suggestion!r}  {suspect.text[:70]!r}"
            for suspect in self._suspects[:_SHOWN]
        )
        return "\n".join([f"<Suspects: {self._caption()}>", *lines])

    def _repr_html_(self) -> str:
        columns, rows = self.table()

        def line(tag: str, cells: list[str]) -> str:
            return (
                "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"
            )

        # The classes stop a notebook from typesetting the text between two dollar signs.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{self._caption()}</caption>'
            f"<thead>{line('th', columns)}</thead><tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
        )
