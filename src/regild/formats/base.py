"""What every reader returns, and what every writer is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from regild.corpus.item import Item, Label, TaskName


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. Each field is a keyword of `Project.create` and `add`, and an option of the commands."""

    task: TaskName | None = None
    format: str | None = None
    id_column: str | None = None
    text_column: str | None = None
    label_column: str | None = None


@dataclass
class Reading:
    """One source, being read. Item k is record k for the writer."""

    name: str  # the file's name, as messages and exports use it
    format: str
    items: Iterable[Item]  # read once; the fields below are final only when it is exhausted
    task: TaskName | None = None  # None when the source does not tell
    labels: list[str] = field(default_factory=list)  # labels that the source itself declares
    layout: dict[str, Any] = field(default_factory=dict)  # JSON: what the writer needs to restore the shape
    notes: list[str] = field(default_factory=list)  # what the user should be told; nothing is dropped silently
    original: Path | bytes | None = None  # the project keeps a copy of this, for the writer


# Record number -> its new label. None removes the record. Other records come back as they were.
Edits: TypeAlias = Mapping[int, Label | None]
