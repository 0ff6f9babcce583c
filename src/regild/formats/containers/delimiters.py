"""Finding which delimiter makes a table of some lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from regild.formats import limits, names
from regild.formats.base import ReadOptions
from regild.formats.containers.header import LOOK_AHEAD, Header, find_header, find_roles

DELIMITERS = ",;\t|"
_ID = re.compile(r"[!-/:-~]*+[0-9][!-~]*")


def row_reader(lines: Iterable[str], delimiter: str, padded: bool, quoted: bool, strict: bool) -> Iterator[list[str]]:
    if csv.field_size_limit() < limits.RECORD_CHARACTERS:
        csv.field_size_limit(limits.RECORD_CHARACTERS)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, quoting=quoting, strict=strict)


class Trial(NamedTuple):
    score: tuple[float, ...]
    header: Header
    padded: bool  # spaces follow the delimiter
    row_names: bool | None  # as R writes them: a first column that the header leaves out. None if there is no telling


def try_delimiter(head: list[str], delimiter: str, options: ReadOptions) -> Trial:
    """How well a delimiter explains the start of a file."""

    def grid(padded: bool) -> list[list[str]]:
        rows = islice(row_reader(head, delimiter, padded, True, False), LOOK_AHEAD)
        try:
            return [row[: limits.COLUMNS] for row in rows]
        except csv.Error:
            return []

    rows = grid(padded=False)
    header = find_header(rows, options)
    top = rows[max(header.row, header.first - (header.row >= 0))] if header.columns else []
    padded = delimiter != " " and len(top) > 1 and all(value.startswith(" ") for value in top[1:])
    if padded:
        rows = grid(padded=True)
        header = find_header(rows, options)
    body = [row for row in rows[header.first :] if "".join(row).strip()]
    row_names = header.roles > 0 and _has_row_names(header.columns, body, options)
    if row_names:
        header = header._replace(columns=["column 0", *header.columns])
    fitting = sum(len(row) == len(header.columns) for row in body) / len(body) if body else 1
    return Trial((header.roles, len(header.columns) > 1 and fitting > 0.5, fitting), header, padded, row_names)


def _has_row_names(columns: list[str], body: list[list[str]], options: ReadOptions) -> bool | None:
    wider = [row for row in body if len(row) == len(columns) + 1 and len(row[0].split()) == 1]
    if len(wider) <= 0.8 * len(body):
        return False
    cells = [[value.strip() for value in column] for column in zip(*wider, strict=True)]
    if any(cells[-1]):
        return len(body) > 1 and _are_ids(cells[0]) and (_are_ids(cells[1]) or not names.is_named(columns[0], names.ID))
    # Either the last column is empty or each row ends in a delimiter, and only the cells can tell which.
    roles = find_roles(columns, options)
    unshifted, shifted = _count_misfits(roles, cells), _count_misfits(roles, cells[1:])
    is_numbered = all(map(str.isdigit, cells[0])) and len(set(cells[0])) == len(wider)
    return None if shifted == unshifted and is_numbered else shifted < unshifted


def _are_ids(values: list[str]) -> bool:
    return all(map(_ID.fullmatch, values))


def _count_misfits(roles: list[int | None], cells: list[list[str]]) -> int:
    """How many of the columns for ids, text and labels hold something else."""
    ids, texts, labels = ([] if at is None else cells[at] for at in roles)
    is_wordless = not any(map(str.isalpha, "".join(texts)))
    is_categorical = 2 * len(set(texts)) <= len(texts) and not any(" " in text for text in texts)
    all_differ = len(set(labels)) == len(labels) and any(" " in label or label.isdigit() for label in labels)
    return (not _are_ids(ids)) + (bool(texts) and (is_wordless or is_categorical)) + all_differ


def looks_like_table(lines: list[str]) -> bool:
    """Whether lines with no telling file name are a table, rather than one text each."""
    for delimiter in DELIMITERS:
        (roles, several_columns, fitting), header, *_ = try_delimiter(lines, delimiter, ReadOptions())
        labelled = delimiter != "," and fitting == 1 and header.row < 0 and len(lines) > 2
        if several_columns and (roles or labelled or (delimiter == "\t" and fitting > 0.9)):
            return True
    return False
