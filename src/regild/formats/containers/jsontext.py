"""Changing values inside JSON text, while every other character stays where it is."""

import json
import re
from collections.abc import Iterator
from typing import Any

from regild.formats import limits
from regild.formats.cells import jsonable

_FILLER = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[\[{](\r\n|\n|\r)([ \t]*)")
_LAST_COMMA = re.compile(r",(?=\s*[\]}])")
_STRUCTURE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|' + _LAST_COMMA.pattern, re.DOTALL)


class _Decoder(json.JSONDecoder):
    """It allows a comma before a closing bracket, as Python and JavaScript do."""

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        try:
            return json.JSONDecoder.raw_decode(self, s, idx)
        except json.JSONDecodeError as error:
            if not s.startswith(("[", "{"), idx) or not _LAST_COMMA.search(s, error.pos - 200, error.pos + 200):
                raise
        try:
            value, length = json.JSONDecoder.raw_decode(self, _without_last_commas(s, idx))
        except json.JSONDecodeError as error:
            raise json.JSONDecodeError(error.msg, s, idx + error.pos) from None
        return value, idx + length


DECODER = _Decoder(strict=False)


def _without_last_commas(text: str, start: int) -> str:
    """The object or array that starts here, with a space for each comma that nothing follows."""
    depth, end = 0, len(text)
    for part in _STRUCTURE.finditer(text, start):
        depth += (part[0] in "[{") - (part[0] in "]}")
        if not depth:
            end = part.end()
            break
    return _STRUCTURE.sub(lambda part: " " if part[0] == "," else part[0], text[start:end])


def skip(text: str, position: int) -> int:
    """The start of the next value or closing bracket."""
    return _FILLER.match(text, position).end()  # type: ignore[union-attr]


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        inner = (member for outer in level for member in (outer.values() if isinstance(outer, dict) else outer))
        level = [member for member in inner if isinstance(member, (dict, list))]
    return bool(level)


def _members(text: str) -> Iterator[tuple[Any, Any, int, int]]:
    """The key or index, value, start and end of each member of an object or array."""
    position, index = skip(text, 1), 0
    while text[position] not in "]}":
        key: Any = index
        if text[0] == "{":
            key, position = DECODER.raw_decode(text, position)
            position = skip(text, position)
        value, end = DECODER.raw_decode(text, position)
        yield key, value, position, end
        position, index = skip(text, end), index + 1


class Style:
    """How a record spaces and escapes its JSON, so that a new value looks as if it had always been there."""

    def __init__(self, text: str, ascii_only: bool) -> None:
        self.ascii_only = ascii_only
        compact = re.match(r'\{\s*"(?:[^"\\]|\\.)*":\S', text)
        self.comma, self.colon = (",", ":") if compact else (", ", ": ")

    def dump(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=self.ascii_only, separators=(self.comma, self.colon), default=jsonable)

    def splice(self, text: str, old: Any, new: Any) -> str:
        """`text`, which spells `old`, changed as little as will make it spell `new`."""
        if old is new or (type(old) is type(new) and old == new):
            return text
        if old and isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
            members = list(_members(text))
            additions = [self.dump(key) + self.colon + self.dump(new[key]) for key in new if key not in old]
        elif old and isinstance(old, list) and isinstance(new, list) and new:
            members = list(_members(text))
            if len(new) != len(old):
                return self._resized(text, members, new)
            additions = []
        else:
            return self.dump(new)
        parts, done = [], 0
        for key, _, start, end in members:
            parts += [text[done:start], self.splice(text[start:end], old[key], new[key])]
            done = end
        return "".join(parts) + "".join(self._separator(text) + addition for addition in additions) + text[done:]

    def _resized(self, text: str, members: list[tuple[Any, Any, int, int]], new: list[Any]) -> str:
        written = {repr(value): text[start:end] for _, value, start, end in members}
        body = self._separator(text).join(written.get(repr(value)) or self.dump(value) for value in new)
        return text[: members[0][2]] + body + text[members[-1][3] :]

    def _separator(self, text: str) -> str:
        indent = _INDENT.match(text)
        return "," + indent[1] + indent[2] if indent else self.comma
