"""Finding the row of column names in a grid of cells, below any title."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from regild.errors import InputError
from regild.formats import names
from regild.formats.base import NO_COLUMN, ReadOptions
from regild.formats.cells import as_text

LOOK_AHEAD = 200  # rows that decide
_DEEPEST = 40
_NUMBER, _SENTENCE = re.compile(r"^-?\d+(\.\d+)?$"), re.compile(r"\w[.!。！]$")


class Header(NamedTuple):
    row: int  # -1 when the grid has none
    first: int  # the row at which records start
    columns: list[str]
    roles: int  # how many of id, text and label it names


def find_header(grid: Sequence[Sequence[Any]], options: ReadOptions) -> Header:
    rows = [[as_text(value).strip() for value in row] for row in grid]
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        return Header(-1, 0, [], 0)
    if options.header:
        return _as_asked(rows, options)
    usual = max(Counter(filter(None, filled)).items(), key=lambda entry: (entry[1], entry[0]))[0]

    def roles(number: int) -> int:
        count = _count_roles(rows[number], options)
        # One familiar word may be a title, or a label further down.
        if count == 1 and (filled[number] <= max(filled[:number], default=0) or _recurs(rows, number)):
            return 0
        if count == 1 and filled[number] == 2 and _looks_like_data(rows[number]):
            return 0
        return 0 if count == 1 == filled[number] and usual > 1 and _has_wider_names(rows, number, options) else count

    top = max(range(min(len(rows), _DEEPEST)), key=lambda number: (roles(number), roles(number) and filled[number]))
    if not roles(top):
        top = next(number for number, count in enumerate(filled) if count >= usual)
        if _recurs(rows, top) or _looks_like_data(rows[top]) or _is_like_the_rest(rows[top:]):
            return _headless(rows, top)
    return Header(top, top + 1, _distinct(rows[top]), roles(top))


def explain(header: Header, options: ReadOptions) -> list[str]:
    """A note, where no familiar name shows which row names the columns."""
    if options.header or header.roles:
        return []
    if header.row >= 0:
        return [
            f"Row {header.row + 1}, {names.quoted(header.columns, 5)}, was read as the columns' names. "
            "If it is an item, use --header none."
        ]
    return [f"Row {header.first + 1} was read as an item. If it names the columns, use --header {header.first + 1}."]


def _headless(rows: list[list[str]], first: int) -> Header:
    return Header(-1, first, [str(number + 1) for number in range(max(map(len, rows[first:])))], 0)


def _as_asked(rows: list[list[str]], options: ReadOptions) -> Header:
    asked = str(options.header)
    if asked == NO_COLUMN:
        return _headless(rows, 0)
    if not (asked.isdecimal() and 0 < int(asked[:9]) <= len(rows)):
        raise InputError(f"There is no row {asked!r} to name the columns. Give its number, from 1, or --header none.")
    row = rows[int(asked) - 1]
    return Header(int(asked) - 1, int(asked), _distinct(row), _count_roles(row, options))


def _is_like_the_rest(rows: list[list[str]]) -> bool:
    """Whether the first row has a number above numbers, or a sentence above sentences."""
    first, rest = rows[0], [row for row in rows[1:] if any(row)]
    if first == list(map(str, range(len(first)))) or first == ["", *map(str, range(len(first) - 1))]:
        return False  # as pandas names columns that have no names
    return any(
        kind.search(value) and 2 * sum(bool(kind.search(row[at])) for row in rest if at < len(row)) > len(rest)
        for at, value in enumerate(first)
        for kind in (_NUMBER, _SENTENCE)
    )


def find_roles(row: list[str], options: ReadOptions) -> list[int | None]:
    """Where a row names the ids, the text and the labels."""
    asked = (options.id_column, options.text_column, options.label_column)
    usual = ((names.ID,), (names.TEXT, names.TOKENS, names.WORD, names.HTML, names.PATH), (names.LABEL, names.TAGS))
    short = [(at, value) for at, value in enumerate(row) if 0 < len(value) < 80]
    places = []
    for option, role in zip(asked, usual, strict=True):
        wanted = {names.plain(part) for part in [option, *option.split(",")] if not part.isdigit()} if option else set()
        found = (at for at, value in short if names.plain(value) in wanted or names.is_named(value, *role))
        places.append(next(found, None))
    return places


def _count_roles(row: list[str], options: ReadOptions) -> int:
    return sum(at is not None for at in find_roles(row, options))


def _has_wider_names(rows: list[list[str]], number: int, options: ReadOptions) -> bool:
    """Whether a lone word is a title: a blank row or a row of names follows it."""
    below = rows[number + 1 : number + 3]
    return len(rows[number]) > 1 or any(not any(row) or _count_roles(row, options) for row in below)


def _recurs(rows: list[list[str]], number: int) -> bool:
    """Whether one of a row's cells comes again in its column, as labels do and names do not."""
    row = rows[number]
    others = (other for other in rows[number + 1 :] if other != row)
    return any(value and value == below for other in others for value, below in zip(row, other, strict=False))


def _looks_like_data(row: list[str]) -> bool:
    return any(len(value) > 60 or (value.count(" ") > 3 and not value.endswith("?")) for value in row)


def _distinct(row: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    columns = []
    for number, value in enumerate(row, 1):
        name = value or f"column {number}"
        seen[name] += 1
        columns.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return columns
