"""Which columns hold what else is known about an item: its annotator, opinions, metadata and split."""

import os
from dataclasses import replace
from itertools import chain
from typing import Any

from regild.formats import names
from regild.formats.cells import as_text
from regild.formats.names import quoted
from regild.formats.schemas.conll import TagColumn
from regild.formats.schemas.content import STRUCTURED, holds_prose
from regild.formats.schemas.label_fields import LabelColumn, LabelField
from regild.formats.schemas.label_syntax import LabelSyntax, ValueCounts
from regild.formats.schemas.labels import span_field
from regild.formats.schemas.labelstudio_fields import Annotations
from regild.formats.schemas.mirrors import find_mirrors
from regild.formats.schemas.opinions import OpinionColumn, probability, scores_in
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.spans import SpanList
from regild.formats.schemas.token_rows import TokenRows

OPINION_FLAG = "--opinion-column"
_MOST_METADATA = 12
_SHORT = 100  # characters


def add_evidence(profile: TableProfile, schema: Schema, opinions: list[str]) -> None:
    if both := [column for column in opinions if column in schema.own_columns]:
        raise profile.error(f"{quoted(both)} holds the item itself, so it cannot be an opinion. Name another column.")
    schema.opinions = _opinions(profile, schema, opinions)
    asked = profile.asked(profile.options.annotator_column, "--annotator-column")
    if not profile.declines(profile.options.annotator_column):
        named = asked if len(asked) == 1 else names.matching(profile.columns, names.ANNOTATOR)
        schema.annotator_column = next((column for column in named if column not in schema.consulted), None)
    used = profile.taken | schema.consulted
    if mirrors := [mirror.field.column for mirror in find_mirrors(profile.table, schema.labels, schema.consulted)]:
        profile.note(f"{quoted(mirrors)} says the same as {schema.labels.column!r}, and will follow its corrections.")
        used.update(mirrors)
    inner = [name for name in profile.nested if names.is_named(name.partition(".")[0], names.WRAPPERS)]
    free = [name for name in profile.columns + inner if name not in used and not name.startswith("_")]
    schema.split_column = _split_column(profile, free)
    if "_split" in profile.columns:  # a saved DatasetDict that has a column "split" of its own
        schema.split_column = "_split"
    prose = [name for name in free if holds_prose(profile, name) or names.is_named(name, names.TEXT[-1:])]
    if schema.text_columns and schema.content == "text":
        _note_prose(profile, schema, [name for name in prose if not names.is_named(name, names.PATH)])
    short = [name for name in free if name != schema.split_column and name not in prose and _is_short(profile, name)]
    if isinstance(schema, TokenRows):  # its other columns mostly describe one token
        short = [name for name in short if names.is_named(name, names.METADATA)]
    schema.metadata_columns = sorted(short, key=lambda name: not names.is_named(name, names.METADATA))[:_MOST_METADATA]


def _split_column(profile: TableProfile, free: list[str]) -> str | None:
    for name in free:
        key, examples = name.rpartition(".")[2], profile.examples(name)
        named = names.is_named(key, names.SPLIT) and all(names.split_in(as_text(value)) for value in examples)
        if named or (names.is_named(key, names.SPLIT[:1]) and _is_short(profile, name)):
            return name
    return None


def _is_short(profile: TableProfile, column: str) -> bool:
    examples = profile.examples(column)
    if names.is_named(column, names.NOT_METADATA) or names.plain(column).startswith("unnamed") or not column:
        return False
    if any(isinstance(value, list | dict) for value in examples):
        return False
    return bool(examples) and all(len(text := as_text(v)) <= _SHORT and not STRUCTURED.match(text) for v in examples)


def _note_prose(profile: TableProfile, schema: Schema, left_out: list[str]) -> None:
    if left_out:
        order = profile.columns + profile.nested
        whole = ",".join(sorted([*schema.text_columns, *left_out], key=order.index))
        remedy = "" if schema.labels.holds_spans else f" To read it too: --text-column {whole!r}."
        profile.note(f"The text is {quoted(schema.text_columns)}, without the prose in {quoted(left_out)}.{remedy}")


