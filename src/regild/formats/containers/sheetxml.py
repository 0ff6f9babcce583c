"""Changing cells inside an .xlsx file.

Spreadsheet libraries load and save the whole workbook, and lose what they do not model: charts, pictures, and the
values of formulas. Here the changed rows are replaced in the sheet's XML, and every other part is copied.
"""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from regild.errors import InputError
from regild.formats import limits
from regild.formats.cells import as_text

# Row number, from 1 -> column, from 0 -> value. None removes the row.
Changes: TypeAlias = dict[int, dict[int, Any] | None]


def _element(name: str) -> re.Pattern[str]:
    """Matches an element that never nests, giving its namespace prefix, its attributes and its content."""
    return re.compile(rf"<((?:\w+:)?){name}(?=[\s/>])([^>]*?)(?:/>|>(.*?)</\1{name}>)", re.DOTALL)


_ROW, _CELL, _STRING = _element("row"), _element("c"), _element("si")
_REFERENCE = re.compile(r"""(\sr=["'])([A-Z]*)(\d+)""")
_CELL_REFERENCE = re.compile(r"""(<[^<>]*?\sr=["'])([A-Z]+)(\d+)""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_TIED_TO_ROWS = re.compile(r"<(?:\w+:)?(?:f|hyperlink|drawing|legacyDrawing)[\s/>]")
_FORMULA = re.compile(r"<(?:\w+:)?f[\s/>]")
_VALUE = re.compile(r"""<(?:\w+:)?v>[^<]|\st=["']str["']""")  # a formula may give an empty text
_MERGED = re.compile(r"""<(?:\w+:)?mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']\s*/>""")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _column_letters(number: int) -> str:
    return (_column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a sheet whose farthest values span too many cells, because the reader allocates them all."""
    for entry in archive.infolist():
        if "worksheets/" in entry.filename and entry.filename.endswith(".xml"):
            rows = columns = 0
            with archive.open(entry) as part:
                while chunk := part.read(1 << 22) + part.readline(100):
                    filled = re.findall(rb""" r=["']([A-Z]{1,7})(\d{1,12})["'][^>/]*>(?!</)""", chunk)
                    rows = max([rows, *(int(row) for row in {row for _, row in filled})])
                    columns = max([columns, *(_column_number(text.decode()) + 1 for text in {c for c, _ in filled})])
            if rows * columns > limits.SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet of {rows:,} rows by {columns:,} columns, and the limit is "
                    f"{limits.SHEET_CELLS:,} cells. Delete any stray cells far from the table, or save it as CSV."
                )


def _locate(archive: zipfile.ZipFile, sheet_name: str) -> tuple[str, dict[str, tuple[str, str]], str]:
    """The workbook's part, its links, and the sheet's part."""
    book = next(path for kind, path in _links(archive, "").values() if kind == "officeDocument")
    links = _links(archive, book)
    sheet = next(
        tag
        for tag in ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
        if tag.get("name") == sheet_name
    )
    return book, links, links[next(value for key, value in sheet.attrib.items() if key.endswith("}id"))][1]


def hidden_values(archive: zipfile.ZipFile, sheet_name: str, column: int) -> dict[str, list[int]]:
    """The rows in which a column's cell may read as empty though it shows something, by cause."""
    sheet = archive.read(_locate(archive, sheet_name)[2]).decode()
    errors, formulas = [], []
    for cell in _CELL.finditer(sheet):
        if f'r="{_column_letters(column)}' in cell[2] and (at := _REFERENCE.search(cell[2])):
            if _column_number(at[2]) == column and 't="e"' in cell[2]:
                errors.append(int(at[3]))
            elif _column_number(at[2]) == column and _FORMULA.search(cell[3] or "") and not _VALUE.search(cell[0]):
                formulas.append(int(at[3]))
    last = sheet.count("row>")
    merged = [
        row for rows, columns in map(_merged, _MERGED.finditer(sheet)) if column in columns for row in rows[:last]
    ]
    return {
        "an error, such as #N/A.": errors,
        "a formula with no saved value: open the workbook in a spreadsheet, and save it.": formulas,
        "part of a merged cell: unmerge it, and fill in each row.": merged,
    }


def _merged(found: re.Match[str]) -> tuple[range, range]:
    return range(int(found[2]), int(found[4]) + 1), range(_column_number(found[1]), _column_number(found[3]) + 1)


def _unmerged(sheet: str, changes: Changes) -> str:
    """A new label in a merged cell would be hidden, or show in other rows."""

    def kept(found: re.Match[str]) -> str:
        rows, columns = _merged(found)
        changed = (row for row in changes if row in rows) if len(rows) > len(changes) else rows
        return "" if any(column in columns for row in changed for column in changes.get(row) or ()) else found[0]

    if (after := _MERGED.sub(kept, sheet)) == sheet:
        return sheet
    after = re.sub(r"(<(?:\w+:)?mergeCells) [^>]*>", r"\1>", after)  # without its count, which is optional
    return re.sub(r"<((?:\w+:)?mergeCells)>\s*</\1>", "", after)


def _recalculated(book: str) -> str:
    """The workbook's part, marked so that formulas which depend on a changed cell are worked out on opening."""
    book = re.sub(r"""\sfullCalcOnLoad=["']\w*["']""", "", book)
    book, count = re.subn(r"(<(?:\w+:)?calcPr)(?=[\s/>])", r'\1 fullCalcOnLoad="1"', book)
    if count:
        return book
    *_, last = re.finditer(
        r"</((?:\w+:)?)(?:sheets|functionGroups|externalReferences|definedNames)>|<((?:\w+:)?)definedNames ?/>", book
    )
    return f'{book[: last.end()]}<{last[1] or last[2] or ""}calcPr fullCalcOnLoad="1"/>{book[last.end() :]}'


def write_patched(archive: zipfile.ZipFile, sheet_name: str, changes: Changes, target: Path) -> None:
    book, links, part = _locate(archive, sheet_name)
    before = archive.read(part).decode()
    others = [archive.read(path).decode() for kind, path in links.values() if kind == "worksheet" and path != part]
    referred_to = any(re.search(re.escape(escape(sheet_name)) + "'?!", other) for other in others)
    parts: dict[str, str | None] = {
        part: _patched_sheet(_unmerged(before, changes), changes, close_gaps=not referred_to)
    }
    if changes and any(map(_FORMULA.search, [before, *others])):
        parts[book] = _recalculated(archive.read(book).decode())
    for kind, path in links.values():
        if kind == "sharedStrings" and None in changes.values():
            parts[path] = _without_unused(archive.read(path).decode(), [parts[part] or "", *others])
        if kind == "calcChain" and changes:  # it may list a formula that is gone, and Excel builds it again
            parts[path] = None
            for listing in ("[Content_Types].xml", _links_path(book)):
                parts[listing] = re.sub(r"<[^<>]*calcChain[^<>]*/>", "", archive.read(listing).decode())
    with zipfile.ZipFile(target, "w") as copy:
        for entry in archive.infolist():
            data = parts[entry.filename] if entry.filename in parts else archive.read(entry)
            if data is not None:
                copy.writestr(zipfile.ZipInfo(entry.filename, entry.date_time), data, zipfile.ZIP_DEFLATED, 3)


def _links_path(part: str) -> str:
    return posixpath.join(posixpath.dirname(part), "_rels", posixpath.basename(part) + ".rels")


def _links(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and path of each part that this one points to, by id."""
    return {
        link.attrib["Id"]: (
            posixpath.basename(link.attrib["Type"]),
            posixpath.normpath(posixpath.join(posixpath.dirname(part), link.attrib["Target"])).lstrip("/"),
        )
        for link in ElementTree.fromstring(archive.read(_links_path(part)))
    }


def _patched_sheet(sheet: str, changes: Changes, *, close_gaps: bool) -> str:
    """A removed row leaves a gap if formulas, links, comments, pictures or merged cells depend on row numbers."""
    first_removed = min((row for row, cells in changes.items() if cells is None), default=0)
    merged = re.findall(r"""mergeCell ref=["'][^"']*?(\d+)["']""", sheet)
    close_gaps = close_gaps and not _TIED_TO_ROWS.search(sheet) and all(int(row) < first_removed for row in merged)
    number = removed = 0
    seen: Counter[int] = Counter()

    def patched(row: re.Match[str]) -> str:
        nonlocal number, removed
        prefix, attributes, content = row[1], row[2], row[3] or ""
        # Where a row and its cells disagree about its number, readers believe the cells.
        found = _CELL_REFERENCE.search(content) or _REFERENCE.search(attributes)
        number = int(found[3]) if found else number + 1
        cells, text = changes.get(number, {}), row[0]
        seen[number] += 1
        if cells is None:
            removed += close_gaps
            return ""
        if cells:
            attributes = re.sub(r"""\sspans=["'][^"']*["']""", "", attributes)
            text = f"<{prefix}row{attributes}>{''.join(_patched_cells(content, number, cells, prefix))}</{prefix}row>"
        if removed:
            text = re.sub(r"""(<[^<>]*?\sr=["'][A-Z]*)\d+""", lambda tag: f"{tag[1]}{number - removed}", text)
        return text

    sheet = _without_orphan_formulas(_ROW.sub(patched, sheet))
    if misplaced := [row for row in changes if seen[row] != 1]:
        raise LookupError(f"row {misplaced[0]} is not where its cells say")
    widest = max((column for cells in changes.values() for column in cells or ()), default=0)

    def resized(extent: re.Match[str]) -> str:
        return f"{extent[1]}{_column_letters(max(widest, _column_number(extent[2])))}{max(1, int(extent[3]) - removed)}"

    return re.sub(r"""(dimension ref=["'][A-Z]+\d+:)([A-Z]+)(\d+)""", resized, sheet, count=1)


def _patched_cells(content: str, row: int, values: dict[int, Any], prefix: str) -> Iterator[str]:
    cells, column = {}, -1
    for cell in _CELL.finditer(content):
        column = _column_number(found[2]) if (found := _REFERENCE.search(cell[2])) else column + 1
        cells[column] = cell
    for column in sorted(cells.keys() | values.keys()):
        if column not in values:
            yield cells[column][0]
            continue
        style = _STYLE.search(cells[column][2]) if column in cells else None
        start, value = f'<{prefix}c r="{_column_letters(column)}{row}"{style[0] if style else ""}', values[column]
        if isinstance(value, bool):
            yield f'{start} t="b"><{prefix}v>{value:d}</{prefix}v></{prefix}c>'
        elif isinstance(value, int | float):
            yield f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"
        elif text := escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))):
            words = f'<{prefix}t xml:space="preserve">{text}</{prefix}t>'
            yield f'{start} t="inlineStr"><{prefix}is>{words}</{prefix}is></{prefix}c>'
        else:
            yield f"{start}/>"


def _without_orphan_formulas(sheet: str) -> str:
    """Cells that shared the formula of a cell that was replaced keep only their values."""
    if 't="shared"' not in sheet:
        return sheet
    defined = set(re.findall(r'<(?:\w+:)?f [^>]*?si="(\d+)"[^>/]*>[^<]', sheet))
    borrowed = r'<(?:\w+:)?f [^>]*?si="(\d+)"[^>/]*(?:/>|></(?:\w+:)?f>)'
    return re.sub(borrowed, lambda formula: formula[0] if formula[1] in defined else "", sheet)


def _without_unused(strings: str, sheets: list[str]) -> str:
    """Empty the shared strings that no cell uses, so that a removed row's text does not stay in the file."""
    pattern = re.compile(r"""\st=["']s["'][^>]*>\s*(?:<(?:\w+:)?f\b.*?(?:/>|f>)\s*)?<(?:\w+:)?v>\s*(\d+)""")
    used = {int(number) for sheet in sheets for number in pattern.findall(sheet)}
    numbers = iter(range(len(strings)))
    return _STRING.sub(
        lambda entry: entry[0] if next(numbers) in used else "<{0}si><{0}t/></{0}si>".format(entry[1]), strings
    )
