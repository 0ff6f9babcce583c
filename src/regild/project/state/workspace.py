"""What the parts of an open project share: the store, the state derived from it, and the methods."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast
from zipfile import BadZipFile

import numpy as np
from sqlalchemy import Connection

from regild.arrays import Ints
from regild.corpus.index import CorpusIndex
from regild.corpus.iob import Scheme
from regild.corpus.item import Item, Label
from regild.corpus.labels import UNLABELLED
from regild.corpus.tasks import TASKS
from regild.errors import InputError
from regild.methods import registry
from regild.methods.base import Method
from regild.methods.pool import Pool
from regild.project.folder import ProjectFolder
from regild.project.overrides import Overrides
from regild.project.state.ledger import Ledger
from regild.store import items, leases, log, settings
from regild.store.database import Database
from regild.store.log import Entry, Kind

Kept = TypeVar("Kept")


class Workspace:
    """Writing needs only the store, so an answer never waits for a model. Read the state inside `synced`."""

    ledger: Ledger
    content: items.StoredContent

    def __init__(self, database: Database, folder: ProjectFolder, overrides: Overrides | None = None) -> None:
        self.database, self.folder = database, folder
        self.overrides = overrides or Overrides()
        self.background: Callable[[Callable[[], None]], None] | None = None
        with database.read() as connection:
            self.settings = settings.load(connection)
        self.task = TASKS[self.settings.task]
        self._lock = threading.RLock()
        self._depth = 0
        self._seq: int | None = None
        self._kept: dict[Any, Any] = {}

    @contextmanager
    def synced(self) -> Iterator[Ledger]:
        """Hold the state still, with everything that anyone had committed when the outermost block began."""
        with self._lock:
            if not self._depth:
                self.catch_up()
            self._depth += 1
            try:
                yield self.ledger
            finally:
                self._depth -= 1

    @contextmanager
    def aside(self) -> Iterator[Workspace]:
        """A synced workspace for slow reading. A server's is a second one, so that its reviewers need not wait."""
        with self.synced():
            reader = self.kept(Workspace, self._twin) if self.background else self
        with reader.synced():
            yield reader

    def catch_up(self) -> None:
        """Apply new log entries. Call it inside `synced` to see the effect of your own `append`."""
        with self._lock:
            with self.database.read() as connection:
                entries = log.entries_after(connection, self._seq or 0)
            try:
                if self._seq is None:
                    self._rebuild(entries)
                elif any(map(self.ledger.needs_rebuild, entries)):
                    self._rebuild(None)
                else:
                    self.ledger.apply(entries)
            except BaseException:
                self._seq = None  # half-applied, so start again next time
                raise
            self._seq = self.ledger.entries[-1].seq if self.ledger.entries else 0

    def append(self, entries: Sequence[Entry], key: str | None = None) -> int:
        """Commit entries as one action, end their writer's leases on those units, and return the action."""
        if not entries:
            raise InputError("There is nothing to record: no case was given.")
        with self.database.write() as connection:
            _check_places(connection, entries, self.task.tokenised)
            action = log.append(connection, entries, key)
            places = [
                (entry.row, position)
                for entry in entries
                if entry.row is not None and entry.kind in (Kind.ANSWER, Kind.SKIP, Kind.EXCLUDE)
                for position in entry.positions or [0]
            ]
            leases.release(connection, entries[0].reviewer, places)
        return action

    def action_with_key(self, key: str) -> int | None:
        with self.database.read() as connection:
            return log.action_with_key(connection, key)

    def kept(self, key: Any, make: Callable[[], Kept]) -> Kept:
        """Make something once for the present pool. It is dropped when items or label names change."""
        if key not in self._kept:
            self._kept[key] = make()
        return cast(Kept, self._kept[key])

    def use_background(self, run: Callable[[Callable[[], None]], None]) -> None:
        with self._lock:
            self.background = run
            if Pool in self._kept:
                self.pool.background = run

    @property
    def scheme(self) -> Scheme | None:
        with self.synced() as ledger:
            return ledger.scheme

    @property
    def revision(self) -> int:
        """The number of the log's latest entry."""
        with self.synced() as ledger:
            return ledger.entries[-1].seq

    @property
    def pool(self) -> Pool:
        return self.kept(Pool, self._make_pool)

    def method(self, mode: str, name: str | None = None) -> Method:
        name = name or registry.DEFAULT
        return self.kept((mode, name), lambda: registry.look_up(mode, name).create(self.pool))

    def prepare(self) -> None:
        """Make the default methods do their first fit, which they keep in the cache."""
        with self.synced() as ledger:
            labelled = ledger.given != UNLABELLED
            for mode, units in (("fix", labelled), ("learn", ~labelled)):
                if len(waiting := np.flatnonzero(units & ledger.active & ~ledger.reviewed)):
                    self.method(mode).assess(waiting[:1])

    def items(self, rows: Iterable[int]) -> dict[int, Item]:
        """Items by row, with their imported labels."""
        with self.database.read() as connection:
            return items.fetch(connection, rows)

    def row_of(self, item_id: str) -> int:
        """The newest row with this id."""
        with self.database.read() as connection:
            rows = items.rows_by_id(connection, [str(item_id)]).get(str(item_id))
        if not rows:
            raise InputError(f"The project has no item with the id {item_id!r}.")
        return self.ledger.index.latest(rows[-1])

    def label(self, units: Iterable[int], codes: Ints | None = None) -> Label | None:
        """The label of an item's or a case's units, as users see it. `codes` defaults to the current labels."""
        codes = self.ledger.current if codes is None else codes
        return self.task.join([self.ledger.space.decode(codes[unit]) for unit in units])

    def derived_path(self, name: str) -> Path | None:
        """For a cache that holds only while the items stay as they are."""
        return self.folder.cache and self.folder.cache / "derived" / self.content.fingerprint / name

    def _twin(self) -> Workspace:
        """It follows the log by itself, as another process would, but shares the index and the features."""
        twin = Workspace(self.database, self.folder, self.overrides)
        twin.content, twin._seq, twin._kept = self.content, self._seq, {"features": self.pool.features}
        twin.ledger = Ledger(self.task, self.ledger.index, self.settings.labels, self.ledger.entries)
        return twin

    def _rebuild(self, entries: list[Entry] | None) -> None:
        with self.database.read() as connection:
            entries = log.entries_after(connection, 0) if entries is None else entries
            self.settings = settings.load(connection)
        reshapings = [entry for entry in entries if entry.kind in (Kind.IMPORT, Kind.PURGE)]
        size = max(
            (entry.detail["items"] for entry in reshapings if entry.kind == Kind.IMPORT and entry.detail), default=0
        )
        fingerprint = f"{self.folder.id}-{reshapings[-1].seq if reshapings else 0}"
        if self._seq is None or fingerprint != self.content.fingerprint:
            self.content = items.StoredContent(self.database, size, fingerprint, self.task.tokenised)
            index, self._kept = self._load_index(), {}
        else:
            index, self._kept = self.ledger.index, {key: self._kept[key] for key in self._kept.keys() & {"features"}}
        self.ledger = Ledger(self.task, index, self.settings.labels, entries)

    def _load_index(self) -> CorpusIndex:
        path = self.derived_path("index.npz")
        if path is not None:
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):  # missing or damaged
                return CorpusIndex.load(self.task, path)
        index = CorpusIndex.build(self.task, self.content.outlines())
        if path is not None:
            shutil.rmtree(path.parent.parent, ignore_errors=True)
            with suppress(OSError):  # a cache that cannot be written costs only time
                index.save(path)
        return index

    def _make_pool(self) -> Pool:
        from regild.features import Features  # slow to import, and `status` never needs it
        from regild.project.crawl.duplicates import families

        ledger, index = self.ledger, self.ledger.index
        # A merge changes what the label codes mean. A new name alone does not, so the fits are kept.
        coding = "-".join(["labels", *map(str, ledger.merges(self.settings.labels))][-20:])
        features = self.kept(
            "features",
            lambda: Features(self.content, self.settings.encoder, self.folder.cache, self.overrides.vectors(ledger)),
        )
        return Pool(
            space=ledger.space,
            features=features,
            given=ledger.given,
            current=ledger.current,
            answered=ledger.answered,
            active=ledger.active,
            held_out=ledger.held_out,
            uninformative=ledger.uninformative,
            rows=index.rows,
            groups=index.copies[index.rows],
            cases=index.cases,
            scheme=ledger.scheme,
            votes=ledger.votes,
            reviewers=ledger.reviewers,
            changes=ledger.changes,
            find_families=lambda: families(self)[index.rows],
            definitions=lambda: {label.name: label.definition for label in ledger.label_table()},
            seed=self.settings.seed,
            model=self.settings.model if self.overrides.model is None else self.overrides.model,
            probabilities=self.overrides.chances(ledger),
            # What is fitted to the user's own vectors would be wrong for the next user of this folder.
            cache=self.derived_path(coding) if self.overrides.embeddings is None else None,
            background=self.background,
        )


def _check_places(connection: Connection, entries: Sequence[Entry], tokenised: bool) -> None:
    """The log cannot be edited, so an entry that names no real unit must never reach it."""
    sizes = items.sizes(connection, (entry.row for entry in entries if entry.row is not None))
    for entry in entries:
        if entry.row is None:
            continue
        if entry.row not in sizes:
            raise InputError("This case's item is not in this project, or was purged from it.")
        allowed = range(sizes[entry.row] if tokenised else 0)
        missing = tokenised and entry.kind == Kind.ANSWER and not entry.positions
        if missing or any(position not in allowed for position in entry.positions or ()):
            raise InputError(f"The positions {entry.positions or []} do not fit this case's item.")
