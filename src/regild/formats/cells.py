"""Values as tables hold them."""

import json
import math
from collections.abc import Iterable
from typing import Any

from regild.formats.base import Record


class BadRecordError(ValueError):
    """One record cannot be used. Whoever catches this adds the file and the place."""


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_text(value: Any) -> str:
    """A cell as a person would type it. Spreadsheets and data frames hold 7 as 7.0."""
    if isinstance(value, str):
        return value
    if is_blank(value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=jsonable)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def jsonable(value: Any) -> Any:
    """The nearest JSON to a value that JSON lacks: arrays, sets, dates, and the missing values of pandas."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value.isoformat() if hasattr(value, "isoformat") else as_text(value)


def cell(record: Record, column: str) -> Any:
    """A column's value. `meta.topic` reaches into an object, unless a column has that very name."""
    if column in record:
        return record[column]
    outer, dot, inner = column.partition(".")
    nested = record.get(outer) if dot else None
    return cell(nested, inner) if isinstance(nested, dict) else None


def assign(record: Record, column: str, value: Any) -> Record:
    """The top-level cell that changes when `column` is given this value."""
    outer, dot, inner = column.partition(".")
    nested = record.get(outer)
    if column in record or not dot or not isinstance(nested, dict):
        return {column: value}
    return {outer: nested | assign(nested, inner, value)}


def nested_columns(records: Iterable[Record]) -> list[str]:
    """Dotted names for the members of cells that are objects."""
    found = (
        f"{outer}.{inner}"
        for record in records
        for outer, value in record.items()
        if isinstance(value, dict)
        for inner in value
    )
    return list(dict.fromkeys(found))


def decoded(value: Any) -> Any:
    """A cell, with JSON or Python text turned into what it spells."""
    if not isinstance(value, str) or value.lstrip()[:1] not in ("[", "{"):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        pass
    try:
        return json.loads(value.translate(str.maketrans("'()", '"[]')))
    except (ValueError, RecursionError):
        return value
