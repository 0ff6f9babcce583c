"""Keeping to a split, an annotator or a metadata value."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from regild.arrays import Bools
from regild.corpus.evidence import SPLIT, Grouping
from regild.corpus.labels import variant_key
from regild.corpus.tasks import label_name
from regild.errors import InputError
from regild.project.evidence.loader import evidence_index
from regild.project.sources import legacy
from regild.project.state.workspace import Workspace
from regild.wording import listing

Values: TypeAlias = str | int | Iterable[str | int]  # an item must have one of them
Where: TypeAlias = Mapping[str, Values]  # by column: "annotator", "split", or one of the metadata

_TEST_SPLIT = re.compile(r"(?<![a-z])(test(ing|[ab])?|dev(elopment|test)?|val(id(ation)?)?|eval(uation)?)(?![a-z])")


def conditions(split: Values | None, where: Where | None) -> Where:
    """A caller's `split=` and `where=` as one mapping."""
    if not isinstance(where, Mapping | None):
        raise InputError(f"`where` maps columns to values, as in {{'vendor': 'acme'}}, and cannot be {where!r}.")
    return {**(where or {}), **({} if split is None else {SPLIT: split})}


def groupings(workspace: Workspace) -> dict[str, Grouping]:
    """Call this and the rest inside `Workspace.synced`."""
    return workspace.corpus.cached(evidence_index, workspace.task).groupings


def group_sizes(workspace: Workspace) -> dict[str, dict[str, int]]:
    """By column, how many items have each value, commonest first."""
    live, sizes = workspace.ledger.index.live, {}
    for name, (codes, values) in groupings(workspace).items():
        counts = np.bincount(codes[live & (codes >= 0)], minlength=len(values))
        sizes[name] = {values[code]: int(counts[code]) for code in np.argsort(-counts, kind="stable") if counts[code]}
    return {name: counts for name, counts in sizes.items() if counts}


def units_where(workspace: Workspace, where: Where | None) -> Bools:
    """A new array of the units whose items meet every condition."""
    index = workspace.ledger.index
    if not where:
        return np.ones(len(index.rows), bool)
    rows, known = np.ones(len(index), bool), groupings(workspace)
    for name, wanted in where.items():
        if name not in known:
            remedy = f"Choose from: {listing(known)}." if known else "They have no split, annotator or metadata."
            raise InputError(f"The items have no {name!r}. {remedy}")
        rows &= np.isin(known[name].codes, _codes(name, known[name].values, wanted))
    return rows[index.rows]


def in_test_split(workspace: Workspace) -> Bools:
    """The units of a split that models are judged on: test, dev or validation, under any usual name."""
    return in_splits(workspace, is_test_split)


def in_splits(workspace: Workspace, is_wanted: Callable[[str], bool]) -> Bools:
    index, splits = workspace.ledger.index, groupings(workspace).get(SPLIT)
    rows = np.zeros(len(index), bool)
    if splits is not None:
        rows = np.isin(splits.codes, [code for code, name in enumerate(splits.values) if is_wanted(name)])
    for name, members in workspace.cached(legacy.rows_by_split).items():
        rows[members] |= is_wanted(name)
    return rows[index.rows]


def is_test_split(name: str) -> bool:
    return bool(_TEST_SPLIT.search(name.lower()))


def _codes(name: str, values: list[str], wanted: Any) -> list[int]:
    codes = []
    for value in wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]:
        text = label_name(value) if isinstance(value, int | np.integer) else str(value)
        found = (
            [values.index(text)]
            if text in values
            else [code for code, one in enumerate(values) if variant_key(one) == variant_key(text)]
        )
        if not found:
            raise InputError(f"No item has the {name} {text!r}. Choose from: {listing(map(repr, values))}.")
        codes += found
    return codes
