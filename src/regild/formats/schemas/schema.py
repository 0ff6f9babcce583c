"""A table's schema: how its records are read, and how a new label goes back into their cells."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from regild.corpus.item import Consensus, Item, Label
from regild.errors import InputError
from regild.formats import names
from regild.formats.base import BLANK, OutputRow, Record, by_model
from regild.formats.cells import BadRecordError, as_text, cell
from regild.formats.containers.base import NEW_ROWS, Table
from regild.formats.names import quoted
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.roles import ColumnRoles, Row
from regild.formats.schemas.stored import stored_as
from regild.formats.schemas.texts import is_chat
from regild.formats.schemas.votes import (
    CONSENSUS,
    CORRECTED,
    CORRECTED_BY,
    SOURCE,
    Vote,
    consensus_cells,
    person,
    settled,
)


@stored_as("Shape")
@dataclass
class Schema(ColumnRoles):
    def _given_or_none(self, rows: list[Row]) -> tuple[list[Any] | None, list[Vote]]:
        try:
            return self._given(rows)
        except BadRecordError:  # it was loaded unlabelled
            return None, []

    def _value(self, rows: list[Row], label: Label) -> Any:
        """A label as the names, tags or spans to write. What it shares with the old one keeps its order and form."""
        own, votes = self._given_or_none(rows)
        if self.labels.holds_spans:
            return self._sentence(rows[0], own, votes).spans_for(list(label), settled(own, votes))
        label, before = self._numbered(label), own if own is not None else votes[0].label if votes else []
        if isinstance(label, str):
            return label
        if self.task == "tokens":
            before = before if len(before) == len(label) else [None] * len(label)
            return [old if tag is None else tag or None for tag, old in zip(label, before, strict=True)]
        return [*dict.fromkeys([*(name for name in before if name in label), *label])]

    def _numbered(self, label: Label) -> Label:
        if not self.label_names:
            return label
        numbers: dict[str | None, str | None] = {name: number for number, name in self._names_by_number.items()}
        numbers |= {None: None, BLANK: BLANK}
        if new := set([label] if isinstance(label, str) else label) - numbers.keys():
            raise InputError(
                f"{self.labels.column!r} holds labels by number, and {quoted(new)} has none. Export to another format."
            )
        return str(numbers[label]) if isinstance(label, str) else [numbers[name] for name in label]

    def patches(self, rows: list[Row], label: Label, confidence: float | None) -> Iterator[tuple[int, Record]]:
        """The cells to change in each of an item's rows. A `confidence` says that the label is a model's."""
        target = self._corrected if self._are_votes(rows) else self.labels
        own, votes = self._given_or_none(rows)
        is_blank = label == BLANK or (self.task == "tokens" and BLANK in label and not any(label))
        value = None if is_blank else self._value(rows, label)
        if own is None and len(votes) == 1:
            own = own if is_blank else votes[0].label
        for number, _, record in rows:
            if confidence is not None:
                yield number, target.write_predicted(record, value, confidence)
            elif own != ([value] if isinstance(value, str) else value):
                yield number, target.clear(record) if is_blank else target.write(record, value)

    def with_consensus(
        self, rows: list[Row], consensus: Consensus, label: Label | None, confidence: float | None
    ) -> Iterator[tuple[int, Record]]:
        """The same for an item with votes, which may have no edit. A label that is only the consensus says so."""
        patches = {} if label is None or label == BLANK else dict(self.patches(rows, label, confidence))
        agreed, record = self._value(rows, consensus.label), rows[0].record
        if self.labels.holds_spans:  # without the ids and the nesting of one annotator's
            agreed = [span._replace(raw=None) for span in agreed]
        cells = consensus_cells(self._consensus.write({}, agreed)[CONSENSUS], consensus.confidence)
        has_cell = self._are_votes(rows) or isinstance(self.labels, LabelColumn)
        marked = record.get(SOURCE) == CONSENSUS
        if has_cell and confidence is None and label in (None, BLANK, consensus.label) and self.item(rows).voted:
            patches, cells = dict(self.patches(rows, consensus.label, None)), cells | {SOURCE: CONSENSUS}
            if consensus.renamed:
                cells[SOURCE] = None
        elif marked and confidence is None:
            cells |= {SOURCE: None}
        for number, _, record in rows:
            changed = {name: value for name, value in cells.items() if as_text(record.get(name)) != as_text(value)}
            yield number, patches.get(number, {}) | changed

    def signature(self, rows: list[Row], corrector: str | None) -> Record:
        """The cell that keeps a correction from passing as the work of an annotator whom the record names."""
        record = rows[0].record
        name = cell(record, self.annotator_column) if self.annotator_column else None
        is_named = bool(person(name)) and not isinstance(name, list) and not self._are_votes(rows)
        # In a tool's own export a reviewer edits the annotation, as one does in that tool.
        is_due = is_named and not self.labels.of_tool
        is_due = is_due or (by_model(corrector) and self._passes_for_a_persons(rows))
        before = record.get(CORRECTED_BY) or None
        return {CORRECTED_BY: corrector} if (is_due or before) and before != corrector else {}

    def _passes_for_a_persons(self, rows: list[Row]) -> bool:
        """Whether the record, as it stands, would credit a person with any label that is written into it."""
        record = rows[0].record
        if self.labels.of_tool or isinstance(record.get("Comments"), list):  # doccano's
            return True
        signers = (record[column] for column in record if names.is_named(column, names.SIGNER))
        named = {person(signer) for signer in signers if not isinstance(signer, list)} - {None, CONSENSUS}
        return bool(named) and not self._are_votes(rows)

    def signed(
        self, rows: list[Row], patches: dict[int, Record], label: Label | None, corrector: str | None
    ) -> dict[int, Record]:
        """An item's patches, with its corrector's name. A model's label goes into no person's annotation."""
        signature, first = self.signature(rows, corrector), rows[0]
        signed = {row.number: patches.get(row.number, {}) | signature for row in rows}
        for patch in signed.values():
            if NEW_ROWS in patch:
                patch[NEW_ROWS] = [record | signature for record in patch[NEW_ROWS]]
        if label is not None and by_model(corrector) and self.labels.of_tool and first.number in patches:
            signed[first.number] |= self.labels.write_unsigned(first.record, self._value(rows, label))
        return signed

    def kept_apart(self, table: Table, removed: Container[int]) -> dict[int, Record]:
        """The cells to change so that no two items become one when those between them are removed."""
        return {}

    def is_labelled(self, row: Row) -> bool:
        own, votes = self._given_or_none([row])
        return own is not None or bool(votes)

    def output_row(self, rows: list[Row], item: Item) -> OutputRow:
        """An item as it now stands, on its way to another format."""
        if not self.labels.holds_spans:
            label = self.labels.implied(item.label)
            return OutputRow(item if label is item.label else replace(item, label=label), self.extras(rows))
        try:
            sentence = self._sentence(rows[0], *self._given_or_none(rows))
        except BadRecordError:  # it has no text
            return OutputRow(item, self.extras(rows), by_spans=True)

        def points(label: Label) -> list[tuple[int, int, str]]:
            return [(*sentence.points(span), span.kind) for span in self._value(rows, label)]

        spans, agreed = None if item.label is None else points(item.label), item.consensus
        row = OutputRow(replace(item, text=sentence.text), self.extras(rows), spans, by_spans=True)
        return row._replace(consensus_spans=points(agreed.label)) if agreed else row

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
        if not self._are_votes(rows):
            return extras
        # What belongs to one annotator's row goes with that annotator's label.
        extras.pop(CORRECTED, None)
        differing = (name for row in rows for name in row.record if row.record[name] != rows[0].record.get(name))
        personal = {*differing, *names.matching(extras, names.ANNOTATOR), self.annotator_column} - {CORRECTED}
        votes = [
            {"annotator": self._author(row.record), "label": cell(row.record, self.labels.column)}
            | {name: value for name, value in row.record.items() if name in personal and name not in self._vote_columns}
            for row in rows
        ]
        return {name: value for name, value in extras.items() if name not in personal} | {"votes": votes}

    @cached_property
    def _vote_columns(self) -> set[str | None]:
        return {self.annotator_column, *self.labels.columns}
