"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import ReadOptions, Record
from regild.formats.cells import as_text
from regild.formats.containers.base import KEPT_BYTES, VALUE_BYTES, Patches, Table
from regild.formats.containers.delimiters import DELIMITERS, looks_like_table, row_reader, try_delimiter
from regild.formats.containers.header import explain
from regild.formats.protocol import Format, Head
from regild.formats.streams import (
    BOM,
    STRAY_RETURNS,
    chunks,
    create_text,
    has_stray_returns,
    inspect_text,
    open_text,
    split_line_end,
)

_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_BACKSLASHED = re.compile(r'\\([\\"])')
_FENCE = re.compile(r"```\w*\s*")
_RULE = re.compile(r"[\s|:+]*-{3}[\s|:+-]*")
_STRAY_QUOTE = 'a quoted cell starts here and is not closed properly. Close it, and write a quote inside a cell as "".'


class Delimited(Table):
    holds_lists = False

    def inspect(self, options: ReadOptions) -> None:
        encoding = inspect_text(self.name, self.original, options.encoding, self.notes)
        with open_text(self.name, self.original, encoding) as file:
            head = file.readlines(300_000)
            head += islice(file, max(0, 3 - len(head)))
        stray_returns = has_stray_returns(self.name, self.original, encoding, lambda line: _is_one_row(line, head))
        if stray_returns:
            self.notes.append(STRAY_RETURNS)
            head = [line + "\n" for line in "".join(head).replace("\r", " ").split("\n")]
        head[:1] = [line.removeprefix(BOM) for line in head[:1]]
        limits.check_columns(self.name, max((head[0].count(mark) for mark in DELIMITERS if head), default=0))
        trials = {mark: try_delimiter(head, mark, options) for mark in self._delimiters(head, options)}
        delimiter = max(trials, key=lambda mark: trials[mark].score)
        _, header, padded, row_names = trials[delimiter]
        if row_names is None:
            raise InputError(
                f"{self.name}: each row has one cell more than the header, and the last is empty. If the first is a "
                f"row's name, as R writes it, put {delimiter!r} at the start of the header. If not, put it at the end."
            )
        self.settings = {
            "encoding": encoding,
            "delimiter": delimiter,
            "padded": padded,
            "quoted": True,
            "row_names": row_names,
            "stray_returns": stray_returns,
            "header": header.row,
            "first": header.first,
            "columns": header.columns,
        }
        self.notes += explain(header, options)
        self.settings["backslashes"] = self._uses_backslashes()
        if delimiter in "\t|" and len(header.columns) > 1 and not self.settings["backslashes"]:
            self.settings["quoted"] = self._uses_quotes()

    def _delimiters(self, head: list[str], options: ReadOptions) -> str:
        if options.delimiter:
            chosen = _NAMED_DELIMITERS.get(options.delimiter.lower(), options.delimiter)
            if len(chosen) != 1 or chosen in '"\r\n':
                raise InputError(f"--delimiter takes one character, or 'tab', and not {options.delimiter!r}.")
            return chosen
        if head and (hint := _EXCEL_HINT.match(head[0])) and hint[1] not in '"\r':
            return hint[1]
        return "\t" + DELIMITERS if self.format == "tsv" else DELIMITERS

    def _open(self) -> AbstractContextManager[IO[str]]:
        newline = "\n" if self.settings.get("stray_returns") else ""
        return open_text(self.name, self.original, self.settings["encoding"], newline)

    def _uses_backslashes(self) -> bool:
        """Spark and MySQL write a quote inside a cell as \\", where spreadsheets double it."""
        if not any(b"\\" in chunk for chunk in chunks(self.name, self.original)):
            return False
        with self._open() as file:
            if not any('\\"' in piece for piece in iter(lambda: file.read(1 << 22) + file.readline(), "")):
                return False
        with self._open() as file:
            if self._well_quoted(line.removeprefix(BOM) for line in file):
                return False
        with self._open() as file:
            return self._well_quoted(_doubled(line.removeprefix(BOM)) for line in file)

    def _uses_quotes(self) -> bool:
        """Spreadsheets quote tab-separated cells, and most research corpora do not: a quote there is just text."""
        delimiter, width = self.settings["delimiter"], len(self.columns)
        as_text_only = False
        with self._open() as file:
            for line in islice(file, self.settings["first"], None):
                if line.count(delimiter) != width - 1 and line.strip() and not _FENCE.fullmatch(line):
                    return True
                if '"' in line and not as_text_only:
                    as_text_only = not self._well_quoted([line])
        return not as_text_only

    def _reader(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        if self.settings.get("stray_returns"):
            lines = (re.sub(r"\r(?!\n)", " ", line) for line in lines)
        if self.settings.get("backslashes"):
            lines = map(_doubled, lines)
        return row_reader(lines, self.settings["delimiter"], self.settings["padded"], self.settings["quoted"], strict)

    def _well_quoted(self, lines: Iterable[str]) -> bool:
        try:
            deque(self._reader(lines, strict=True), maxlen=0)
        except csv.Error:
            return False
        return True

    def _pieces(self) -> Iterator[tuple[int, str, list[str], bool]]:
        """Each row of the file: its line, its text as written, its cells, and whether it leaves a quote open."""
        taken: list[str] = []
        swallowed: deque[str] = deque()
        line, is_open = 1, False

        def feed(file: IO[str]) -> Iterator[str]:
            nonlocal is_open
            while len(taken) < limits.RECORD_LINES and (text := swallowed.popleft() if swallowed else file.readline()):
                taken.append(text)
                yield text.removeprefix(BOM)
            is_open = bool(taken)

        with self._open() as file:
            while True:
                try:
                    for cells in self._reader(feed(file)):
                        # A stray quote within a line harms nothing. One that swallows the next lines would hide rows.
                        if is_open or (taken[1:] and not self._well_quoted([taken[0].removeprefix(BOM), *taken[1:]])):
                            break
                        yield line, "".join(taken), cells, False
                        line += len(taken)
                        taken.clear()
                except csv.Error as error:
                    if len(taken) < 2:
                        raise limits.too_long(f"{self.name}, line {line}") from error
                if not taken:
                    return
                if line <= self.settings["first"] or not self._stand_alone(taken[1:]):
                    raise self.error(line, _STRAY_QUOTE)
                yield line, taken[0], self._cells_of_line(taken[0]), True
                swallowed.extendleft(reversed(taken[1:]))
                line, is_open = line + 1, False
                taken.clear()

    def _stand_alone(self, lines: list[str]) -> bool:
        """Whether each is plainly a row, and not the rest of a cell."""
        return len(self.columns) > 1 and all(
            len(self._cells_of_line(line)) == len(self.columns)
            and not (line.count('"') % 2 and self._well_quoted([line]))
            for line in lines
            if line.strip()
        )

    def _cells_of_line(self, line: str) -> list[str]:
        """A quote that is not closed ends with its cell."""
        written = self._written_cells(split_line_end(line.removeprefix(BOM))[0])
        return ["".join(next(self._reader([cell]))) for cell in written]

    @cached_property
    def _mended(self) -> dict[int, bool]:
        """By line that leaves a quote open: whether its cells fit the columns."""
        return {}

    def _classified(self) -> Iterator[tuple[int, str, list[str], str]]:
        """Each piece with its kind: "record", "header", "too wide", "unclosed", or "" for a title or a blank row."""
        first, header_row, width = self.settings["first"], self.settings["header"], len(self.columns)
        header, markdown = None, len(self.columns) > 1
        for number, (line, raw, cells, is_open) in enumerate(self._pieces()):
            if number == header_row:
                header = cells
            elif number > first and len(cells) == width > 1 and cells[0].strip() and not is_open and cells != header:
                yield line, raw, cells, "record"  # nearly every row takes this path
                continue
            decor = markdown and (_FENCE.fullmatch(raw) or (number == header_row + 1 and _RULE.fullmatch(raw)))
            if is_open:
                self._mended[line] = len(cells) == width
                yield line, raw, cells, "record" if len(cells) == width else "unclosed"
            elif number < header_row or decor or not "".join(cells).strip():
                yield line, raw, cells, ""
            elif number >= first and cells != header and len(cells) > width and "".join(cells[width:]).strip():
                yield line, raw, cells, "too wide"
            else:
                yield line, raw, cells, "header" if cells == header else "record" if number >= first else ""

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        return iter(self._kept) if self._kept else self._records()

    def _records(self) -> Iterator[tuple[int, Record]]:
        columns, kept, room = self.columns, [], KEPT_BYTES if self.is_new else 0
        overhead = VALUE_BYTES * (len(columns) + 4)
        named = max((number for number, name in enumerate(columns, 1) if name != f"column {number}"), default=0)
        short, headers, bad, joined, good = [], [], [], [], 0
        delimiter, blank = self.settings["delimiter"], 0
        for line, raw, cells, kind in self._classified():
            if (blank := 0 if kind else blank + 1) > limits.BLANK_LINES:
                raise self.error(line - limits.BLANK_LINES, limits.TOO_BLANK)
            if kind == "header":
                headers.append(line)
            elif kind == "too wide":
                cause = f"this row has {len(cells)} cells and the table has {len(columns)} columns."
                bad.append((line, f"{cause} Put quotes around a cell that holds {delimiter!r}."))
            elif kind == "unclosed":
                bad.append((line, _STRAY_QUOTE))
            elif kind:
                good += 1
                if "\n" in raw[:-1] and _are_whole_rows(raw.splitlines(), cells, delimiter):
                    joined.append(line)
                if len(cells) < named:
                    short.append(line)
                row = line, dict(zip(columns, cells, strict=False))
                if (room := room - len(raw) - overhead) > 0:
                    kept.append(row)
                elif kept:
                    kept.clear()
                yield row
        self.skip_bad(bad, good)
        self._kept = kept
        mended = [line for line, fits in self._mended.items() if fits]
        self.note_places(mended, "a quote is opened and not closed. Its cell was read without it.")
        self.note_places(joined, "quotes join several lines that each look like a row. They were read as one item.")
        self.note_places(short, "fewer cells than the table has columns. The missing cells were read as empty.")
        self.note_places(headers[1:], "the column names come again, and were not read as an item.")

    def rewrite(self, patches: Patches, target: Path) -> None:
        added = self.added_columns(patches)
        positions = {column: number for number, column in enumerate(self.columns + added)}
        blanks = dict.fromkeys(added, "")
        row = -1
        with create_text(target, self.settings["encoding"]) as file:
            for line, raw, cells, kind in self._classified():
                row += kind == "record"
                patch = patches.get(row, {}) if kind == "record" else {name: name for name in added if kind == "header"}
                if patch is None:
                    continue
                if patch or (added and kind == "record"):
                    shift = kind == "header" and self.settings.get("row_names", False)
                    values = {positions[name] - shift: value for name, value in (blanks | patch).items()}
                    if line in self._mended:  # or a new quote would close the stray one
                        raw = self._patched(raw, dict(enumerate(cells)))
                    raw = self._patched(raw, values)
                elif added and kind == "too wide":  # its surplus must not be taken for the new columns
                    cells, width = self._written_cells(raw), len(self.columns)
                    raw = self.settings["delimiter"].join([*cells[:width], *blanks.values(), *cells[width:]])
                file.write(raw)

    def _patched(self, raw: str, values: dict[int, Any]) -> str:
        """A row with some cells replaced, each in the manner of the one that was there."""
        delimiter: str = self.settings["delimiter"]
        body, line_end = split_line_end(raw)
        mark = BOM if body.startswith(BOM) else ""
        cells = self._written_cells(body.removeprefix(BOM))
        all_quoted = all(value.lstrip(" ").startswith('"') for value in cells) and any(
            _needlessly_quoted(value, delimiter) for value in cells
        )
        cells += [""] * (max(values) + 1 - len(cells))
        for position, value in values.items():
            old, text = cells[position], as_text(value)
            padding = " " if self.settings["padded"] and position else ""
            special = delimiter in text or "\n" in text or "\r" in text
            if not self.settings["quoted"]:
                if special:
                    raise InputError(f"{text!r} cannot be written in {self.name}, which has no quoting. Try .csv.")
            elif special or '"' in text or all_quoted or _needlessly_quoted(old, delimiter):
                text = '"' + text.replace('"', '\\"' if self.settings.get("backslashes") else '""') + '"'
            cells[position] = padding + text
        return mark + delimiter.join(cells) + line_end

    def _written_cells(self, body: str) -> list[str]:
        delimiter = self.settings["delimiter"]
        if not self.settings["quoted"] or '"' not in body:
            return list(body.split(delimiter))
        padding, mark = " *" if self.settings["padded"] else "", re.escape(delimiter)
        inside = r'[^"\\]++|\\[\s\S]' if self.settings.get("backslashes") else '[^"]++'
        return re.findall(rf'((?:{padding}"(?:{inside}|"")*+")?[^{mark}]*){mark}', body + delimiter)


def _is_one_row(line: str, head: list[str]) -> bool:
    """Whether a line with a carriage return inside it, and no quotes, has as many cells as the first."""
    delimiter = max(DELIMITERS, key=head[0].count)
    return '"' not in line and 0 < line.count(delimiter) == head[0].count(delimiter)


def _are_whole_rows(lines: list[str], cells: list[str], delimiter: str) -> bool:
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in lines)


def _doubled(line: str) -> str:
    """A line whose quotes are escaped with backslashes, as a spreadsheet would have written it."""
    return _BACKSLASHED.sub(lambda escape: '""' if escape[1] == '"' else escape[0], line)


def _needlessly_quoted(cell: str, delimiter: str) -> bool:
    return bool(re.fullmatch(rf' *"[^"\r\n{re.escape(delimiter)}]*"', cell))


def _write(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    with create_text(target) as file:
        writer = csv.writer(file, delimiter="\t" if format == "tsv" else ",")
        writer.writerow(columns)
        writer.writerows([as_text(record.get(column)) for column in columns] for record in records)


def _recognise(head: Head) -> str | None:
    if head.named in ("csv", "tsv"):
        return head.named
    return None if not looks_like_table(head.lines) else "tsv" if "\t" in head.text[:2000] else "csv"


FORMAT = Format(Delimited, _recognise, write_records=_write)
