"""Duplicate and near-duplicate items."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from regild.corpus.item import Item
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.project.case import excerpt
from regild.project.crawl.uninformative import looks_like_a_dead_end, marked_alike
from regild.project.state.duplicate_keys import DuplicateKind, keys
from regild.project.state.workspace import Workspace

KINDS: tuple[DuplicateKind, ...] = ("bytes", "text", "tree", "near")


@dataclass
class DuplicateGroup:
    kind: DuplicateKind
    size: int
    conflict: bool  # its labelled members do not all have one label; never true of a shared tag tree
    ids: list[str]  # the copy to keep comes first
    labels: list[str]  # each member's, in words
    excerpt: str  # of the first member
    rows: list[int] = field(default_factory=list, repr=False)  # as in `Case.row`, since ids can repeat
    urls: list[str | None] = field(default_factory=list, repr=False)
    uninformative: bool = False  # they seem to be login or error pages, so none is worth a label


def duplicate_groups(
    workspace: Workspace, only: str | None, *, conflicts_only: bool, limit: int | None
) -> list[DuplicateGroup]:
    """Call it inside `synced`."""
    return counted_groups(workspace, only, conflicts_only=conflicts_only, limit=limit)[1]


def counted_groups(
    workspace: Workspace, only: str | None = None, *, conflicts_only: bool = False, limit: int | None = None
) -> tuple[int, list[DuplicateGroup]]:
    """How many groups there are, and the first `limit` of them. Call it inside `synced`."""
    kinds = [kind for kind in KINDS if only in (None, kind)]
    if not kinds:
        raise InputError(f"There is no kind of duplicate {only!r}. Choose from: {', '.join(KINDS)}.")
    found = [(kind, rows, _conflict(workspace, kind, rows)) for kind in kinds for rows in _members(workspace, kind)]
    found = sorted(
        (group for group in found if group[2] or not conflicts_only),
        key=lambda group: (not group[2], -len(group[1]), group[1][0]),
    )
    total, found = len(found), found[:limit]
    items, marked = workspace.items(row for _, rows, _ in found for row in rows), marked_alike(workspace)
    for _, rows, _ in found:
        rows.sort(key=lambda row: _copy_rank(workspace, row, items[row]))
    return total, [
        DuplicateGroup(
            kind,
            len(rows),
            conflict,
            [str(items[row].id) for row in rows],
            [_label_in_words(workspace, row) for row in rows],
            excerpt(items[rows[0]], None),
            rows,
            [page.url if (page := items[row].page) else None for row in rows],
            kind != "tree" and (rows[0] in marked or looks_like_a_dead_end(items[rows[0]])),
        )
        for kind, rows, conflict in found
    ]


def _copy_rank(workspace: Workspace, row: int, item: Item) -> tuple[bool, int, int]:
    """The original has a label, and came first. A page's copies have longer names: "a (1).html", "a?print=1"."""
    ledger = workspace.ledger
    units = ledger.index.units(row)
    is_bare = bool((ledger.current[units.start : units.stop] == UNLABELLED).all())
    return is_bare, len(item.page.url or str(item.id)) if item.page else 0, row


def _members(workspace: Workspace, kind: DuplicateKind) -> Iterator[list[int]]:
    """The rows of each group, except those that a stricter kind already shows whole."""
    ledger = workspace.ledger
    shown = ledger.index.live.copy()
    shown[ledger.index.rows[ledger.excluded]] = False
    own = keys(workspace.corpus, kind)
    stricter = np.arange(len(own)) if kind == "bytes" else keys(workspace.corpus, "bytes" if kind == "text" else "text")
    rows = np.flatnonzero(shown & (np.bincount(own[shown], minlength=len(own))[own] > 1))
    rows = rows[np.argsort(own[rows], kind="stable")]
    for group in np.split(rows, np.flatnonzero(np.diff(own[rows])) + 1):
        if len(set(stricter[group].tolist())) > 1:
            yield group.tolist()


def _conflict(workspace: Workspace, kind: DuplicateKind, rows: list[int]) -> bool:
    if kind == "tree":
        return False  # pages that share only a layout rightly differ
    ledger = workspace.ledger
    labels = [ledger.exported[units.start : units.stop] for units in map(ledger.index.units, rows)]
    if workspace.task.tokenised and (kind == "near" or len(set(map(len, labels))) > 1):
        return False  # other words rightly have other tags
    codes = np.stack(labels)
    return bool(((codes != UNLABELLED) & (codes != codes.max(axis=0))).any())


def _label_in_words(workspace: Workspace, row: int) -> str:
    ledger = workspace.ledger
    units = ledger.index.units(row)
    is_models = (ledger.exported[units] != ledger.current[units]).any()
    return " ".join(map(ledger.space.describe, ledger.exported[units])) + " (the model's)" * bool(is_models)
