"""Where a record keeps its labels. A field reads and writes names, tags or character spans, always as a list."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, ClassVar

from regild.corpus.item import Label
from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.formats import names
from regild.formats.base import Record, model_marks
from regild.formats.cells import BadRecordError, as_text, assign, cell, decoded
from regild.formats.names import quoted
from regild.formats.schemas.label_syntax import LabelSyntax
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.votes import Vote, person

ON = frozenset(["1", "1.0", "true", "yes", "y", "x", "✓", "wahr", "vrai", "oui", "ja"])
OFF = frozenset(["0", "0.0", "false", "no", "n", "falsch", "faux", "non", "nein"])


@dataclass
class LabelField(ABC):
    column: str
    holds_lists: bool = True

    spans: ClassVar[bool] = False
    of_tool: ClassVar[bool] = False  # the record is an annotation tool's, where every label is some person's

    @property
    def holds_spans(self) -> bool:
        return self.spans

    @property
    def columns(self) -> list[str]:
        """Those that hold the label, and so do not carry over to another format."""
        return [self.column]

    @property
    def consulted(self) -> list[str]:
        """All that reading and writing look at."""
        return self.columns

    @abstractmethod
    def own(self, record: Record) -> list[Any] | None:
        """The label that the record settles on, if it has one."""

    def author(self, record: Record) -> str | None:
        """Who gave that label, where the label itself says."""
        return None

    def votes(self, record: Record) -> list[Vote]:
        """Each annotator's label, when one record holds several."""
        return []

    @abstractmethod
    def write(self, record: Record, label: Any) -> Record:
        """The cells that must change for the record to have this label."""

    def write_unsigned(self, record: Record, label: Any) -> Record:
        """Where a label holds its author's name: the cells that add this one, with none, and keep the others."""
        return {}

    def clear(self, record: Record) -> Record:
        """The cells that must change for the record to be unlabelled."""
        patch: Record = {}
        for column in self.columns:
            patch |= assign(record | patch, column, None)
        return patch

    def implied(self, label: Label | None) -> Label | None:
        """A label with what the source would take for granted, and another format must spell out."""
        return label

    def new_cells(self, labels: Iterable[Label]) -> Record:
        """What every labelled record gains if these labels are written."""
        return {}

    def write_predicted(self, record: Record, label: Any, confidence: float) -> Record:
        """The same for a model's label, which must never pass for a person's."""
        return self.write(record, label) | model_marks(confidence)


@stored_as("Cells")
@dataclass
class LabelColumn(LabelField):
    """One column of labels. Annotators' own columns stay as they are, and this one overrules them."""

    syntax: LabelSyntax = field(default_factory=LabelSyntax)
    voters: list[str] = field(default_factory=list)  # one column for each annotator
    votes_column: str | None = None  # a column that lists every annotator's label

    @property
    def consulted(self) -> list[str]:
        return [self.column, *self.voters, *filter(None, [self.votes_column])]

    def own(self, record: Record) -> list[Any] | None:
        return self.syntax.parse(cell(record, self.column))

    def votes(self, record: Record) -> list[Vote]:
        if not (self.voters or self.votes_column):
            return []
        given: list[tuple[str | None, Any]] = [(column, cell(record, column)) for column in self.voters]
        if self.votes_column:
            listed = decoded(cell(record, self.votes_column))
            given += map(
                _listed_vote, listed if isinstance(listed, list) else LabelSyntax("separated", ",").parse(listed) or []
            )
        return [Vote(voter, label) for voter, value in given if (label := self.syntax.parse(value)) is not None]

    def write(self, record: Record, label: Any) -> Record:
        return assign(record, self.column, self.syntax.spell(label, holds_lists=self.holds_lists))


def _listed_vote(value: Any) -> tuple[str | None, Any]:
    if not isinstance(value, dict):
        return None, value
    voter = next((value[key] for key in names.matching(value, names.ANNOTATOR)), None)
    return person(voter), value.get("label", value.get("labels"))


@stored_as("Flags")
@dataclass
class OneHotColumns(LabelField):
    """One 0/1 column for each label. `column` is what their names start with."""

    flags: list[str] = field(default_factory=list)
    on: Any = 1
    off: Any = 0

    @property
    def columns(self) -> list[str]:
        return self.flags

    @property
    def names(self) -> list[str]:
        return [flag.removeprefix(self.column) for flag in self.flags]

    def own(self, record: Record) -> list[Any] | None:
        names, answered = [], not as_text(self.off)
        for flag in self.flags:
            value = as_text(cell(record, flag)).strip().lower()
            if value in ON:
                names.append(flag.removeprefix(self.column))
            elif value and value not in OFF:
                raise BadRecordError(f"the 0/1 column {flag!r} holds {value[:40]!r}. Make it 0 or 1.")
            answered = answered or bool(value)
        return names if answered else None

    def new_cells(self, labels: Iterable[Label]) -> Record:
        columns = dict.fromkeys(self.column + name for label in labels for name in names_in(label))
        return {} if self.column.endswith(".") else {column: self.off for column in columns if column not in self.flags}

    def write(self, record: Record, label: Any) -> Record:
        try:
            before = self.own(record)
        except BadRecordError:  # so every cell is written
            before = None
        after = [label] if isinstance(label, str) else label
        patch: Record = {}
        for name in dict.fromkeys(self.names + after):
            if before is None or (name in before) != (name in after):
                patch |= assign(record | patch, self.column + name, self.on if name in after else self.off)
        return patch


@stored_as("Vector")
@dataclass
class MultiHotColumn(LabelField):
    """A list of 0s and 1s with a place for each label, which is named by that place, from zero."""

    size: int = 0
    on: Any = 1
    off: Any = 0

    @property
    def names(self) -> list[str]:
        return list(map(str, range(self.size)))

    def own(self, record: Record) -> list[Any] | None:
        marks = LabelSyntax("list").parse(cell(record, self.column))
        return (
            None if marks is None else [str(place) for place, mark in enumerate(marks) if mark in ("1", "1.", "true")]
        )

    def write(self, record: Record, label: Any) -> Record:
        chosen = names_in(label)
        if new := set(chosen) - set(self.names):
            raise InputError(
                f"The 0/1 lists in {self.column!r} have no place for {quoted(new)}. Export to another format."
            )
        marks = [self.on if name in chosen else self.off for name in self.names]
        return assign(record, self.column, marks if self.holds_lists else json.dumps(marks))


@stored_as("Slots")
@dataclass
class NumberedColumns(LabelField):
    """Several columns that each hold one of an item's labels. `column` is what a further one's name starts with."""

    slots: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return self.slots

    def own(self, record: Record) -> list[Any] | None:
        names = [name for slot in self.slots if (name := as_text(record.get(slot))).strip()]
        return [name for name in names if name != "[]"] if names else None

    def write(self, record: Record, label: Any) -> Record:
        names = names_in(label) or ["[]"]
        slots = self.slots + [f"{self.column}{number + 1}" for number in range(len(self.slots), len(names))]
        cells = zip_longest(slots, names)
        return {slot: name for slot, name in cells if as_text(record.get(slot)) != (name or "")}


@dataclass
class Wrapper(LabelField):
    inner: LabelField = field(default_factory=lambda: LabelColumn(""))

    @property
    def holds_spans(self) -> bool:
        return self.inner.holds_spans
