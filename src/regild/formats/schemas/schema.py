"""Records to items, and a new label back to the cells that hold it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from sys import intern
from typing import Any, Literal, NamedTuple

from regild.corpus.item import FIELD_SEPARATOR, Item, Label, Opinion, TaskName
from regild.formats import limits, names
from regild.formats.base import Record, model_marks
from regild.formats.cells import BadRecordError, as_text, cell, is_blank
from regild.formats.containers.base import Table
from regild.formats.names import quoted
from regild.formats.schemas.chat import is_chat, turns
from regild.formats.schemas.label_fields import LabelField, Vote, person
from regild.formats.schemas.label_syntax import is_list_text, parse_list
from regild.formats.schemas.opinions import OpinionColumn
from regild.formats.schemas.spans import CharSpan, Sentence, token_offsets
from regild.formats.schemas.stored import stored_as


class Row(NamedTuple):
    number: int
    place: int
    record: Record


@stored_as("Shape")
@dataclass
class Schema:
    labels: LabelField
    task: TaskName | None = None
    id_column: str | None = None
    text_columns: list[str] = field(default_factory=list)
    tokens_column: str | None = None
    group_by: list[str] = field(default_factory=list)  # rows that agree on these are one item, seen by several people
    content: Literal["text", "html", "path"] = "text"
    url_column: str | None = None
    annotator_column: str | None = None
    opinions: list[OpinionColumn] = field(default_factory=list)
    metadata_columns: list[str] = field(default_factory=list)
    split_column: str | None = None

    def __post_init__(self) -> None:
        self.remarks: dict[str, list[int]] = {}  # what the user should know, and the places that it concerns

    @cached_property
    def own_columns(self) -> list[str]:
        """Those that an item stands for."""
        return [*filter(None, [self.id_column, self.tokens_column]), *self.text_columns, *self.labels.columns]

    @property
    def consulted(self) -> set[str]:
        others = filter(None, [self.url_column, self.annotator_column, self.split_column, *self.metadata_columns])
        opinions = (column for opinion in self.opinions for column in opinion.consulted)
        return {*self.own_columns, *self.labels.consulted, *self.group_by, *others, *opinions}

    def groups(self, table: Table, only: Collection[str] | None) -> Iterator[list[Row]]:
        """The rows of each item."""
        rows = enumerate(table.rows(only))
        if not self.group_by:
            return ([Row(number, place, record)] for number, (place, record) in rows)
        grouped: dict[tuple[str, ...], list[Row]] = {}
        for number, (place, record) in rows:
            key = tuple(as_text(cell(record, column)) for column in self.group_by)
            grouped.setdefault(key, []).append(Row(number, place, record))
        return iter(grouped.values())

    def item(self, rows: list[Row]) -> Item:
        row, sentence, fields = rows[0], None, None
        own, votes = self._given(rows)
        if self.labels.holds_spans:
            sentence = self._sentence(row, own, votes)
            tokens: list[str] | None = sentence.tokens
            if own is not None or votes:
                own = self._checked_tags(sentence, _settled(own, votes), row.place)
            votes = [Vote(voter, sentence.tags(sentence.place(spans))) for voter, spans in votes]
        else:
            tokens = self._tokens(row.record) if self.tokens_column else None
        text, fields = self._content(row) if tokens is None else (" ".join(tokens), None)
        item = Item(
            self._id(row.record), text, None if own is None else self._label(own, tokens), tokens, fields=fields
        )
        if item.label is not None and len(rows) == 1:
            item.annotator = self._author(row.record)
        if votes:
            self._add_votes(item, votes)
        if self.opinions:
            found = ((column.name, self._opinion(column, rows, tokens, sentence)) for column in self.opinions)
            item.opinions = {name: opinion for name, opinion in found if opinion is not None} or None
        return self._described(item, row.record)

    def _add_votes(self, item: Item, votes: list[Vote]) -> None:
        cast = [(voter, label) for voter, given in votes if (label := self._label(given, item.tokens)) is not None]
        voters, labels = [voter for voter, _ in cast], [label for _, label in cast]
        if item.label is None and labels:
            item.label = self._majority(labels)
        if labels == [item.label]:
            item.annotator = item.annotator or voters[0]
        elif labels:
            item.votes, item.voters = labels, voters if any(voters) else None

    def _author(self, record: Record) -> str | None:
        name = person(cell(record, self.annotator_column)) if self.annotator_column else self.labels.author(record)
        return name and intern(name)

    def _opinion(
        self, column: OpinionColumn, rows: list[Row], tokens: list[str] | None, sentence: Sentence | None
    ) -> Opinion | None:
        for row in rows:
            try:
                if column.labels is None:
                    found: Opinion | None = column.probabilities(row.record)
                elif (given := column.given(row.record)) is None:
                    continue
                else:
                    found = self._label(sentence.tags(sentence.place(given)) if sentence else given, tokens)
            except BadRecordError:
                self._remark(row.place, f"the opinion in {column.name!r} does not fit its item, and was left out.")
                continue
            if found is not None:
                return found
        return None

    def _described(self, item: Item, record: Record) -> Item:
        if self.metadata_columns:
            cells = ((name, as_text(cell(record, column)).strip()) for name, column in self._metadata_names.items())
            item.metadata = {name: intern(value[:200]) for name, value in cells if value} or None
        if self.split_column:
            item.split = intern(as_text(cell(record, self.split_column)).strip()) or None
        return item

    @cached_property
    def _metadata_names(self) -> dict[str, str]:
        return _short_names(self.metadata_columns)

    @cached_property
    def _field_names(self) -> dict[str, str]:
        return _short_names(self.text_columns)

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        """The cells to change in each of an item's rows. A `confidence` says that the label is a model's."""
        sentence = self._sentence(rows[0], *self._given(rows)) if self.labels.holds_spans else None
        for number, _, record in rows:
            own, votes = self.labels.own(record), self.labels.votes(record)
            before = own if own is not None else votes[0].label if votes else []
            value: Any = label
            if sentence:
                value = sentence.spans_for(list(label), before)
            elif self.task != "tokens" and not isinstance(label, str):
                value = [*dict.fromkeys([*(name for name in before if name in label), *label])]
            if confidence is not None:
                yield number, self.labels.write_predicted(record, value, confidence)
            elif own != ([value] if isinstance(value, str) else value):
                yield number, self.labels.write(record, value)

    def text_and_spans(self, rows: list[Row], tags: Label | None) -> tuple[str, list[tuple[int, int, str]] | None]:
        """The text that an item's spans index, and the spans that these tags mean, in code points."""
        own, votes = self._given(rows)
        sentence = self._sentence(rows[0], own, votes)
        if tags is None:
            return sentence.text, None
        spans = sentence.spans_for(list(tags), _settled(own, votes))
        return sentence.text, [(*sentence.points(span), span.kind) for span in spans]

    def extras(self, rows: list[Row]) -> Record:
        """The cells that the item does not stand for."""
        extras = dict(rows[0].record)
        for column in self.own_columns:
            if column in self.text_columns and (len(self.text_columns) > 1 or self.content != "text"):
                continue
            if is_chat(cell(extras, column)):
                continue
            outer, _, inner = column.partition(".")
            if column not in extras and isinstance(extras.get(outer), dict):
                extras[outer] = {key: value for key, value in extras[outer].items() if key != inner}
                column = "" if extras[outer] else outer
            extras.pop(column, None)
        return extras

    def _remark(self, place: int, remark: str) -> None:
        self.remarks.setdefault(remark, []).append(place)

    def _given(self, rows: list[Row]) -> tuple[list[Any] | None, list[Vote]]:
        if len(rows) == 1:
            return self.labels.own(rows[0].record), self.labels.votes(rows[0].record)
        return None, [
            Vote(self._author(row.record), own) for row in rows if (own := self.labels.own(row.record)) is not None
        ]

    def _id(self, record: Record) -> str | None:
        return as_text(cell(record, self.id_column)).strip() or None if self.id_column else None

    def _content(self, row: Row) -> tuple[str, dict[str, str] | None]:
        """The text, and its fields if it has several."""
        record = row.record
        if len(self.text_columns) == 1 and type(text := cell(record, self.text_columns[0])) is str:
            return text, None
        values = [cell(record, column) for column in self.text_columns]
        if not any(column in record or column.partition(".")[0] in record for column in self.text_columns):
            if others := names.matching(record, names.TEXT[:-2]):
                raise BadRecordError(
                    f"this record has {quoted(others)} where others have {quoted(self.text_columns)}. Rename it."
                )
            # Spark and others leave out a key whose value is null.
            self._remark(row.place, f"there is no {quoted(self.text_columns)}, so the text was read as blank.")
        if names.is_named(self.text_columns[0], names.TOKENS):  # a document that is already cut into words
            values = [" ".join(map(as_text, value)) if isinstance(value, list) else value for value in values]
        fields: dict[str, str] = {}
        for name, value in zip(self._field_names, values, strict=True):
            if is_chat(value):
                fields |= {f"{name}: {turn}" if len(values) > 1 else turn: said for turn, said in turns(value).items()}
            elif isinstance(value, list | dict):
                raise BadRecordError(f"{name!r} holds a list or an object, not text. Mend it.")
            else:
                fields[name] = as_text(value)
        return FIELD_SEPARATOR.join(filter(None, fields.values())), fields if len(fields) > 1 else None

    def _tokens(self, record: Record) -> list[str]:
        value = cell(record, self.tokens_column or "")
        if isinstance(value, str):
            value = parse_list(value) if is_list_text(value) and value.lstrip()[:2] != "[ " else value.split()
        if not isinstance(value, list):
            raise BadRecordError(f"this record has no list in {self.tokens_column!r}. Add it, or remove the record.")
        if len(value) > limits.SENTENCE_TOKENS:
            raise limits.too_many_tokens()
        if set(map(type, value)) <= {str}:
            return value
        return [as_text(token.get("text") if isinstance(token, dict) else token) for token in value]

    def _sentence(self, row: Row, own: list[CharSpan] | None, votes: list[Vote]) -> Sentence:
        spans = [*chain(own or (), *(vote.label for vote in votes))] if votes else own or []
        return Sentence(self._content(row)[0], spans, token_offsets(row.record))

    def _checked_tags(self, sentence: Sentence, spans: list[CharSpan], place: int) -> list[str]:
        placed = sentence.place(spans)
        if len(placed) < len(spans):
            self._remark(
                place, "some spans are empty, or overlap a longer one. They are not reviewed, and export as they came."
            )
        if sentence.misquotes(spans):
            self._remark(place, "a span's offsets do not cover the words that it quotes. The offsets were used.")
        return sentence.tags(placed)

    def _label(self, given: list[Any], tokens: list[str] | None) -> Label | None:
        if tokens is not None:
            if given and len(given) != len(tokens):
                raise BadRecordError(f"there are {len(tokens)} tokens and {len(given)} tags. Give each token one tag.")
            return given if any(given) else None
        if self.task == "multi":
            return [name for name in dict.fromkeys(given) if name is not None]
        if len(given) > 1:
            raise BadRecordError(f"this item has several labels, {quoted(given)}. Keep one, or use --task multi.")
        return given[0] if given else None

    def _majority(self, labels: list[Any]) -> Label:
        """What most annotators chose. The first of them breaks a tie."""
        if self.task == "multi":
            return _agreed(labels)
        if self.task == "tokens":
            return [_commonest([tag for tag in tags if tag] or [None]) for tags in zip(*labels, strict=True)]
        return str(_commonest(labels))


