"""Writing items in a format other than their source's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from regild.corpus.item import Label, TaskName
from regild.errors import InputError
from regild.formats import catalogue, names
from regild.formats.base import Layout, OutputRow, Record, by_model, cannot_mark
from regild.formats.protocol import Output
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.label_syntax import LabelSyntax
from regild.formats.schemas.output import span_objects, with_extras
from regild.formats.schemas.texts import is_chat
from regild.formats.schemas.token_rows import TokenRows
from regild.formats.schemas.votes import CONSENSUS, CORRECTED_BY, SOURCE, consensus_cells
from regild.formats.writer import schema_of


@dataclass
class Columns:
    """What a new table calls an item's parts."""

    id: str = "id"
    text: str | None = "text"  # None where the fields have columns of their own
    label: str = "label"
    order: list[str] = field(default_factory=list)
    syntax: LabelSyntax = field(default_factory=LabelSyntax)


def convert(entries: Iterable[OutputRow], target: Path, format: str, task: TaskName, layouts: Sequence[Layout]) -> None:
    """Write entries, which came from sources with these layouts."""
    kind = catalogue.load(format)
    if not kind.marks_predictions:
        entries = (_unmarked(entry, format) for entry in entries)
    if len(layouts) > 1:
        entries = map(_with_split, entries)
    if kind.is_own_export:  # an annotation tool's, which takes every label for a person's
        entries = map(_signed, entries)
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


def _with_split(entry: OutputRow) -> OutputRow:
    """In one file, only a column can tell the splits that the sources' names told."""
    split, cells = entry.item.split, entry.extras if entry.record is None else entry.record
    if not split or any(value == split and names.is_named(name, names.SPLIT) for name, value in cells.items()):
        return entry
    column = {"_split" if "split" in cells else "split": split}
    return entry._replace(extras=entry.extras | column, record=entry.record and entry.record | column)


def _signed(entry: OutputRow) -> OutputRow:
    return entry._replace(extras=entry.extras | {CORRECTED_BY: entry.corrector}) if by_model(entry.corrector) else entry


def _unmarked(entry: OutputRow, format: str) -> OutputRow:
    if entry.confidence is not None:
        raise cannot_mark(format)
    return entry


def _columns_for(task: TaskName, layouts: Sequence[Layout]) -> Columns:
    """The sources' own names, order and label type, where they are plain tables that agree."""
    usual = Columns("id", "tokens", "tags") if task == "tokens" else Columns()
    usual.order = [usual.id, str(usual.text), usual.label]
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
        if any(part.isdigit() or ("." in part and part not in order) for part in parts):
            return usual
        order = [*dict.fromkeys([*([] if schema.id_column else ["id"]), *order])]
        # Labels that the user named go out by name.
        syntax = LabelSyntax(value_type="str" if schema.label_names else schema.labels.syntax.value_type)
        found.append(Columns(parts[0], content[0] if len(content) == 1 else None, parts[-1], order, syntax))
    agreed = len({(one.id, one.text, one.label, one.syntax.value_type) for one in found}) == 1
    return found[0] if agreed else usual


def _record(entry: OutputRow, columns: Columns) -> Record:
    if entry.record is not None:
        return with_extras(entry.record, entry._replace(extras={}))
    item, extras = entry.item, dict(entry.extras)

    def typed(label: Label | None) -> Any:
        return list(map(columns.syntax.typed, label)) if isinstance(label, list) else columns.syntax.typed(label)

    own: Record = {columns.id: item.id}
    if entry.by_spans:
        own |= {"text": item.text, "spans": span_objects(entry)}
    else:
        if columns.text and not is_chat(extras.get(columns.text)):
            own[columns.text] = item.text if item.tokens is None else item.tokens
        own[columns.label] = typed(item.label)
    listed = names.matching(extras, names.VOTES) or (item.voters and extras.keys() >= set(item.voters))
    if item.votes and not entry.by_spans and not listed:
        named = [{"annotator": who, "label": vote} for who, vote in zip(item.voters or (), item.votes, strict=False)]
        own["votes"] = named or item.votes
    if item.consensus:
        as_spans = entry._replace(item=replace(item, label=item.consensus.label), spans=entry.consensus_spans)
        agreed = span_objects(as_spans) if entry.by_spans else typed(item.consensus.label)
        extras |= consensus_cells(agreed, item.consensus.confidence)
        if item.voted and item.label == item.consensus.label and not item.consensus.renamed:
            extras[SOURCE] = CONSENSUS
        elif extras.get(SOURCE) == CONSENSUS:
            extras[SOURCE] = None
    record = with_extras(own, entry._replace(extras=extras))
    return {column: record[column] for column in columns.order if column in record} | record
