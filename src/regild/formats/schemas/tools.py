"""The exports of Prodigy and Argilla, which wrap ordinary labels in their own bookkeeping."""

from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from regild.corpus.item import TaskName
from regild.errors import InputError
from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text, assign, cell, is_blank
from regild.formats.names import quoted
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.chat import is_chat
from regild.formats.schemas.content import find_id, find_text, holds_prose, usual_fields
from regild.formats.schemas.fields import Cells, Field, Vote, person
from regild.formats.schemas.label_syntax import Census
from regild.formats.schemas.labels import span_field, spelled
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Shape
from regild.formats.schemas.spans import SpanList, span_keys

_RESPONSES = ".responses"
# Argilla needs a user for each response, and gives those of a user whom it does not know to whoever imports them.
_USER = "00000000-0000-4000-8000-726567696c64"


@dataclass
class Wrapper(Field):
    inner: Field = field(default_factory=lambda: Cells(""))

    @property
    def holds_spans(self) -> bool:
        return self.inner.holds_spans


@dataclass
class Accepted(Wrapper):
    """Prodigy: only an accepted task is labelled. A rejected label says what the text is not."""

    @property
    def consulted(self) -> list[str]:
        return [*self.inner.consulted, "answer"]

    def own(self, record: Record) -> list[Any] | None:
        if record.get("answer", "accept") != "accept":
            return None
        own = self.inner.own(record)
        return [] if own is None and self.holds_spans and "answer" in record else own

    def write(self, record: Record, label: Any) -> Record:
        return self.inner.write(record, label) | {"answer": "accept"}


@dataclass
class Verdict(Field):
    """Prodigy, where every task asks about the same label: a rejection says that no label applies."""

    @property
    def consulted(self) -> list[str]:
        return [self.column, "answer"]

    def own(self, record: Record) -> list[Any] | None:
        answer, name = record.get("answer"), record.get(self.column)
        return None if is_blank(name) or answer not in ("accept", "reject") else [as_text(name)] * (answer == "accept")

    def write(self, record: Record, label: Any) -> Record:
        if len(label) > 1:
            raise InputError(f"A yes-or-no task cannot hold the labels {quoted(label)}. Export to .csv instead.")
        return {self.column: label[0], "answer": "accept"} if label else {"answer": "reject"}


def prodigy_shape(survey: TableProfile) -> Shape | None:
    answers = survey.examples("answer") if "answer" in survey.columns and survey.table.holds_lists else []
    if not answers or any(answer not in ("accept", "reject", "ignore") for answer in answers) or survey.unlabelled:
        return None
    asked, task = survey.asked(survey.options.label_column, "--label-column"), survey.options.task
    order = ("spans",) if task == "tokens" else ("accept", "label") if task else ("accept", "spans", "label")
    column = next(iter(asked or [name for name in order if name in survey.columns]), None)
    if column is None or column == "answer":
        return None
    shown: TaskName | None = "tokens"
    inner: Field | None = span_field(survey, column) or (SpanList(column) if column == "spans" else None)
    if inner is None:
        inner, shown = spelled(survey, Cells(column), splits=False)
        if shown and max(Census.of(survey.values(column)).lengths, default=1) <= 1:
            configs = [value for value in survey.examples("config") if isinstance(value, dict)]
            shown = "multi" if any(config.get("choice_style") == "multiple" for config in configs) else "single"
    labels: Field = Accepted(column, inner=inner)
    unused, cause = ["reject", "ignore"], "rejected or ignored"
    if column == "label" and task != "single" and _asks_about_one_label(survey):
        labels, shown, unused, cause = Verdict(column), "multi", ["ignore"], "ignored"
    if others := sum(answer in unused for answer in survey.values("answer")):
        survey.note(f"{others:,} tasks were {cause}, and count as unlabelled.")
    shape = Shape(labels, survey.task(shown), find_id(survey, "meta"), find_text(survey))
    # A yes-or-no task asks about one label, so another label for the same text is another question.
    key = "_task_hash" if column == "label" else "_input_hash"
    if key in survey.columns:
        group_annotators(survey, shape, key)
    return shape


def _asks_about_one_label(survey: TableProfile) -> bool:
    census = Census.of(survey.values("label"))
    asked = {*census.strings, *survey.options.known_labels}
    return len(census.strings) == len(asked) == 1 and not census.lengths and "reject" in survey.values("answer")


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


def _questions(survey: TableProfile) -> tuple[dict[str, str], type[Responses]]:
    """The column of each question's responses."""
    if {"fields", "responses"} <= set(survey.columns):
        found = (name for value in survey.values("responses") if isinstance(value, dict) for name in value)
        return {name: f"responses.{name}" for name in found}, NestedResponses
    return {name.removesuffix(_RESPONSES): name for name in survey.columns if name.endswith(_RESPONSES)}, Responses


def _argilla_fields(survey: TableProfile, kind: type[Responses]) -> list[str]:
    if kind is NestedResponses:
        fields = [name for name in survey.nested if name.startswith("fields.")]
        return [name for name in fields if all(isinstance(v, str) or is_chat(v) for v in survey.examples(name))]
    # In the flat export, nothing tells fields from metadata but their length.
    return usual_fields(survey) or [name for name in survey.free if holds_prose(survey, name)]


def argilla_shape(survey: TableProfile) -> Shape | None:
    columns, kind = _questions(survey)
    asked = (survey.options.label_column or "").removesuffix(_RESPONSES)
    if not columns or not survey.table.holds_lists or (asked and asked not in columns):
        return None
    questions = [asked] if asked else [name for name in columns if survey.examples(columns[name])] or [*columns][:1]
    if len(questions) > 1:
        raise survey.error(f"the labels could be in {quoted(questions)}. Choose a question with --label-column.")
    column = columns[questions[0]]
    responses = [one for value in survey.values(column) if isinstance(value, list) for one in value]
    if kind is NestedResponses:
        responses = [one.get("value") for one in responses if isinstance(one, dict)]
    inner: Field = SpanList("", example={"label": "", "start": 0, "end": 0})
    shown: TaskName | None = "tokens"
    if not any(isinstance(one, list) and one and span_keys(one[0]) for one in responses):
        census = Census.of(responses)
        inner = Cells("", spelling=census.spelling())
        shown = None if not census else "multi" if census.lengths else "single"
    survey.taken.update(name for name in survey.columns if "." in name or name in ("status", "_server_id"))
    texts = [] if inner.holds_spans or survey.options.text_column else _argilla_fields(survey, kind)
    texts = texts or find_text(survey, "fields" if kind is NestedResponses else None)
    return Shape(kind(column, inner=inner), survey.task(shown), find_id(survey), texts)
