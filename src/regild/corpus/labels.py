"""Labels as integer codes, so that all three tasks share one label matrix."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from regild.arrays import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNLABELLED = -1


def variant_key(name: str) -> str:
    """Equal for names that differ only by letter case or spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


class LabelSpace:
    """Gives each distinct label, or distinct set of labels, one code. Equal codes mean equal labels.

    The space only grows, so a code or a column never changes its meaning. When labels are `exclusive`
    (single-label documents and tokens), a code is also its label's column.
    """

    def __init__(self, names: Iterable[str] = (), *, exclusive: bool = True) -> None:
        self.exclusive = exclusive
        self.names: list[str] = []  # by column
        self.sets: list[tuple[int, ...]] = []  # by code: its columns, ascending
        self.columns: dict[str, int] = {}
        self._codes: dict[tuple[int, ...], int] = {}
        for name in names:
            self.column(name)

    def column(self, name: str) -> int:
        """The column of a label, which is added if it is new."""
        if name not in self.columns:
            self.columns[name] = len(self.names)
            self.names.append(name)
            if self.exclusive:
                self.code_of_columns([self.columns[name]])
        return self.columns[name]

    def code_of_columns(self, columns: Iterable[int]) -> int:
        key = tuple(sorted({int(column) for column in columns}))
        if key not in self._codes:
            self._codes[key] = len(self.sets)
            self.sets.append(key)
        return self._codes[key]

    def encode(self, label: str | Iterable[str] | None) -> int:
        """The code of one unit's label: a name, a set of names, or None."""
        if label is None:
            return UNLABELLED
        if isinstance(label, str):
            return self.column(label) if self.exclusive else self.code_of_columns([self.column(label)])
        return self.code_of_columns([self.column(name) for name in label])

    def decode(self, code: int) -> str | list[str] | None:
        if code == UNLABELLED:
            return None
        return self.names[code] if self.exclusive else sorted(self.names[column] for column in self.sets[code])

    def describe(self, code: int) -> str:
        """One unit's label in words, for reasons and reports."""
        label = self.decode(code)
        if label is None:
            return "(unlabelled)"
        return label if isinstance(label, str) else set_in_words(label)

    def counts(self, codes: Ints) -> Ints:
        """How many of these units carry each label, by column."""
        by_code = np.bincount(codes[codes != UNLABELLED], minlength=len(self.sets))
        by_column = np.zeros(len(self.names), np.int64)
        for code in np.flatnonzero(by_code):
            by_column[list(self.sets[code])] += by_code[code]
        return by_column

    def matrix(self, codes: Ints) -> csr_array:
        """The 0/1 matrix of units by labels. An unlabelled unit is a row of zeros."""
        from scipy.sparse import csr_array  # slow to import, and `status` never needs it

        # The last row is empty, and is the one that UNLABELLED indexes.
        starts = np.cumsum([0, *map(len, self.sets), 0], dtype=np.int32)
        columns = np.array([column for columns in self.sets for column in columns], dtype=np.int32)
        table = csr_array(
            (np.ones(len(columns), np.float32), columns, starts), shape=(len(self.sets) + 1, len(self.names))
        )
        return table[np.asarray(codes)]


def set_in_words(names: Iterable[str]) -> str:
    return " + ".join(names) or "(no label)"
