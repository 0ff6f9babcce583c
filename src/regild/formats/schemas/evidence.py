"""Which columns hold what else is known about an item: its annotator, opinions, metadata and split."""

import os
from dataclasses import replace
from typing import Any

from regild.formats import names
from regild.formats.cells import BadRecordError, as_text
from regild.formats.names import quoted
from regild.formats.schemas.conll import TagColumn
from regild.formats.schemas.content import holds_prose
from regild.formats.schemas.fields import Cells, Field
from regild.formats.schemas.label_syntax import Census, Spelling
from regild.formats.schemas.labels import span_field
from regild.formats.schemas.labelstudio import Annotations
from regild.formats.schemas.opinions import OpinionColumn, probability, scores_in
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Shape, TokenRows
from regild.formats.schemas.spans import SpanList

OPINION_FLAG = "--opinion-column"
_MOST_METADATA = 12
_SHORT = 100  # characters


def add_evidence(survey: TableProfile, shape: Shape, opinions: list[str]) -> None:
    if both := [column for column in opinions if column in shape.own_columns]:
        raise survey.error(f"{quoted(both)} holds the item itself, so it cannot be an opinion. Name another column.")
    shape.opinions = _opinions(survey, shape, opinions)
    asked = survey.asked(survey.options.annotator_column, "--annotator-column")
    if not survey.declines(survey.options.annotator_column):
        named = asked if len(asked) == 1 else names.matching(survey.columns, names.ANNOTATOR)
        shape.annotator_column = next((column for column in named if column not in shape.consulted), None)
    used = survey.taken | shape.consulted
    inner = [name for name in survey.nested if names.is_named(name.partition(".")[0], names.WRAPPERS)]
    free = [name for name in survey.columns + inner if name not in used and not name.startswith("_")]
    shape.split_column = _split_column(survey, free)
    prose = [name for name in free if holds_prose(survey, name) or names.is_named(name, names.TEXT[-1:])]
    if shape.text_columns and shape.content == "text":
        _note_prose(survey, shape, [name for name in prose if not names.is_named(name, names.PATH)])
    short = [name for name in free if name != shape.split_column and name not in prose and _is_short(survey, name)]
    if isinstance(shape, TokenRows):  # its other columns mostly describe one token
        short = [name for name in short if names.is_named(name, names.METADATA)]
    shape.metadata_columns = sorted(short, key=lambda name: not names.is_named(name, names.METADATA))[:_MOST_METADATA]


def _split_column(survey: TableProfile, free: list[str]) -> str | None:
    for name in free:
        key, examples = name.rpartition(".")[2], survey.examples(name)
        named = names.is_named(key, names.SPLIT) and all(names.split_in(as_text(value)) for value in examples)
        if named or (names.is_named(key, names.SPLIT[:1]) and _is_short(survey, name)):
            return name
    return None


def _is_short(survey: TableProfile, column: str) -> bool:
    examples = survey.examples(column)
    if names.is_named(column, names.NOT_METADATA) or names.plain(column).startswith("unnamed") or not column:
        return False
    return bool(examples) and all(not isinstance(v, list | dict) and len(as_text(v)) <= _SHORT for v in examples)


def _note_prose(survey: TableProfile, shape: Shape, left_out: list[str]) -> None:
    if left_out:
        order = survey.columns + survey.nested
        whole = ",".join(sorted([*shape.text_columns, *left_out], key=order.index))
        remedy = "" if shape.labels.holds_spans else f" To read it too: --text-column {whole!r}."
        survey.note(f"The text is {quoted(shape.text_columns)}, without the prose in {quoted(left_out)}.{remedy}")


def _opinions(survey: TableProfile, shape: Shape, columns: list[str]) -> list[OpinionColumn]:
    chances = [column for column in columns if shape.task != "tokens" and _are_chances(survey.examples(column))]
    found = [_opinion(survey, shape, column) for column in columns if column not in chances]
    if chances:
        found.append(_probability_columns(survey, shape, chances))
    return found


