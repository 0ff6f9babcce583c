"""Drawing an experiment's summary: means, with a band or whisker of one standard deviation."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from regild.errors import import_extra
from regild.experiments.protocol import Plot
from regild.experiments.results import Row, select
from regild.files import atomic_path
from regild.methods.registry import DEFAULT

_MOST_PANELS, _MOST_BARS, _COLUMNS, _NAME_LENGTH = 12, 15, 3, 30
_TITLES = {
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "f1": "F1",
    "edp": "error detection precision",
    "queried": "cases queried",
    "reviewed": "cases reviewed",
    "share": "share of the labelled set",
}


def draw(plot: Plot, summary: list[Row], title: str, path: Path) -> Path | None:
    """Returns None when the summary has nothing for this plot."""
    matplotlib, figures = import_extra("matplotlib", "plots"), import_extra("matplotlib.figure", "plots")
    needed = {plot.x, plot.series, plot.panels or plot.x}
    rows = [
        row for row in summary if row["measure"] in plot.measures and needed <= row.keys() and plot.without not in row
    ]
    if not rows:
        return None
    places = _values(rows, plot.panels)[:_MOST_PANELS] if plot.panels else [None]
    panels = [(place, measure) for place in places for measure in plot.measures if select(rows, measure=measure)]
    columns = 2 if len(panels) == 4 else min(len(panels), _COLUMNS)
    lines = -(-len(panels) // columns)
    # From the whole summary, so that a method has one colour in all of an experiment's plots.
    styles = _styles(
        _values([row for row in summary if plot.series in row], plot.series), matplotlib.colormaps["tab20"]
    )
    # Label names are corpus text: a dollar sign in one is not mathematics, and its letters may have no glyph.
    with matplotlib.rc_context({"text.parse_math": False, "axes.axisbelow": True}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = figures.Figure(
            figsize=(4.6 * columns + 2.6, max(3.6 * lines + 0.4, 0.25 * len(styles))), layout="constrained"
        )
        legend: dict[Any, Any] = {}
        scales: dict[str, Any] = {}  # the first panel of each measure
        for number, (place, measure) in enumerate(panels, 1):
            axes = figure.add_subplot(lines, columns, number, sharey=scales.get(measure))
            scales.setdefault(measure, axes)
            shown = [row for row in select(rows, measure=measure) if not plot.panels or row[plot.panels] == place]
            legend |= (_lines if plot.kind == "lines" else _bars)(axes, plot, shown, styles)
            axes.set(ylabel=_title(measure), title=f"{plot.panels}: {_short(place)}" if plot.panels else None)
            axes.grid(axis="y", alpha=0.3)
        figure.suptitle(title)
        if plot.series != plot.x:
            names = [_short(name) for name in legend]
            figure.legend(list(legend.values()), names, loc="outside right center", title=plot.series, frameon=False)
        with atomic_path(path) as draft:
            figure.savefig(draft, dpi=110)
    return path


def _lines(axes: Any, plot: Plot, rows: list[Row], styles: dict[Any, Any]) -> dict[Any, Any]:
    drawn = {}
    for name in _values(rows, plot.series):
        own = sorted(select(rows, **{plot.series: name}), key=lambda row: row[plot.x])
        steps, (means, spreads) = [row[plot.x] for row in own], _means_and_spreads(own)
        (drawn[name],) = axes.plot(
            steps, means, color=styles[name], marker=".", linestyle="--" if name == "random" else "-"
        )
        axes.fill_between(steps, means - spreads, means + spreads, color=styles[name], alpha=0.1, linewidth=0)
    axes.set_xlabel(_title(plot.x))
    return drawn


def _bars(axes: Any, plot: Plot, rows: list[Row], styles: dict[Any, Any]) -> dict[Any, Any]:
    groups, names, drawn = _values(rows, plot.x)[:_MOST_BARS], _values(rows, plot.series), {}
    is_grouped = plot.series != plot.x
    width = 0.8 / len(names) if is_grouped else 0.8
    for number, name in enumerate(names):
        own = [row for row in select(rows, **{plot.series: name}) if row[plot.x] in groups]
        centres = [groups.index(row[plot.x]) - 0.4 + width * (number * is_grouped + 0.5) for row in own]
        means, spreads = _means_and_spreads(own)
        whiskers = {"ecolor": "0.45", "elinewidth": 0.8}
        drawn[name] = axes.bar(centres, means, width, yerr=spreads, color=styles[name], error_kw=whiskers)
    slant = {"rotation": 35, "ha": "right"} if len(groups) > 4 else {}
    axes.set_xticks(range(len(groups)), [_short(group) for group in groups], **slant)
    axes.set_xlabel(_title(plot.x))
    return drawn


def _means_and_spreads(rows: list[Row]) -> Any:
    return np.array([[row["mean"], row["sd"] or 0] for row in rows]).reshape(-1, 2).T


def _styles(names: list[Any], palette: Any) -> dict[Any, Any]:
    """The default is black. The palette pairs each strong colour with a pale one, so the strong ones go first."""
    others = [name for name in names if name != DEFAULT]
    return {DEFAULT: "black"} | {
        name: palette(2 * number % 20 + number // 10 % 2) for number, name in enumerate(others)
    }


def _values(rows: list[Row], column: str) -> list[Any]:
    return list(dict.fromkeys(row[column] for row in rows))


def _title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " "))


def _short(value: object) -> str:
    return "".join(filter(str.isprintable, str(value)))[:_NAME_LENGTH]
