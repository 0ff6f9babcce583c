"""Columns of other labels or probabilities for a row, such as a model's."""

from dataclasses import dataclass, field
from typing import Any

from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text, cell, decoded, is_blank
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.label_syntax import is_list_text, parse_list
from regild.formats.schemas.stored import stored_as


@stored_as("OpinionColumn")
@dataclass
class OpinionColumn:
    name: str
    labels: LabelField | None = None  # None where it holds probabilities
    names: list[str] = field(default_factory=list)  # of the labels, where they go by number or position
    columns: list[str] = field(default_factory=list)  # where each label's probability has its own

    @property
    def consulted(self) -> list[str]:
        return self.labels.consulted if self.labels else self.columns or [self.name]

    def given(self, record: Record) -> list[Any] | None:
        """The names, tags or spans in this record."""
        given = self.labels.own(record) if self.labels else None
        if not (given and self.names):
            return given
        by_number = {str(number): name for number, name in enumerate(self.names)} | {"-1": None}
        return [name if name in self.names else by_number.get(name, name) for name in given]

    def probabilities(self, record: Record) -> dict[str, float] | None:
        value = [cell(record, column) for column in self.columns] or scores_in(cell(record, self.name))
        if isinstance(value, list) and len(value) == len(self.names):
            value = dict(zip(self.names, value, strict=True))
        if is_blank(value) or value == []:
            return None
        if not isinstance(value, dict):
            raise BadRecordError("it does not hold a probability for each label.")
        found = {str(name): probability(chance) for name, chance in value.items() if not is_blank(chance)}
        if None in found.values():
            raise BadRecordError("it holds a probability that is not a number from 0 to 1.")
        return {name: chance for name, chance in found.items() if chance is not None} or None


def scores_in(value: Any) -> Any:
    """A cell as a list of numbers or a dict by label, if it spells one. Transformers lists labels with scores."""
    value = decoded(value)
    if isinstance(value, str) and is_list_text(value):
        value = parse_list(value)
    listed = value if isinstance(value, list) else [value]
    if listed and all(isinstance(one, dict) and one.keys() == {"label", "score"} for one in listed):
        return {as_text(one["label"]): one["score"] for one in listed}
    return value


def probability(value: Any) -> float | None:
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return None
    return min(number, 1.0) if 0 <= number <= 1.0001 else None
