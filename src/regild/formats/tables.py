"""Reading one container of records: choosing its schema, and turning its rows into items."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from regild import progress
from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats import catalogue, limits, names
from regild.formats.base import COLUMN_OPTIONS, Reading, ReadOptions, Record
from regild.formats.cells import BadRecordError
from regild.formats.containers.base import Table
from regild.formats.names import quoted
from regild.formats.schemas.content import counts_utf16
from regild.formats.schemas.evidence import OPINION_FLAG, add_evidence
from regild.formats.schemas.missing import MissingLabels
from regild.formats.schemas.plain import plain_schema
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.stored import to_json
from regild.formats.schemas.votes import CONFIDENCE, CONSENSUS, CORRECTED, CORRECTED_BY

# Gives items the words of the pages or files that their records hold or name.
Linker: TypeAlias = Callable[[Iterator[tuple[Item, Record]], Reading, Schema, ReadOptions], Iterator[Item]]

# A newer version of the file is read with these again.
_LASTING_OPTIONS = (
    *COLUMN_OPTIONS,
    "label_separator",
    "label_names",
    "missing_label",
    "header",
    "sheet",
    "clean",
)


def read_table(name: str, original: bytes, options: ReadOptions, link: Linker, path: Path | None = None) -> Reading:
    with progress.step(f"Looking through {name}"):
        table = catalogue.open_table(name, original, options)
        if next(table.rows(), None) is None:
            raise InputError(f"{name} holds no records.")
        try:
            profile = TableProfile(table, options)
            profile.options = options = _with_known_columns(profile)
            schema = _choose_schema(profile)
        except BadRecordError as problem:
            raise InputError(f"{name}: {problem}") from None
    layout = {"name": name, "table": table.format, "settings": table.settings, "shape": to_json(schema)}
    layout["options"] = {name: value for name in _LASTING_OPTIONS if (value := getattr(options, name))}
    labels = schema.declared(table)
    reading = Reading(name, table.format, (), schema.task, labels, layout, table.notes, original, table.unit)
    reading.split, reading.path = names.split_in(name), path
    found = _items(reading, table, schema)
    reading.items = (item for item, _ in found) if schema.content == "text" else link(found, reading, schema, options)
    return reading


def _with_known_columns(profile: TableProfile) -> ReadOptions:
    """A column that was named for an earlier source keeps its role, unless the user now gives it another."""
    options, chosen = profile.options, dict[str, Any]()
    given = {name for option in COLUMN_OPTIONS for name in (getattr(options, option) or "").split(",")}
    free = {name for name in (*profile.columns, *profile.nested) if not name.isdigit()} - given
    for option, listed in options.known_columns:
        found = [name for name in listed.split(",") if name in free]
        is_open = not getattr(options, option) and option not in chosen
        if found and is_open and (option == "opinion_column" or found == listed.split(",")):
            chosen[option] = found
            free.difference_update(found)
    return replace(options, **chosen)


def _choose_schema(profile: TableProfile) -> Schema:
    # These are taken first, so that neither is mistaken for the labels.
    opinions = profile.asked(profile.options.opinion_column, OPINION_FLAG)
    profile.asked(profile.options.annotator_column, "--annotator-column")
    profile.taken.update([CORRECTED, CORRECTED_BY, CONFIDENCE] + [CONSENSUS] * (CONFIDENCE in profile.columns))
    formats = catalogue.formats_for(profile.table.format)
    found = (format.find_schema(profile) for format in formats if format.find_schema)
    schema = next(filter(None, found), None) or plain_schema(profile)
    # doccano's exports list the items that no one has opened too.
    is_doccano = "Comments" in profile.columns or isinstance(getattr(schema.labels, "example", None), list)
    schema.missing = MissingLabels.of(profile.options, lists_unopened=is_doccano and schema.task != "single")
    schema.utf16 = schema.labels.holds_spans and counts_utf16(profile, schema)
    _name_numbers(profile, schema)
    add_evidence(profile, schema, opinions)
    return schema


def _name_numbers(profile: TableProfile, schema: Schema) -> None:
    """Give labels that are the numbers from 0 the names that the user listed."""
    listed = profile.options.label_names
    if not listed or schema.labels.holds_spans or all(name.lstrip("-").isdecimal() for name in listed):
        return
    found = set(filter(None, chain.from_iterable(schema.labels_in(profile.table)))) - set(schema.missing.marks)
    if not found or not all(map(str.isdecimal, found)) or found & set(listed):
        return
    if (highest := max(map(int, found))) >= len(listed):
        profile.note(f"The labels stay numbers, as they go up to {highest}. To name them, list all in --labels.")
        return
    schema.label_names = list(listed)
    profile.note(
        f"The labels are numbers, and were named in order: {quoted(f'{n}={x}' for n, x in enumerate(listed))}."
    )


def _items(reading: Reading, table: Table, schema: Schema) -> Iterator[tuple[Item, Record]]:
    has_blanks = False
    for rows, item in schema.items(table):
        reading.places.append(rows[0].place)
        if len(item.text) > limits.RECORD_CHARACTERS:
            raise limits.too_long(f"{table.name}, {table.unit} {rows[0].place}")
        item.split = item.split or reading.split
        has_blanks = has_blanks or item.label is None
        yield item, rows[0].record
    for remark, concerned in schema.remarks.items():
        table.note_places([schema.place_of(row, table) for row in concerned], remark)
    if has_blanks:
        table.explain_blanks(schema.labels.column)
