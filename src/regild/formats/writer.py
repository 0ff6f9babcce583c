"""Writing a source again with its corrections."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from regild.corpus.item import Item
from regild.formats import catalogue
from regild.formats.base import Edits, Layout, Original, OutputRow, Record
from regild.formats.containers.base import Table
from regild.formats.schemas.catalogue import from_json, tool_of
from regild.formats.schemas.schema import Shape


def shape_of(layout: Layout) -> Shape:
    shape: Shape = from_json(layout["shape"])
    return shape


def is_export_of(tool: str, layout: Layout) -> bool:
    """Whether a source already is the JSON that this tool exports."""
    is_json = layout["table"] in ("json", "jsonl")
    return is_json and tool_of(shape_of(layout), layout["settings"]["columns"]) == tool


def _table_of(original: Original, layout: Layout) -> Table:
    return catalogue.table_of(layout["table"])(layout["name"], original, layout["table"], layout["settings"])


def rewrite(
    original: Original, layout: Layout, edits: Edits, target: Path, predicted: Mapping[int, float] | None = None
) -> None:
    """Write the source in its own shape. The edits in `predicted` are a model's, and are marked with its confidence."""
    table, shape = _table_of(original, layout), shape_of(layout)
    patches: dict[int, Record | None] = {}
    blanks = shape.labels.new_cells(label for label in edits.values() if label is not None)
    for number, rows in enumerate(shape.groups(table, shape.consulted) if edits else ()):
        if blanks:
            patches |= {row.number: blanks for row in rows if shape.labels.own(row.record) is not None}
        if number not in edits:
            continue
        if (label := edits[number]) is None:
            patches |= dict.fromkeys(row.number for row in rows)
        else:
            for row, patch in shape.patches(rows, label, predicted.get(number) if predicted else None):
                patches[row] = blanks | patch
    table.rewrite(patches, target)


def entries(original: Original, layout: Layout, items: Iterable[Item | None]) -> Iterator[OutputRow | None]:
    """Join each record's item, as it now stands, with what else the source holds. None stays None."""
    table, shape = _table_of(original, layout), shape_of(layout)
    for rows, item in zip(shape.groups(table, None), items, strict=True):
        if item is None:
            yield None
        elif shape.labels.holds_spans:
            text, spans = shape.text_and_spans(rows, item.label)
            yield OutputRow(replace(item, text=text), shape.extras(rows), spans, by_spans=True)
        else:
            label = shape.labels.implied(item.label)
            yield OutputRow(item if label is item.label else replace(item, label=label), shape.extras(rows))