def _are_chances(values: list[Any]) -> bool:
    numbers = list(map(probability, values))
    return None not in numbers and any(number not in (0, 1) for number in numbers)


def _label_names(survey: TableProfile, shape: Shape) -> list[str]:
    """The table's labels, in the order that scikit-learn would give their probabilities."""
    declared = getattr(shape.labels, "names", None)
    if declared := declared if isinstance(declared, list) else survey.table.declared(shape.labels.column):
        return declared
    found: set[str] = set()
    for _, record in survey.table.rows(shape.labels.consulted):
        try:
            found.update(filter(None, shape.labels.own(record) or ()))
        except BadRecordError:
            continue  # reported when the row is read
    return sorted(found, key=int if all(map(str.isdecimal, found)) else str)


def _probability_columns(survey: TableProfile, shape: Shape, columns: list[str]) -> OpinionColumn:
    """Columns such as `p_spam` and `p_ham`, which are one opinion."""
    labels, found = [*_label_names(survey, shape), *survey.options.known_labels], []
    for column in columns:
        words = names.plain(column)
        ends = [label for label in labels if (end := names.plain(label)) and words.endswith(end)]
        ends = ends or [label for label in labels if (start := names.plain(label)) and words.startswith(start)]
        if not ends:
            raise survey.error(
                f"{column!r} holds probabilities, but its name does not say of which label. "
                f"Name it after one, such as {'p_' + next(iter(labels), 'spam')!r}."
            )
        found.append(max(ends, key=len))
    if len(set(found)) < len(found):
        raise survey.error(f"two of {quoted(columns)} hold the probability of one label. Give {OPINION_FLAG} one set.")
    name = os.path.commonprefix(columns).strip("_-.: ") if len(columns) > 1 else columns[0]  # noqa: RUF071 - not paths
    return OpinionColumn(name or "probabilities", names=found, columns=columns)


def _opinion(survey: TableProfile, shape: Shape, column: str) -> OpinionColumn:
    labels, declared = shape.labels, survey.table.declared(shape.labels.column)
    if isinstance(labels, TagColumn) or (isinstance(labels, Annotations) and column == "predictions"):
        return OpinionColumn(column, replace(labels, column=column))
    if labels.holds_spans:
        return OpinionColumn(column, span_field(survey, column) or SpanList(column))
    scores = [] if shape.task == "tokens" else list(map(scores_in, survey.examples(column)))
    if any(isinstance(value, dict) for value in scores):
        return OpinionColumn(column)
    lists = [value for value in scores if isinstance(value, list)]
    if _are_chances([chance for value in lists for chance in value]):
        order = _label_names(survey, shape)
        if not declared and len(survey.options.known_labels) == len(lists[0]):
            order = list(survey.options.known_labels)
        if len(order) != len(lists[0]):
            raise survey.error(
                f"{column!r} lists {len(lists[0])} probabilities for {len(order)} labels. List those with --labels."
            )
        survey.note(
            f"The probabilities in {column!r} were read in the order {quoted(order)}. To change it, use --labels."
        )
        return OpinionColumn(column, names=order)
    return OpinionColumn(column, _spelled_like(survey, shape, column), declared)


def _spelled_like(survey: TableProfile, shape: Shape, column: str) -> Field:
    spelling = Census.of(survey.values(column)).spelling()
    if spelling.notation == "one" and isinstance(shape.labels, Cells) and shape.labels.spelling.separator:
        spelling = shape.labels.spelling
    elif spelling.notation == "one" and shape.task == "tokens" and not isinstance(shape, TokenRows):
        spelling = Spelling("separated", " ")
    elif spelling.notation == "one" and shape.task == "multi":
        spelling = Spelling("separated", _separator_in(survey.examples(column)))
    return Cells(column, survey.table.holds_lists, spelling)


def _separator_in(values: list[Any]) -> str:
    return next((mark for mark in ";|," if any(mark in as_text(value) for value in values)), ";")
