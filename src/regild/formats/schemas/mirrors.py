"""Columns that say the label again in another way, such as `label_text` beside `label`."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from regild.formats import names
from regild.formats.base import Record
from regild.formats.cells import BadRecordError
from regild.formats.containers.base import Table
from regild.formats.schemas.label_fields import LabelColumn, LabelField
from regild.formats.schemas.label_syntax import ValueCounts

_FORM = re.compile(r"(text|name|string|str|id|idx|index|num|number|int|code|encoded|desc|description)s?$")
# These keep another's view, which is equal to the labels only until one is corrected.
_SEPARATE = re.compile(r"gold|silver|noisy|given|true|annotation")
_AGREEMENT = 0.95


@dataclass
class Mirror:
    labels: LabelColumn
    field: LabelColumn
    values: dict[str, str]  # by label

    def follow(self, record: Record, patch: Record) -> Record:
        """The mirror's cell, if the patch changes the label."""
        if self.labels.column.partition(".")[0] not in patch and self.labels.column not in patch:
            return {}
        after = self.labels.own(record | patch)
        if after is None:
            return self.field.clear(record)
        values = [None if name is None else self._value(name) for name in after]
        return self.field.write(
            record, values[0] if self.field.syntax.notation == "one" and len(values) == 1 else values
        )

    def _value(self, label: str) -> str:
        """A new label stands for itself, or among numbers gets the next one."""
        if label not in self.values:
            numbered = all(map(str.isdecimal, self.values.values()))
            self.values[label] = str(max(map(int, self.values.values())) + 1) if numbered else label
        return self.values[label]


def find_mirrors(table: Table, labels: LabelField, used: set[str]) -> list[Mirror]:
    if not isinstance(labels, LabelColumn):
        return []
    found = (
        _mirror(table, labels, column)
        for column in table.columns
        if column not in used and (_is_variant(column, labels.column) or _is_label_column(column))
    )
    return list(filter(None, found))


def _stem(column: str) -> str:
    return _FORM.sub("", names.plain(column)).removesuffix("s")


def _is_variant(column: str, label_column: str) -> bool:
    return _stem(column) == _stem(label_column)


def _is_label_column(column: str) -> bool:
    usual = any(names.is_named(name, names.LABEL, names.TAGS[:2]) for name in (column, _stem(column)))
    return usual and not _SEPARATE.search(names.plain(column))


def _mirror(table: Table, labels: LabelColumn, column: str) -> Mirror | None:
    syntax = ValueCounts.of(record.get(column) for _, record in table.rows([column])).syntax()
    if syntax.notation == "one" and labels.syntax.separator:
        syntax.notation, syntax.separator = "separated", labels.syntax.separator
    field = LabelColumn(column, table.holds_lists, syntax)
    pairs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, record in table.rows([labels.column, column]):
        try:
            own, mirrored = labels.own(record) or [], field.own(record) or []
        except BadRecordError:
            continue
        for name, value in zip(own, mirrored, strict=False) if len(own) == len(mirrored) else ():
            if name is not None and value is not None:
                pairs[name][value] += 1
    values = {name: counts.most_common(1)[0][0] for name, counts in pairs.items()}
    total, agreeing = sum(map(Counter.total, pairs.values())), sum(pairs[name][values[name]] for name in values)
    one_to_one = bool(values) and len(set(values.values())) == len(values) and agreeing >= _AGREEMENT * total
    # Under an unrelated name, a few rows could match by chance, and a plain copy may be kept on purpose.
    telling = len(values) > 1 and total >= 3 * len(values) and any(name != values[name] for name in values)
    return Mirror(labels, field, values) if one_to_one and (telling or _is_variant(column, labels.column)) else None
