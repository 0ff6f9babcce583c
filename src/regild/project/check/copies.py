"""Findings about repeated texts: leaks between splits, and copies whose labels differ."""

from collections.abc import Iterator

import numpy as np

from regild.arrays import Bools, Ints
from regild.audit.shares import percent
from regild.corpus.evidence import SPLIT
from regild.formats.names import split_in
from regild.methods.near_copies import CopyFinder, NearCopies
from regild.progress import step
from regild.project.check.examples import ids_of, item_examples, unit_examples
from regild.project.check.health import EXAMPLES, Finding
from regild.project.state.duplicate_keys import keys
from regild.project.state.workspace import Workspace
from regild.wording import plural


def leaks(workspace: Workspace, shown: Bools) -> Iterator[Finding]:
    """A finding for each split that repeats those before it, in the order train, validation, test."""
    splits = workspace.pool.evidence.groupings.get(SPLIT)
    if splits is None or len(splits.values) < 2:
        return
    index, ledger = workspace.ledger.index, workspace.ledger
    for code, (rows, originals) in workspace.cached(_Leaks).among(shown).items():
        if not len(rows):
            continue
        exact, size = index.copies[rows] == index.copies[originals], int((shown & (splits.codes == code)).sum())
        name, homes = splits.values[code], [splits.values[home] for home in splits.codes[originals].tolist()]
        statement = (
            f"{len(rows):,} of the {plural(size, 'item')} in {name!r} ({percent(len(rows) / size)}) repeat one in "
            f"{' or '.join(map(repr, sorted(set(homes))))}: {exact.sum():,} exactly, and {(~exact).sum():,} nearly."
        )
        if not workspace.task.tokenised:
            here, there = ledger.exported[rows], ledger.exported[originals]
            if differing := int(((here != there) & (here >= 0) & (there >= 0)).sum()):
                statement += f" The labels differ in {differing:,}."
        found = zip(ids_of(workspace, rows), ids_of(workspace, originals), homes, exact.tolist(), strict=False)
        pairs = [dict(zip(("id", "original", "original_split", "exact"), pair, strict=True)) for pair in found]
        notes = (
            f"{'as' if pair['exact'] else 'nearly as'} {pair['original']} in {pair['original_split']}" for pair in pairs
        )
        yield Finding(
            "leak",
            "Leaks between splits",
            statement,
            len(rows),
            "Take these texts out of one split, or scores on the other will be too high. `--json` lists the pairs.",
            item_examples(workspace, rows, notes),
            {"split": name, "exact": int(exact.sum()), "pairs": pairs},
        )


def copy_groups(workspace: Workspace) -> Ints:
    """By item. Only documents of one field have near copies: another word or hypothesis rightly has another label."""
    return keys(workspace.corpus, "text" if workspace.task.tokenised or workspace.content.field_names else "near")


def conflicts(workspace: Workspace, shown: Bools) -> Iterator[Finding]:
    ledger, index, groups = workspace.ledger, workspace.ledger.index, copy_groups(workspace)
    units = np.flatnonzero(shown[index.rows] & (ledger.exported >= 0))
    rows = index.rows[units]
    places = np.column_stack([groups[rows], np.diff(index.offsets)[rows], units - index.offsets[rows]])
    order = np.lexsort((ledger.exported[units], *places.T))
    units, places = units[order], places[order]
    same_place, codes = (places[1:] == places[:-1]).all(axis=1), ledger.exported[units]
    clashes = np.flatnonzero(same_place & (codes[1:] != codes[:-1]))
    clashes = clashes[np.unique(places[clashes, 0], return_index=True)[1]]
    if len(clashes):
        members, others = np.flatnonzero(shown & np.isin(groups, places[clashes, 0])), units[clashes + 1][:EXAMPLES]
        named = zip(ids_of(workspace, index.rows[others]), ledger.exported[others], strict=True)
        yield Finding(
            "conflict",
            "Copies with conflicting labels",
            f"{plural(len(members), 'item')}, in {plural(len(clashes), 'group')} of equal or nearly equal texts, "
            "are not labelled alike.",
            len(members),
            "`regild duplicates` lists each group. Give its members one label, unless what differs matters.",
            unit_examples(workspace, units[clashes], (f"{id} has {ledger.space.describe(code)}" for id, code in named)),
            {"groups": len(clashes), "ids": ids_of(workspace, members[np.argsort(groups[members], kind="stable")])},
        )


class _Leaks:
    """The search is the slow part of a check, and an answer does not change what it finds."""

    def __init__(self, workspace: Workspace) -> None:
        self._splits, self._content = workspace.pool.evidence.groupings[SPLIT], workspace.content
        self._shown = np.zeros(0, bool)
        self._found: dict[int, NearCopies] = {}

    def among(self, shown: Bools) -> dict[int, NearCopies]:
        if not np.array_equal(shown, self._shown):
            self._found, self._shown = self._search(shown), shown
        return self._found

    def _search(self, shown: Bools) -> dict[int, NearCopies]:
        codes, values = self._splits

        def rows_in(splits: list[int]) -> Ints:
            return np.flatnonzero(shown & np.isin(codes, splits))

        def stage(code: int) -> tuple[bool, bool, int]:
            name = split_in(values[code]) or ""
            return name.startswith("test"), not name.startswith("train"), -len(rows_in([code]))

        order = sorted(range(len(values)), key=stage)
        with step("Looking for leaks", len(rows_in(order[1:]))) as advance:
            finder = CopyFinder(self._content.texts())
            return {
                order[place]: finder.find(rows_in([order[place]]), rows_in(order[:place]), advance)
                for place in range(1, len(order))
            }
