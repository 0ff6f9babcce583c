"""The geometry of the report's charts. The templates turn it into SVG."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

from regild.project.review.history import Correction

_TICKS = 5
_MATRIX_SIDE, _SHADES = 14, 5


@dataclass(frozen=True)
class Axis:
    """Round ticks from zero. Calling it gives a value's place between `start` and `end`."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def up_to(cls, most: float, start: float, end: float, *, whole: bool = False) -> "Axis":
        rough = (most or 1) / _TICKS
        power = 10.0 ** floor(log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        step = max(step, 1) if whole else step
        return cls([round(step * tick, 10) for tick in range(ceil((most or 1) / step - 1e-9) + 1)], start, end)

    def __call__(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * value / self.ticks[-1], 1)


class Chart:
    """Two axes in a box, with room for their labels."""

    width, height = 720, 320

    def __init__(self, most_x: float, most_y: float, whole_x: bool = False, whole_y: bool = False) -> None:
        self.x = Axis.up_to(most_x, 70, self.width - 24, whole=whole_x)
        self.y = Axis.up_to(most_y, self.height - 48, 12, whole=whole_y)

    def path(self, points: Iterable[Sequence[float]]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in points)


class Cell(NamedTuple):
    number: int
    shade: int  # 0 for an empty cell, up to 5 for the fullest


class Matrix(NamedTuple):
    columns: list[str]  # corrected to
    rows: dict[str, list[Cell]]  # by imported label
    left_out: int  # corrections among rarer labels


def correction_matrix(corrections: Sequence[Correction]) -> Matrix:
    counts = {(each.old, each.new): each.count for each in corrections}
    olds, news = Counter[str](), Counter[str]()
    for (old, new), count in counts.items():
        olds[old] += count
        news[new] += count
    # Filled from the commonest corrections, so that no row or column is empty.
    rows, columns = set[str](), set[str]()
    for old, new in counts:
        if max(len(rows | {old}), len(columns | {new})) <= _MATRIX_SIDE:
            rows.add(old)
            columns.add(new)
    most = max(counts.values(), default=1)

    def cell(old: str, new: str) -> Cell:
        count = counts.get((old, new), 0)
        return Cell(count, ceil(_SHADES * (count / most) ** 0.5))

    ordered = [new for new, _ in news.most_common() if new in columns]
    cells = {old: [cell(old, new) for new in ordered] for old, _ in olds.most_common() if old in rows}
    return Matrix(ordered, cells, olds.total() - sum(each.number for row in cells.values() for each in row))
