"""Writing a source again with its corrections."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from regild.corpus.item import Item, Label
from regild.formats import catalogue
from regild.formats.base import Edits, Layout, Original, OutputRow, Record
from regild.formats.containers.base import Table
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.stored import from_json


def schema_of(layout: Layout) -> Schema:
    catalogue.formats_for(layout["table"])  # importing a format registers its classes
    schema: Schema = from_json(layout["shape"])
    return schema


shape_of = schema_of


def can_rewrite(layout: Layout) -> bool:
    """Whether the source is a table. Web pages are not."""
    return "shape" in layout


def has_ids(layout: Layout) -> bool:
    return not can_rewrite(layout) or schema_of(layout).id_column is not None


def links_to_files(layout: Layout) -> bool:
    """Whether the texts are in other files, which the table names."""
    return can_rewrite(layout) and schema_of(layout).content == "path"


def options_of(layout: Layout) -> dict[str, Any]:
    """The options that read a newer version of a source as this one was read."""
    options = dict(layout.get("options", {}))
    schema = schema_of(layout) if can_rewrite(layout) else None
    # Release 0.1 took one half of a pair of texts, and its projects keep to that.
    if schema and "opinions" not in layout["shape"] and schema.content == "text" and not schema.labels.holds_spans:
        options = {"text_column": ",".join(schema.text_columns) or None} | options
    return options


def can_append(layouts: Sequence[Layout]) -> bool:
    """Whether these sources can follow one another in one file, each as it came."""

    def written_as(layout: Layout) -> tuple[object, ...]:
        schema, settings = schema_of(layout), layout["settings"]
        columns = settings["columns"] if layout["table"].startswith("conll") else None
        return layout["table"], settings.get("encoding"), schema.own_columns, type(schema.labels), columns

    return all(
        can_rewrite(layout)
        and catalogue.FORMATS[layout["table"]].appendable
        # Neither a list's brackets nor a line of column names may come twice.
        and not (layout["settings"].get("opening") or layout["settings"].get("header"))
        and written_as(layout) == written_as(layouts[0])
        for layout in layouts
    )


def is_export_of(tool: str, layout: Layout) -> bool:
    """Whether a source already is the JSON that this tool exports."""
    recognise = catalogue.load(tool).is_own_export
    is_json = layout["table"] in ("json", "jsonl")
    return is_json and recognise is not None and recognise(schema_of(layout), layout["settings"]["columns"])


def _table_of(original: Original, layout: Layout) -> Table:
    kind = catalogue.load(layout["table"]).table
    assert kind is not None
    return kind(layout["name"], original, layout["table"], layout["settings"])


def labels_in(original: Original, layout: Layout) -> Iterator[Label | None]:
    """Each record's label, as the source was read."""
    table, schema = _table_of(original, layout), schema_of(layout)
    return (schema.item(rows).label for rows in schema.groups(table, schema.consulted))


def rewrite(
    original: Original, layout: Layout, edits: Edits, target: Path, predicted: Mapping[int, float] | None = None
) -> None:
    """Write the source as it came, with edits. Those in `predicted` are a model's, and are marked with its confidence."""
    table, schema = _table_of(original, layout), schema_of(layout)
    patches: dict[int, Record | None] = {}
    blanks = schema.labels.new_cells(label for label in edits.values() if label is not None)
    for number, rows in enumerate(schema.groups(table, schema.consulted) if edits else ()):
        if blanks:
            patches |= {row.number: blanks for row in rows if schema.labels.own(row.record) is not None}
        if number not in edits:
            continue
        if (label := edits[number]) is None:
            patches |= dict.fromkeys(row.number for row in rows)
        else:
            for row, patch in schema.patches(rows, label, predicted.get(number) if predicted else None):
                patches[row] = blanks | patch
    table.rewrite(patches, target)


def entries(original: Original, layout: Layout, items: Iterable[Item | None]) -> Iterator[OutputRow | None]:
    """Join each record's item, as it now stands, with what else the source holds. None stays None."""
    table, schema = _table_of(original, layout), schema_of(layout)
    for rows, item in zip(schema.groups(table, None), items, strict=True):
        if item is None:
            yield None
        elif schema.labels.holds_spans:
            text, spans = schema.text_and_spans(rows, item.label)
            yield OutputRow(replace(item, text=text), schema.extras(rows), spans, by_spans=True)
        else:
            label = schema.labels.implied(item.label)
            yield OutputRow(item if label is item.label else replace(item, label=label), schema.extras(rows))