def _opinions(profile: TableProfile, schema: Schema, columns: list[str]) -> list[OpinionColumn]:
    chances = [column for column in columns if schema.task != "tokens" and _are_chances(profile.examples(column))]
    found = [_opinion(profile, schema, column) for column in columns if column not in chances]
    if chances:
        found.append(_probability_columns(profile, schema, chances))
    return found


def _are_chances(values: list[Any]) -> bool:
    numbers = list(map(probability, values))
    return None not in numbers and any(number not in (0, 1) for number in numbers)


def _label_names(profile: TableProfile, schema: Schema) -> list[str]:
    """The table's labels, in the order that scikit-learn would give their probabilities."""
    if declared := schema.declared(profile.table):
        return declared
    found = set(filter(None, chain.from_iterable(schema.labels_in(profile.table))))
    found -= schema.missing.among(found, are_tags=False)
    return sorted(found, key=int if all(map(str.isdecimal, found)) else str)


def _probability_columns(profile: TableProfile, schema: Schema, columns: list[str]) -> OpinionColumn:
    """Columns such as `p_spam` and `p_ham`, which are one opinion."""
    labels, found = [*_label_names(profile, schema), *profile.options.known_labels], []
    for column in columns:
        words = names.plain(column)
        ends = [label for label in labels if (end := names.plain(label)) and words.endswith(end)]
        ends = ends or [label for label in labels if (start := names.plain(label)) and words.startswith(start)]
        if not ends:
            raise profile.error(
                f"{column!r} holds probabilities, but its name does not say of which label. "
                f"Name it after one, such as {'p_' + next(iter(labels), 'spam')!r}."
            )
        found.append(max(ends, key=len))
    if len(set(found)) < len(found):
        raise profile.error(f"two of {quoted(columns)} hold the probability of one label. Give {OPINION_FLAG} one set.")
    name = os.path.commonprefix(columns).strip("_-.: ") if len(columns) > 1 else columns[0]  # noqa: RUF071 - not paths
    return OpinionColumn(name or "probabilities", names=found, columns=columns)


def _opinion(profile: TableProfile, schema: Schema, column: str) -> OpinionColumn:
    labels, declared = schema.labels, profile.table.declared(schema.labels.column)
    if isinstance(labels, TagColumn) or (isinstance(labels, Annotations) and column == "predictions"):
        return OpinionColumn(column, replace(labels, column=column))
    if labels.holds_spans:
        return OpinionColumn(column, span_field(profile, column) or SpanList(column))
    scores = [] if schema.task == "tokens" else list(map(scores_in, profile.examples(column)))
    if any(isinstance(value, dict) for value in scores):
        return OpinionColumn(column)
    lists = [value for value in scores if isinstance(value, list)]
    if _are_chances([chance for value in lists for chance in value]):
        order = _label_names(profile, schema)
        if not declared and len(profile.options.label_names) == len(lists[0]):
            order = list(profile.options.label_names)
        if len(order) != len(lists[0]):
            raise profile.error(
                f"{column!r} lists {len(lists[0])} probabilities for {len(order)} labels. List those with --labels."
            )
        profile.note(
            f"The probabilities in {column!r} were read in the order {quoted(order)}. To change it, use --labels."
        )
        return OpinionColumn(column, names=order)
    return OpinionColumn(column, _spelled_like(profile, schema, column), declared)


def _spelled_like(profile: TableProfile, schema: Schema, column: str) -> LabelField:
    syntax = ValueCounts.of(profile.values(column)).syntax()
    if syntax.notation == "one" and isinstance(schema.labels, LabelColumn) and schema.labels.syntax.separator:
        syntax = schema.labels.syntax
    elif syntax.notation == "one" and schema.task == "tokens" and not isinstance(schema, TokenRows):
        syntax = LabelSyntax("separated", " ")
    elif syntax.notation == "one" and schema.task == "multi":
        syntax = LabelSyntax("separated", _separator_in(profile.examples(column)))
    return LabelColumn(column, profile.table.holds_lists, syntax)


def _separator_in(values: list[Any]) -> str:
    return next((mark for mark in ";|," if any(mark in as_text(value) for value in values)), ";")
