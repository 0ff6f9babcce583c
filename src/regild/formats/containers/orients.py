"""The ways in which one JSON value can be a whole table, named as by pandas' `to_json`.

| orient    | looks like                                       |
| "columns" | {"text": {"0": ...}, "label": {"0": ...}}        |
| "lists"   | {"text": [...], "label": [...]}                  |
| "index"   | {"a17": {"text": ..., "label": ...}}             |
| "split"   | {"columns": ["text", "label"], "data": [[...]]}  |
| "values"  | [["a text", "its label"]], with or without names |
"""

import json
import re
from typing import Any

from regild.formats import limits, names
from regild.formats.base import Original
from regild.formats.containers.jsontext import DECODER, is_too_deep
from regild.formats.streams import open_bytes

_HEAD = 65_536
_JSON_LINES = re.compile(rb"\{.*\}\r?\n\{")
_LEAD = re.compile(r"[\s\ufeff]*(?:(?://|#|```)[^\r\n]*\s*)*+")


def body_of(text: str) -> str:
    """JSON without the comment lines or the Markdown fence around it."""
    start = _LEAD.match(text).end()  # type: ignore[union-attr]
    return text[start:].rstrip().removesuffix("```").rstrip()


def is_grid(name: str, original: Original) -> bool:
    with open_bytes(name, original) as stream:
        data = stream.read(_HEAD)
        if _JSON_LINES.match(data):
            return False
        data += stream.read(max(0, limits.RECORD_CHARACTERS - len(data)))
    text = body_of(data.decode(json.detect_encoding(data), "replace"))
    try:
        value = DECODER.decode(text) if re.match(r"\s*(\{|\[\s*(\[|null))", text) else None
    except (ValueError, RecursionError):
        return False
    return orient_of(value) is not None and not is_too_deep(value)


def all_are(kind: type, values: Any) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _are_rows(value: Any) -> bool:
    return isinstance(value, list) and all_are(list, [row for row in value if row is not None])


def wrapper_of(value: Any) -> str | None:
    """The member of an object that holds pairs of a text and its annotations, as spaCy's training data has them."""
    for key, rows in value.items() if isinstance(value, dict) else ():
        if _are_rows(rows) and all(row is None or list(map(type, row)) == [str, dict] for row in rows):
            return str(key)
    return None


def splits_in(data: bytes) -> dict[str, list[Any]]:
    """The lists of records in an object such as {"train": [...], "test": [...]}, if it has several."""
    head = body_of(data[:_HEAD].decode(errors="replace"))
    keys = re.findall(r'"([^"]{1,40})"\s*:\s*\[\s*[\[{]', head)
    if len(data) > limits.WHOLE_FILE_BYTES or not head.startswith("{") or not any(map(names.split_in, keys[:5])):
        return {}
    try:
        value = DECODER.decode(body_of(data.decode(json.detect_encoding(data))))
    except (ValueError, RecursionError):
        return {}  # reading it as records names the line
    found = {key: rows for key, rows in value.items() if _are_rows(rows) or all_are(dict, rows)}
    return found if sum(bool(names.split_in(key)) for key in found) > 1 and not is_too_deep(value) else {}


def orient_of(value: Any) -> str | None:
    if not isinstance(value, dict):
        return "values" if _are_rows(value) else None
    if wrapper_of(value):
        return "values"
    if all_are(list, value.get("data")) and all_are(str, value.get("columns")):
        return (
            "split"
            if all(len(row) == len(set(value["columns"])) == len(value["columns"]) for row in value["data"])
            else None
        )
    members, content = list(value.values()), names.TEXT + names.TOKENS
    if all_are(list, members) and len(set(map(len, members))) == 1:
        # One sentence is lists of one length too, but lists of single words.
        cells = (cell for name in names.matching(value, content) for cell in value[name])
        return "lists" if any(isinstance(cell, list) or (type(cell) is str and " " in cell) for cell in cells) else None
    if not all_are(dict, members):
        return None
    aligned = all(member.keys() == members[0].keys() for member in members)
    if len(members) > 1 and all(names.matching(member, content) for member in members[:100]):
        return "index"
    if aligned and (names.matching(value, content) or len(members[0]) > len(members) > 1):
        return "columns"
    return "index" if aligned and len(members) > 1 else None