def _short_names(columns: list[str]) -> dict[str, str]:
    """Columns by name, without the object that only wraps them, as in `data.premise`."""
    short = {re.sub(r"^(data|fields|meta|metadata)\.", "", column): column for column in columns}
    return short if len(short) == len(columns) else {column: column for column in columns}


def _settled(own: list[Any] | None, votes: list[Vote]) -> list[Any]:
    return _agreed([vote.label for vote in votes]) if own is None else own


def _commonest(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]


def _agreed(votes: list[list[Any]]) -> list[Any]:
    """The names or spans that more than half chose, or half with the first annotator among them."""
    if len(votes) == 1:
        return votes[0]
    weights: Counter[Any] = Counter()
    chosen: dict[Any, Any] = {}
    for number, vote in enumerate(votes):
        keyed = {value[:3] if isinstance(value, CharSpan) else value: value for value in vote}
        weights.update(dict.fromkeys(keyed, 2 if number else 3))
        chosen |= keyed
    return [value for key, value in chosen.items() if weights[key] > len(votes)]


@stored_as("TokenRows")
@dataclass
class TokenRows(Schema):
    """A table with one token in each row. Sentences are numbered in `group_by`, or else end at a blank row."""

    def _starts_sentence(self, rows: list[Row], place: int, record: Record) -> bool:
        if not self.group_by:
            return place > rows[-1].place + 1
        key = record.get(self.group_by[0])  # often blank after a sentence's first token
        return not is_blank(key) and key != rows[0].record.get(self.group_by[0])

    def groups(self, table: Table, only: Collection[str] | None) -> Iterator[list[Row]]:
        rows: list[Row] = []
        for number, (place, record) in enumerate(table.rows(only)):
            if rows and self._starts_sentence(rows, place, record):
                yield rows
                rows = []
            if len(rows) == limits.SENTENCE_TOKENS:
                raise table.error(rows[0].place, limits.too_many_tokens())
            rows.append(Row(number, place, record))
        if rows:
            yield rows

    def item(self, rows: list[Row]) -> Item:
        if any(self.tokens_column not in row.record for row in rows):
            raise BadRecordError(f"a row of this sentence has no {self.tokens_column!r}. Add it, or remove the row.")
        tokens = [as_text(row.record[self.tokens_column or ""]) for row in rows]
        tags = [(self.labels.own(row.record) or [None])[0] for row in rows]
        item = Item(self._id(rows[0].record), " ".join(tokens), self._label(tags, tokens), tokens)
        item.annotator = self._author(rows[0].record)
        found = ((one.name, [(one.given(row.record) or [None])[0] for row in rows]) for one in self.opinions)
        item.opinions = {name: tags for name, tags in found if any(tags)} or None
        return self._described(item, rows[0].record)

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        for (number, _, record), tag in zip(rows, label, strict=True):
            if tag is not None and [tag] != self.labels.own(record):
                yield number, self.labels.write(record, tag) | ({} if confidence is None else model_marks(confidence))

    def extras(self, rows: list[Row]) -> Record:
        columns = (column for column in rows[0].record if column not in (*self.own_columns, *self.group_by))
        return {column: [row.record.get(column) for row in rows] for column in columns}
