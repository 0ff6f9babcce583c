"""Writing items in a format other than their source's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from regild.corpus import iob
from regild.corpus.item import TaskName
from regild.corpus.tasks import names_in
from regild.formats import catalogue, names
from regild.formats.base import Layout, OutputRow, Record, cannot_mark, model_marks
from regild.formats.schemas.fields import Cells
from regild.formats.schemas.label_syntax import Spelling
from regild.formats.schemas.labelstudio import task_record
from regild.formats.schemas.schema import TokenRows
from regild.formats.schemas.spans import CharSpan
from regild.formats.writer import shape_of

_MOST_OPTIONS = 100


@dataclass
class Columns:
    """What a new table calls an item's parts."""

    id: str = "id"
    text: str = "text"
    label: str = "label"
    order: list[str] = field(default_factory=list)
    spelling: Spelling = field(default_factory=Spelling)


def convert(entries: Iterable[OutputRow], target: Path, format: str, task: TaskName, layouts: Sequence[Layout]) -> None:
    """Write entries, which came from sources with these layouts."""
    if format in ("fasttext", "folders", "conll"):
        entries = (_unmarked(entry, format) for entry in entries)
    if format == "folders":
        from regild.formats.folders import write_folders

        write_folders(entries, target)
    elif format == "fasttext":
        catalogue.module_of(format).write_lines(entries, target)
    elif format in ("conll", "conllu"):
        tag_column = shape_of(layouts[0]).labels.column if layouts and layouts[0] else ""
        catalogue.module_of(format).write_sentences(entries, target, format, tag_column)
    elif format == "label-studio":
        write_table(map(_label_studio, entries), target, "json")
    elif format == "prodigy":
        entries = list(entries)
        options = [] if task == "tokens" else _prodigy_options(entries)
        write_table((_prodigy(entry, options) for entry in entries), target, "jsonl")
    elif format == "doccano":
        write_table(map(_doccano, entries), target, "jsonl")
    else:
        columns = _columns_for(task, layouts)
        write_table((_record(entry, columns) for entry in entries), target, format, columns.order)


def write_table(records: Iterable[Record], target: Path, format: str, order: Sequence[str] = ()) -> None:
    """A new table. Its columns are those that the records have, or `order` if there are no records."""
    found: Record = {}
    if format not in ("json", "jsonl"):
        records = list(records)
        for record in records:
            found |= record
    catalogue.module_of(format).write(list(found or order), records, target, format)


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
        shape = shape_of(layout) if layout else None
        if (
            shape is None
            or not isinstance(shape.labels, Cells)
            or shape.content != "text"
            or isinstance(shape, TokenRows)
        ):
            return usual
        content = [shape.tokens_column] if shape.tokens_column else shape.text_columns
        parts = [shape.id_column or "id", *content, shape.labels.column]
        order = layout["settings"]["columns"]
        if len(parts) > 3 or any(part.isdigit() or ("." in part and part not in order) for part in parts):
            return usual
        order = [*dict.fromkeys([*([] if shape.id_column else ["id"]), *order])]
        spelling = Spelling(value_type=shape.labels.spelling.value_type)
        found.append(Columns(parts[0], parts[1], parts[2], order, spelling))
    agreed = len({(one.id, one.text, one.label, one.spelling.value_type) for one in found}) == 1
    return found[0] if agreed else usual


def _record(entry: OutputRow, columns: Columns) -> Record:
    item, typed = entry.item, columns.spelling.typed
    own: Record = {columns.id: item.id}
    if entry.by_spans:
        own |= {"text": item.text, "spans": _span_objects(entry)}
    else:
        own[columns.text] = item.text if item.tokens is None else item.tokens
        own[columns.label] = list(map(typed, item.label)) if isinstance(item.label, list) else typed(item.label)
    if item.votes and not entry.by_spans and not names.matching(entry.extras, names.VOTES):
        own["votes"] = item.votes
    record = _with_extras(own, entry)
    return {column: record[column] for column in columns.order if column in record} | record


def _with_extras(own: Record, entry: OutputRow) -> Record:
    extras = {f"source_{name}" if name in own else name: value for name, value in entry.extras.items()}
    return own | extras | ({} if entry.confidence is None else model_marks(entry.confidence))


def _token_starts(tokens: list[str]) -> Iterator[int]:
    return accumulate((len(token) + 1 for token in tokens), initial=0)


def _spans(entry: OutputRow) -> list[CharSpan] | None:
    """A sentence's entities by character. A tag outside any IOB scheme is a span of one token."""
    item = entry.item
    if item.tokens is None or item.label is None:
        return None
    offsets = entry.spans
    if offsets is None:
        starts = list(_token_starts(item.tokens))
        tags = [tag if tag in (None, iob.OUTSIDE) or iob.split_tag(tag)[1] else f"B-{tag}" for tag in item.label]
        offsets = [(starts[span.start], starts[span.stop] - 1, span.kind) for span in iob.spans(tags)]
    return [CharSpan(start, end, kind, item.text[start:end]) for start, end, kind in offsets]


def _span_objects(entry: OutputRow) -> list[Record] | None:
    spans = _spans(entry)
    return None if spans is None else [{"start": span.start, "end": span.end, "label": span.kind} for span in spans]


def _label_studio(entry: OutputRow) -> Record:
    item = entry.item
    data = _with_extras({"id": item.id, "text": item.text}, entry._replace(confidence=None))
    return task_record(
        data, _spans(entry) if item.tokens is not None else item.label, item.tokens is not None, entry.confidence
    )


def _prodigy_options(entries: list[OutputRow]) -> list[Record]:
    """What `accept` chooses from. Every task repeats it, so a list that no one could choose from is left out."""
    labels = sorted({name for entry in entries for name in names_in(entry.item.label)})
    return [{"id": name, "text": name} for name in labels] if len(labels) <= _MOST_OPTIONS else []


def _prodigy(entry: OutputRow, options: list[Record]) -> Record:
    item = entry.item
    record: Record = {"id": item.id, "text": item.text} | ({"options": options} if options else {})
    if item.tokens is not None and not entry.by_spans:
        placed = enumerate(zip(item.tokens, _token_starts(item.tokens), strict=False))
        record["tokens"] = [{"text": word, "start": at, "end": at + len(word), "id": id} for id, (word, at) in placed]
    if item.label is not None:
        record |= {"accept": names_in(item.label)} if item.tokens is None else {"spans": _span_objects(entry)}
        record["answer"] = "accept"
    if "tokens" in record:
        starts, ends = ({token[side]: token["id"] for token in record["tokens"]} for side in ("start", "end"))
        for span in record.get("spans", ()):
            span |= {"token_start": starts[span["start"]], "token_end": ends[span["end"]]}
    return _with_extras(record, entry)


def _doccano(entry: OutputRow) -> Record:
    item = entry.item
    label = names_in(item.label) if item.tokens is None else [list(span[:3]) for span in _spans(entry) or ()]
    record = _with_extras({"id": item.id, "text": item.text, "label": label}, entry)
    return record | {"Comments": record.get("Comments", [])}
