"""Placing a source's records among the project's rows: as known items, new snapshots or new items."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from regild.corpus.index import NO_ROW
from regild.corpus.item import Item, Label
from regild.errors import ProjectError
from regild.project.imports import identity
from regild.project.imports.batch import Batch
from regild.project.sources.ancestry import find_base, same_label
from regild.project.sources.matching import NO_MATCH
from regild.project.sources.merge import Merge
from regild.project.sources.tombstones import Tombstones
from regild.project.state.workspace import Workspace
from regild.store import items, sources
from regild.store.sources import Source, Version
from regild.wording import plural

_ENOUGH_IDS = 1000


@dataclass
class Placed:
    batch: Batch
    source: Source  # as it was before
    dates: dict[str, int]  # of the label names that it uses
    shown: list[Label | None]  # by record, as the file has them
    matched: list[int]  # the rows that it had, and has still or in a newer form
    rows: list[int] = field(default_factory=list)  # by record; NO_ROW for one that was purged
    stored: list[Item] = field(default_factory=list)  # by record
    before: Version = field(default_factory=Version)  # of the records that the batch `follows`

    def version(self, workspace: Workspace, variants: dict[str, str]) -> Version:
        labels = {
            row: label
            for row, label, item, record in zip(self.rows, self.shown, self.stored, self.batch.items, strict=True)
            if row != NO_ROW and not record.voted and not same_label(workspace.task, label, item.label)
        }
        labels, variants = self.before.labels | labels, self.before.variants | variants
        return Version(self.batch.digest, self.source.number, labels=labels, names=self.dates, variants=variants)


class Placement:
    """One import, of one or more sources."""

    def __init__(self, workspace: Workspace, known: list[Source], *, several: bool) -> None:
        self.merge = Merge(workspace.ledger, workspace.settings.labels)
        self.notes: list[str] = []
        self._workspace, self._known, self._several = workspace, known, several
        self._newest: dict[str, tuple[int, Item]] = {}  # by id
        with workspace.database.read() as connection:
            self.tombstones = Tombstones(connection, workspace.folder.id)

    def place(self, batch: Batch, source: Source, *, complete: bool) -> Placed:
        """`source` has no rows if it is new. If it is `complete`, it lacks only the records that were purged."""
        with self._workspace.database.read() as connection:
            seen = sources.last_version(connection, source=source.number) or Version()
            identical = sources.last_version(connection, digest=batch.digest)
        if batch.follows and not batch.follows == seen.digest == source.copy:
            raise ProjectError(f"Another process changed what the project holds of {batch.reading.name}. Try again.")
        shown = [item.label for item in batch.items]
        rows, stored = self._recognise(batch, source, identical or seen)
        fresh = [record for record, row in enumerate(rows) if row == NO_ROW]
        if complete and self._workspace.ledger.index.purged.any():
            self.tombstones.add(batch.items[record] for record in fresh)
        purged = {record for record in fresh if batch.items[record] in self.tombstones}
        if purged:
            self.notes.append(f"{batch.reading.name} holds {plural(len(purged), 'purged item')}, left out again.")
            fresh = [record for record in fresh if record not in purged]
        repeats = self._identify(batch, source, fresh, stored)

        known = {row: item for found in repeats.values() for row, item in found} | stored
        labels = {
            row: item.label
            for item, own in zip(batch.items, rows, strict=True)
            if not item.voted and (row := repeats[item.id][0][0] if own == NO_ROW and item.id in repeats else own) >= 0
        }
        base = identical or find_base(self._workspace, self.merge.vocabulary, source, seen, labels, known)
        if seen.written and not base.written and seen.labels != base.labels:
            self.notes.append(
                f"{batch.reading.name} is back at a version from before the last export. The corrections are kept."
            )
        placed = Placed(batch, source, self.merge.vocabulary.dates_in(batch.items, base.names), shown, rows)
        if batch.follows:
            placed.before = seen
        base, first_new = replace(base, names=placed.dates), self.merge.next_row
        for record, (item, row) in enumerate(zip(batch.items, rows, strict=True)):
            if record in purged:
                found = NO_ROW, item
            elif row != NO_ROW:
                if item.label is None and base.labels.get(row) == []:  # as some formats write "no label applies"
                    item.label = shown[record] = []
                found = self._merge_known(item, row, stored[row], base, own=len(source.rows) + len(source.former) > 0)
            else:
                found = self._merge_fresh(item, repeats, first_new, base)
            if found[0] >= first_new and item.id:
                self._newest[item.id] = found
            placed.rows.append(found[0])
            placed.stored.append(found[1])
        return placed

    def _recognise(self, batch: Batch, source: Source, version: Version) -> tuple[list[int], dict[int, Item]]:
        """Each record's row, if the source has held it; and all the items that the source has held."""
        present = source.rows
        if batch.follows:  # all are new, and the last few show how the source's ids go on
            latest = [*present[-_ENOUGH_IDS:], *np.sort(present)[-_ENOUGH_IDS:], *source.former[-_ENOUGH_IDS:]]
            return [NO_ROW] * len(batch.items), self._workspace.items(latest)
        if batch.path is None and not any(item.id for item in batch.items):
            # A frame has no path, so only its texts can show that it is the last one again, grown.
            earlier = (other for other in self._known[::-1] if (other.name, other.path) == (source.name, None))
            present = next(earlier, source).rows
        dropped = np.isin(present, version.dropped)
        rows = np.concatenate([present[~dropped], present[dropped], source.former]).tolist()
        if not rows:
            return [NO_ROW] * len(batch.items), {}
        stored = self._workspace.items(rows)
        old = [stored[row] for row in rows]
        labels = [version.labels.get(row, item.label) for row, item in zip(rows, old, strict=True)]
        places = identity.match(
            batch.items, old, labels, source.prefix, present=int((~dropped).sum()), edited=present is source.rows
        )
        return [NO_ROW if place == NO_MATCH else rows[place] for place in places], stored

    def _identify(
        self, batch: Batch, source: Source, fresh: list[int], own: dict[int, Item]
    ) -> dict[str | None, deque[tuple[int, Item]]]:
        """Give the fresh records their ids, and return the items of other sources that have those ids."""
        records, old, prefix = [batch.items[record] for record in fresh], list(own.values()), source.prefix
        prefixed = 2 * sum((item.id or "").startswith(prefix) for item in old) > len(old)
        repeats = {}
        if not prefixed:
            repeats = self._with_ids(item.id for item in records if item.id not in self._newest)
            latest = {self._workspace.ledger.index.latest(row) for row in own} if repeats else set()
            repeats = {
                name: found
                for name, found in repeats.items()
                if found[0][0] not in latest or identity.is_capture(found[0][1])
            }
            others = {str(name): found[0] for name, found in repeats.items()} | self._newest
            known_name = any(other.name == source.name for other in self._known)
            prefixed = not identity.ids_name_same_items(records, others, self.merge.first_row, known_name=known_name)
            if prefixed:
                self.notes.append(f"{source.name} reuses ids for other texts, so its ids now start with {prefix!r}.")
                repeats = {}
        for item in records if prefixed else ():
            item.id = item.id if not item.id or identity.is_capture(item) else prefix + item.id
        identity.separate_conflicts(batch, fresh, self.notes)

        if not prefixed and (len(source.rows) or not (self._known or self._several)):
            has_ids = any(item.id for item in records)
            prefix = "row:" if has_ids else ""
        numbered = identity.numbers(batch.items, prefix, old)
        in_file = {item.id for item in batch.items} if numbered else set()
        in_store = self._with_ids(numbered.values())
        for record, name in numbered.items():
            batch.items[record].id = identity.unused(name, in_file, in_store, self._newest)
        return repeats

    def _with_ids(self, ids: Iterable[str | None]) -> dict[str | None, deque[tuple[int, Item]]]:
        """Each known id's newest snapshots. It has several when a table repeated it."""
        index = self._workspace.ledger.index
        if not len(index):
            return {}
        with self._workspace.database.read() as connection:
            known = items.rows_by_id(connection, filter(None, ids))
            newest = {name: [row for row in rows if index.successor[row] == NO_ROW] for name, rows in known.items()}
            stored = items.fetch(connection, chain.from_iterable(newest.values()))
        return {name: deque((row, stored[row]) for row in rows) for name, rows in newest.items() if rows}

    def _merge_known(self, item: Item, row: int, known: Item, base: Version, *, own: bool) -> tuple[int, Item]:
        latest = self.merge.latest(row)
        if latest == row or self.merge.is_unchanged(item, row, known, base):
            return self.merge.record(item, row, known, base, own=own)
        newer = self.merge.new_item(latest) or self._workspace.items([latest])[latest]
        return self.merge.record(item, latest, newer, base, own=False)

    def _merge_fresh(
        self, item: Item, repeats: dict[str | None, deque[tuple[int, Item]]], first_new: int, base: Version
    ) -> tuple[int, Item]:
        assert item.id is not None
        if repeats.get(item.id):
            self._newest[item.id] = repeats[item.id].popleft()
        known = self._newest.get(item.id)
        # A row that one table repeats stays a row of its own, because its label may differ.
        if known is None or (known[0] >= first_new and not identity.is_capture(item)):
            return self.merge.add(item, base)
        return self.merge.record(item, *known, base, own=False)
