"""Where Label Studio's exports keep a label: in whole annotations, or in a flat export's cell."""

import json
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from regild.corpus.item import Label
from regild.corpus.tasks import names_in
from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text, decoded, is_blank
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.spans import CharSpan, SpanList, read_span, relabelled
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.votes import Vote, is_same, person

PATH_SEPARATOR = " > "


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
        live = live_annotations(record, self.column)
        if len(live) > 1:
            live = [annotation for annotation in live if annotation.get("ground_truth")]
        return live[0] if len(live) == 1 else None

    def _is_ours(self, result: Record) -> bool:
        return (result.get("from_name"), result.get("type")) == (self.from_name, self.control)

    def _read(self, annotation: Record) -> list[Any]:
        results = [result for result in objects_in(annotation.get("result")) if self._is_ours(result)]
        if self.holds_spans:
            return [read_span(result.get("value"), result) for result in results]
        return [name for result in results for name in self.names(result.get("value"))]

    def own(self, record: Record) -> list[Any] | None:
        deciding = self._deciding(record)
        return None if deciding is None else self._read(deciding)

    def author(self, record: Record) -> str | None:
        return person((self._deciding(record) or {}).get("completed_by"))

    def votes(self, record: Record) -> list[Vote]:
        live = live_annotations(record, self.column)
        cast = [one for one in live if not _is_correction(one)] if len(live) > 1 else []
        return [Vote(person(one.get("completed_by")), self._read(one)) for one in cast]

    def write(self, record: Record, label: Any) -> Record:
        """Correct the only annotation. Where there are several, add a ground truth and keep what they said."""
        deciding, live = self._deciding(record), live_annotations(record, self.column)
        if deciding is None or len(live) > 1:
            return self.write_unsigned(record, label)
        return self._rewritten(record, deciding, label)

    def write_unsigned(self, record: Record, label: Any) -> Record:
        deciding, live = self._deciding(record), live_annotations(record, self.column)
        cast = [one for one in live if one is not deciding]
        if deciding is not None and _is_correction(deciding):
            is_taken_back = len(cast) == 1 and is_same(self._read(cast[0]), label)
            return self.clear(record) if is_taken_back else self._rewritten(record, deciding, label)
        annotations = objects_in(record.get(self.column))
        others = [other | {"ground_truth": False} if other.get("ground_truth") else other for other in annotations]
        before = objects_in(live[0].get("result")) if len(live) == 1 else []  # its other controls' results still hold
        added = {"result": self._results(before, label), "was_cancelled": False, "ground_truth": True}
        return {self.column: [*others, added]}

    def _rewritten(self, record: Record, annotation: Record, label: Any) -> Record:
        corrected = annotation | {"result": self._results(objects_in(annotation.get("result")), label)}
        return {self.column: [corrected if other is annotation else other for other in objects_in(record[self.column])]}

    def clear(self, record: Record) -> Record:
        deciding = self._deciding(record)
        return {self.column: [other for other in objects_in(record.get(self.column)) if other is not deciding]}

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


def objects_in(value: Any) -> list[Record]:
    if value is None or (isinstance(value, list) and {dict}.issuperset(map(type, value))):
        return value or []
    raise BadRecordError(f"{as_text(value)[:60]} is not a list of objects, as Label Studio writes them. Mend it.")


def _is_correction(annotation: Record) -> bool:
    """Whether regild added it."""
    return bool(annotation.get("ground_truth")) and not annotation.keys() & {"id", "completed_by"}


def live_annotations(record: Record, column: str) -> list[Record]:
    return [
        entry for entry in objects_in(record.get(column)) if not (entry.get("was_cancelled") or entry.get("skipped"))
    ]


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
