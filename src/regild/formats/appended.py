"""Reading only the records that were appended to a file."""

from array import array
from dataclasses import replace

from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.formats.base import Layout, Reading, ReadOptions
from regild.formats.reader import read_bytes
from regild.formats.schemas.schema import Schema
from regild.formats.writer import can_rewrite, schema_of, table_of, undo_guesses

_ROW_BY_ROW = ("jsonl", "csv", "tsv", "fasttext")


def can_read_appended(layout: Layout) -> bool:
    """Whether each of the source's rows is an item, whatever rows follow it."""
    if not can_rewrite(layout) or layout["table"] not in _ROW_BY_ROW or layout["settings"].get("unread"):
        return False
    schema = schema_of(layout)
    may_join = schema.group_by or (schema.annotator_column and not schema.id_column)
    return type(schema) is Schema and schema.content == "text" and not may_join and not schema.labels.of_tool


def read_appended(data: bytes, start: int, layout: Layout, options: ReadOptions) -> Reading | None:
    """The records from byte `start` on, as `layout` reads them. The bytes before are the file that it was found for.

    None if they could change how the file is understood, as a new column or label can. So it takes only records
    that need no remark, and that read the same as a file of their own.
    """
    name, settings, schema = layout["name"], layout["settings"], schema_of(layout)
    if not data.endswith(b"\n", 0, start) or (settings.get("quoted") and data.count(b'"', 0, start) % 2):
        return None  # the last record may go on
    head_lines = settings.get("first", 0)
    part = b"".join(data[: min(start, 1 << 20)].splitlines(keepends=True)[:head_lines]) + data[start:]
    try:
        table = table_of(part, layout)
        found = list(schema.items(table))
        alone = read_bytes(name, part, options)
        if columns := undo_guesses(layout, alone.layout):
            alone = read_bytes(name, part, replace(options, **columns))  # type: ignore[arg-type]
        read_alone = [(item.id, item.text, item.tokens, item.label, item.votes) for item in alone.items]
    except InputError:
        return None
    items = [item for _, item in found]
    if (
        table.notes
        or schema.remarks
        or not set(alone.layout["settings"]["columns"]) <= set(table.columns)
        or read_alone != [(item.id, item.text, item.tokens, item.label, item.votes) for item in items]
        or {used for item in items for used in names_in(item.label)}.difference(options.known_labels)
        or (schema.missing.empty_lists == "by run" and any(item.label == [] for item in items))
    ):
        return None
    for item in items:
        item.split = item.split or alone.split
    lines = data.count(b"\n", 0, start) - head_lines
    places = array("L", (rows[0].place + lines for rows, _ in found))
    return Reading(name, table.format, items, schema.task, layout=layout, original=data, unit=table.unit, places=places)
