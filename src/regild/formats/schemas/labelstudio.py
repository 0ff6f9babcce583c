"""Label Studio's exports: JSON with whole annotations, and the flat JSON-MIN and CSV."""

import re
from collections.abc import Iterable
from typing import Any

from regild.corpus.item import TaskName
from regild.formats import names
from regild.formats.base import OutputRow, Record
from regild.formats.cells import BadRecordError, as_text, decoded
from regild.formats.containers import jsonfile
from regild.formats.names import quoted
from regild.formats.protocol import Format, Output
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.content import content_of, find_id, find_text, usual_fields
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.labels import span_field
from regild.formats.schemas.labelstudio_fields import Annotations, FlatControl, FlatSpans, live_annotations, objects_in
from regild.formats.schemas.output import char_spans, with_extras
from regild.formats.schemas.plain import plain_schema
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema

_CONTROLS = ("choices", "taxonomy", "labels")
_UPLOAD = re.compile(r"(https?://[^/\s]+)?/(data/(upload|local-files)|storage-data)/.*|(s3|gs|azure-blob)://\S+")
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def _find_schema(profile: TableProfile) -> Schema | None:
    column = next((name for name in ("annotations", "completions") if name in profile.columns), None)
    awaits = "predictions" in profile.columns and not (profile.usual(names.LABEL) or profile.usual(names.LABEL, "data"))
    if (column or awaits) and any(name.startswith("data.") for name in profile.nested):
        return _whole_export(profile, column or "annotations")
    if "annotation_id" in profile.columns and {"annotator", "lead_time"} & set(profile.columns):
        return _flat_export(profile)
    # Without its bookkeeping, only a control's value tells. A column of the usual name comes first.
    columns = profile.usual(names.LABEL[:1]) or ([] if profile.options.label_column else profile.columns)
    chosen = (
        _control_in(profile.examples(name))
        for name in [*columns, profile.options.label_column or ""]
        if name in profile.columns
    )
    return _flat_export(profile) if {"choices", "taxonomy"} & set(chosen) else None


def _controls_used(profile: TableProfile, column: str) -> dict[tuple[str, ...], int]:
    """Each control's name, type and target, with the most choices that one of its results holds."""
    most: dict[tuple[str, ...], int] = {}
    for _, record in profile.table.rows():
        try:
            results = [
                result for entry in live_annotations(record, column) for result in objects_in(entry.get("result"))
            ]
        except BadRecordError:
            continue  # it is named when its item is read
        for result in results:
            key = tuple(map(as_text, map(result.get, ("from_name", "type", "to_name"))))
            chosen = result["value"].get("choices") if isinstance(result.get("value"), dict) else None
            most[key] = max(most.get(key, 0), len(chosen) if isinstance(chosen, list) else 0)
    return most


def _whole_export(profile: TableProfile, column: str) -> Schema:
    labels, most = Annotations(column), _controls_used(profile, column)
    if not most and any(
        isinstance(listed[0], dict) for listed in profile.examples("predictions") if type(listed) is list
    ):
        most = _controls_used(profile, "predictions")
        profile.note("The tasks have predictions but no annotations, so they count as unlabelled.")
    controls = [key for key in most if key[1] in _CONTROLS]
    asked, task = profile.options.label_column, profile.options.task
    fitting = [key for key in controls if key[0] == asked or not asked]
    fitting = [key for key in fitting if task is None or (task == "tokens") == (key[1] == "labels")] or fitting
    if asked and not fitting and not profile.unlabelled:
        if f"data.{asked}" in profile.nested or asked in profile.nested:
            return plain_schema(profile)
        raise profile.error(
            f"there is no control {asked!r}. Give --label-column one of: {quoted(k[0] for k in controls)}."
        )
    if len(fitting) > 1:
        raise profile.error(
            f"the labels could be in {quoted(key[0] for key in fitting)}. Choose one with --label-column."
        )
    if most and not controls:
        profile.note(f"Annotations of type {quoted({key[1] for key in most})} cannot be reviewed, and were not read.")
    shown: TaskName | None = None
    if fitting:
        labels.from_name, labels.control, labels.to_name = fitting[0]
        shown = _task_of(labels.control, several=most[fitting[0]] > 1)
    else:
        labels.from_name = "regild" if controls else "label"
        labels.control = "labels" if task == "tokens" else "choices"
    labels.ancestors = task != "single"
    id_column = find_id(profile, "data")
    bound = [name for name in profile.nested if name == f"data.{labels.to_name}" and not profile.options.text_column]
    texts = (not labels.holds_spans and usual_fields(profile, "data", bound)) or bound or find_text(profile, "data")
    if any(map(_UPLOAD.fullmatch, map(as_text, profile.examples(texts[0])[:1]))):
        raise profile.error(
            f"{texts[0]!r} holds the addresses of uploaded files, and Label Studio's export lacks their texts. "
            "Put each file's text in place of its address."
        )
    if profile.table.unit == "record":
        profile.table.unit = "task"
    return Schema(
        labels,
        profile.task(shown),
        id_column,
        texts,
        content="text" if labels.holds_spans else content_of(profile, texts),
    )


def _task_of(control: str, *, several: bool) -> TaskName:
    return "tokens" if control == "labels" else "multi" if several or control == "taxonomy" else "single"


def _flat_export(profile: TableProfile) -> Schema:
    profile.taken.update(_BOOKKEEPING)
    structured = [column for column in profile.free if _control_in(profile.values(column))]
    if profile.unlabelled:
        return plain_schema(profile)
    asked = profile.asked(profile.options.label_column, "--label-column")
    column = profile.one(asked or structured, "labels", "--label-column")
    if column is None:
        column = plain_schema(profile.with_options(task="single")).labels.column
        profile.taken.add(column)
    control = _control_in(profile.values(column))
    labels: LabelField = FlatControl(
        column, profile.table.holds_lists, control or "choices", profile.options.task != "single"
    )
    if spans := span_field(profile, column):
        labels = FlatSpans(column, spans.holds_lists, spans.example)
    shown = _task_of(control or "choices", several=bool(control)) if profile.examples(column) else None
    schema = Schema(labels, profile.task(shown), find_id(profile), find_text(profile))
    group_annotators(profile, schema, schema.id_column)
    return schema


def _control_in(values: Iterable[Any]) -> str | None:
    for value in map(decoded, values):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, dict):
            return next((control for control in _CONTROLS if isinstance(first.get(control), list)), None)
    return None


def _task(entry: OutputRow) -> Record:
    """A new task, ready to import."""
    item = entry.item
    labels = Annotations("annotations", control="choices" if item.tokens is None else "labels")
    record = {
        "data": with_extras({"id": item.id, "text": item.text}, entry._replace(confidence=None)),
        "annotations": [],
    }
    label = item.label if item.tokens is None else char_spans(entry)
    if label is None:
        return record
    if entry.confidence is None:
        return record | labels.write(record, label)
    return record | labels.write_predicted(record, label, entry.confidence)


def _write(entries: Iterable[OutputRow], output: Output) -> None:
    jsonfile.write((), map(_task, entries), output.path, "json")


def _is_own_export(schema: Schema, columns: list[str]) -> bool:
    return isinstance(schema.labels, Annotations)


FORMAT = Format(find_schema=_find_schema, is_own_export=_is_own_export, write_items=_write)
