"""A first look at a table, from which its schema is decided."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import Any

from regild.corpus.item import TaskName
from regild.errors import InputError
from regild.formats import names
from regild.formats.base import NO_COLUMN, ReadOptions
from regild.formats.cells import as_text, cell, is_blank, nested_columns
from regild.formats.containers.base import Table
from regild.formats.names import Tiers, quoted

LABEL_FLAG = "--label-column"
_SAMPLE = 200
_MANY = 6_000  # more distinct values than any label set has


@dataclass
class ColumnSummary:
    """A column's values, in outline."""

    values: Counter[str] = field(default_factory=Counter)  # stops growing at _MANY
    filled: int = 0
    characters: int = 0
    structured: bool = False  # holds objects, or numbers that measure something

    @property
    def mean_length(self) -> float:
        return self.characters / max(1, self.filled)

    @property
    def repeats(self) -> bool:
        return len(self.values) < min(_MANY, self.filled * (0.5 if self.filled > 40 else 1))


class TableProfile:
    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.sample = [record for _, record in islice(table.rows(), _SAMPLE)]
        self.columns = table.columns
        self.nested = nested_columns(self.sample)
        self.taken: set[str] = set()  # columns that have a role
        self._late: dict[str, list[Any]] = {}  # examples of the columns that are empty in the sample

    def with_options(self, **changes: Any) -> "TableProfile":
        """A trial of other options, which takes no columns from this profile."""
        trial = copy(self)
        trial.options, trial.taken = replace(self.options, **changes), set(self.taken)
        return trial

    @property
    def free(self) -> list[str]:
        return [column for column in self.columns if column not in self.taken]

    @property
    def unlabelled(self) -> bool:
        """Whether the user asked for the labels to be ignored."""
        return self.declines(self.options.label_column)

    def declines(self, option: str | None) -> bool:
        return option == NO_COLUMN and option not in self.columns

    def values(self, *columns: str) -> Iterator[Any]:
        return (cell(record, column) for _, record in self.table.rows(columns) for column in columns)

    def examples(self, column: str) -> list[Any]:
        """A few values that are not empty, from as far down as it takes."""
        found = [value for record in self.sample if not _is_empty(value := cell(record, column))]
        if found or len(self.sample) < _SAMPLE:
            return found
        if column not in self._late:
            self._late[column] = list(islice(filterfalse(_is_empty, self.values(column)), 20))
        return self._late[column]

    @cached_property
    def summaries(self) -> dict[str, ColumnSummary]:
        summaries = {column: ColumnSummary() for column in self.free}
        for _, record in self.table.rows(summaries):
            for column, value in record.items():
                summary = summaries.get(column)
                if summary is None or summary.structured or is_blank(value):
                    continue
                first = value[0] if isinstance(value, list) and value else value
                summary.structured = isinstance(first, dict | list) and bool(first)
                summary.structured |= isinstance(first, float) and not first.is_integer()
                text = as_text(value)
                summary.filled += 1
                summary.characters += len(text)
                if len(summary.values) < _MANY:
                    summary.values[text[:200]] += 1
        return summaries

    def asked(self, option: str | None, flag: str) -> list[str]:
        """The columns that an option names: exactly, in another case, by number, or several with commas."""
        if option is None or self.declines(option):
            return []
        chosen, parts = [], option.split(",")
        while parts:
            # A name may itself hold commas.
            size = max((n for n in range(1, len(parts) + 1) if ",".join(parts[:n]) in self.columns), default=1)
            name, parts = ",".join(parts[:size]), parts[size:]
            if (column := self._resolve(name) or self._resolve(name.strip())) is None:
                raise self.error(f"there is no column {name!r}. Give {flag} one of: {quoted(self.columns, 30)}.")
            chosen.append(column)
        chosen = list(dict.fromkeys(chosen))
        self.taken.update(chosen)
        return chosen

    def _resolve(self, name: str) -> str | None:
        columns = self.columns + self.nested
        if name in columns:
            return name
        alike = [column for column in columns if names.plain(column) == names.plain(name) != ""]
        alike = alike or [column for column in self.nested if column.partition(".")[2] == name]
        if len(alike) == 1:
            return alike[0]
        numbered = name.isascii() and name.isdigit() and 0 < int(name[:9]) <= len(self.columns)
        return self.columns[int(name) - 1] if numbered else None

    def usual(self, tiers: Tiers, within: str | None = None) -> list[str]:
        """The free columns with a role's usual names, at the top level or within one object."""
        if within is None:
            return names.matching(self.free, tiers)
        inner = [name.partition(".")[2] for name in self.nested if name.startswith(f"{within}.")]
        return [f"{within}.{name}" for name in names.matching(inner, tiers) if f"{within}.{name}" not in self.taken]

    def one(self, candidates: list[str], role: str, flag: str) -> str | None:
        """Take the only candidate, or ask which."""
        if len(candidates) > 1:
            candidates = [column for column in candidates if self.examples(column)] or candidates[:1]
        if len(candidates) > 1:
            raise self.error(f"the {role} could be in {quoted(candidates)}. Choose one with {flag}.")
        self.taken.update(candidates)
        return candidates[0] if candidates else None

    def task(self, shown: TaskName | None) -> TaskName | None:
        """The task that the user named, if the table can serve it, or else the one that it shows."""
        asked = self.options.task
        if asked and shown and (asked == "tokens") != (shown == "tokens"):
            held = "token tags" if shown == "tokens" else "labels for whole texts"
            raise self.error(f"this holds {held}, which does not fit --task {asked}. Leave that option out.")
        return asked or shown

    def unused(self, name: str) -> str:
        """A name for a column that the table lacks."""
        taken = {column.casefold() for column in self.columns}
        while name in taken:
            name = f"new_{name}"
        return name

    def note(self, remark: str) -> None:
        if remark not in self.table.notes:
            self.table.notes.append(remark)

    def error(self, problem: object) -> InputError:
        return InputError(f"{self.table.name}: {problem}")


def _is_empty(value: Any) -> bool:
    return is_blank(value) or value in ([], "[]")
