"""Annotators, sources, vendors, splits and periods whose labels look wrong more often than chance explains."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regild.arrays import Bools, highest
from regild.corpus.evidence import ANNOTATOR, NO_VALUE, Grouping
from regild.models.label_noise.group_rates import GroupRates, group_rates
from regild.models.label_noise.visible_errors import compare, estimate
from regild.project.check.examples import unit_examples
from regild.project.check.health import EXAMPLES, Example, Finding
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
    named: list[Bools] = []
    for p_value, name, code in _beyond_chance(rates):
        members = codes[name] == code
        examples = scores.most_suspect(EXAMPLES, members)
        # A file that is one split or one vendor's is the same group under another name.
        if not len(examples) or any(np.array_equal(members, earlier) for earlier in named):
            continue
        named.append(members)
        group = _Group(name, groupings[name].values[code], int(members.sum()))
        advice = "Review some of this group's labels, and find out how they were made."
        yield _finding(group, rates[name], code, p_value, advice, suspect_examples(workspace, scores, examples))
        if len(named) == _MOST_NAMED:
            return


def bad_raters(workspace: Workspace, scores: LabelScores) -> Iterator[Finding]:
    """The same for the raters whose votes were imported, by the corpus's own `scores`."""
    pool, ballots = workspace.pool, workspace.ledger.ballots
    ballots = ballots.on(np.isin(np.arange(len(pool)), scores.units))
    if len(set(ballots.names) - {None}) < 2 or not len(ballots.units):
        return
    places = scores.units.searchsorted(ballots.units)
    disputes = compare(scores.labels[places], scores.scores[places], pool.space.matrix(ballots.codes), scores.exclusive)
    raters = np.array([NO_VALUE if name is None else at for at, name in enumerate(ballots.names)])[ballots.raters]
    rates = group_rates(disputes, estimate(disputes, scores.exclusive), raters, pool.groups[ballots.units])
    for p_value, _, rater in _beyond_chance({"": rates})[:_MOST_NAMED]:
        votes = highest(disputes.gap, EXAMPLES, disputes.disputed & (raters == rater))
        notes = (f"this rater said {pool.space.describe(code)}" for code in ballots.codes[votes])
        examples = unit_examples(workspace, ballots.units[votes], notes)
        group = _Group(ANNOTATOR, str(ballots.names[rater]), int((raters == rater).sum()), "votes")
        advice = "Find out how this rater worked. The consensus already gives such votes less weight."
        yield _finding(group, rates, rater, p_value, advice, examples)


class _Group(NamedTuple):
    column: str
    value: str
    size: int
    noun: str = "imported labels"


def _beyond_chance(rates: dict[str, GroupRates]) -> list[tuple[float, str, int]]:
    """The adjusted p-value, column and code of each group that is worse than the others, surest first."""
    tested = [
        (name, code)
        for name, found in rates.items()
        for code in np.flatnonzero(found.judged >= _FEWEST_JUDGED).tolist()
    ]
    return sorted(
        (p_value, name, code)
        for name, code in tested
        if (p_value := float(rates[name].p_values[code]) * len(tested)) < _FALSE_ALARMS
        if rates[name].rate[code] > rates[name].others[code]
    )


def _finding(
    group: _Group, rates: GroupRates, code: int, p_value: float, advice: str, examples: list[Example]
) -> Finding:
    (column, value, size, noun), rate, others = group, float(rates.rate[code]), float(rates.others[code])
    return Finding(
        "group",
        f"Worse labels by {column}",
        f"About {rate:.0%} of the {size:,} {noun} with the {column} {value!r} look wrong, against "
        f"{others:.0%} of the others. That is more than chance and the difficulty of its texts explain.",
        round(rate * size),
        advice,
        examples,
        {"column": column, "value": value, "labels": size, "rate": rate, "others_rate": others}
        | {"adjusted_p_value": p_value},
    )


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
