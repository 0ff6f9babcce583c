"""Duplicates, uninformative pages and purging."""

from collections.abc import Iterable

from regild.arrays import highest
from regild.errors import InputError
from regild.project.case import Case, plain_cases
from regild.project.crawl import purge
from regild.project.crawl.duplicates import KINDS, DuplicateGroup, duplicate_groups
from regild.project.crawl.purge import PurgeReport
from regild.project.review.queue import reviewer_name
from regild.project.state.workspace import Part


class Crawling(Part):
    def duplicates(
        self, kind: str | None = None, *, conflicts_only: bool = False, limit: int | None = None
    ) -> list[DuplicateGroup]:
        """Groups with equal "bytes", "text" or tag "tree", or "near" texts: conflicts first, then the largest."""
        kinds = tuple(known for known in KINDS if kind in (None, known))
        if not kinds:
            raise InputError(f"There is no kind of duplicate {kind!r}. Choose from: {', '.join(KINDS)}.")
        with self._workspace.aside() as workspace:
            return duplicate_groups(workspace, kinds, conflicts_only=conflicts_only, limit=limit)

    def uninformative(self, limit: int | None = None, *, reviewer: str | None = None) -> list[Case]:
        """Blank items, and those like the ones excluded as uninformative, likeliest first. Confirm with `exclude`."""
        from regild.methods.uninformative import LIKELY, uninformative_chance

        workspace = self._workspace
        with workspace.synced() as ledger:
            chance = uninformative_chance(workspace.pool)
            offered = (chance >= LIKELY) & ledger.active & ~ledger.reviewed
            units = highest(chance, len(chance) if limit is None else limit, offered).tolist()
            cases = plain_cases(workspace, [[unit] for unit in units], "edit", reviewer_name(reviewer))
        for case, unit in zip(cases, units, strict=True):
            case.score = float(chance[unit])
            case.reasons = ["It is like items that were marked uninformative." if case.text.strip() else "It is blank."]
        return cases

    def purge(self, ids: str | Iterable[str], *, with_copies: bool = False, reviewer: str | None = None) -> PurgeReport:
        """Remove these items, with all their snapshots and notes, from the store and the caches. It cannot be undone.

        `with_copies` also removes every item that has the same text as one of them.
        """
        chosen = [ids] if isinstance(ids, str | int) else ids
        return purge.purge_items(self._workspace, chosen, with_copies=with_copies, reviewer=reviewer_name(reviewer))
