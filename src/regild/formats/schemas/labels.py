"""Which columns hold a table's labels for whole texts, and how they spell them."""

import re
from collections.abc import Iterable
from typing import Any

from regild.corpus.item import TaskName
from regild.formats import names
from regild.formats.base import NO_COLUMN
from regild.formats.cells import BadRecordError, as_text, decoded, is_blank
from regild.formats.names import quoted
from regild.formats.schemas.annotators import add_annotators
from regild.formats.schemas.label_fields import (
    OFF,
    ON,
    LabelColumn,
    LabelField,
    MultiHotColumn,
    NumberedColumns,
    OneHotColumns,
)
from regild.formats.schemas.label_syntax import ValueCounts, as_written, find_separator, is_list_text, parse_list
from regild.formats.schemas.profile import LABEL_FLAG, TableProfile
from regild.formats.schemas.spans import SpanList, span_keys

_MARKS = (0, 1, "0", "1", "0.", "1.")  # NumPy prints 1.0 as "1."


def find_labels(profile: TableProfile, asked: list[str], within: str | None) -> tuple[LabelField, TaskName | None]:
    if profile.unlabelled:
        return LabelColumn(profile.unused("label"), profile.table.holds_lists), None
    if len(asked) > 1:
        return _several_columns(profile, asked)
    named = asked or profile.usual(names.LABEL) or (profile.usual(names.LABEL, within) if within else [])
    if profile.options.task not in ("single", "multi") and (not named or asked or profile.options.task == "tokens"):
        deeper = [column for column in profile.nested if names.is_named(column.partition(".")[2], names.SPANS)]
        listed = asked or [column for column in profile.free if names.is_named(column, names.SPANS)] + deeper
        named = [column for column in listed if span_field(profile, column)][:1] or named
    named = named or [column for column in profile.nested if column == "2.cats"]  # spaCy's pairs
    empty = LabelColumn(profile.unused("label"), profile.table.holds_lists)
    if not named and add_annotators(profile, empty):
        return spelled(profile, empty)
    numbered = [column for column in profile.free if names.NUMBERED_LABEL.fullmatch(names.plain(column))]
    if not named and len(numbered) > 1:
        return _several_columns(profile, numbered)
    if not named and len(flags := _flag_columns(profile)) > 1:
        profile.taken.update(flags)
        if others := _label_like(profile):
            raise profile.error(
                f"the labels could be in {quoted(others)}, or in the 0/1 columns {quoted(flags)}. "
                f"Choose with {LABEL_FLAG}, which takes several names with commas between them."
            )
        profile.note(f"Read {quoted(flags)} as 0/1 columns, one for each label. To choose others, use {LABEL_FLAG}.")
        return _flags(profile, flags, _shared_prefix(flags))
    column = profile.one(named, "labels", LABEL_FLAG) or _guess_labels(profile)
    if column is None:
        return empty, None
    if spans := span_field(profile, column):
        return spans, "tokens"
    if any(isinstance(value, dict) for value in profile.examples(column)[:1]):
        inner = (f"{column}.{name}" for value in profile.values(column) if isinstance(value, dict) for name in value)
        return _flags(profile, list(dict.fromkeys(inner)), f"{column}.")
    if vector := _vector(profile, column):
        profile.note(f"{column!r} holds lists of 0s and 1s, so each label is named by its place in them, from 0.")
        return vector, "multi"
    if named and not asked and _are_flags(profile.examples(column)):
        others = [other for other in profile.free if (seen := profile.examples(other)) and _are_flags(seen)]
        if len(others) > 1:
            profile.note(
                f"Only {column!r} was read as labels. If {quoted(others)} are too, list them all in {LABEL_FLAG}."
            )
    labels = LabelColumn(column, profile.table.holds_lists)
    add_annotators(profile, labels)
    return spelled(profile, labels)


def span_field(profile: TableProfile, column: str) -> SpanList | None:
    """The column as a list of spans, if that is what it holds."""
    lists = (value for value in map(decoded, profile.examples(column)) if isinstance(value, list) and value)
    first: Any = next(lists, [0])[0]
    if not span_keys(first):
        return None
    example = (
        [0, 0, type(first[2])()] if isinstance(first, list | tuple) else {key: type(first[key])() for key in first}
    )
    as_lists = all(isinstance(value, list) for value in profile.examples(column))
    return SpanList(column, profile.table.holds_lists and as_lists, example)


def spelled(profile: TableProfile, labels: LabelColumn, *, splits: bool = True) -> tuple[LabelColumn, TaskName | None]:
    """Give a column of document labels its spelling, and tell the task that it shows."""
    counts = ValueCounts.of(profile.values(labels.column, *labels.voters))
    labels.syntax = syntax = counts.syntax()
    task, asked = profile.options.task, profile.options.label_separator
    if syntax.notation == "one" and asked != NO_COLUMN:
        if asked:
            syntax.separator = as_written(asked, counts.strings)
        elif task != "single" and splits and not counts.strings.keys() <= set(profile.options.known_labels):
            plural = names.plain(labels.column).endswith("s") and names.plain(labels.column) not in ("class", "status")
            multi = task == "multi"
            try:
                syntax.separator = find_separator(
                    counts.strings, multi=multi, plural=plural, holds_lists=labels.holds_lists
                )
            except BadRecordError as problem:
                raise profile.error(f"in column {labels.column!r}, {problem}") from None
            if syntax.separator:
                profile.note(f"Labels were split at {syntax.separator!r}. To keep them whole, use --task single.")
            elif marked := [text for text in counts.strings if "," in text or ";" in text][:1]:
                profile.note(f"{quoted(marked)} was read as one label. To split such labels, use --label-separator.")
        syntax.notation = "separated" if syntax.separator else "json" if "[]" in counts.strings else "one"
    if not counts and not labels.votes_column:
        return labels, None
    # doccano lists a label even where only one is allowed.
    if "Comments" in profile.columns and syntax.notation == "list" and max(counts.lengths) <= 1:
        return labels, "single" if max(counts.lengths) else None
    return labels, "single" if syntax.notation == "one" else "multi"


