"""Which columns hold each part of an item, and the items that they give."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from sys import intern
from typing import Any, Literal, NamedTuple

from regild.corpus.item import FIELD_SEPARATOR, Item, Label, Opinion, TaskName
from regild.formats import limits, names
from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text, cell
from regild.formats.containers.base import Table
from regild.formats.names import quoted
from regild.formats.schemas.label_fields import LabelColumn, LabelField
from regild.formats.schemas.label_syntax import LabelSyntax
from regild.formats.schemas.missing import MissingLabels
from regild.formats.schemas.opinions import OpinionColumn
from regild.formats.schemas.spans import CharSpan, Sentence, SpanList, token_offsets
from regild.formats.schemas.texts import fields_in, short_names, tokens_in
from regild.formats.schemas.votes import CONSENSUS, CORRECTED, CORRECTED_BY, SOURCE, Vote, majority, person, settled


class Row(NamedTuple):
    number: int
    place: int
    record: Record


@dataclass
class ColumnRoles:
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
    missing: MissingLabels = field(default_factory=MissingLabels)
    label_names: list[str] = field(default_factory=list)  # of the labels 0, 1, 2 and so on
    utf16: bool = False  # spans count an emoji as two characters

    def __post_init__(self) -> None:
        self.remarks: dict[str, list[Row]] = {}  # what the user should know, and the rows that it concerns
        self._find_missing: Callable[[], set[str]] = set
        self._is_vote_table = False

    @cached_property
    def _marks(self) -> frozenset[str]:
        return frozenset(self.missing.marks)

    @cached_property
    def own_columns(self) -> list[str]:
        """Those that an item stands for."""
        return [*filter(None, [self.id_column, self.tokens_column]), *self.text_columns, *self.labels.columns]

    @property
    def consulted(self) -> set[str]:
        others = filter(None, [self.url_column, self.annotator_column, self.split_column, *self.metadata_columns])
        opinions = (column for opinion in self.opinions for column in opinion.consulted)
        return {
            *self.own_columns,
            *self.labels.consulted,
            *self.group_by,
            *others,
            *opinions,
            CORRECTED,
            CORRECTED_BY,
            CONSENSUS,
            SOURCE,
        }

    def declared(self, table: Table) -> list[str]:
        """The labels that the source lists, in its order."""
        listed = getattr(self.labels, "names", None)
        return self.label_names or (listed if isinstance(listed, list) else table.declared(self.labels.column))

    def groups(self, table: Table, only: Collection[str] | None) -> Iterator[list[Row]]:
        """The rows of each item."""
        rows = enumerate(table.rows(only))
        if not self.group_by:
            return ([Row(number, place, record)] for number, (place, record) in rows)
        grouped: dict[tuple[str, ...], list[Row]] = {}
        for number, (place, record) in rows:
            key = tuple(as_text(cell(record, column)) for column in self.group_by)
            grouped.setdefault(key, []).append(Row(number, place, record))
        balance = sum(len(rows) if len(rows) > 1 else -1 for rows in grouped.values())
        # Equal texts may be an accident, where a repeated id is not. A tool would not see a column beside its own.
        by_id = self.id_column is not None and isinstance(self.labels, LabelColumn)
        self._is_vote_table = balance > 0 or by_id or CORRECTED in table.columns
        return iter(grouped.values())

    def items(self, table: Table) -> Iterator[tuple[list[Row], Item]]:
        """Each item with its rows. One whose label cannot be read is unlabelled, and `remarks` names it."""
        # Most tables have no mark at all, so the pass that judges them is made only when one turns up.
        self._find_missing = cache(
            lambda: self.missing.noted(self.labels_in(table), self.task == "tokens", table.notes)
        )
        blank, bad, total = self.missing.unopened(self._empty_lists(table), table.notes), [], 0
        for total, rows in enumerate(self.groups(table, self.consulted), 1):
            try:
                item = self._unlabelled(rows) if total - 1 in blank else self.item(rows)
            except limits.OverLimitError as problem:
                raise table.error(rows[0].place, problem) from None
            except BadRecordError as problem:
                bad.append((rows[0], str(problem)))
                item = self._unlabelled(rows)
            yield rows, item
        if table.refuses(len(bad), total):
            raise table.error(self.place_of(bad[0][0], table), bad[0][1])
        for number, (row, cause) in enumerate(bad):
            self._remark(row, f"{cause if number < 10 else 'this cannot be read either.'} It was loaded unlabelled.")

    def place_of(self, row: Row, table: Table) -> int | str:
        """A line says little in a JSON array, so the id goes with it."""
        id = self._id(row.record) if table.settings.get("opening") else None
        return row.place if id is None else f"{row.place} (id {id[:60]})"

    def labels_in(self, table: Table) -> Iterator[list[Any]]:
        for _, record in table.rows(self.labels.consulted):
            with suppress(BadRecordError):
                yield from (self.labels.own(record) or [], *(vote.label for vote in self.labels.votes(record)))

    def _empty_lists(self, table: Table) -> Iterator[bool]:
        for rows in self.groups(table, self.consulted):
            yield all(cell(row.record, self.labels.column) in ([], "[]") for row in rows)

    def item(self, rows: list[Row]) -> Item:
        row, sentence = rows[0], None
        own, votes = self._given(rows)
        voted = own is None or (row.record.get(SOURCE) == CONSENSUS and own == self._consensus.own(row.record))
        if self.labels.holds_spans:
            sentence = self._sentence(row, own, votes)
            item = Item(self._id(row.record), " ".join(sentence.tokens), None, sentence.tokens)
            if own is not None or votes:
                own = self._checked_tags(sentence, settled(own, votes), row)
            votes = [Vote(voter, sentence.tags(sentence.place(spans))) for voter, spans in votes]
        else:
            item = self._bare(row)
        item.label = None if own is None else self._label(own, item.tokens)
        if votes and not (len(votes) == 1 and own is not None and row.record.get(CORRECTED_BY)):
            self._add_votes(item, votes, voted=voted or item.label is None)
        elif item.label is not None:
            item.annotator = self._annotator(row.record)
        if self.opinions:
            found = ((column.name, self._opinion(column, rows, item.tokens, sentence)) for column in self.opinions)
            item.opinions = {name: opinion for name, opinion in found if opinion is not None} or None
        return self._described(item, row.record)

    def _bare(self, row: Row) -> Item:
        if self.tokens_column:
            tokens = tokens_in(row.record, self.tokens_column)
            return Item(self._id(row.record), " ".join(tokens), None, tokens)
        text, fields = self._content(row)
        return Item(self._id(row.record), text, fields=fields)

    def _unlabelled(self, rows: list[Row]) -> Item:
        """As much of an item as can be read."""
        item = Item(self._id(rows[0].record), "", None, [] if self.task == "tokens" else None)
        with suppress(BadRecordError):
            item = self._bare(rows[0])
            if self.labels.holds_spans:
                item.tokens = self._sentence(rows[0], None, []).tokens
                item.text = " ".join(item.tokens)
        return self._described(item, rows[0].record)

    def _add_votes(self, item: Item, votes: list[Vote], *, voted: bool) -> None:
        cast = [(voter, label) for voter, given in votes if (label := self._label(given, item.tokens)) is not None]
        voters, labels = [voter for voter, _ in cast], [label for _, label in cast]
        if item.label is None and labels:
            item.label = majority(labels, self.task)
        if labels == [item.label]:
            item.annotator = voters[0]
        elif labels:
            item.votes, item.voters, item.voted = labels, voters if any(voters) else None, voted

    def _author(self, record: Record) -> str | None:
        name = person(cell(record, self.annotator_column)) if self.annotator_column else self.labels.author(record)
        return name and intern(name)

    def _annotator(self, record: Record) -> str | None:
        """The author, unless the label has been corrected since."""
        return None if record.get(CORRECTED_BY) else self._author(record)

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
                self._remark(row, f"the opinion in {column.name!r} does not fit its item, and was left out.")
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
        return short_names(self.metadata_columns)

    def _beside(self, column: str) -> LabelField:
        """A column that regild adds, which spells labels as the source does."""
        if self.labels.holds_spans:
            return SpanList(column, self.labels.holds_lists)
        if isinstance(self.labels, LabelColumn):
            return LabelColumn(column, self.labels.holds_lists, self.labels.syntax)
        return LabelColumn(column, self.labels.holds_lists, LabelSyntax("one" if self.task == "single" else "list"))

    @cached_property
    def _corrected(self) -> LabelField:
        return self._beside(CORRECTED)

    @cached_property
    def _consensus(self) -> LabelField:
        return self._beside(CONSENSUS)

    def _are_votes(self, rows: list[Row]) -> bool:
        """Whether each of these rows is one annotator's vote, which must stay as it is."""
        return len(rows) > 1 or self._is_vote_table

    def _given(self, rows: list[Row]) -> tuple[list[Any] | None, list[Vote]]:
        """The label that the rows settle on, and the votes."""
        if not self._are_votes(rows):
            return self.labels.own(rows[0].record), self.labels.votes(rows[0].record)
        corrected = next((own for row in rows if (own := self._corrected.own(row.record)) is not None), None)
        given = ((row.record, self.labels.own(row.record)) for row in rows)
        return corrected, [Vote(self._author(record), own) for record, own in given if own is not None]

    def _remark(self, row: Row, remark: str) -> None:
        self.remarks.setdefault(remark, []).append(row)

    def _id(self, record: Record) -> str | None:
        return as_text(cell(record, self.id_column)).strip() or None if self.id_column else None

    def _content(self, row: Row) -> tuple[str, dict[str, str] | None]:
        """The text, and its fields if it has several."""
        if len(self.text_columns) == 1 and type(text := cell(row.record, self.text_columns[0])) is str:
            return text, None
        if not any(column in row.record or column.partition(".")[0] in row.record for column in self.text_columns):
            if others := names.matching(row.record, names.TEXT[:-2]):
                raise BadRecordError(
                    f"this record has {quoted(others)} where others have {quoted(self.text_columns)}. Rename it."
                )
            # Spark and others leave out a key whose value is null.
            self._remark(row, f"there is no {quoted(self.text_columns)}, so the text was read as blank.")
        fields = fields_in(row.record, self._field_names)
        return FIELD_SEPARATOR.join(filter(None, fields.values())), fields if len(fields) > 1 else None

    @cached_property
    def _field_names(self) -> dict[str, str]:
        return short_names(self.text_columns)

    def _sentence(self, row: Row, own: list[CharSpan] | None, votes: list[Vote]) -> Sentence:
        spans = [*chain(own or (), *(vote.label for vote in votes))] if votes else own or []
        return Sentence(self._content(row)[0], spans, token_offsets(row.record), utf16=self.utf16)

    def _checked_tags(self, sentence: Sentence, spans: list[CharSpan], row: Row) -> list[str]:
        placed = sentence.place(spans)
        if outside := [span for span in spans if not sentence.holds(span)]:
            self._remark(
                row, "a span does not fit its text. Any part of it that does was read, and it exports as it came."
            )
        if len(placed) < len(spans) and len(placed) < len({span[:3] for span in spans if span not in outside}):
            self._remark(
                row, "some spans are empty, or overlap a longer one. They are not reviewed, and export as they came."
            )
        if sentence.misquotes(spans):
            self._remark(row, "a span's offsets do not cover the words that it quotes. The offsets were used.")
        return sentence.tags(placed)

    def _label(self, given: list[Any], tokens: list[str] | None) -> Label | None:
        if not self._marks.isdisjoint(given):
            given = [None if name in self._find_missing() else name for name in given]
            if not any(given):
                return None
        given = self._named(given)
        if tokens is not None:
            if given and len(given) != len(tokens):
                raise BadRecordError(f"there are {len(tokens)} tokens and {len(given)} tags. Give each token one tag.")
            return given if any(given) else None
        if self.task == "multi":
            return [name for name in dict.fromkeys(given) if name is not None]
        if len(given) > 1:
            raise BadRecordError(f"this item has several labels, {quoted(given)}. Keep one, or use --task multi.")
        return given[0] if given else None

    @cached_property
    def _names_by_number(self) -> dict[str | None, str]:
        return {str(number): name for number, name in enumerate(self.label_names)}

    def _named(self, given: list[Any]) -> list[Any]:
        return [self._names_by_number.get(name, name) for name in given] if self.label_names else given
