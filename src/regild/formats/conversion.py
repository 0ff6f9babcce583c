"""Writing items in a format other than their source's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from regild.corpus.item import TaskName
from regild.errors import InputError
from regild.formats import catalogue, names
from regild.formats.base import Layout, OutputRow, Record, cannot_mark
from regild.formats.protocol import Output
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.label_syntax import LabelSyntax
from regild.formats.schemas.output import span_objects, with_extras
from regild.formats.schemas.schema import TokenRows
from regild.formats.writer import schema_of


@dataclass
class Columns:
    """What a new table calls an item's parts."""

    id: str = "id"
    text: str = "text"
    label: str = "label"
    order: list[str] = field(default_factory=list)
    syntax: LabelSyntax = field(default_factory=LabelSyntax)


def convert(entries: Iterable[OutputRow], target: Path, format: str, task: TaskName, layouts: Sequence[Layout]) -> None:
    """Write entries, which came from sources with these layouts."""
    kind = catalogue.load(format)
    if not kind.marks_predictions:
        entries = (_unmarked(entry, format) for entry in entries)
    if kind.write_items:
        label_column = schema_of(layouts[0]).labels.column if layouts and layouts[0] else ""
        kind.write_items(entries, Output(target, format, task, label_column))
    elif kind.write_records:
        columns = _columns_for(task, layouts)
        records: Iterable[Record] = (_record(entry, columns) for entry in entries)
        found: Record = {}
        if format not in ("json", "jsonl"):  # the others name their columns first
            records = list(records)
            for record in records:
                found |= record
        kind.write_records(list(found or columns.order), records, target, format)
    else:
        raise InputError(f"Only a source that came as {format} can be written so. Export to .jsonl or .parquet.")


def _unmarked(entry: OutputRow, format: str) -> OutputRow:
    if entry.confidence is not None:
        raise cannot_mark(format)
    return entry


def _columns_for(task: TaskName, layouts: Sequence[Layout]) -> Columns:
    """The sources' own names, order and label type, where they are plain tables that agree."""
    usual = Columns("id", "tokens", "tags") if task == "tokens" else Columns()
    usual.order = [usual.id, usual.text, usual.label]
    found = []
    for layout in layouts:
        schema = schema_of(layout) if layout else None
        if (
            schema is None
            or not isinstance(schema.labels, LabelColumn)
            or schema.content != "text"
            or isinstance(schema, TokenRows)
        ):
            return usual
        content = [schema.tokens_column] if schema.tokens_column else schema.text_columns
        parts = [schema.id_column or "id", *content, schema.labels.column]
        order = layout["settings"]["columns"]
        if len(parts) > 3 or any(part.isdigit() or ("." in part and part not in order) for part in parts):
            return usual
        order = [*dict.fromkeys([*([] if schema.id_column else ["id"]), *order])]
        syntax = LabelSyntax(value_type=schema.labels.syntax.value_type)
        found.append(Columns(parts[0], parts[1], parts[2], order, syntax))
    agreed = len({(one.id, one.text, one.label, one.syntax.value_type) for one in found}) == 1
    return found[0] if agreed else usual


def _record(entry: OutputRow, columns: Columns) -> Record:
    item, typed = entry.item, columns.syntax.typed
    own: Record = {columns.id: item.id}
    if entry.by_spans:
        own |= {"text": item.text, "spans": span_objects(entry)}
    else:
        own[columns.text] = item.text if item.tokens is None else item.tokens
        own[columns.label] = list(map(typed, item.label)) if isinstance(item.label, list) else typed(item.label)
    if item.votes and not entry.by_spans and not names.matching(entry.extras, names.VOTES):
        own["votes"] = item.votes
    record = with_extras(own, entry)
    return {column: record[column] for column in columns.order if column in record} | record
