"""How a cell spells its labels: one name, a list, the text of a list, or names with a separator."""

import ast
import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from regild.formats.cells import BadRecordError, as_text, is_blank
from regild.formats.names import quoted
from regild.formats.schemas.stored import stored_as

_QUOTED = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|\bNone\b""")
_SURELY_A_LIST = re.compile(r"""\s*(\[\s*\]|[\[({]\s*(np\.\w+\()?u?["'].*[\])}]|\[[\d\s,.-]+\]|\[.*,.*\])\s*$""", re.S)
_TYPES: tuple[tuple[type, Any], ...] = ((int, "int"), (float, "float"), (bool, "bool"))
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]*[1-9])?")


@stored_as("Spelling")
@dataclass
class LabelSyntax:
    notation: Literal["one", "list", "json", "python", "separated"] = "one"
    separator: str = ""  # as written, with any space after it
    value_type: Literal["str", "int", "float", "bool"] = "str"

    def parse(self, value: Any) -> list[Any] | None:
        """The names in a cell, or None when it is empty. An empty place in a list stays None."""
        if is_blank(value):
            return None
        if isinstance(value, str):
            if self.notation == "one":
                return [value]
            if is_list_text(value) or (not self.separator and value[0] + value[-1] == "[]"):
                value = parse_list(value)
            elif self.separator:
                return [name for part in value.split(self.separator.strip() or None) if (name := part.strip())]
            else:
                return [value]
        values = value if isinstance(value, list | tuple) else [value]
        return [name if type(name) is str else _name(name) for name in values]

    def spell(self, label: str | Sequence[str | None], *, holds_lists: bool) -> Any:
        names = [label] if isinstance(label, str) else list(label)
        values = [self.typed(name) for name in names]
        if self.notation == "one" and (isinstance(label, str) or (len(names) == 1 and not holds_lists)):
            return values[0]
        if self.notation == "separated" and names:
            joined = self.separator.join(name or "" for name in names)
            if self.parse(joined) == names:
                return joined
        if self.notation == "python":
            return repr(values)
        if holds_lists and self.notation in ("one", "list"):
            return values
        return json.dumps(values, ensure_ascii=False)

    def typed(self, name: str | None) -> Any:
        """A name in the type that the column's labels have, if it can be."""
        if name is None or self.value_type == "str":
            return name
        if self.value_type == "bool":
            return {"true": True, "false": False}.get(name.lower(), name)
        if self.value_type == "int" and _INTEGER.fullmatch(name):
            return int(name)
        return float(name) if _NUMBER.fullmatch(name) else name


def _name(value: Any) -> str | None:
    if isinstance(value, list | tuple | dict):
        raise BadRecordError(f"{as_text(value)[:60]} is not a label. Name the right column with --label-column.")
    return None if is_blank(value) else as_text(value)


def is_list_text(text: str) -> bool:
    return text.lstrip()[:1] in ("[", "(", "{") and bool(_SURELY_A_LIST.match(text))


def parse_list(text: str) -> list[Any]:
    """A list as JSON, Python or NumPy prints it, or as a person types it."""
    try:
        if isinstance(value := json.loads(text), list):
            return value
    except (ValueError, RecursionError):
        pass
    inner = text.strip()[1:-1]
    if re.match(r"""\s*(None, *)*(np\.\w+\()?u?["']""", inner):
        if _QUOTED.sub("", re.sub(r"np\.str_\(", "", inner)).strip(" ,u)\r\n\t"):
            raise BadRecordError(f"{text[:60]!r} is not a list of names. Mend it, or name another column.")
        return [_unquote(part) for part in _QUOTED.findall(inner)]
    parts = re.split(r"[\s,]+", inner.strip()) if re.fullmatch(r"[\d\s,.-]*", inner) else inner.split(",")
    return [None if name == "None" else name for part in parts if (name := part.strip())]


def _unquote(part: str) -> str | None:
    if "\\" not in part:
        return None if part == "None" else part[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(part)).encode(errors="replace").decode()
    except (ValueError, SyntaxError):
        return part[1:-1]


@dataclass
class ValueCounts:
    """What a column holds."""

    strings: Counter[str]
    types: set[type]
    lengths: set[int]  # of its real lists

    @classmethod
    def of(cls, values: Iterable[Any]) -> "ValueCounts":
        counts, strings = cls(Counter(), set(), set()), defaultdict[str, int](int)  # quicker than a Counter
        for value in values:
            if type(value) is str:
                strings[value] += 1
            elif isinstance(value, list | tuple):
                counts.lengths.add(len(value))
                counts.types.update(map(type, value))
            elif not is_blank(value):
                counts.types.add(type(value))
        counts.strings = Counter({text: count for text, count in strings.items() if not is_blank(text)})
        return counts

    def __bool__(self) -> bool:
        return bool(self.strings or self.types or self.lengths)

    def syntax(self) -> LabelSyntax:
        """All but the separator."""
        syntax, types = LabelSyntax("list" if self.lengths else "one"), self.types
        if lists := [text for text in self.strings if is_list_text(text) and text.strip("[ ]")]:
            python = any("'" in text[:3] or "np." in text[:5] for text in lists)
            syntax.notation = "list" if self.lengths else "python" if python else "json"
            if all(re.fullmatch(r"[\[\]\d\s,-]+", text) for text in lists) and re.search(r"\d", "".join(lists)):
                types = types | {int}
        elif self.strings.keys() == {"[]"}:
            syntax.notation = "json"
        if str not in types:
            syntax.value_type = next((name for kind, name in _TYPES if kind in types), "str")
        return syntax


def find_separator(cells: Counter[str], *, multi: bool, plural: bool, holds_lists: bool) -> str:
    """The mark between the labels in these cells, or "" when each cell is one label.

    A comma separates labels when the parts around it also turn up alone, or in other company.
    """
    for mark in ";|,\n# ":
        joined = {text: parts for text in cells if len(parts := _parts(text, mark)) > 1}
        if not joined:
            continue
        alone = {text.strip().casefold() for text in cells if text not in joined}
        total = sum(cells[text] for text in joined)
        if mark in "# ":  # these are usual inside a name, so nearly every part must also stand alone
            known = sum(cells[text] for text, parts in joined.items() if alone.issuperset(parts))
            if known >= 0.8 * total and (multi or plural or mark == "#" or len(joined) > 2):
                return mark
            continue
        lone_part = any(not alone.isdisjoint(parts) for parts in joined.values())
        if holds_lists and mark != "|" and not (multi or plural or lone_part):
            continue  # whoever meant several labels here could have written a list
        glued = _glued(joined, cells, alone)
        if multi or mark == "|" or (not glued and (mark != "," or _recombine(joined, cells, alone, plural=plural))):
            return as_written(mark, cells)
        example = max(glued or joined, key=lambda text: cells[text])
        raise BadRecordError(
            f"{quoted([example])} could be one label or several. If {mark!r} separates labels, add "
            f"--label-separator {mark!r}. If it is part of a label, add --task single or --label-separator none."
        )
    return ""


def as_written(mark: str, cells: Counter[str]) -> str:
    """A separator with the spaces that most cells put around it."""
    pattern = re.compile(f" ?{re.escape(mark)} ?")
    found = Counter(match[0] for text in cells if (match := pattern.search(text)))
    return found.most_common(1)[0][0] if found else mark


def _parts(text: str, mark: str) -> list[str]:
    return [name for part in text.split(mark) if (name := part.strip().casefold())]


def _recombine(joined: dict[str, list[str]], cells: Counter[str], alone: set[str], *, plural: bool) -> bool:
    company: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
    for parts in joined.values():
        together = frozenset(parts)
        for part in together:
            company[part].add(together)
    free = alone | {part for part, sets in company.items() if len(sets) > 1}
    if plural and not free.isdisjoint(company):
        return True
    explained = sum(cells[text] for text, parts in joined.items() if not free.isdisjoint(parts))
    return (
        not alone.isdisjoint(company)
        and explained >= 0.9 * sum(cells[text] for text in joined)
        and 2 * len(free & company.keys()) >= len(company)
    )


def _glued(joined: dict[str, list[str]], cells: Counter[str], alone: set[str]) -> list[str]:
    """LabelColumn with two parts that come side by side again and again, and never apart, like "Arts, Culture"."""
    singles: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for text, parts in joined.items():
        for part in parts:
            singles[part] += cells[text]
        for pair in pairwise(parts):
            pairs[pair] += cells[text]
    often = max(2, cells.total() // 500)
    glued = {
        pair
        for pair, count in pairs.items()
        if often <= count == singles[pair[0]] == singles[pair[1]] and alone.isdisjoint(pair)
    }
    return [text for text, parts in joined.items() if not glued.isdisjoint(pairwise(parts))]
