"""What a corpus knows about its labels besides the texts, as arrays."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from regild.arrays import Ints
from regild.corpus.labels import LabelSpace

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ANNOTATOR, SPLIT = "annotator", "split"
RATERS, PROBABILITIES = "raters", "probabilities"  # the opinions of the imported votes, and of `probabilities=`
EMBEDDINGS = "embeddings"
NO_VALUE = -1


class Grouping(NamedTuple):
    """One column that sorts items into groups, such as their annotator or vendor."""

    codes: Ints  # by item: a place in `values`, or NO_VALUE
    values: list[str]


@dataclass
class Evidence:
    groupings: dict[str, Grouping] = field(default_factory=dict)  # ANNOTATOR, SPLIT and each metadata column
    # By name: units by label columns, holding probabilities, or 1 for each label named. A row with no stored entry has
    # no opinion, and the opinion that no label applies is a stored zero. Later labels may have no column.
    opinions: dict[str, csr_array] = field(default_factory=dict)
    # Opinions come and go while the items stay. This then changes, so put it in the key of what is fitted to them.
    fingerprint: str = ""


def likeliest_label(opinions: csr_array, unit: int, space: LabelSpace) -> str | list[str] | None:
    """The label that one source would give a unit, or None if it has no opinion."""
    entries = slice(opinions.indptr[unit], opinions.indptr[unit + 1])
    columns, chances = opinions.indices[entries], opinions.data[entries]
    if not len(columns):
        return None
    if space.exclusive:
        return space.names[int(columns[chances.argmax()])]
    return sorted(space.names[column] for column in columns[chances > 0.5])
