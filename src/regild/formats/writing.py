"""Writing a source again with its corrections."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from regild.formats import catalogue
from regild.formats.base import Edits, Layout, Original, Record
from regild.formats.shapes.catalogue import from_json
from regild.formats.shapes.shape import Shape
from regild.formats.tables.base import Table


def reopen(original: Original, layout: Layout) -> tuple[Table, Shape]:
    table = catalogue.table_of(layout["table"])(layout["name"], original, layout["table"], layout["settings"])
    return table, from_json(layout["shape"])


def rewrite(
    original: Original, layout: Layout, edits: Edits, target: Path, marks: Mapping[int, Record] | None = None
) -> None:
    """Write the source in its own shape. `marks` are further cells for some records, in columns that may be new."""
    table, shape = reopen(original, layout)
    patches: dict[int, Record | None] = {}
    for number, rows in enumerate(shape.groups(table, shape.consulted) if edits or marks else ()):
        if number in edits:
            label = edits[number]
            if label is None:
                patches |= dict.fromkeys(row.number for row in rows)
                continue
            patches.update(shape.patches(rows, label))
        if marks and number in marks:
            patches |= {row.number: (patches.get(row.number) or {}) | marks[number] for row in rows}
    table.rewrite(patches, target)


def extras(original: Original, layout: Layout) -> Iterator[Record]:
    """For each record, the cells that its item does not stand for."""
    table, shape = reopen(original, layout)
    return map(shape.extras, shape.groups(table, None))
