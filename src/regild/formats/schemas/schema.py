"""Records to items, and a new label back to the cells that hold it."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple

from regild.corpus.item import Item, Label, TaskName
from regild.formats import limits, names
from regild.formats.base import Record, model_marks
from regild.formats.cells import BadRecordError, as_text, cell, is_blank
from regild.formats.containers.base import Table
from regild.formats.names import quoted
from regild.formats.schemas.fields import Field
from regild.formats.schemas.label_syntax import is_list_text, parse_list
from regild.formats.schemas.spans import CharSpan, Sentence, token_offsets


class Row(NamedTuple):
    number: int
    place: int
    record: Record


@dataclass
class Shape:
    labels: Field
    task: TaskName | None = None
    id_column: str | None = None
    text_columns: list[str] = field(default_factory=list)
    tokens_column: str | None = None
    group_by: list[str] = field(default_factory=list)  # rows that agree on these are one item, seen by several people
    content: Literal["text", "html", "path"] = "text"
    url_column: str | None = None

    def __post_init__(self) -> None:
        self.remarks: dict[str, list[int]] = {}  # what the user should know, and the places that it concerns

    @cached_property
    def own_columns(self) -> list[str]:
        """Those that an item stands for."""
        return [*filter(None, [self.id_column, self.tokens_column]), *self.text_columns, *self.labels.columns]

    @property
    def consulted(self) -> set[str]:
        return {*self.own_columns, *self.labels.consulted, *self.group_by, self.url_column or ""}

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
        row = rows[0]
        own, votes = self._opinions(rows)
        if self.labels.holds_spans:
            sentence = self._sentence(row, own, votes)
            tokens: list[str] | None = sentence.tokens
            if own is not None or votes:
                own = self._checked_tags(sentence, _agreed(votes) if own is None else own, row.place)
            votes = votes and [sentence.tags(sentence.place(spans)) for spans in votes]
        else:
            tokens = self._tokens(row.record) if self.tokens_column else None
        label = None if own is None else self._label(own, tokens)
        labels = [vote for given in votes if (vote := self._label(given, tokens)) is not None] if votes else []
        if label is None and labels:
            label = self._majority(labels)
        several = len(labels) > 1 or (labels and labels[0] != label)
        text = self._text(row) if tokens is None else " ".join(tokens)
        return Item(self._id(row.record), text, label, tokens, labels if several else None)

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        """The cells to change in each of an item's rows. A `confidence` says that the label is a model's."""
        sentence = self._sentence(rows[0], *self._opinions(rows)) if self.labels.holds_spans else None
        for number, _, record in rows:
            own, votes = self.labels.own(record), self.labels.votes(record)
            before = own if own is not None else votes[0] if votes else []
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
        own, votes = self._opinions(rows)
        sentence = self._sentence(rows[0], own, votes)
        if tags is None:
            return sentence.text, None
        spans = sentence.spans_for(list(tags), _agreed(votes) if own is None else own)
        return sentence.text, [(*sentence.points(span), span.kind) for span in spans]

    def extras(self, rows: list[Row]) -> Record:
        """The cells that the item does not stand for."""
        extras = dict(rows[0].record)
        for column in self.own_columns:
            if column in self.text_columns and (len(self.text_columns) > 1 or self.content != "text"):
                continue
            outer, _, inner = column.partition(".")
            if column not in extras and isinstance(extras.get(outer), dict):
                extras[outer] = {key: value for key, value in extras[outer].items() if key != inner}
                column = "" if extras[outer] else outer
            extras.pop(column, None)
        return extras

    def _remark(self, place: int, remark: str) -> None:
        self.remarks.setdefault(remark, []).append(place)

    def _opinions(self, rows: list[Row]) -> tuple[list[Any] | None, list[list[Any]]]:
        if len(rows) == 1:
            return self.labels.own(rows[0].record), self.labels.votes(rows[0].record)
        return None, [own for row in rows if (own := self.labels.own(row.record)) is not None]

    def _id(self, record: Record) -> str | None:
        return as_text(cell(record, self.id_column)).strip() or None if self.id_column else None

    def _text(self, row: Row) -> str:
        record = row.record
        if len(self.text_columns) == 1 and type(text := cell(record, self.text_columns[0])) is str:
            return text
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
        if any(isinstance(value, list | dict) for value in values):
            raise BadRecordError(f"{quoted(self.text_columns)} holds a list or an object, not text. Mend it.")
        return "\n\n".join(filter(None, map(as_text, values)))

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

    def _sentence(self, row: Row, own: list[CharSpan] | None, votes: list[list[CharSpan]]) -> Sentence:
        spans = [*chain(own or (), *votes)] if votes else own or []
        return Sentence(self._text(row), spans, token_offsets(row.record))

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


@dataclass
class TokenRows(Shape):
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
        return Item(self._id(rows[0].record), " ".join(tokens), self._label(tags, tokens), tokens)

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        for (number, _, record), tag in zip(rows, label, strict=True):
            if tag is not None and [tag] != self.labels.own(record):
                yield number, self.labels.write(record, tag) | ({} if confidence is None else model_marks(confidence))

    def extras(self, rows: list[Row]) -> Record:
        columns = (column for column in rows[0].record if column not in (*self.own_columns, *self.group_by))
        return {column: [row.record.get(column) for row in rows] for column in columns}
