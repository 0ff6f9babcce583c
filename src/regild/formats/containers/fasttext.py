"""fastText: one item a line, with `__label__` before each label. Plain lines of text are its unlabelled case."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import OutputRow, ReadOptions, Record, cannot_mark, model_marks
from regild.formats.containers.base import Patches, Table
from regild.formats.protocol import Format, Head, Output
from regild.formats.streams import (
    BOM,
    STRAY_RETURNS,
    create_text,
    has_stray_returns,
    inspect_text,
    open_text,
    split_line_end,
)

PREFIX = "__label__"
_GAP = " \t\v\f\0"
_LABEL = re.compile(rf"(?<![^{_GAP}]){PREFIX}([^{_GAP}]+)[{_GAP}]*")
_COMMENT = re.compile(rf"(?<![^{_GAP}])__comment__.*")  # doccano appends these


class FastText(Table):
    def inspect(self, options: ReadOptions) -> None:
        encoding = inspect_text(self.name, self.original, options.encoding, self.notes)
        self.settings = {"encoding": encoding, "columns": ["text", "label"], "several": False}
        if has_stray_returns(self.name, self.original, encoding, _is_one_item):
            self.settings["stray_returns"] = True
            self.notes.append(STRAY_RETURNS)
        self.settings["quoted"] = True
        doubled = (body for _, _, body in self._lines() if body.count(PREFIX) > 1)
        self.settings["several"] = any(len(set(_LABEL.findall(body))) > 1 for body in doubled)

    def _lines(self) -> Iterator[tuple[int, str, str]]:
        """Each item's line number, its text as written, and its content."""
        newline = "\n" if self.settings.get("stray_returns") else ""
        with open_text(self.name, self.original, self.settings["encoding"], newline) as file:
            numbered, blank = enumerate(file, 1), 0
            for number, line in numbered:
                if (blank := blank + 1 if line.isspace() else 0) > limits.BLANK_LINES:
                    raise self.error(number - limits.BLANK_LINES, limits.TOO_BLANK)
                if not self._is_quoted(line):
                    yield number, line, line.removeprefix(BOM).rstrip("\r\n")
                    continue
                parts, quotes = [line], line.count('"')
                while quotes % 2 and (more := next(numbered, None)):
                    parts.append(more[1])
                    quotes += more[1].count('"')
                line = "".join(parts)
                body = line.removeprefix(BOM).rstrip("\r\n")
                if quotes % 2:
                    raise self.error(number, "a quote opens this line, and does not close it. Remove or close it.")
                yield number, line, re.sub(r'"("?)', r"\1", body[1:])

    def _is_quoted(self, line: str) -> bool:
        """doccano writes each line as a CSV cell, and so quotes those with a comma, a quote or a line break."""
        return line.startswith((f'"{PREFIX}', f'{BOM}"{PREFIX}')) and bool(self.settings.get("quoted"))

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        for number, _, body in self._lines():
            if body.strip():
                parts = _LABEL.split(_COMMENT.sub("", body) if "__comment__" in body else body)
                labels = parts[1::2] if self.settings["several"] else parts[1] if len(parts) > 1 else None
                yield number, {"text": "".join(parts[::2]).strip(_GAP), "label": labels or None}

    def rewrite(self, patches: Patches, target: Path) -> None:
        row = -1
        if model_marks(0).keys() & self.added_columns(patches):
            raise cannot_mark(self.format)
        with create_text(target, self.settings["encoding"]) as file:
            for _, line, body in self._lines():
                row += bool(body.strip())
                patch = patches.get(row, {}) if body.strip() else {}
                if patch:
                    label = patch.get("label", patch.get("new_label"))
                    body = _relabelled(body, label)
                    if self._is_quoted(line):
                        body = '"' + body.replace('"', '""') + '"'
                    line = line[: line.startswith(BOM)] + body + split_line_end(line)[1]
                if patch is not None:
                    file.write(line)


def _is_one_item(line: str) -> bool:
    first, _, rest = line.partition("\r")
    return PREFIX in first and PREFIX not in rest


def _marked(label: str | Iterable[str | None] | None) -> str:
    names = [label] if isinstance(label, str) else [name for name in label or () if name]
    for name in names:
        if re.search(r"[\s\0]", name):
            raise InputError(
                f"The label {name!r} has white space, which fastText cannot hold. Export to .jsonl or .csv."
            )
    return " ".join(PREFIX + name for name in names)


def _relabelled(body: str, label: str | list[str] | None) -> str:
    """The new labels stand where the first old one stood."""
    first, marked = _LABEL.search(body), _marked(label)
    if first is None:
        return f"{marked} {body}" if marked else body
    gap, rest = body[first.end(1) : first.end()], _LABEL.sub("", body[first.end() :])
    return body[: first.start()] + marked + (gap if marked and (rest or first.end() == len(body)) else "") + rest


def _write(entries: Iterable[OutputRow], output: Output) -> None:
    with create_text(output.path) as file:
        for item, *_ in entries:
            if item.tokens is not None:
                raise InputError("fastText holds whole texts, and these items are tagged tokens. Export to .conll.")
            # The format has no escapes, so a word that would read as a label loses an underscore.
            text = re.sub(r"[\r\n]+", " ", item.text).replace(PREFIX, PREFIX[1:])
            file.write(f"{_marked(item.label)} {text}".strip(_GAP) + "\n")


def _recognise(head: Head) -> str | None:
    labelled = 2 * sum(PREFIX in line for line in head.lines) > len(head.lines) or head.text.lstrip().startswith(PREFIX)
    return "fasttext" if labelled and head.named != "csv" else None


FORMAT = Format(FastText, _recognise, write_items=_write, marks_predictions=False)
