"""A table with one token in each row."""

from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from itertools import count

from regild.corpus.item import Item, Label
from regild.formats import limits
from regild.formats.base import BLANK, Record, model_marks
from regild.formats.cells import BadRecordError, as_text, is_blank
from regild.formats.containers.base import Table
from regild.formats.names import SENTENCE_ENDS
from regild.formats.schemas.roles import Row
from regild.formats.schemas.schema import Schema
from regild.formats.schemas.stored import stored_as


@stored_as("TokenRows")
@dataclass
class TokenRows(Schema):
    """Sentences are numbered in `group_by`, or else end at a blank row."""

    ends_at_punctuation: bool = False  # where the table has neither

    def _starts_sentence(self, rows: list[Row], place: int, record: Record) -> bool:
        if self.ends_at_punctuation:
            ends = [record.get(self.tokens_column or "") in SENTENCE_ENDS for record in (rows[-1].record, record)]
            return ends == [True, False]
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

    def _are_votes(self, rows: list[Row]) -> bool:
        return False

    def item(self, rows: list[Row]) -> Item:
        if any(self.tokens_column not in row.record for row in rows):
            raise BadRecordError(f"a row of this sentence has no {self.tokens_column!r}. Add it, or remove the row.")
        item = self._unlabelled(rows)
        item.label = self._label([(self.labels.own(row.record) or [None])[0] for row in rows], item.tokens)
        item.annotator = self._annotator(rows[0].record)
        found = ((one.name, [(one.given(row.record) or [None])[0] for row in rows]) for one in self.opinions)
        item.opinions = {name: self._named(tags) for name, tags in found if any(tags)} or None
        return item

    def _unlabelled(self, rows: list[Row]) -> Item:
        tokens = [as_text(row.record.get(self.tokens_column or "")) for row in rows]
        return self._described(Item(self._id(rows[0].record), " ".join(tokens), None, tokens), rows[0].record)

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        tags = [BLANK] * len(rows) if label == BLANK else self._numbered(label)
        for (number, _, record), tag in zip(rows, tags, strict=True):
            if tag is not None and [tag] != (self.labels.own(record) or [BLANK]):
                patch = self.labels.clear(record) if tag == BLANK else self.labels.write(record, tag)
                yield number, patch | ({} if confidence is None else model_marks(confidence))

    def kept_apart(self, table: Table, removed: Container[int]) -> dict[int, Record]:
        if not self.group_by:
            return {}
        column, patches, before = self.group_by[0], dict[int, Record](), None
        used = {as_text(record.get(column)) for _, record in table.rows([column])}
        unused = (number for number in count(len(used)) if str(number) not in used)
        for number, rows in enumerate(self.groups(table, self.consulted)):
            if number not in removed:
                key = rows[0].record.get(column)
                if key == before and not is_blank(key):
                    key = str(next(unused)) if isinstance(key, str) else next(unused)
                    patches |= {row.number: {column: key} for row in rows if not is_blank(row.record.get(column))}
                before = key
        return patches

    def extras(self, rows: list[Row]) -> Record:
        columns = (column for column in rows[0].record if column not in (*self.own_columns, *self.group_by))
        return {column: [row.record.get(column) for row in rows] for column in columns}
