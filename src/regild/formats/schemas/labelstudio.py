"""Label Studio's exports: JSON with whole annotations, and the flat JSON-MIN and CSV."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from regild.corpus.item import Label, TaskName
from regild.corpus.tasks import names_in
from regild.formats import names
from regild.formats.base import OutputRow, Record
from regild.formats.cells import BadRecordError, as_text, decoded, is_blank
from regild.formats.containers import jsonfile
from regild.formats.names import quoted
from regild.formats.protocol import Format, Output
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.content import content_of, find_id, find_text, usual_fields
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.labels import span_field
from regild.formats.schemas.output import char_spans, with_extras
from regild.formats.schemas.plain import plain_schema
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import CharSpan, SpanList, read_span, relabelled
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.votes import Vote, is_same, person

PATH_SEPARATOR = " > "
_CONTROLS = ("choices", "taxonomy", "labels")
_UPLOAD = re.compile(r"(https?://[^/\s]+)?/(data/(upload|local-files)|storage-data)/.*|(s3|gs|azure-blob)://\S+")
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


@dataclass
class Control(LabelField):
    """What the two exports share: the value of a Choices or Taxonomy control."""

    control: str = "choices"
    ancestors: bool = True  # a child implies its parent

    of_tool = True

    def names(self, value: Any) -> list[str]:
        listed = value.get(self.control) if isinstance(value, dict) else None
        if not isinstance(listed, list):
            raise BadRecordError(f"{as_text(value)[:80]} does not list any {self.control}. Mend it.")
        if self.control == "choices":
            return [as_text(name) for name in listed if not is_blank(name)]
        return self._along(
            [[*map(as_text, path)] if isinstance(path, list) else [as_text(path)] for path in listed if path]
        )

    def implied(self, label: Label | None) -> Label | None:
        if self.control != "taxonomy" or not isinstance(label, list):
            return label
        return list(dict.fromkeys(self._along([name.split(PATH_SEPARATOR) for name in names_in(label)])))

    def _along(self, paths: list[list[str]]) -> list[str]:
        return [
            PATH_SEPARATOR.join(path[:depth])
            for path in paths
            for depth in range(1 if self.ancestors else len(path), len(path) + 1)
        ]

    def value(self, label: str | list[str]) -> Record:
        names = [label] if isinstance(label, str) else label
        if self.control == "choices":
            return {"choices": names}
        leaves = [name for name in names if not any(other.startswith(name + PATH_SEPARATOR) for other in names)]
        return {"taxonomy": [name.split(PATH_SEPARATOR) for name in leaves]}


@stored_as("Annotations")
@dataclass
class Annotations(Control):
    from_name: str = "label"
    to_name: str = "text"

    @property
    def holds_spans(self) -> bool:
        return self.control == "labels"

    def _deciding(self, record: Record) -> Record | None:
        """The only annotation, or the only one that is marked as ground truth."""
        live = _live(record, self.column)
        if len(live) > 1:
            live = [annotation for annotation in live if annotation.get("ground_truth")]
        return live[0] if len(live) == 1 else None

    def _is_ours(self, result: Record) -> bool:
        return (result.get("from_name"), result.get("type")) == (self.from_name, self.control)

    def _read(self, annotation: Record) -> list[Any]:
        results = [result for result in _objects(annotation.get("result")) if self._is_ours(result)]
        if self.holds_spans:
            return [read_span(result.get("value"), result) for result in results]
        return [name for result in results for name in self.names(result.get("value"))]

    def own(self, record: Record) -> list[Any] | None:
        deciding = self._deciding(record)
        return None if deciding is None else self._read(deciding)

    def author(self, record: Record) -> str | None:
        return person((self._deciding(record) or {}).get("completed_by"))

    def votes(self, record: Record) -> list[Vote]:
        live = _live(record, self.column)
        cast = [one for one in live if not _is_correction(one)] if len(live) > 1 else []
        return [Vote(person(one.get("completed_by")), self._read(one)) for one in cast]

    def write(self, record: Record, label: Any) -> Record:
        """Correct the only annotation. Where there are several, add a ground truth and keep what they said."""
        deciding, live = self._deciding(record), _live(record, self.column)
        if deciding is None or len(live) > 1:
            return self.write_unsigned(record, label)
        return self._rewritten(record, deciding, label)

    def write_unsigned(self, record: Record, label: Any) -> Record:
        deciding, live = self._deciding(record), _live(record, self.column)
        cast = [one for one in live if one is not deciding]
        if deciding is not None and _is_correction(deciding):
            is_taken_back = len(cast) == 1 and is_same(self._read(cast[0]), label)
            return self.clear(record) if is_taken_back else self._rewritten(record, deciding, label)
        annotations = _objects(record.get(self.column))
        others = [other | {"ground_truth": False} if other.get("ground_truth") else other for other in annotations]
        before = _objects(live[0].get("result")) if len(live) == 1 else []  # its other controls' results still hold
        added = {"result": self._results(before, label), "was_cancelled": False, "ground_truth": True}
        return {self.column: [*others, added]}

    def _rewritten(self, record: Record, annotation: Record, label: Any) -> Record:
        corrected = annotation | {"result": self._results(_objects(annotation.get("result")), label)}
        return {self.column: [corrected if other is annotation else other for other in _objects(record[self.column])]}

    def clear(self, record: Record) -> Record:
        deciding = self._deciding(record)
        return {self.column: [other for other in _objects(record.get(self.column)) if other is not deciding]}

    def write_predicted(self, record: Record, label: Any, confidence: float) -> Record:
        prediction = {"model_version": "regild", "score": round(confidence, 4), "result": self._results([], label)}
        return {"predictions": [*(record.get("predictions") or []), prediction]}

    def _results(self, before: list[Record], label: Any) -> list[Record]:
        blank = {"from_name": self.from_name, "to_name": self.to_name, "type": self.control}
        ours = [result for result in before if self._is_ours(result)]
        if self.holds_spans:
            after = [_span_result(span, blank) for span in label]
        else:
            after = [(ours[0] if ours else blank) | {"value": self.value(label)}] if label else []
        gone = [result["id"] for result in ours if "id" in result]
        gone = [key for key in gone if all(result.get("id") != key for result in after)]
        position = before.index(ours[0]) if ours else len(before)
        others = [result for result in before[position:] if not self._is_ours(result)]
        # A span takes along its relations, and the results of per-region controls, which share its id.
        return [
            {key: value for key, value in result.items() if key != "parentID" or value not in gone}
            for result in before[:position] + after + others
            if not any(result.get(key) in gone for key in ("id", "from_id", "to_id"))
        ]


def _span_result(span: CharSpan, blank: Record) -> Record:
    if span.raw is not None:
        return dict(span.raw | {"value": relabelled(span.raw["value"], span.kind)})
    value = {"start": span.start, "end": span.end, "text": span.quote, "labels": [span.kind]}
    return {"id": blake2b(repr(span[:3]).encode(), digest_size=5).hexdigest(), **blank, "value": value}


def _objects(value: Any) -> list[Record]:
    if value is None or (isinstance(value, list) and {dict}.issuperset(map(type, value))):
        return value or []
    raise BadRecordError(f"{as_text(value)[:60]} is not a list of objects, as Label Studio writes them. Mend it.")


def _is_correction(annotation: Record) -> bool:
    """Whether regild added it."""
    return bool(annotation.get("ground_truth")) and not annotation.keys() & {"id", "completed_by"}


def _live(record: Record, column: str) -> list[Record]:
    return [entry for entry in _objects(record.get(column)) if not (entry.get("was_cancelled") or entry.get("skipped"))]


@stored_as("FlatControl")
@dataclass
class FlatControl(Control):
    """A control's cell in JSON-MIN or CSV."""

    def own(self, record: Record) -> list[Any] | None:
        value = record.get(self.column)
        if is_blank(value):
            return None if is_blank(record.get("annotation_id")) else []
        value = decoded(value)
        if not isinstance(value, list | dict):
            return [as_text(value)]
        entries = value if isinstance(value, list) else [value]
        return [name for entry in entries for name in ([entry] if isinstance(entry, str) else self.names(entry))]

    def write(self, record: Record, label: Any) -> Record:
        value = self.value(label)
        if len(value.get("choices", ())) == 1:
            return {self.column: value["choices"][0]}
        cell = value if self.control == "choices" else [value]
        return {self.column: cell if self.holds_lists else json.dumps(cell, ensure_ascii=False)}


@stored_as("FlatSpans")
@dataclass
class FlatSpans(SpanList):
    of_tool = True

    def own(self, record: Record) -> list[Any] | None:
        spans = super().own(record)
        return [] if spans is None and not is_blank(record.get("annotation_id")) else spans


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
            results = [result for entry in _live(record, column) for result in _objects(entry.get("result"))]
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
