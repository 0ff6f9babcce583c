"""What every container of records does."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from regild.errors import InputError
from regild.formats.base import Original, ReadOptions, Record

# Row number -> the cells that change. None removes the row.
Patches: TypeAlias = Mapping[int, Record | None]
NEW_ROWS = "\0new rows"  # in a patch, for JSON alone: records to add after this one
KEPT_BYTES = 1_000_000_000  # the records of a new table are parsed only once, if they fit in about this much memory
VALUE_BYTES = 64
_MOST_NAMED = 200


@dataclass
class Table(ABC):
    name: str
    original: Original
    format: str
    settings: dict[str, Any] = field(default_factory=dict)  # JSON: what `inspect` found, so that it is found only once
    notes: list[str] = field(default_factory=list)
    is_new: bool = False  # rather than a source that a project has accepted
    _kept: list[tuple[int, Record]] | None = field(default=None, init=False, repr=False)

    unit = "line"  # what a record's place counts
    holds_lists: ClassVar[bool] = True  # whether a cell can be a list, rather than the spelling of one

    def other_format(self) -> str | None:
        """A related format that the file turns out to be in."""
        return None

    @abstractmethod
    def inspect(self, options: ReadOptions) -> None:
        """Fill `settings`, with "columns" among them."""

    @abstractmethod
    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        """Each record with its place. Columns outside `only` may be left out."""

    @abstractmethod
    def rewrite(self, patches: Patches, target: Path) -> None:
        """Write the same table with these rows changed, and the rest as they came."""

    @property
    def columns(self) -> list[str]:
        return list(self.settings["columns"])

    def declared(self, column: str) -> list[str]:
        """The values that the table's schema lists for a column."""
        return list(self.settings.get("declared", {}).get(column, []))

    def explain_blanks(self, column: str) -> None:
        """Note the cells of a column that read as empty, though a person would see a value in them."""
        return

    def refuses(self, bad: int, records: int) -> bool:
        """Whether so many records cannot be read that the file as a whole was misunderstood."""
        return self.is_new and (0 < bad == records or bad > max(3, records // 5))

    def skip_bad(self, bad: list[tuple[int, str]], good: int) -> None:
        """Name what could not be read as records, or refuse the file if that is much of it."""
        if self.is_new and bad:
            self.settings["unread"] = len(bad)
        if self.refuses(len(bad), len(bad) + good) or len(bad) > self.settings.get("unread", 0):
            raise self.error(*bad[0])
        if bad:
            remark = f"not read, and kept only by an export in the same format. At the first, {bad[0][1]}"
            self.note_places([place for place, _ in bad], remark)

    def added_columns(self, patches: Patches) -> list[str]:
        known = set(self.columns)
        return list(
            dict.fromkeys(column for patch in patches.values() for column in patch or () if column not in known)
        )

    def error(self, place: int | str, problem: object) -> InputError:
        return InputError(f"{self.name}, {self.unit} {place}: {problem}")

    def note_places(self, places: Sequence[int | str], remark: str) -> None:
        """Tell the user about some rows, once however often the table is read."""
        more = len(places) - _MOST_NAMED
        listed = ", ".join(map(str, places[:_MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")
        note = f"{self.unit.capitalize()}{'s' if len(places) > 1 else ''} {listed}: {remark}"
        if places and note not in self.notes:
            self.notes.append(note)
