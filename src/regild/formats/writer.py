"""Writing a source again with its corrections."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from regild.corpus.item import Consensus, Item, Label
from regild.errors import InputError
from regild.formats import catalogue
from regild.formats.base import Correctors, Edits, Layout, Original, OutputRow, Record
from regild.formats.cells import BadRecordError, as_text
from regild.formats.containers.base import Table
from regild.formats.schemas.mirrors import Mirror, find_mirrors
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.stored import from_json


def schema_of(layout: Layout) -> Schema:
    catalogue.formats_for(layout["table"])  # importing a format registers its classes
    schema: Schema = from_json(layout["shape"])
    return schema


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


def undo_guesses(before: Layout, now: Layout) -> dict[str, str]:
    """The options that give a newer version of a table its earlier columns, where others were guessed for it."""
    if not can_rewrite(before) or not can_rewrite(now):
        return {}

    def roles(layout: Layout) -> dict[str, Sequence[str | None]]:
        one = schema_of(layout)
        return {"id_column": [one.id_column], "text_column": one.text_columns, "label_column": [one.labels.column]}

    old, new = roles(before), roles(now)
    columns = set(now["settings"]["columns"]).intersection(before["settings"]["columns"])
    changed = (option for option in old if old[option] and old[option] != new[option])
    return {option: ",".join(map(str, old[option])) for option in changed if columns.issuperset(old[option])}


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


def table_of(original: Original, layout: Layout) -> Table:
    kind = catalogue.load(layout["table"]).table
    assert kind is not None
    return kind(layout["name"], original, layout["table"], layout["settings"])


def labels_in(original: Original, layout: Layout) -> Iterator[Label | None]:
    """Each record's label, as the source was read."""
    table, schema = table_of(original, layout), schema_of(layout)
    return (item.label for _, item in schema.items(table))


def cells_in(original: Original, layout: Layout, column: str) -> Iterator[str]:
    """Each record's cell in one column."""
    table, schema = table_of(original, layout), schema_of(layout)
    return (as_text(rows[0].record.get(column)) for rows in schema.groups(table, {*schema.consulted, column}))


def rewrite(
    original: Original,
    layout: Layout,
    edits: Edits,
    target: Path,
    predicted: Mapping[int, float] | None = None,
    consensus: Mapping[int, Consensus] | None = None,
    correctors: Correctors | None = None,
) -> None:
    """Write the source as it came, with edits.

    The edits in `predicted` are a model's, and are marked with its confidence. `consensus` goes beside the votes.
    """
    table, schema = table_of(original, layout), schema_of(layout)
    predicted, consensus, correctors = predicted or {}, consensus or {}, correctors or {}
    patches: dict[int, Record | None] = {}
    blanks = schema.labels.new_cells(filter(None, edits.values()))
    mirrors = find_mirrors(table, schema.labels, schema.consulted) if edits else []
    consulted = schema.consulted | {mirror.field.column for mirror in mirrors}
    for number, rows in enumerate(schema.groups(table, consulted) if edits or consensus or correctors else ()):
        if blanks:
            patches |= {row.number: blanks for row in rows if schema.is_labelled(row)}
        label = edits.get(number)
        if label is None and number in edits:
            patches |= dict.fromkeys(row.number for row in rows)
            continue
        changed = {}
        try:
            if number in consensus:
                changed = dict(schema.with_consensus(rows, consensus[number], label, predicted.get(number)))
            elif label is not None:
                changed = dict(schema.patches(rows, label, predicted.get(number)))
            if number in correctors:
                changed = schema.signed(rows, changed, label, correctors[number])
        except BadRecordError as problem:
            remedy = "Its new label cannot be written until then, except to another format."
            raise table.error(rows[0].place, f"{problem} {remedy}") from None
        for row in rows:
            if patch := changed.get(row.number):
                patches[row.number] = blanks | patch | _mirrored(mirrors, row.record, patch)
    if removed := {number for number, label in edits.items() if label is None}:
        for number, patch in schema.kept_apart(table, removed).items():
            patches[number] = (patches.get(number) or {}) | patch
    table.rewrite(patches, target)


def _mirrored(mirrors: list[Mirror], record: Record, patch: Record) -> Record:
    return {column: value for mirror in mirrors for column, value in mirror.follow(record, patch).items()}


def entries(
    original: Original, layout: Layout, items: Iterable[Item | None], correctors: Correctors
) -> Iterator[OutputRow | None]:
    """Join each record's item, as it now stands, with what else the source holds. None stays None."""
    table, schema = table_of(original, layout), schema_of(layout)
    mirrors = find_mirrors(table, schema.labels, schema.consulted)
    for number, (rows, item) in enumerate(zip(schema.groups(table, None), items, strict=True)):
        if item is None:
            yield None
            continue
        if mirrors and item.label is not None:
            with suppress(InputError, BadRecordError):  # the source has no way to write this label
                patches = dict(schema.patches(rows, item.label, None))
                followed = (_mirrored(mirrors, row.record, patches.get(row.number, {})) for row in rows)
                rows = [row._replace(record=row.record | cells) for row, cells in zip(rows, followed, strict=True)]
        if number in correctors and (signature := schema.signature(rows, correctors[number])):
            rows = [row._replace(record=row.record | signature) for row in rows]
        entry = schema.output_row(rows, item)
        yield entry._replace(corrector=correctors[number]) if number in correctors else entry
