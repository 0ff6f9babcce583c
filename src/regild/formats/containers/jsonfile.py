"""JSON Lines, and JSON arrays of objects. Both are read one record at a time."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from regild.formats import limits, names
from regild.formats.base import ReadOptions, Record
from regild.formats.cells import jsonable
from regild.formats.containers.base import KEPT_BYTES, NEW_ROWS, VALUE_BYTES, Patches, Table
from regild.formats.containers.jsontext import DECODER, Style, is_too_deep, skip
from regild.formats.containers.orients import is_grid
from regild.formats.protocol import Format, Head
from regild.formats.streams import create_text, inspect_text, open_text

_BUFFER = 1 << 20
_REMARK = r"(?://|#|```)[^\r\n]*"  # a comment, or the fence around text that was pasted from Markdown
_BETWEEN = re.compile(rf"[\s,\ufeff]*(?:{_REMARK}[\s,]*)*+")
_REST_OF_LINE = re.compile(r"[^\r\n]+\s*?(?:[\r\n](?=\{)|\Z)")
_SEPARATORS = ", \t\r\n"
_MOST_BAD = 1000
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"this is nested more than the limit of {limits.NESTING} levels. Flatten or remove it."
# Lists of objects that belong to one record, and so do not make it a wrapper around the records.
_PARTS_OF_A_RECORD = {"options", "spans", "tokens", "entities", "label", "labels", "annotations", "comments"}


class JsonFile(Table):
    def other_format(self) -> str | None:
        return "json-table" if is_grid(self.name, self.original) else None

    def inspect(self, options: ReadOptions) -> None:
        encoding = inspect_text(self.name, self.original, options.encoding, self.notes, by_line=False)
        with open_text(self.name, self.original, encoding) as file:
            head = file.read(_BUFFER)
        opening = _array_opening(head, wrapped=self.format == "json")
        self.settings = {"encoding": encoding, "opening": opening, "ascii": "\\u" in head and head.isascii()}
        self.settings["line_end"] = "\r\n" if "\r\n" in head else "\n"
        columns: dict[str, Any] = {}
        kept: list[tuple[int, Record]] | None = []
        room, last_line = KEPT_BYTES, 0
        for line, _, raw, record in self._pieces():
            if record is None:
                break
            if len(raw) > limits.RECORD_CHARACTERS:
                raise limits.too_long(f"{self.name}, line {line}")
            columns |= record
            if len(columns) > limits.COLUMNS:
                break
            if opening and line == last_line:  # then a line's number tells nothing
                self.unit = "record"
            last_line = line
            room -= len(raw) + VALUE_BYTES * (raw.count(",") + 4)
            if room < 0 or kept is None:
                kept = None
            else:
                kept.append((line, record))
        limits.check_columns(self.name, len(columns))
        self.settings["columns"], self._kept = list(columns), kept

    def _pieces(self) -> Iterator[tuple[int, str, str, Record | None]]:
        """Each record's line, the text before it, its own text, and its value. The last piece is the file's tail."""
        opening = self.settings["opening"]
        with open_text(self.name, self.original, self.settings["encoding"]) as file:
            text = file.read(max(_BUFFER, opening))
            line, done, start, good = 1, 0, opening, 0
            bad: dict[int, str] = {}  # by place
            line_end = "\n" if "\n" in text or "\r" not in text else "\r"
            while True:
                gap_start, start = start, _BETWEEN.match(text, start).end()  # type: ignore[union-attr]
                problem: Exception | None = None
                if text.startswith("{", start):
                    try:
                        record, end = DECODER.raw_decode(text, start)
                    except (ValueError, RecursionError) as error:
                        problem = error
                    else:
                        gap, raw = text[done:start], text[start:end]
                        line += gap.count(line_end)
                        yield line, gap, raw, self._checked(record, raw, line)
                        line += raw.count(line_end)
                        done = start = end
                        good += 1
                        continue
                here = line + text.count(line_end, done, start)
                if opening and text.startswith("]", start):
                    self.skip_bad(list(bad.items()), good)
                    yield here, text[done:start] + self._tail(text[start:] + file.read(_BUFFER * 32), here), "", None
                    return
                rest = _rest_of_member(text, gap_start, start) if opening else _REST_OF_LINE.match(text, start)
                # The record may only be cut by the end of the buffer.
                if start > len(text) - len("```") or _is_cut(problem, text) or (rest and rest.end() == len(text)):
                    if len(text) - done > limits.RECORD_CHARACTERS:
                        raise limits.too_long(f"{self.name}, line {here}")
                    if more := file.read(max(_BUFFER, len(text) - done)):
                        text, start, done = text[done:] + more, gap_start - done, 0
                        continue
                if start == len(text) and not opening:
                    self.skip_bad(list(bad.items()), good)
                    yield here, text[done:], "", None
                    return
                bad[here if self.unit == "line" else good + len(bad) + 1] = _explain(problem, text[start : start + 30])
                if rest is None or self.refuses(len(bad) - _MOST_BAD, good + len(bad)):
                    raise self.error(*next(iter(bad.items())))
                start = rest.end()

    def _tail(self, tail: str, line: int) -> str:
        if self.settings["opening"] and tail[1:].lstrip().startswith(("[", "{")):
            raise self.error(line, "more follows the list of records. Each record must be an object, {...}.")
        if re.search(r'"(text|tokens)"\s*:', tail):
            raise self.error(line, "a second list of records follows the first. Save each list as a file of its own.")
        return tail

    def _checked(self, record: Record, raw: str, line: int) -> Record:
        is_nested = "[" in raw or raw.rfind("{") > 0  # looking for one character is much quicker than counting
        if is_nested and raw.count("[") + raw.count("{") > limits.NESTING and is_too_deep(record):
            raise self.error(line, _TOO_DEEP)
        if "\\" in raw and _ESCAPED_SURROGATE.search(raw):
            # Half an emoji, as left by cutting a text short, is valid JSON but cannot be stored.
            return dict(json.loads(_SURROGATE.sub("\ufffd", json.dumps(record, ensure_ascii=False))))
        return record

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        found = self._kept or ((line, record) for line, _, _, record in self._pieces() if record is not None)
        return iter(found) if self.unit == "line" else enumerate((record for _, record in found), 1)

    def rewrite(self, patches: Patches, target: Path) -> None:
        with create_text(target, self.settings["encoding"]) as file:
            # A removed record takes the separator after it along, or the one before it if it comes last.
            pending, written = None, False
            for row, (_, gap, raw, record) in enumerate(self._pieces()):
                between = gap.lstrip(_SEPARATORS)  # comments and unread lines stay
                if record is None:
                    if pending is not None and written:
                        pending = pending.rstrip(_SEPARATORS)
                        follows_last = self.settings["opening"] and _BETWEEN.fullmatch(pending)
                        gap = (pending.replace(",", "", 1) if follows_last else pending) + gap
                    file.write(gap if written or pending is None else pending + between)
                    break
                pending = gap if pending is None else pending + between
                patch = patches.get(row, {})
                if patch is None:
                    continue
                if patch:
                    style = Style(raw, self.settings["ascii"] or not self.settings["encoding"].startswith("utf"))
                    cells = {name: value for name, value in patch.items() if name != NEW_ROWS}
                    separator = ("," if self.settings["opening"] else "") + self.settings.get("line_end", "\n")
                    added = map(style.dump, patch.get(NEW_ROWS, ()))
                    raw = separator.join([style.splice(raw, record, record | cells), *added])
                file.write(pending + raw)
                pending, written = None, True


def _array_opening(head: str, *, wrapped: bool) -> int:
    """How many characters lead up to the inside of the list of records; 0 for JSON Lines."""
    position = _BETWEEN.match(head).end()  # type: ignore[union-attr]
    if head.startswith("[", position):
        return position + 1
    try:
        while wrapped:  # such as {"version": 2, "data": [{"text": ...}]}
            key, position = DECODER.raw_decode(head, skip(head, position + 1))
            position = skip(head, position)
            if not isinstance(key, str) or names.is_named(key, names.TOKENS, names.TEXT[:1]):
                break
            if head.startswith("[", position) and names.plain(key) not in _PARTS_OF_A_RECORD:
                inner = skip(head, position + 1)
                first = DECODER.raw_decode(head, inner)[0] if head.startswith("{", inner) else ()
                if any(names.is_named(name, names.TEXT, names.TOKENS) for name in first):
                    return position + 1
            position = DECODER.raw_decode(head, position)[1] - 1
    except (ValueError, RecursionError):
        pass  # reading the records names the line
    return 0


def _rest_of_member(text: str, gap_start: int, start: int) -> re.Match[str] | None:
    """A broken record in an array whose records each start a line. The indentation shows where it ends."""
    indent = re.search(r"\n([ \t]{0,80})\Z", text[gap_start:start])
    if not indent or not text.startswith("{", start) or (not indent[1] and text[start + 1 : start + 2].isspace()):
        return None
    depth = len(indent[1])
    following = rf"\n[ \t]{{0,{depth}}}\{{|\n[ \t]{{0,{max(0, depth - 1)}}}\]|\Z"
    return re.compile(rf".+?(?={following})", re.DOTALL).match(text, start)


def _is_cut(problem: Exception | None, text: str) -> bool:
    if not isinstance(problem, json.JSONDecodeError):
        return False
    return problem.pos > len(text) - 16 or problem.msg.startswith("Unterminated")


def _explain(problem: Exception | None, found: str) -> str:
    if isinstance(problem, RecursionError):
        return _TOO_DEEP
    if problem is not None:
        reason = problem.msg.removesuffix(" at").lower() if isinstance(problem, json.JSONDecodeError) else problem
        return f"the record that starts here is not valid JSON ({reason}). Mend or remove it."
    if not found:
        return "the file ends before its list does. It may have been cut short."
    return f"each record must be a JSON object, {{...}}, and this starts with {found.splitlines()[0]!r}."


def dump(record: Record) -> bytes:
    try:
        return orjson.dumps(record, default=jsonable, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:  # integers past 64 bits, and halves of emoji
        return json.dumps(record, default=jsonable).encode()


def write(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    with create_text(target) as file:
        if format == "jsonl":
            file.writelines(dump(record).decode() + "\n" for record in records)
            return
        file.write("[")
        file.writelines(("," if row else "") + "\n" + dump(record).decode() for row, record in enumerate(records))
        file.write("\n]\n")


def _recognise(head: Head) -> str | None:
    if re.match(r'\s*(\{\s*"|\[\s*\{)', head.text):
        return "jsonl" if head.text.lstrip().startswith("{") else "json"
    return None


FORMAT = Format(JsonFile, _recognise, write_records=write)
