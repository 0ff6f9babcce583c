"""Prodigy's tasks, each with an answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from regild.corpus.item import Label, TaskName
from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.formats import names
from regild.formats.base import BLANK, OutputRow, Record, model_marks
from regild.formats.cells import as_text, cell, is_blank
from regild.formats.containers import jsonfile
from regild.formats.containers.base import NEW_ROWS
from regild.formats.names import quoted
from regild.formats.protocol import Format, Output
from regild.formats.schemas.annotators import group_annotators
from regild.formats.schemas.content import find_id, find_text
from regild.formats.schemas.label_fields import LabelColumn, LabelField, Wrapper
from regild.formats.schemas.label_syntax import ValueCounts
from regild.formats.schemas.labels import span_field, spelled
from regild.formats.schemas.output import span_objects, token_starts, with_extras
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.roles import Row
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import CharSpan, SpanList
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.votes import Vote

_MOST_OPTIONS = 100


@stored_as("Accepted")
@dataclass
class AcceptedTask(Wrapper):
    """Prodigy: only an accepted task is labelled. A rejected label says what the text is not."""

    of_tool = True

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

    def clear(self, record: Record) -> Record:
        return {"answer": "ignore"}


@stored_as("Verdict")
@dataclass
class OneLabelTask(LabelField):
    """Prodigy, where every task asks about the same label: a rejection says that no label applies."""

    of_tool = True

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

    def clear(self, record: Record) -> Record:
        return {"answer": "ignore"}


@stored_as("BinaryTasks")
@dataclass
class BinaryTasks(Schema):
    """The `teach` recipes ask about one label or span at a time. A text's label is all that was accepted for it."""

    asked: list[str] = field(default_factory=list)  # every label that the tasks ask about

    def _question(self, row: Row) -> list[Any]:
        assert isinstance(self.labels, AcceptedTask)
        return self.labels.inner.own(row.record) or []

    def _are_votes(self, rows: list[Row]) -> bool:
        """Whether several people answered one question."""
        asked = {(as_text(row.record.get(self.labels.column)), self._author(row.record)) for row in rows}
        return len({question for question, _ in asked}) < len(asked)

    def _given(self, rows: list[Row]) -> tuple[list[Any] | None, list[Vote]]:
        if not self._are_votes(rows):
            return self._accepted(rows), []
        by_author: dict[str | None, list[Row]] = {}
        for row in rows:
            by_author.setdefault(self._author(row.record), []).append(row)
        votes = [
            Vote(author, own) for author, theirs in by_author.items() if (own := self._accepted(theirs)) is not None
        ]
        return self._corrected.own(rows[0].record), votes

    def _accepted(self, rows: list[Row]) -> list[Any] | None:
        answers = {
            answer: [row for row in rows if row.record.get("answer") == answer] for answer in ("accept", "reject")
        }
        if accepted := [value for row in answers["accept"] for value in self._question(row)]:
            return list(dict(zip(_keys(accepted), accepted, strict=True)).values())
        rejected = {key for row in answers["reject"] for key in _keys(self._question(row))}
        ruled_out = self.task == "multi" and rejected >= set(self.asked)
        return [] if ruled_out or answers["accept"] else None

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        """Each question keeps its row and gets its answer. What was never asked gets a new row."""
        if self._are_votes(rows):
            yield from super().patches(rows, label, confidence)
            return
        value = [] if label == BLANK else self._value(rows, label)
        wanted = [value] if isinstance(value, str) else value
        marks = {} if confidence is None else model_marks(confidence)
        patches: dict[int, Record] = {}
        asked, accepted = set[Any](), set[Any]()
        for row in rows:
            keys, answer = set(_keys(self._question(row))), row.record.get("answer")
            right = keys <= set(_keys(wanted)) and bool(keys or not wanted)
            asked |= keys
            accepted |= keys if right else set()
            after = "ignore" if label == BLANK else "accept" if right else "reject"
            if after != answer and (answer, after) != ("ignore", "reject"):
                patches[row.number] = {"answer": after} | marks
        # Prodigy hashes a task that has no hash when it imports it.
        blank = {
            key: value for key, value in rows[-1].record.items() if key not in ("_task_hash", "_timestamp", "score")
        }
        blank = {key: value for key, value in blank.items() if not names.is_named(key, names.ANNOTATOR)} | marks
        unasked = [one for one, key in zip(wanted, _keys(wanted), strict=True) if key not in accepted]
        added = [blank | self.labels.write(blank, one if isinstance(one, str) else [one]) for one in unasked]
        if not wanted and label != BLANK and self.labels.holds_spans and all(map(self._question, rows)):
            added.append(blank | self.labels.write(blank, []))
        elif not wanted and label != BLANK:
            added += [
                blank | {self.labels.column: name, "answer": "reject"} for name in self.asked if name not in asked
            ]
        if added:
            patches[rows[-1].number] = patches.get(rows[-1].number, {}) | {NEW_ROWS: added}
        yield from patches.items()

    def extras(self, rows: list[Row]) -> Record:
        # A row is a question and no vote. The item's own votes say what each person accepted.
        left_out = {"answer", "_task_hash", *["votes"] * (self._are_votes(rows) and not self.labels.holds_spans)}
        return {key: value for key, value in super().extras(rows).items() if key not in left_out}


def _keys(values: list[Any]) -> list[Any]:
    return [value[:3] if isinstance(value, CharSpan) else value for value in values]


def _binary_tasks(profile: TableProfile, schema: Schema) -> Schema | None:
    """The schema for tasks that ask several yes-or-no questions about one text."""
    column, questions = schema.labels.column, dict[str, set[str]]()
    if (
        not isinstance(schema.labels, AcceptedTask)
        or column == "accept"
        or profile.table.format not in ("json", "jsonl")
    ):
        return None
    for _, record in profile.table.rows():
        value = record.get(column)
        if isinstance(value, list) and (len(value) > 1 or str(record.get("_view_id")).endswith("_manual")):
            return None
        questions.setdefault(as_text(cell(record, schema.text_columns[0])), set()).add(as_text(value))
    binary_view = "ner" in profile.examples("_view_id")
    by_several = schema.labels.holds_spans and len(set(map(as_text, profile.values("_session_id")))) > 1
    if not binary_view and (by_several or all(len(asked) == 1 for asked in questions.values())):
        return None
    tasks = BinaryTasks(schema.labels, schema.task, schema.id_column, schema.text_columns, group_by=schema.text_columns)
    if not schema.labels.holds_spans:
        tasks.asked = sorted({name for asked in questions.values() for name in asked if name})
        accepted = (
            {as_text(row.record.get(column)) for row in rows if row.record.get("answer") == "accept"}
            for rows in tasks.groups(profile.table, None)
        )
        tasks.task = profile.options.task or ("multi" if any(len(one) > 1 for one in accepted) else "single")
    profile.note("The tasks are yes-or-no questions. Each text is one item, labelled with all that was accepted.")
    return tasks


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
    schema = Schema(labels, profile.task(shown), find_id(profile, "meta"), find_text(profile))
    if tasks := _binary_tasks(profile, schema):
        return tasks
    if others := sum(answer in unused for answer in profile.values("answer")):
        profile.note(f"{others:,} tasks were {cause}, and count as unlabelled.")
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
