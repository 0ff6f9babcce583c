"""What an experiment is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Literal

from regild.experiments.results import Row, Run
from regild.experiments.study import Study


@dataclass(frozen=True)
class Plot:
    """One file, with a panel for each measure and each value of `panels`, and a colour for each value of `series`."""

    suffix: str
    kind: Literal["lines", "bars"]
    x: str
    measures: tuple[str, ...]
    series: str = "method"
    panels: str | None = None
    without: str | None = None  # rows that have this column belong to another plot


@dataclass(frozen=True)
class Experiment:
    runs: Callable[[Study], list[Run]]
    mode: str | None  # where its methods are registered
    methods: tuple[str, ...]
    plots: tuple[Plot, ...]
    headline: Callable[[list[Row]], list[Row]]
    repeats: int = 5
    batch: int = 100
    rounds: int = 10


def grid(study: Study, work: Callable[..., Iterable[Row]], **conditions: Sequence[Any]) -> list[Run]:
    """A run for each method, repeat and combination of conditions. `work` takes the study first."""
    axes = {"repeat": range(study.repeats), "method": study.methods} | conditions
    names = ["method", *(name for name in axes if name != "method")]
    combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    return [Run(partial(work, study), {name: chosen[name] for name in names}) for chosen in combinations]


def at_last(rows: list[Row], x: str, *measures: str) -> list[Row]:
    """These measures at the end of the curves."""
    rows = [row for row in rows if row["measure"] in measures and x in row]
    end = max((row[x] for row in rows), default=None)
    return [row for row in rows if row[x] == end]
