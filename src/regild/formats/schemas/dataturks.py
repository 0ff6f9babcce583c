"""Dataturks' entity exports, whose spans end on their last character."""

from dataclasses import dataclass
from typing import Any

from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text
from regild.formats.protocol import Format
from regild.formats.schemas.content import find_id
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import CharSpan, read_span, relabelled
from regild.formats.schemas.stored import stored_as


@stored_as("DataturksSpans")
@dataclass
class DataturksSpans(LabelField):
    spans = True
    of_tool = True

    def own(self, record: Record) -> list[Any] | None:
        if (listed := record.get(self.column)) is None:
            return None
        try:
            given = [point | {"label": one["label"]} for one in listed for point in one["points"] if one["label"]]
        except (TypeError, KeyError):
            raise BadRecordError(f"{as_text(listed)[:60]} is not a list of labels with points. Mend it.") from None
        return [span._replace(end=span.end + 1) for span in map(read_span, given, given)]

    def write(self, record: Record, label: Any) -> Record:
        return {self.column: list(map(_annotation, label))}


def _annotation(span: CharSpan) -> Record:
    point = {"start": span.start, "end": span.end - 1, "text": span.quote, "label": [span.kind]}
    point = point if span.raw is None else dict(relabelled(span.raw, span.kind))
    return {"label": point.pop("label"), "points": [point]}


def _find_schema(profile: TableProfile) -> Schema | None:
    if not {"content", "annotation"} <= set(profile.columns) or profile.options.label_column not in (
        None,
        "annotation",
    ):
        return None
    lists = (value for value in profile.examples("annotation") if isinstance(value, list))
    if not any(isinstance(value[0], dict) and "points" in value[0] for value in lists):
        return None
    return Schema(DataturksSpans("annotation"), profile.task("tokens"), find_id(profile), ["content"])


FORMAT = Format(find_schema=_find_schema, is_own_export=lambda schema, _: isinstance(schema.labels, DataturksSpans))
