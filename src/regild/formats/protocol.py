"""What a format's module provides, as its `FORMAT`. `catalogue.FORMATS` registers the module."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from regild.corpus.item import TaskName
from regild.formats.base import OutputRow, Record

if TYPE_CHECKING:
    from regild.formats.containers.base import Table
    from regild.formats.schemas.profile import TableProfile
    from regild.formats.schemas.schema import Schema


class Head(NamedTuple):
    """The start of a text file."""

    text: str
    lines: list[str]  # the whole ones
    named: str | None  # the format that the file's name tells


class Output(NamedTuple):
    """A new file."""

    path: Path
    format: str
    task: TaskName
    label_column: str  # in the first source, or ""


@dataclass(frozen=True)
class Format:
    """A container has a `table`. A tool whose records come in other containers has only `find_schema`."""

    table: type[Table] | None = None  # reads a file as records, and writes it again with some cells changed
    recognise: Callable[[Head], str | None] | None = None  # the format's name, if this text is in it
    find_schema: Callable[[TableProfile], Schema | None] | None = None  # None if the records are not this format's
    is_own_export: Callable[[Schema, list[str]], bool] | None = None  # given a source's schema and columns
    # A new file is written from records with any columns, or else from items.
    write_records: Callable[[Sequence[str], Iterable[Record], Path, str], None] | None = None
    write_items: Callable[[Iterable[OutputRow], Output], None] | None = None
    marks_predictions: bool = True  # whether a new file has a place to say that a label is a model's
