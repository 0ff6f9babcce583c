"""Argilla's exports, in which each record lists its users' responses."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse, zip_longest
from typing import Any

from regild.corpus.item import TaskName
from regild.formats.base import Record, model_marks
from regild.formats.cells import BadRecordError, assign, cell
from regild.formats.names import quoted
from regild.formats.protocol import Format
from regild.formats.schemas.content import find_id, find_text, holds_prose, usual_fields
from regild.formats.schemas.label_fields import LabelColumn, LabelField, Wrapper
from regild.formats.schemas.label_syntax import ValueCounts
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import SpanList, span_keys
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.texts import is_chat
from regild.formats.schemas.votes import Vote, is_same, person

_RESPONSES = ".responses"
_KEYS = ("value", "status", "user_id")
# Argilla needs a user for each response, and gives those of a user whom it does not know to whoever imports them.
_USER = "00000000-0000-4000-8000-726567696c64"


@stored_as("Responses")
@dataclass
class Responses(Wrapper):
    """Argilla: parallel lists of responses, users and statuses. Only submitted responses count."""

    of_tool = True

    @property
    def columns(self) -> list[str]:
        return [self.column, f"{self.column}.status", f"{self.column}.users"]

    def _listed(self, record: Record) -> list[Record]:
        """Each response's value, status and user_id."""
        values, statuses, users = (record.get(column) or [] for column in self.columns)
        if not all(isinstance(one, list) for one in (values, statuses, users)) or len(statuses) not in (0, len(values)):
            raise BadRecordError(f"{self.column!r} and its statuses are not lists of the same length. Mend them.")
        return [dict(zip(_KEYS, one, strict=True)) for one in zip_longest(values, statuses, users[: len(values)])]

    def _cells(self, record: Record, responses: list[Record]) -> Record:
        keyed = zip(self.columns, _KEYS, strict=True)
        return {name: [one.get(key) for one in responses] for name, key in keyed if name in record or key == "value"}

    @property
    def consulted(self) -> list[str]:
        return [*self.columns, "status"]

    def _read(self, responses: Iterable[Record]) -> list[Vote]:
        read = ((one.get("user_id"), self.inner.own({"": one.get("value")})) for one in responses)
        return [Vote(person(user), label) for user, label in read if label is not None]

    def own(self, record: Record) -> list[Any] | None:
        found = self._read(filter(_is_correction, self._listed(record))) or self.votes(record)
        return found[0].label if len(found) == 1 else None

    def votes(self, record: Record) -> list[Vote]:
        return self._read(one for one in self._listed(record) if _is_vote(one, record))

    def write(self, record: Record, label: Any) -> Record:
        """Correct the only response. Where there are several, or none, add one."""
        listed = self._listed(record)
        if sum(_is_vote(one, record) for one in listed) != 1:
            return self.write_unsigned(record, label)
        if any(map(_is_correction, listed)):
            is_taken_back = any(is_same(vote.label, label) for vote in self.votes(record))
            return self.clear(record) if is_taken_back else self.write_unsigned(record, label)
        value = self.inner.write({}, label)[""]
        return self._cells(record, [one | {"value": value} if _is_vote(one, record) else one for one in listed])

    def write_predicted(self, record: Record, label: Any, confidence: float) -> Record:
        return self.write_unsigned(record, label) | model_marks(confidence)

    def clear(self, record: Record) -> Record:
        return self._cells(record, list(filterfalse(_is_correction, self._listed(record))))

    def write_unsigned(self, record: Record, label: Any) -> Record:
        """It comes first, because of the responses by users whom a server does not know, Argilla keeps only that."""
        added = {"value": self.inner.write({}, label)[""], "status": "submitted", "user_id": _USER}
        return self._cells(record, [added, *filterfalse(_is_correction, self._listed(record))])


def _is_correction(response: Record) -> bool:
    return response.get("user_id") == _USER


def _is_vote(response: Record, record: Record) -> bool:
    """Argilla's JSON leaves out a response's status, so on a pending record it may be a draft."""
    status = response.get("status") or ("draft" if record.get("status") == "pending" else "submitted")
    return status == "submitted" and not _is_correction(response)


@stored_as("NestedResponses")
@dataclass
class NestedResponses(Responses):
    """Argilla's JSON, where each response is an object."""

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def _listed(self, record: Record) -> list[Record]:
        listed = cell(record, self.column) or []
        if not isinstance(listed, list) or not all(isinstance(one, dict) for one in listed):
            raise BadRecordError(f"{self.column!r} is not a list of responses, as Argilla writes them. Mend it.")
        return listed

    def _cells(self, record: Record, responses: list[Record]) -> Record:
        written = [{"value": one["value"], "user_id": _USER} if _is_correction(one) else one for one in responses]
        return assign(record, self.column, written)


def _questions(profile: TableProfile) -> tuple[dict[str, str], type[Responses]]:
    """The column of each question's responses."""
    if {"fields", "responses"} <= set(profile.columns):
        found = (name for value in profile.values("responses") if isinstance(value, dict) for name in value)
        return {name: f"responses.{name}" for name in found}, NestedResponses
    return {name.removesuffix(_RESPONSES): name for name in profile.columns if name.endswith(_RESPONSES)}, Responses


def _argilla_fields(profile: TableProfile, kind: type[Responses]) -> list[str]:
    if kind is NestedResponses:
        fields = [name for name in profile.nested if name.startswith("fields.")]
        return [name for name in fields if all(isinstance(v, str) or is_chat(v) for v in profile.examples(name))]
    # In the flat export, nothing tells fields from metadata but their length.
    return usual_fields(profile) or [name for name in profile.free if holds_prose(profile, name)]


def _find_schema(profile: TableProfile) -> Schema | None:
    columns, kind = _questions(profile)
    asked = (profile.options.label_column or "").removesuffix(_RESPONSES)
    if not columns or not profile.table.holds_lists or (asked and asked not in columns):
        return None
    questions = [asked] if asked else [name for name in columns if profile.examples(columns[name])] or [*columns][:1]
    if len(questions) > 1:
        raise profile.error(f"the labels could be in {quoted(questions)}. Choose a question with --label-column.")
    column = columns[questions[0]]
    responses = [one for value in profile.values(column) if isinstance(value, list) for one in value]
    if kind is NestedResponses:
        responses = [one.get("value") for one in responses if isinstance(one, dict)]
    inner: LabelField = SpanList("", example={"label": "", "start": 0, "end": 0})
    shown: TaskName | None = "tokens"
    if not any(isinstance(one, list) and one and span_keys(one[0]) for one in responses):
        counts = ValueCounts.of(responses)
        inner = LabelColumn("", syntax=counts.syntax())
        shown = None if not counts else "multi" if counts.lengths else "single"
    profile.taken.update(name for name in profile.columns if "." in name or name in ("status", "_server_id"))
    texts = [] if inner.holds_spans or profile.options.text_column else _argilla_fields(profile, kind)
    texts = texts or find_text(profile, "fields" if kind is NestedResponses else None)
    labels = kind(column, inner=inner)
    pending = (record for _, record in profile.table.rows(labels.consulted) if record.get("status") == "pending")
    if drafts := sum(bool(cell(record, column)) and not record.get(f"{column}.status") for record in pending):
        profile.note(f"{drafts:,} pending records have responses that may be drafts, and count as unlabelled.")
    return Schema(labels, profile.task(shown), find_id(profile), texts)


def _is_own_export(schema: Schema, columns: list[str]) -> bool:
    return isinstance(schema.labels, Responses)


FORMAT = Format(find_schema=_find_schema, is_own_export=_is_own_export)
