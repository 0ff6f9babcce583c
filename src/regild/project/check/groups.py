"""Annotators, sources, vendors, splits and periods whose labels look wrong more often than chance explains."""

import re
from collections.abc import Iterator

import numpy as np

from regild.arrays import Bools
from regild.corpus.evidence import NO_VALUE, Grouping
from regild.models.label_noise.group_rates import group_rates
from regild.project.check.health import EXAMPLES, Finding
from regild.project.check.labels import suspect_examples
from regild.project.check.scores import LabelScores
from regild.project.state.workspace import Workspace
from regild.store import sources
from regild.store.pages import pages

_FALSE_ALARMS = 0.05  # for all groups of all columns together
_FEWEST_JUDGED, _MOST_NAMED = 5, 10
_DATE = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)(?!\d)")
_MOST_PERIODS = 36


def bad_groups(workspace: Workspace, scores: LabelScores) -> Iterator[Finding]:
    pool = workspace.pool
    groupings = {name: _by_period(grouping) for name, grouping in _groupings(workspace).items()}
    codes = {name: grouping.codes[pool.rows[scores.units]] for name, grouping in groupings.items()}
    rates = {
        name: group_rates(scores.disputes, scores.errors, codes[name], pool.groups[scores.units]) for name in codes
    }
    tested = [
        (float(found.p_values[code]), name, code)
        for name, found in rates.items()
        for code in np.flatnonzero(found.judged >= _FEWEST_JUDGED).tolist()
    ]
    named: list[Bools] = []
    for p_value, name, code in sorted(test for test in tested if test[0] * len(tested) < _FALSE_ALARMS):
        members, rate, others = codes[name] == code, float(rates[name].rate[code]), float(rates[name].others[code])
        examples = scores.most_suspect(EXAMPLES, members)
        # A file that is one split or one vendor's is the same group under another name.
        if rate <= others or not len(examples) or any(np.array_equal(members, earlier) for earlier in named):
            continue
        named.append(members)
        value, size = groupings[name].values[code], int(members.sum())
        yield Finding(
            "group",
            f"Worse labels by {name}",
            f"About {rate:.0%} of the {size:,} imported labels with the {name} {value!r} look wrong, against "
            f"{others:.0%} of the others. That is more than chance and the difficulty of its texts explain.",
            round(rate * size),
            "Review some of this group's labels, and find out how they were made.",
            suspect_examples(workspace, scores, examples),
            {"column": name, "value": value, "labels": size, "rate": rate, "others_rate": others}
            | {"adjusted_p_value": p_value * len(tested)},
        )
        if len(named) == _MOST_NAMED:
            return


def _groupings(workspace: Workspace) -> dict[str, Grouping]:
    """The corpus's own columns, each item's file, and when each page was fetched."""
    size, days = len(workspace.ledger.index), dict[str, int]()
    files, fetched = np.full((2, size), NO_VALUE)
    with workspace.database.read() as connection:
        known = sources.load(connection)
        for row, page in pages(connection, size):
            fetched[row] = days.setdefault(page.fetched[:10], len(days)) if page.fetched else NO_VALUE
    for number, source in enumerate(known):
        files[source.rows[(source.rows >= 0) & (source.rows < size)]] = number
    own = {"file": Grouping(files, [source.name for source in known]), "fetch date": Grouping(fetched, list(days))}
    columns = workspace.pool.evidence.groupings
    return columns | {name: found for name, found in own.items() if len(found.values) > 1 and name not in columns}


def _by_period(grouping: Grouping) -> Grouping:
    """Dates that start with the year are gathered into days, months or years: the shortest of which there are few."""
    dates = [_DATE.match(value) for value in grouping.values]
    if sum(map(bool, dates)) <= 0.9 * len(dates):
        return grouping
    for parts in (3, 2, 1):
        periods = ["-".join(date.groups()[:parts]) if date else "" for date in dates]
        if len(values := sorted(set(periods) - {""})) <= _MOST_PERIODS:
            break
    places = {value: place for place, value in enumerate(values)}
    return Grouping(np.array([places.get(period, NO_VALUE) for period in [*periods, ""]])[grouping.codes], values)