def _several_columns(profile: TableProfile, columns: list[str]) -> tuple[LabelField, TaskName | None]:
    """0/1 columns; or one label in each, which are annotators' if a row repeats one, and else an item's several."""
    if all(_are_flags(profile.examples(column)) for column in columns):
        return _flags(profile, columns, "")
    profile.taken.update(columns)
    rows = ([name for column in columns if (name := as_text(record.get(column)))] for record in profile.sample)
    if sum(len(set(row)) < len(row) for row in rows) * 10 > len(profile.sample):
        profile.note(f"Read {quoted(columns)} as several annotators' labels, because they often agree.")
        return spelled(profile, LabelColumn(profile.unused("label"), profile.table.holds_lists, voters=columns))
    profile.note(
        f"Read {quoted(columns)} as an item's several labels. If they are annotators', use --annotator-column."
    )
    return NumberedColumns(columns[0].rstrip("0123456789"), profile.table.holds_lists, columns), "multi"


def _label_like(profile: TableProfile) -> list[str]:
    """The free columns, under unusual names, whose values look like labels."""
    short = {
        column: summary
        for column, summary in profile.summaries.items()
        if summary.filled and not summary.structured and summary.mean_length < 60 and column not in profile.taken
        if not names.is_named(column, names.METADATA, names.ID, names.TEXT, names.ANNOTATOR, names.TOKENS)
        if not re.search(r"(^|[\s_-])ids?$|^_|^unnamed", column, re.IGNORECASE)
        if not all(
            re.fullmatch(r"\d+[-/.:]\d+([-/.:\sT]\d+)+\w*|-?\d+[.,]\d*[1-9]\d*", value) for value in summary.values
        )
    }
    found = [column for column, summary in short.items() if summary.repeats and len(summary.values) > 1]
    if not found and len(short) == 1:
        found = [
            column
            for column, summary in short.items()
            if summary.filled < 20 and not all(map(str.isdigit, summary.values))
        ]
    if known := {label.strip().casefold() for label in profile.options.known_labels}:
        parts = {column: re.split(r"""[,;|\[\]'"]""", "|".join(summary.values)) for column, summary in short.items()}
        found = [column for column in short if known & {part.strip().casefold() for part in parts[column]}]
    return found


def _guess_labels(profile: TableProfile) -> str | None:
    found = _label_like(profile)
    hinted = [column for column in found if re.search("label|class|categor|topic|intent|sentiment", column.lower())]
    if len(hinted or found) > 1:
        raise profile.error(
            f"the labels could be in {quoted(hinted or found)}. Choose one with {LABEL_FLAG}, "
            f"or use {LABEL_FLAG} {NO_COLUMN} if there are no labels. "
            "If each is an annotator's, list them in --annotator-column."
        )
    if column := profile.one(hinted or found, "labels", LABEL_FLAG):
        profile.note(
            f"The labels were taken from column {column!r}. To choose another, or {NO_COLUMN}, use {LABEL_FLAG}."
        )
    return column


def _flag_columns(profile: TableProfile) -> list[str]:
    """Columns of nothing but 0 and 1."""
    return [
        column
        for column, summary in profile.summaries.items()
        if summary.filled and column not in profile.taken and not names.is_named(column, names.BOOKKEEPING, names.ID)
        if _are_flags(summary.values)
    ]


def _are_flags(values: Iterable[Any]) -> bool:
    return all((text := as_text(value).strip().lower()) in ON or text in OFF for value in values)


def _vector(profile: TableProfile, column: str) -> MultiHotColumn | None:
    """The column as multi-hot lists, if all have one length and hold nothing but 0 and 1."""
    first: Any = None
    for value in profile.values(column):
        marks = parse_list(value) if isinstance(value, str) and is_list_text(value) else value
        if not is_blank(marks):
            if not isinstance(marks, list) or len(marks) < 2 or len(marks) != len(first or marks):
                return None
            if not all(mark in _MARKS for mark in marks):
                return None
            first = first or marks
    if first is None:
        return None
    kind = int if isinstance(first[0], str) else type(first[0])
    return MultiHotColumn(column, isinstance(profile.examples(column)[0], list), len(first), kind(1), kind(0))


def _shared_prefix(flags: list[str]) -> str:
    shared = re.match(r"(labels?|tags?|class|topic|category|is)[_:. -]+", flags[0], re.IGNORECASE)
    return shared[0] if shared and all(flag.startswith(shared[0]) for flag in flags) else ""


def _flags(profile: TableProfile, columns: list[str], prefix: str) -> tuple[LabelField, TaskName]:
    profile.taken.update(columns)
    seen = [value for column in columns for value in profile.examples(column)[:50]]
    on = next((value for value in seen if as_text(value).strip().lower() in ON), 1)
    off = next((value for value in seen if as_text(value).strip().lower() in OFF), "" if isinstance(on, str) else None)
    return OneHotColumns(prefix, profile.table.holds_lists, columns, on, off), "multi"
