"""Choosing a table's shape, and keeping that choice as JSON."""

from dataclasses import fields, is_dataclass
from typing import Any

from regild.formats.base import ReadOptions
from regild.formats.containers.base import Table
from regild.formats.schemas.conll import TagColumn, conll_shape
from regild.formats.schemas.evidence import OPINION_FLAG, add_evidence
from regild.formats.schemas.fields import Cells, Flags, Slots, Vector
from regild.formats.schemas.label_syntax import Spelling
from regild.formats.schemas.labelstudio import Annotations, FlatControl, FlatSpans, label_studio_shape
from regild.formats.schemas.opinions import OpinionColumn
from regild.formats.schemas.plain import plain_shape
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Shape, TokenRows
from regild.formats.schemas.spans import SpanList
from regild.formats.schemas.tools import Accepted, NestedResponses, Responses, Verdict, argilla_shape, prodigy_shape

# Projects store these classes' names and fields, so renaming one needs a migration.
_STORED = (
    Shape,
    TokenRows,
    Spelling,
    OpinionColumn,
    Cells,
    Flags,
    Slots,
    Vector,
    TagColumn,
    SpanList,
    Annotations,
    FlatControl,
    FlatSpans,
    Accepted,
    Verdict,
    Responses,
    NestedResponses,
)
_BY_NAME: dict[str, type] = {kind.__name__: kind for kind in _STORED}
_KIND = "$"


def choose_shape(table: Table, options: ReadOptions) -> Shape:
    survey = TableProfile(table, options)
    particular = (conll_shape, label_studio_shape, prodigy_shape, argilla_shape)
    # These are taken first, so that neither is mistaken for the labels.
    opinions = survey.asked(options.opinion_column, OPINION_FLAG)
    survey.asked(options.annotator_column, "--annotator-column")
    shape = next(filter(None, (find(survey) for find in particular)), None) or plain_shape(survey)
    add_evidence(survey, shape, opinions)
    return shape


def tool_of(shape: Shape, columns: list[str]) -> str | None:
    """The format that a shape is, where an export could also be asked for it by name."""
    if isinstance(shape.labels, Annotations):
        return "label-studio"
    if isinstance(shape.labels, Accepted | Verdict):
        return "prodigy"
    return "doccano" if "Comments" in columns and not shape.group_by else None


def to_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(to_json, value))
    if not is_dataclass(value):
        return value
    return {_KIND: type(value).__name__} | {field.name: to_json(getattr(value, field.name)) for field in fields(value)}


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(from_json, value))
    if not isinstance(value, dict) or _KIND not in value:
        return value
    return _BY_NAME[value[_KIND]](**{name: from_json(inner) for name, inner in value.items() if name != _KIND})
