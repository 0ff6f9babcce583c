"""Prodigy's tasks, each with an answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from regild.corpus.item import TaskName
from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.formats.base import OutputRow, Record
from regild.formats.cells import as_text, is_blank
from regild.formats.containers import jsonfile
from regild.formats.names import quoted
from regild.formats.protocol import Format, Output
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.content import find_id, find_text
from regild.formats.schemas.label_fields import LabelColumn, LabelField, Wrapper
from regild.formats.schemas.label_syntax import ValueCounts
from regild.formats.schemas.labels import span_field, spelled
from regild.formats.schemas.output import span_objects, token_starts, with_extras
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import SpanList
from regild.formats.schemas.stored import stored_as

_MOST_OPTIONS = 100


@stored_as("Accepted")
@dataclass
class AcceptedTask(Wrapper):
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


@stored_as("Verdict")
@dataclass
class OneLabelTask(LabelField):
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


def _find_schema(profile: TableProfile) -> Schema | None:
    answers = profile.examples("answer") if "answer" in profile.columns and profile.table.holds_lists else []
    if not answers or any(answer not in ("accept", "reject", "ignore") for answer in answers) or profile.unlabelled:
        return None
    asked, task = profile.asked(profile.options.label_column, "--label-column"), profile.options.task
    order = ("spans",) if task == "tokens" else ("accept", "label") if task else ("accept", "spans", "label")
    column = next(iter(asked or [name for name in order if name in profile.columns]), None)
    if column is None or column == "answer":
        return None
    shown: TaskName | None = "tokens"
    inner: LabelField | None = span_field(profile, column) or (SpanList(column) if column == "spans" else None)
    if inner is None:
        inner, shown = spelled(profile, LabelColumn(column), splits=False)
        if shown and max(ValueCounts.of(profile.values(column)).lengths, default=1) <= 1:
            configs = [value for value in profile.examples("config") if isinstance(value, dict)]
            shown = "multi" if any(config.get("choice_style") == "multiple" for config in configs) else "single"
    labels: LabelField = AcceptedTask(column, inner=inner)
    unused, cause = ["reject", "ignore"], "rejected or ignored"
    if column == "label" and task != "single" and _asks_about_one_label(profile):
        labels, shown, unused, cause = OneLabelTask(column), "multi", ["ignore"], "ignored"
    if others := sum(answer in unused for answer in profile.values("answer")):
        profile.note(f"{others:,} tasks were {cause}, and count as unlabelled.")
    schema = Schema(labels, profile.task(shown), find_id(profile, "meta"), find_text(profile))
    # A yes-or-no task asks about one label, so another label for the same text is another question.
    key = "_task_hash" if column == "label" else "_input_hash"
    if key in profile.columns:
        group_annotators(profile, schema, key)
    return schema


def _asks_about_one_label(profile: TableProfile) -> bool:
    counts = ValueCounts.of(profile.values("label"))
    asked = {*counts.strings, *profile.options.known_labels}
    return len(counts.strings) == len(asked) == 1 and not counts.lengths and "reject" in profile.values("answer")


def _options(entries: list[OutputRow]) -> list[Record]:
    """What `accept` chooses from. Every task repeats it, so a list that no one could choose from is left out."""
    labels = sorted({name for entry in entries for name in names_in(entry.item.label)})
    return [{"id": name, "text": name} for name in labels] if len(labels) <= _MOST_OPTIONS else []


def _task(entry: OutputRow, options: list[Record]) -> Record:
    item = entry.item
    record: Record = {"id": item.id, "text": item.text} | ({"options": options} if options else {})
    if item.tokens is not None and not entry.by_spans:
        placed = enumerate(zip(item.tokens, token_starts(item.tokens), strict=False))
        record["tokens"] = [{"text": word, "start": at, "end": at + len(word), "id": id} for id, (word, at) in placed]
    if item.label is not None:
        record |= {"accept": names_in(item.label)} if item.tokens is None else {"spans": span_objects(entry)}
        record["answer"] = "accept"
    if "tokens" in record:
        starts, ends = ({token[side]: token["id"] for token in record["tokens"]} for side in ("start", "end"))
        for span in record.get("spans", ()):
            span |= {"token_start": starts[span["start"]], "token_end": ends[span["end"]]}
    return with_extras(record, entry)


def _write(entries: Iterable[OutputRow], output: Output) -> None:
    entries = list(entries)
    options = [] if output.task == "tokens" else _options(entries)
    jsonfile.write((), (_task(entry, options) for entry in entries), output.path, "jsonl")


def _is_own_export(schema: Schema, columns: list[str]) -> bool:
    return isinstance(schema.labels, AcceptedTask | OneLabelTask)


FORMAT = Format(find_schema=_find_schema, is_own_export=_is_own_export, write_items=_write)
