"""What every container of records does."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from regild.errors import InputError
from regild.formats.base import Original, ReadOptions, Record

# Row number -> the cells that change. None removes the row.
Patches: TypeAlias = Mapping[int, Record | None]


@dataclass
class Table(ABC):
    name: str
    original: Original
    format: str
    settings: dict[str, Any] = field(default_factory=dict)  # JSON: what `inspect` found, so that it is found only once
    notes: list[str] = field(default_factory=list)

    unit: ClassVar[str] = "line"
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

    def added_columns(self, patches: Patches) -> list[str]:
        known = set(self.columns)
        return list(
            dict.fromkeys(column for patch in patches.values() for column in patch or () if column not in known)
        )

    def error(self, place: int, problem: object) -> InputError:
        return InputError(f"{self.name}, {self.unit} {place}: {problem}")

    def note_places(self, places: list[int], remark: str) -> None:
        """Tell the user about some rows, once however often the table is read."""
        listed = ", ".join(map(str, places[:5])) + (f" and {len(places) - 5:,} more" if len(places) > 5 else "")
        note = f"{self.unit.capitalize()}{'s' if len(places) > 1 else ''} {listed}: {remark}"
        if places and note not in self.notes:
            self.notes.append(note)
