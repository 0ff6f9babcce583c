"""Duplicate and near-duplicate items."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np

from regild.arrays import Ints
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.progress import step
from regild.project.case import excerpt
from regild.project.state.workspace import Workspace
from regild.store.pages import pages

DuplicateKind: TypeAlias = Literal["bytes", "text", "tree", "near"]
KINDS: tuple[DuplicateKind, ...] = ("bytes", "text", "tree", "near")
# A tag tree that more of the corpus shares is a site's layout. As one family it would leave nothing to split.
LAYOUT_SHARE, LAYOUT_PAGES = 0.05, 3


@dataclass
class DuplicateGroup:
    kind: DuplicateKind
    size: int
    conflict: bool  # its labelled members do not all have one label; never true of a shared tag tree
    ids: list[str]
    labels: list[str]  # each member's, in words
    excerpt: str  # of the first member


def families(workspace: Workspace) -> Ints:
    """For each item, a number that its duplicates and its other snapshots share."""
    from regild.features.minhash import join_groups  # slow to import

    def find() -> Ints:
        index = workspace.ledger.index
        rows, trees = np.arange(len(index)), keys(workspace, "tree")
        is_layout = np.bincount(trees)[trees] > max(LAYOUT_PAGES, LAYOUT_SHARE * len(index))
        snapshots = rows.copy()
        snapshots[~index.live] = [index.latest(row) for row in rows[~index.live].tolist()]
        return join_groups(keys(workspace, "near"), np.where(is_layout, -1 - rows, trees), snapshots)

    return workspace.kept("families", find)


def keys(workspace: Workspace, kind: DuplicateKind) -> Ints:
    """For each item, a number from zero that its duplicates of this kind share."""
    if kind == "text":
        return workspace.ledger.index.copies
    if kind == "near":
        return workspace.kept("near", lambda: _near_keys(workspace))
    return workspace.kept("page keys", lambda: _page_keys(workspace))[kind]


def duplicate_groups(
    workspace: Workspace, only: str | None, *, conflicts_only: bool, limit: int | None
) -> list[DuplicateGroup]:
    """Call it inside `synced`."""
    kinds = [kind for kind in KINDS if only in (None, kind)]
    if not kinds:
        raise InputError(f"There is no kind of duplicate {only!r}. Choose from: {', '.join(KINDS)}.")
    found = [(kind, rows, _conflict(workspace, kind, rows)) for kind in kinds for rows in _members(workspace, kind)]
    found = sorted(
        (group for group in found if group[2] or not conflicts_only),
        key=lambda group: (not group[2], -len(group[1]), group[1][0]),
    )[:limit]
    items = workspace.items(row for _, rows, _ in found for row in rows)
    return [
        DuplicateGroup(
            kind,
            len(rows),
            conflict,
            [str(items[row].id) for row in rows],
            [_label_in_words(workspace, row) for row in rows],
            excerpt(items[rows[0]], None),
        )
        for kind, rows, conflict in found
    ]


def _members(workspace: Workspace, kind: DuplicateKind) -> Iterator[list[int]]:
    """The rows of each group, except those that a stricter kind already shows whole."""
    ledger = workspace.ledger
    shown = ledger.index.live.copy()
    shown[ledger.index.rows[ledger.excluded]] = False
    own = keys(workspace, kind)
    stricter = np.arange(len(own)) if kind == "bytes" else keys(workspace, "bytes" if kind == "text" else "text")
    rows = np.flatnonzero(shown & (np.bincount(own[shown], minlength=len(own))[own] > 1))
    rows = rows[np.argsort(own[rows], kind="stable")]
    for group in np.split(rows, np.flatnonzero(np.diff(own[rows])) + 1):
        if len(set(stricter[group].tolist())) > 1:
            yield group.tolist()


def _conflict(workspace: Workspace, kind: DuplicateKind, rows: list[int]) -> bool:
    if kind == "tree":
        return False  # pages that share only a layout rightly differ
    ledger = workspace.ledger
    labels = [ledger.current[units.start : units.stop] for units in map(ledger.index.units, rows)]
    if workspace.task.tokenised and (kind == "near" or len(set(map(len, labels))) > 1):
        return False  # other words rightly have other tags
    codes = np.stack(labels)
    return bool(((codes != UNLABELLED) & (codes != codes.max(axis=0))).any())


def _label_in_words(workspace: Workspace, row: int) -> str:
    ledger = workspace.ledger
    return " ".join(ledger.space.describe(ledger.current[unit]) for unit in ledger.index.units(row))


def _page_keys(workspace: Workspace) -> dict[str, Ints]:
    """Equal pages share the row of the first of them. Any other item has its own."""
    size = len(workspace.ledger.index)
    by_bytes, by_tree = np.arange(size), np.arange(size)
    first: dict[tuple[str, str], int] = {}
    with workspace.database.read() as connection:
        for row, page in pages(connection, size):
            by_bytes[row] = first.setdefault(("bytes", page.bytes_key), row)
            by_tree[row] = first.setdefault(("tree", page.tree_key), row)
    return {"bytes": by_bytes, "tree": by_tree}


def _near_keys(workspace: Workspace) -> Ints:
    from regild.features.cache import Arrays, cached_arrays  # slow to import
    from regild.features.minhash import near_groups, signatures

    copies, content = workspace.ledger.index.copies, workspace.content

    def compute() -> Arrays:
        distinct = np.zeros(len(copies), bool)
        distinct[np.unique(copies, return_index=True)[1]] = True
        by_copy = np.empty(int(distinct.sum()), np.int32)
        with step("Finding near duplicates", len(by_copy)) as advance:
            by_copy[copies[distinct]] = near_groups(signatures(compress(content.texts(), distinct), advance))
        return {"groups": by_copy[copies]}

    return cached_arrays(workspace.derived_path("near.arrays"), compute)["groups"]
