"""What every reader returns, and what every writer is given."""

from array import array
from collections.abc import Iterable, Mapping, MutableSequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from regild.corpus.item import Item, Label, TaskName
from regild.errors import InputError

Original: TypeAlias = Path | bytes
Layout: TypeAlias = dict[str, Any]
Record: TypeAlias = dict[str, Any]  # one row of a table, or one JSON object

# Record number -> its new label. None removes the record. Other records come back as they were.
Edits: TypeAlias = Mapping[int, Label | None]
BLANK = ""  # as an edit, or as one of its tags: take the label away

# Record number -> who corrected it, or None where an earlier correction has been taken back.
Correctors: TypeAlias = Mapping[int, str | None]
MODEL = "regild auto-correct"  # as a corrector, alone or in a list with commas

NO_COLUMN = "none"  # as `label_column` or `id_column`: do not look for one
COLUMN_OPTIONS = ("id_column", "text_column", "label_column", "annotator_column", "opinion_column")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. Each field is a keyword of `Project.create` and `add`, and an option of the commands."""

    task: TaskName | None = None
    format: str | None = None
    id_column: str | None = None
    text_column: str | None = None  # several names, separated by commas, are the item's fields
    label_column: str | None = None  # several names, separated by commas, are 0/1 columns
    label_separator: str | None = None
    label_names: tuple[str, ...] = ()  # what the labels 0, 1, 2 and so on are called
    missing_label: str | None = None  # what stands for no label, such as "NA,-1" or "[]"; "none" if nothing does
    annotator_column: str | None = None  # says who labelled a row, or lists one column for each annotator
    opinion_column: str | None = None  # other labels or probabilities for a row, such as a model's
    header: str | None = None  # the number of the row of column names, or "none"
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    known_labels: tuple[str, ...] = ()  # a column of an unusual name is taken for labels only if it holds some of these
    known_fields: tuple[str, ...] = ()  # taken for the text where a source has them all
    known_columns: tuple[tuple[str, str], ...] = ()  # options that earlier sources were read with, latest first
    language: str | None = None  # for web pages: ISO 639 codes, separated by commas
    clean: bool = False  # for web pages: clean the text as San Gil et al. do

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith(("_column", "missing_label", "header")) and not isinstance(
                value, str | None
            ):  # a list of names, or a number
                listed = value if isinstance(value, Iterable) else [value]
                object.__setattr__(self, name, ",".join(map(str, listed)) or None)
        given: Any = self.label_names or ()
        names = map(str.strip, given.split(",")) if isinstance(given, str) else map(str, given)
        object.__setattr__(self, "label_names", tuple(names))


@dataclass
class Reading:
    """One source, being read. Item k is record k for the writer."""

    name: str  # the file's name, as messages and exports use it
    format: str
    items: Iterable[Item]  # read once; the fields below are final only when it is exhausted
    task: TaskName | None = None  # None when the source does not tell
    labels: list[str] = field(default_factory=list)  # labels that the source itself declares
    layout: Layout = field(default_factory=dict)  # JSON: what the writer needs to restore the schema
    notes: list[str] = field(default_factory=list)  # what the user should be told; nothing is dropped silently
    original: bytes | None = None  # the project keeps a copy of this, for the writer
    unit: str = "record"  # what `places` counts: lines, rows or records
    places: MutableSequence[int] = field(default_factory=lambda: array("L"))  # one for each item read so far
    split: str | None = None  # of the items that do not name their own
    path: Path | None = None  # the user's file whose bytes `original` is

    def place(self, record: int) -> str:
        """Where a record that has been read stands in the source, such as "line 12"."""
        return f"{self.unit} {self.places[record] if record < len(self.places) else record + 1}"


class OutputRow(NamedTuple):
    """An item on its way to another format, with the columns that regild did not read."""

    item: Item
    extras: Record
    spans: list[tuple[int, int, str]] | None = None  # by character
    by_spans: bool = False  # the source marks spans, and `item.text` is the text that they index
    confidence: float | None = None  # set when the label is a model's
    record: Record | None = None  # for a table: the whole row, where no one column holds the label
    consensus_spans: list[tuple[int, int, str]] | None = None
    corrector: str | None = None


def by_model(corrector: str | None) -> bool:
    return MODEL in (corrector or "").split(", ")


def model_marks(confidence: float) -> Record:
    return {"label_source": "model", "label_confidence": round(confidence, 4)}


def cannot_mark(format: str) -> InputError:
    return InputError(f"The format {format} cannot mark a label as a model's. Export to .jsonl or .csv instead.")
