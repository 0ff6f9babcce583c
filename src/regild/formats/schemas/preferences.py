"""Preference rows: a prompt, a chosen answer and a rejected one. The item is a choice between answers A and B."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import takewhile
from typing import Any

from regild.corpus.item import FIELD_SEPARATOR, Item, Label
from regild.errors import InputError
from regild.formats import names
from regild.formats.base import BLANK, OutputRow, Record, model_marks
from regild.formats.cells import BadRecordError, as_text, is_blank
from regild.formats.protocol import Format
from regild.formats.schemas.content import find_id
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.profile import TableProfile
from regild.formats.schemas.roles import Row
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.texts import is_chat, turns

CHOICES = ("A", "B")
_CONTEXT = ("system", "instruction", "prompt", "question", "query", "context", "input", "conversations", "history")


@stored_as("Preferences")
@dataclass
class Preferences(Schema):
    """`text_columns` are what both answers reply to."""

    pairs: list[list[str]] = field(
        default_factory=list
    )  # chosen and rejected: the answers, then their scores and so on
    copies: list[str] = field(default_factory=list)  # columns that repeat the chosen answer

    @property
    def consulted(self) -> set[str]:
        return super().consulted | {*self.copies, *(column for pair in self.pairs for column in pair)}

    def declared(self, table: Any) -> list[str]:
        return list(CHOICES)

    def _answers(self, record: Record) -> tuple[str, list[str], str | None]:
        """What both answers start with, their remainders as A and B, and which of them is the chosen one."""
        chosen, rejected = (record.get(column) for column in self.pairs[0])
        if is_chat(chosen) and is_chat(rejected):
            same = takewhile(lambda pair: pair[0] == pair[1], zip(chosen[:-1], rejected[:-1], strict=False))  # type: ignore[index]
            size = len(list(same))
            shared, answers = _spoken(chosen[:size]), [_spoken(chosen[size:]), _spoken(rejected[size:])]  # type: ignore[index]
        else:
            answers = [_spoken(chosen), _spoken(rejected)]
            # Without a prompt, each answer is the whole dialogue.
            size = 0 if self.text_columns else os.path.commonprefix(answers).rfind("\n") + 1  # noqa: RUF071 - not paths
            shared, answers = answers[0][:size].strip(), [answer[size:] for answer in answers]
        # The order must not tell the label, nor change when the two are swapped.
        context = shared + "".join(as_text(record.get(column)) for column in self.text_columns)
        ordered = sorted(answers, key=lambda answer: blake2b(f"{context}\0{answer}".encode(errors="replace")).digest())
        return shared, ordered, None if answers[0] == answers[1] else CHOICES[ordered.index(answers[0])]

    def _unlabelled(self, rows: list[Row]) -> Item:
        record = rows[0].record
        shared, answers, _ = self._answers(record)
        fields = {column: _spoken(record.get(column)) for column in self.text_columns}
        if shared and shared not in fields.values():
            fields["dialogue" if fields else "prompt"] = shared
        fields |= dict(zip(CHOICES, answers, strict=True))
        text = FIELD_SEPARATOR.join(filter(None, fields.values()))
        return self._described(Item(self._id(record), text, fields=fields), record)

    def item(self, rows: list[Row]) -> Item:
        item = self._unlabelled(rows)
        item.label, item.annotator = self._answers(rows[0].record)[2], self._annotator(rows[0].record)
        if item.label is None:
            raise BadRecordError("the chosen and the rejected answer are the same.")
        return item

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        number, _, record = rows[0]
        if label not in (*CHOICES, BLANK):
            raise InputError(f"A preference row is a choice of A or B, and cannot hold {label!r}. Exclude such items.")
        if label != BLANK and self._answers(record)[2] not in (label, None):
            patch = {this: record.get(other) for pair in self.pairs for this, other in (pair, pair[::-1])}
            chosen = self.pairs[0][0]
            patch |= {column: patch[chosen] for column in self.copies if record.get(column) == record.get(chosen)}
            yield number, patch | ({} if confidence is None else model_marks(confidence))

    def output_row(self, rows: list[Row], item: Item) -> OutputRow:
        patch = dict(self.patches(rows, item.label or BLANK, None)).get(rows[0].number, {})
        record = rows[0].record | patch
        return OutputRow(item, {name: record[name] for name in record if name != self.id_column}, record=record)


def _spoken(value: Any) -> str:
    """A text, a message, or a dialogue with its speakers."""
    messages = [value] if isinstance(value, dict) else value
    if not is_chat(messages):
        return as_text(value or None)
    said = turns(messages)
    return "\n\n".join(text if len(said) == 1 else f"{role}: {text}" for role, text in said.items())


def _find_schema(profile: TableProfile) -> Schema | None:
    options, free = profile.options, profile.free
    twins = ([name, re.sub("(?i)chosen", "rejected", name).casefold()] for name in free if "chosen" in name.casefold())
    by_name = {name.casefold(): name for name in free}
    pairs = [[chosen, by_name[rejected]] for chosen, rejected in twins if rejected in by_name]
    pairs.sort(
        key=lambda pair: not re.fullmatch(r"(response|answer|text)?chosen(response|answer|text)?", names.plain(pair[0]))
    )
    if not pairs or options.label_column or options.task in ("multi", "tokens"):
        return None
    asked = profile.asked(options.text_column, "--text-column")
    answers = profile.examples(pairs[0][0])
    if not all(isinstance(value, str | dict) or is_chat(value) for value in answers):
        return None
    if options.opinion_column:
        raise profile.error("preference rows have no column of labels, so they take no opinions.")
    copies = [
        name
        for name in free
        if name not in pairs[0]
        and all(not is_blank(row.get(name)) and row.get(name) == row.get(pairs[0][0]) for row in profile.sample)
    ]
    usual = [name for role in _CONTEXT for name in free if names.plain(name) == role and profile.examples(name)]
    context = [name for name in asked or usual if name not in (*pairs[0], *copies)]
    profile.taken.update(context)
    profile.note(f"Each row is a choice between answers A and B. A correction swaps {names.quoted(pairs[0])}.")
    return Preferences(LabelColumn(pairs[0][0]), "single", find_id(profile), context, pairs=pairs, copies=copies)


FORMAT = Format(find_schema=_find_schema, is_own_export=lambda schema, _: isinstance(schema, Preferences))
