"""The evidence that came with a corpus's items, as arrays that keep the source's own label names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import orjson

from regild.arrays import Floats, Ints
from regild.corpus.evidence import ANNOTATOR, NO_VALUE, SPLIT, Grouping
from regild.corpus.item import Opinion
from regild.corpus.labels import LabelSpace
from regild.corpus.tasks import Task, names_in
from regild.files import atomic_path

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NEGLIGIBLE = 1e-4


class ItemEvidence(NamedTuple):
    row: int
    annotator: str | None = None
    opinions: dict[str, Opinion] | None = None
    metadata: dict[str, str] | None = None
    split: str | None = None


class OpinionTable(NamedTuple):
    """One source's opinions, with an entry for each unit and label that it names."""

    labels: list[str]
    units: Ints
    columns: Ints  # a place in `labels`, or NO_VALUE for the opinion that no label applies
    values: Floats

    @classmethod
    def build(cls, task: Task, offsets: Ints, opinions: Iterable[tuple[int, Opinion]]) -> OpinionTable:
        """`opinions` are by row."""
        labels = LabelSpace()
        units: list[int] = []
        columns: list[int] = []
        values: list[float] = []
        for row, opinion in opinions:
            first, size = int(offsets[row]), int(offsets[row + 1] - offsets[row])
            if task.tokenised and not (isinstance(opinion, list) and len(opinion) == size):
                continue  # it does not say which token it means
            for unit, one in enumerate([opinion] if isinstance(opinion, dict) else task.split(opinion, size), first):
                if one is None:
                    continue
                chances = one if isinstance(one, dict) else dict.fromkeys(names_in(one), 1.0)
                units += [unit] * max(len(chances), 1)
                columns += [labels.column(name) for name in chances] or [NO_VALUE]
                values += list(chances.values()) or [0.0]
        return cls(labels.names, np.array(units, np.int32), np.array(columns, np.int32), np.array(values, np.float32))

    @classmethod
    def of_chances(cls, labels: list[str], units: Ints, chances: Floats | csr_array) -> OpinionTable:
        """`chances` are these units by `labels`. The slightest are left out, so that many labels take little room."""
        rows, columns = (chances >= _NEGLIGIBLE).nonzero()
        without = np.delete(units, rows)
        return cls(
            labels,
            np.concatenate([units[rows], without]),
            np.pad(columns, (0, len(without)), constant_values=NO_VALUE),
            np.pad(chances[rows, columns] if len(rows) else np.zeros(0, np.float32), (0, len(without))),
        )

    def matrix(self, size: int, space: LabelSpace, column_of: Callable[[str], int]) -> csr_array:
        """As `Evidence.opinions` holds it. `column_of` gives NO_VALUE for a name that is no label of the project."""
        from scipy.sparse import csr_array  # slow to import, and `status` never needs it

        columns = np.array([*map(column_of, self.labels), NO_VALUE], np.int32)[self.columns]
        known = columns != NO_VALUE
        # To name only foreign labels says nothing when one label applies, and "none of these" when several may.
        kept = known if space.exclusive or not space.names else np.ones(len(known), bool)
        entries = ((self.values * known)[kept], (self.units[kept], np.maximum(columns[kept], 0)))
        matrix = csr_array(entries, shape=(size, len(space.names)))
        matrix.data.clip(max=1, out=matrix.data)  # merged labels were added up
        return matrix


@dataclass
class EvidenceIndex:
    groupings: dict[str, Grouping] = field(default_factory=dict)
    opinions: dict[str, OpinionTable] = field(default_factory=dict)

    @classmethod
    def build(cls, task: Task, offsets: Ints, evidence: Iterable[ItemEvidence]) -> EvidenceIndex:
        codes: dict[str, Ints] = defaultdict(lambda: np.full(len(offsets) - 1, NO_VALUE, np.int32))
        values: dict[str, dict[str, int]] = defaultdict(dict)
        opinions: dict[str, list[tuple[int, Opinion]]] = defaultdict(list)
        for item in evidence:
            for name, value in (*(item.metadata or {}).items(), (ANNOTATOR, item.annotator), (SPLIT, item.split)):
                if value is not None:
                    codes[name][item.row] = values[name].setdefault(value, len(values[name]))
            for name, opinion in (item.opinions or {}).items():
                opinions[name].append((item.row, opinion))
        return cls(
            {name: Grouping(codes[name], list(values[name])) for name in codes},
            {name: OpinionTable.build(task, offsets, given) for name, given in opinions.items()},
        )

    def save(self, path: Path) -> None:
        header = [
            {name: grouping.values for name, grouping in self.groupings.items()},
            {name: table.labels for name, table in self.opinions.items()},
        ]
        arrays: list[Ints | Floats] = [grouping.codes for grouping in self.groupings.values()]
        arrays += [array for table in self.opinions.values() for array in table[1:]]
        with atomic_path(path, durable=False) as draft:
            np.savez(draft, np.frombuffer(orjson.dumps(header), np.uint8), *arrays)

    @classmethod
    def load(cls, path: Path) -> EvidenceIndex:
        with path.open("rb") as file, np.load(file) as saved:
            arrays = iter(saved.values())
            values, labels = orjson.loads(next(arrays).tobytes())
            return cls(
                {name: Grouping(next(arrays), values[name]) for name in values},
                {name: OpinionTable(labels[name], next(arrays), next(arrays), next(arrays)) for name in labels},
            )
