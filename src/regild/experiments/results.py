"""An experiment's runs, kept one by one so that it can resume, and their tidy tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple, TypeAlias

import orjson

from regild.files import atomic_path
from regild.formats.reports import write_report
from regild.progress import step

# One observation: its conditions, then "measure" and "value".
Row: TypeAlias = dict[str, Any]


class Run(NamedTuple):
    """The smallest piece of work that is kept. `work` is called with the conditions as keywords."""

    work: Callable[..., Iterable[Row]]
    conditions: dict[str, Any]


@dataclass
class Results:
    rows: list[Row]
    summary: list[Row]  # over the repeats: "mean", "sd" and "n" in place of "repeat" and "value"
    headline: list[Row] = field(default_factory=list)  # the part of the summary that the command prints
    files: list[Path] = field(default_factory=list)


def measured(values: Mapping[str, float], **conditions: Any) -> Iterator[Row]:
    return (conditions | {"measure": measure, "value": value} for measure, value in values.items())


def select(rows: Iterable[Row], **conditions: Any) -> list[Row]:
    """The rows that meet these conditions. None asks for rows without that column."""
    return [row for row in rows if all(row.get(name) == value for name, value in conditions.items())]


def collect(title: str, runs: Sequence[Run], folder: Path, settings: str) -> Results:
    """Do the runs that `folder` does not hold for these settings."""
    rows: list[Row] = []
    with step(title, len(runs)) as advance:
        for run in runs:
            key = blake2b(repr([settings, run.conditions]).encode(), digest_size=12).hexdigest()
            rows += _kept(folder / f"{key}.json", run)
            advance(1)
    return Results(rows, _summarise(rows))


def _kept(path: Path, run: Run) -> list[Row]:
    with suppress(OSError, orjson.JSONDecodeError, TypeError, KeyError):  # missing or damaged
        return list(orjson.loads(path.read_bytes())["rows"])
    rows = [run.conditions | row for row in run.work(**run.conditions)]
    data = orjson.dumps({"rows": rows}, option=orjson.OPT_SERIALIZE_NUMPY)
    with atomic_path(path) as draft:
        draft.write_bytes(data)
    return list(orjson.loads(data)["rows"])


def _summarise(rows: list[Row]) -> list[Row]:
    groups: dict[tuple[tuple[str, Any], ...], list[float]] = defaultdict(list)
    for row in rows:
        groups[tuple(pair for pair in row.items() if pair[0] not in ("repeat", "value"))].append(row["value"])
    return [
        dict(key) | {"mean": fmean(values), "sd": stdev(values) if len(values) > 1 else None, "n": len(values)}
        for key, values in groups.items()
    ]


def write_csv(path: Path, rows: list[Row]) -> Path:
    last = ("measure", "value", "mean", "sd", "n")
    columns = sorted(dict.fromkeys(name for row in rows for name in row), key=lambda name: name in last)
    records = ({name: _cell(row.get(name)) for name in columns} for row in rows)
    with atomic_path(path) as draft:
        write_report(columns, records, draft, "csv")
    return path


def _cell(value: Any) -> Any:
    return float(f"{value:.6g}") if isinstance(value, float) else value
