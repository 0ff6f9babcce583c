"""Tables that are written for people to open, such as the suspects and the changes."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from regild.errors import InputError
from regild.formats import catalogue
from regild.formats.base import Record
from regild.formats.cells import as_text

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "json", "parquet")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def report_format(name: str, asked: str | None = None) -> str:
    """The format that was asked for, or that a file's name tells; CSV if neither does."""
    format = catalogue.checked(asked) if asked else catalogue.by_suffix(name) or "csv"
    if not asked and name.lower().endswith(".txt"):
        return "tsv"
    if format not in FORMATS:
        raise InputError(f"{name} cannot hold a table of results. Use one of: {', '.join(FORMATS)}.")
    return format


def write_report(columns: Sequence[str], records: Iterable[Record], target: Path, format: str) -> None:
    if format in ("csv", "tsv"):
        records = ({column: inert(value) for column, value in record.items()} for record in records)
    write = catalogue.load(format).write_records
    assert write is not None
    write(columns, records, target, format)


def inert(value: Any) -> str:
    """A CSV cell that a spreadsheet shows as text. The apostrophe is the usual mark for that."""
    text = as_text(value)
    is_formula = isinstance(value, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
