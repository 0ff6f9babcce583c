"""What the services of an open project share: the store, the state derived from it, and the methods."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from regild.arrays import Ints
from regild.corpus.iob import Scheme
from regild.corpus.item import Item, Label
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.methods import registry
from regild.methods.base import Method
from regild.methods.memo import Memo
from regild.methods.pool import Pool
from regild.project.folder import ProjectFolder
from regild.project.overrides import Overrides
from regild.project.state.follower import LogFollower, StoredCorpus
from regild.project.state.ledger import Ledger
from regild.store import items, leases, log
from regild.store.database import Database
from regild.store.log import Entry, Kind
from regild.store.settings import Settings


class Workspace:
    """Writing needs only the store, so an answer never waits for a model. Read the state inside `synced`."""

    def __init__(self, database: Database, folder: ProjectFolder, overrides: Overrides | None = None) -> None:
        self.database, self.folder = database, folder
        self.overrides = overrides or Overrides()
        self.background: Callable[[Callable[[], None]], None] | None = None
        self._follower = LogFollower(database, folder)
        self.task = self._follower.task
        self.cached = Memo(self)  # emptied when items or label names change
        self._pool: Pool | None = None
        self._lock = threading.RLock()
        self._depth = 0

    @property
    def ledger(self) -> Ledger:
        return self._follower.ledger

    @property
    def corpus(self) -> StoredCorpus:
        return self._follower.corpus

    @property
    def content(self) -> items.StoredContent:
        return self.corpus.content

    @property
    def settings(self) -> Settings:
        return self._follower.settings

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
            reader = self.cached(Workspace._twin) if self.background else self
        with reader.synced():
            yield reader

    def catch_up(self) -> None:
        """Apply new log entries. Call it inside `synced` to see the effect of your own `append`."""
        with self._lock:
            if self._follower.catch_up():
                self.cached, self._pool = Memo(self), None

    def unload(self) -> None:
        """Let go of the features and models, and so of the cache files that they map. Windows deletes no such file."""
        with self._lock:
            self.cached, self._pool = Memo(self), None
            self.corpus.cached = Memo(self.corpus)
        gc.collect()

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

    @property
    def scheme(self) -> Scheme | None:
        with self.synced() as ledger:
            return ledger.scheme

    @property
    def revision(self) -> int:
        """The number of the log's latest entry."""
        with self.synced() as ledger:
            return ledger.entries[-1].seq

    def use_background(self, run: Callable[[Callable[[], None]], None]) -> None:
        """Let methods hand their slow refits to `run`. Replies come sooner, but their order then depends on timing."""
        with self._lock:
            self.background = run
            if self._pool is not None:
                self._pool.background = run

    @property
    def pool(self) -> Pool:
        if self._pool is None:
            from regild.project.state.pool import make_pool  # slow to import, and `status` never needs it

            self._pool = make_pool(self._follower, self.folder.cache, self.overrides)
            self._pool.background = self.background
        return self._pool

    def method(self, mode: str, name: str | None = None) -> Method:
        return self.pool.cached(_method, mode, name or registry.DEFAULT)

    def prepare(self, *, classifier: bool = True) -> None:
        """Make the default methods do their first fit, which they keep in the cache."""
        with self.synced() as ledger:
            labelled = ledger.given != UNLABELLED
            for mode, units in (("fix", labelled), ("learn", ~labelled & classifier)):
                if len(waiting := np.flatnonzero(units & ledger.active & ~ledger.reviewed)):
                    self.method(mode).assess(waiting[:1])
            features = self.pool.features
        if labelled.any() and features.semantic and not features.tokenised:
            _ = features.projected  # the first answer needs it, and the first case need not wait for it

    def items(self, rows: Iterable[int]) -> dict[int, Item]:
        """Items by row, with their imported labels."""
        with self.database.read() as connection:
            return items.fetch(connection, rows)

    def row_of(self, item_id: str) -> int:
        """The row that has this id now, or else had it last."""
        with self.database.read() as connection:
            rows = items.rows_by_id(connection, [str(item_id)]).get(str(item_id))
        if not rows:
            raise InputError(f"The project has no item with the id {item_id!r}.")
        index = self.ledger.index
        return index.latest(max(rows, key=lambda row: (index.live[row], row)))

    def label(self, units: Iterable[int], codes: Ints | None = None) -> Label | None:
        """The label of an item's or a case's units, as users see it. `codes` defaults to the current labels."""
        codes = self.ledger.current if codes is None else codes
        return self.task.join([self.ledger.space.decode(codes[unit]) for unit in units])

    def derived_path(self, name: str) -> Path | None:
        return self.corpus.derived_path(name)

    def _twin(self) -> Workspace:
        """It follows the log by itself, as another process would, but shares the index and the features."""
        _ = self.pool.features  # now, so that two threads do not each make them
        twin = Workspace(self.database, self.folder, self.overrides)
        twin._follower.start_from(self._follower)
        return twin


def _method(pool: Pool, mode: str, name: str) -> Method:
    return registry.look_up(mode, name).create(pool)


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
