"""A record's tokens and its text fields, which may be the messages of a conversation."""

import re
from collections import Counter
from typing import Any

from regild.formats import limits, names
from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text, cell
from regild.formats.schemas.label_syntax import is_list_text, parse_list

_KEYS = (("role", "content"), ("from", "value"))  # OpenAI's and ShareGPT's


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_keys, value))


def _keys(message: Any) -> tuple[str, str] | None:
    return next((keys for keys in _KEYS if isinstance(message, dict) and keys[0] in message), None)


def turns(messages: list[dict[str, Any]]) -> dict[str, str]:
    """Each message's text, under "user", "assistant", "user 2" and so on."""
    found, spoken = {}, Counter[str]()
    for message in messages:
        role_key, content_key = _keys(message) or _KEYS[0]
        role, content = as_text(message[role_key]), message.get(content_key) or message.get("tool_calls")
        if isinstance(content, list) and all(isinstance(part, dict) and "text" in part for part in content):
            content = "\n".join(as_text(part["text"]) for part in content)
        spoken[role] += 1
        found[role if spoken[role] == 1 else f"{role} {spoken[role]}"] = as_text(content)
    return found


def fields_in(record: Record, columns: dict[str, str]) -> dict[str, str]:
    """`columns` are by their fields' names."""
    fields: dict[str, str] = {}
    for name, column in columns.items():
        value = cell(record, column)
        if is_chat(value):
            fields |= {f"{name}: {turn}" if len(columns) > 1 else turn: said for turn, said in turns(value).items()}
        elif isinstance(value, list) and names.is_named(column, names.TOKENS):  # already cut into words
            fields[name] = " ".join(map(as_text, value))
        elif isinstance(value, list | dict):
            raise BadRecordError(f"{name!r} holds a list or an object, not text. Mend it.")
        else:
            fields[name] = as_text(value)
    return fields


def tokens_in(record: Record, column: str) -> list[str]:
    value = cell(record, column)
    if isinstance(value, str):
        value = parse_list(value) if is_list_text(value) and value.lstrip()[:2] != "[ " else value.split()
    if not isinstance(value, list):
        raise BadRecordError(f"this record has no list in {column!r}. Add it, or remove the record.")
    if len(value) > limits.SENTENCE_TOKENS:
        raise limits.too_many_tokens()
    if set(map(type, value)) <= {str}:
        return value
    return [as_text(token.get("text") if isinstance(token, dict) else token) for token in value]


def short_names(columns: list[str]) -> dict[str, str]:
    """Columns by name, without the object that only wraps them, as in `data.premise`."""
    short = {re.sub(r"^(data|fields|meta|metadata)\.", "", column): column for column in columns}
    return short if len(short) == len(columns) else {column: column for column in columns}
