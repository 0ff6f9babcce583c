"""Argilla's exports, in which each record lists its users' responses."""

from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from regild.corpus.item import TaskName
from regild.formats.base import Record
from regild.formats.cells import BadRecordError, assign, cell
from regild.formats.names import quoted
from regild.formats.protocol import Format
from regild.formats.schemas.chat import is_chat
from regild.formats.schemas.content import find_id, find_text, holds_prose, usual_fields
from regild.formats.schemas.label_fields import LabelColumn, LabelField, Vote, Wrapper, person
from regild.formats.schemas.label_syntax import ValueCounts
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import SpanList, span_keys
from regild.formats.schemas.stored import stored_as

_RESPONSES = ".responses"
# Argilla needs a user for each response, and gives those of a user whom it does not know to whoever imports them.
_USER = "00000000-0000-4000-8000-726567696c64"


@stored_as("Responses")
@dataclass
class Responses(Wrapper):
    """Argilla: parallel lists of responses, users and statuses. Only submitted responses count."""

    @property
    def columns(self) -> list[str]:
        return [self.column, f"{self.column}.status", f"{self.column}.users"]

    def _responses(self, record: Record) -> list[tuple[Any, bool]]:
        responses = record.get(self.column) or []
        statuses = record.get(f"{self.column}.status")
        if not statuses and isinstance(responses, list):
            statuses = ["submitted"] * len(responses)
        if not isinstance(responses, list) or not isinstance(statuses, list) or len(statuses) != len(responses):
            raise BadRecordError(f"{self.column!r} and its statuses are not lists of the same length. Mend them.")
        return [(response, status == "submitted") for response, status in zip(responses, statuses, strict=True)]

    def own(self, record: Record) -> list[Any] | None:
        votes = self.votes(record)
        return votes[0].label if len(votes) == 1 else None

    def _users(self, record: Record) -> list[Any]:
        return users if isinstance(users := record.get(f"{self.column}.users"), list) else []

    def votes(self, record: Record) -> list[Vote]:
        given = zip(self._responses(record), chain(self._users(record), repeat(None)), strict=False)
        read = ((user, self.inner.own({"": response})) for (response, submitted), user in given if submitted)
        return [Vote(person(user), label) for user, label in read if label is not None]

    def write(self, record: Record, label: Any) -> Record:
        value, responses = self.inner.write({}, label)[""], self._responses(record)
        if any(submitted for _, submitted in responses):
            return {self.column: [value if submitted else response for response, submitted in responses]}
        added = zip(self.columns, (value, "submitted", _USER), strict=True)
        before = {column: listed if isinstance(listed := record.get(column), list) else [] for column in self.columns}
        return {column: [*before[column], new] for column, new in added if column in record or column == self.column}


@stored_as("NestedResponses")
@dataclass
class NestedResponses(Responses):
    """Argilla's JSON, where each response is an object."""

    @property
    def columns(self) -> list[str]:
        return [self.column]

    def _users(self, record: Record) -> list[Any]:
        return [one.get("user_id") for one in cell(record, self.column) or []]

    def _responses(self, record: Record) -> list[tuple[Any, bool]]:
        listed = cell(record, self.column) or []
        if not isinstance(listed, list) or not all(isinstance(one, dict) for one in listed):
            raise BadRecordError(f"{self.column!r} is not a list of responses, as Argilla writes them. Mend it.")
        return [(one.get("value"), one.get("status") in (None, "submitted")) for one in listed]

    def write(self, record: Record, label: Any) -> Record:
        value, listed = self.inner.write({}, label)[""], cell(record, self.column) or []
        counted = [submitted for _, submitted in self._responses(record)]
        after = [one | {"value": value} if submitted else one for one, submitted in zip(listed, counted, strict=True)]
        return assign(record, self.column, after if any(counted) else [*listed, {"value": value, "user_id": _USER}])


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
    return Schema(kind(column, inner=inner), profile.task(shown), find_id(profile), texts)


def _is_own_export(schema: Schema, columns: list[str]) -> bool:
    return isinstance(schema.labels, Responses)


FORMAT = Format(find_schema=_find_schema, is_own_export=_is_own_export)
