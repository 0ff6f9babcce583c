"""Reading one container of records: choosing its schema, and turning its rows into items."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from regild import progress
from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats import catalogue, limits, names
from regild.formats.base import Reading, ReadOptions, Record
from regild.formats.cells import BadRecordError
from regild.formats.containers.base import Table
from regild.formats.schemas.evidence import OPINION_FLAG, add_evidence
from regild.formats.schemas.plain import plain_schema
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.stored import to_json

# Gives items the words of the pages or files that their records hold or name.
Linker: TypeAlias = Callable[[Iterator[tuple[Item, Record]], Reading, Schema, ReadOptions], Iterator[Item]]

# A newer version of the file is read with these again.
_LASTING_OPTIONS = (
    "id_column",
    "text_column",
    "label_column",
    "label_separator",
    "label_names",
    "annotator_column",
    "opinion_column",
    "sheet",
    "clean",
)


def read_table(name: str, original: bytes, options: ReadOptions, link: Linker, path: Path | None = None) -> Reading:
    with progress.step(f"Looking through {name}"):
        table = catalogue.open_table(name, original, options)
        if next(table.rows(), None) is None:
            raise InputError(f"{name} holds no records.")
        try:
            schema = _choose_schema(TableProfile(table, options))
        except BadRecordError as problem:
            raise InputError(f"{name}: {problem}") from None
    layout = {"name": name, "table": table.format, "settings": table.settings, "shape": to_json(schema)}
    layout["options"] = {name: value for name in _LASTING_OPTIONS if (value := getattr(options, name))}
    declared = getattr(schema.labels, "names", None)
    labels = declared if isinstance(declared, list) else table.declared(schema.labels.column)
    reading = Reading(name, table.format, (), schema.task, labels, layout, table.notes, original, table.unit)
    reading.split, reading.path = names.split_in(name), path
    found = _items(reading, table, schema)
    reading.items = (item for item, _ in found) if schema.content == "text" else link(found, reading, schema, options)
    return reading


def _choose_schema(profile: TableProfile) -> Schema:
    # These are taken first, so that neither is mistaken for the labels.
    opinions = profile.asked(profile.options.opinion_column, OPINION_FLAG)
    profile.asked(profile.options.annotator_column, "--annotator-column")
    formats = catalogue.formats_for(profile.table.format)
    found = (format.find_schema(profile) for format in formats if format.find_schema)
    schema = next(filter(None, found), None) or plain_schema(profile)
    add_evidence(profile, schema, opinions)
    return schema


def _items(reading: Reading, table: Table, schema: Schema) -> Iterator[tuple[Item, Record]]:
    for rows in schema.groups(table, schema.consulted):
        reading.places.append(rows[0].place)
        try:
            item = schema.item(rows)
        except BadRecordError as problem:
            raise table.error(rows[0].place, problem) from None
        if len(item.text) > limits.RECORD_CHARACTERS:
            raise limits.too_long(f"{table.name}, {table.unit} {rows[0].place}")
        item.split = item.split or reading.split
        yield item, rows[0].record
    for remark, places in schema.remarks.items():
        table.note_places(places, remark)
