"""Excel workbooks, and for reading also .xls, .xlsb and .ods."""

import io
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import ReadOptions, Record
from regild.formats.cells import as_text, is_blank
from regild.formats.containers import sheetxml
from regild.formats.containers.base import Patches, Table
from regild.formats.containers.header import LOOK_AHEAD, Header, explain, find_header
from regild.formats.names import quoted
from regild.formats.protocol import Format
from regild.formats.streams import open_raw, size_of

_CELL_CHARACTERS = 32_767
_ROWS = 1_048_576


class Workbook(Table):
    unit = "row"
    holds_lists = False

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(
            f"{self.name} cannot be read as a workbook ({str(error)[:200]}). "
            "Save it again as .xlsx, without a password."
        )

    @cached_property
    def _sheets(self) -> dict[str, Any]:
        """The sheet in use; or while there is none, every visible one."""
        try:
            with open_raw(self.original) as file:
                if zipfile.is_zipfile(file):
                    with zipfile.ZipFile(file) as archive:
                        unpacked = sum(entry.file_size for entry in archive.infolist())
                        limits.check_whole(self.name, size_of(self.original), unpacked)
                        sheetxml.check_extent(self.name, archive)
                file.seek(0)
                book = CalamineWorkbook.from_filelike(file)
            return {
                sheet.name: (
                    book.get_sheet_by_name(sheet.name, load_merged_cells=False),
                    sheet.visible == SheetVisibleEnum.Visible,
                )
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and self.settings.get("sheet", sheet.name) == sheet.name
            }
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            raise self._unreadable(error) from error

    def inspect(self, options: ReadOptions) -> None:
        headers = {
            name: find_header(sheet.to_python(skip_empty_area=False, nrows=LOOK_AHEAD), options)
            for name, (sheet, _) in self._sheets.items()
        }
        name = self._choose_sheet(headers, options.sheet)
        header = headers[name]
        limits.check_columns(self.name, len(header.columns))
        self.notes += explain(header, options)
        self.settings = {"sheet": name, "header": header.row, "first": header.first, "columns": header.columns}

    def _choose_sheet(self, headers: dict[str, Header], asked: str | int | None) -> str:
        if asked is not None:
            choices = {str(number): name for number, name in enumerate(headers, 1)}
            choices |= {name.strip().casefold(): name for name in headers}
            if (wanted := str(asked).strip().casefold()) not in choices:
                raise InputError(f"{self.name} has no sheet {asked!r}. Give --sheet one of: {quoted(headers)}.")
            return choices[wanted]
        filled = [name for name, header in headers.items() if header.columns]
        if not filled:
            raise InputError(f"{self.name} is empty.")

        def score(name: str) -> tuple[int, ...]:
            sheet, visible = self._sheets[name]
            header = headers[name]
            return sheet.end[0] >= header.first, min(header.roles, 2), visible, len(header.columns) > 1

        best = [name for name in filled if score(name) == max(map(score, filled))]
        if len(best) > 1:
            raise InputError(f"{self.name}: the corpus could be in the sheets {quoted(best)}. Choose one with --sheet.")
        if others := [name for name in filled if name != best[0]]:
            self.notes.append(f"Read the sheet {best[0]!r}, and not {quoted(others)}. To choose, use --sheet.")
        return best[0]

    @cached_property
    def _rows(self) -> list[tuple[int, list[Any]]]:
        grid = self._sheets[self.settings["sheet"]][0].to_python(skip_empty_area=False)
        first = self.settings["first"]
        return [(number, row) for number, row in enumerate(grid[first:], first + 1) if not all(map(is_blank, row))]

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        columns = self.columns
        for number, row in self._rows:
            values = (int(value) if type(value) is float and value.is_integer() else value for value in row)
            yield number, dict(zip(columns, values, strict=False))

    def explain_blanks(self, column: str) -> None:
        if self.format != "xlsx" or column not in self.columns:
            return
        with open_raw(self.original) as file, zipfile.ZipFile(file) as archive:
            try:
                found = sheetxml.hidden_values(archive, self.settings["sheet"], self.columns.index(column))
            except (LookupError, ParseError, ValueError, StopIteration) as error:
                raise self._unreadable(error) from error
        position = self.columns.index(column)
        blank = {number for number, row in self._rows if is_blank(row[position])}
        for cause, rows in found.items():
            self.note_places(sorted(blank.intersection(rows)), f"the label is {cause} It was read as no label.")

    def rewrite(self, patches: Patches, target: Path) -> None:
        if self.format != "xlsx":
            raise InputError(f"{self.name} is in a format that can be read but not written. Save it as .xlsx.")
        added = self.added_columns(patches)
        positions = {column: number for number, column in enumerate(self.columns + added)}
        changes: sheetxml.Changes = {
            self._rows[row][0]: None if patch is None else {positions[name]: value for name, value in patch.items()}
            for row, patch in patches.items()
        }
        if added and self.settings["header"] >= 0:
            changes[self.settings["header"] + 1] = {positions[name]: name for name in added}
        try:
            with open_raw(self.original) as file, zipfile.ZipFile(file) as archive:
                sheetxml.write_patched(archive, self.settings["sheet"], changes, target)
        except (LookupError, ParseError, ValueError, StopIteration) as error:
            raise self._unreadable(error) from error


def _write(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    import xlsxwriter

    # Built in memory, because a temporary file would leave corpus text behind if the process were killed.
    packed = io.BytesIO()
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for position, column in enumerate(columns):
        sheet.write_string(0, position, column, bold)
        sheet.set_column(position, position, 70 if column in ("text", "reason") else 16)
    for row, record in enumerate(records, 1):
        for position, column in enumerate(columns):
            value = record.get(column)
            if type(value) is bool:
                sheet.write_boolean(row, position, value)
            elif type(value) in (int, float) and abs(value) < 1e15:  # type: ignore[arg-type]
                sheet.write_number(row, position, value)
            elif text := as_text(value):
                if len(text) > _CELL_CHARACTERS or row >= _ROWS:
                    raise InputError(
                        f"Row {row + 1} does not fit in Excel, which holds {_ROWS:,} rows and "
                        f"{_CELL_CHARACTERS:,} characters in a cell. Write .csv, .jsonl or .parquet instead."
                    )
                if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
                    sheet.write_rich_string(row, position, text[:1], text[1:2], text[2:])
                else:
                    sheet.write_string(row, position, text)  # never a formula or a link, whatever it starts with
    book.close()
    target.write_bytes(packed.getvalue())


FORMAT = Format(Workbook, write_records=_write)
