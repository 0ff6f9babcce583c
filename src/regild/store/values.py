"""Python values as the databases can hold them."""

import re
from typing import Any

import orjson

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. One character replaces each, so offsets hold."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def storable_all(value: Any) -> Any:
    """`storable` for a string, or for those within lists and dicts."""
    if isinstance(value, dict):
        return {storable(name): storable_all(part) for name, part in value.items()}
    if isinstance(value, list):
        return [storable_all(part) for part in value]
    return storable(value) if isinstance(value, str) else value


def to_json(value: Any) -> str | None:
    return None if value is None else orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def from_json(text: str | None) -> Any:
    return None if text is None else orjson.loads(text)
