"""doccano's JSON Lines, which are a plain table."""

from collections.abc import Iterable

from regild.corpus.tasks import names_in
from regild.formats.base import OutputRow, Record
from regild.formats.containers import jsonfile
from regild.formats.protocol import Format, Output
from regild.formats.schemas.output import char_spans, with_extras
from regild.formats.schemas.schema import Schema


def _record(entry: OutputRow) -> Record:
    item = entry.item
    label = names_in(item.label) if item.tokens is None else [list(span[:3]) for span in char_spans(entry) or ()]
    record = with_extras({"id": item.id, "text": item.text, "label": label}, entry)
    return record | {"Comments": record.get("Comments", [])}


def _write(entries: Iterable[OutputRow], output: Output) -> None:
    jsonfile.write((), map(_record, entries), output.path, "jsonl")


def _is_own_export(schema: Schema, columns: list[str]) -> bool:
    return "Comments" in columns and not schema.group_by


FORMAT = Format(is_own_export=_is_own_export, write_items=_write)
