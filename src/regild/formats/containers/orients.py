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


def is_grid(name: str, original: Original) -> bool:
    with open_bytes(name, original) as stream:
        data = stream.read(limits.RECORD_CHARACTERS)
    text = data.decode(json.detect_encoding(data), "replace")
    try:
        value = DECODER.decode(text) if re.match(r"\s*(\{|\[\s*\[)", text) else None
    except (ValueError, RecursionError):
        return False
    return orient_of(value) is not None and not is_too_deep(value)


def all_are(kind: type, values: Any) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def orient_of(value: Any) -> str | None:
    if not isinstance(value, dict):
        return "values" if all_are(list, value) else None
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
