"""Following the log: the state that the entries so far lead to, whichever process wrote them."""

import shutil
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

from regild.corpus.index import CorpusIndex
from regild.corpus.tasks import TASKS, Task
from regild.methods.memo import Memo
from regild.project.folder import ProjectFolder
from regild.project.state.ledger import Ledger
from regild.store import items, log, settings
from regild.store.database import Database
from regild.store.log import Entry, Kind


class StoredCorpus:
    """The items between one import or purge and the next, and what follows from them alone."""

    def __init__(self, database: Database, folder: ProjectFolder, task: Task, size: int, fingerprint: str) -> None:
        self.database, self._cache = database, folder.cache
        self.content = items.StoredContent(database, size, fingerprint, task.tokenised)
        self.index = self._load_index(task)
        self.earlier: list[tuple[str, int]] = []  # the fingerprint and size of each edition that this one extends
        self.cached = Memo(self)

    def derived_path(self, name: str) -> Path | None:
        """For a cache that holds only while the items stay as they are."""
        return self._cache and self._cache / "derived" / self.content.fingerprint / name

    def _load_index(self, task: Task) -> CorpusIndex:
        path = self.derived_path("index.npz")
        if path is not None:
            with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):  # missing or damaged
                return CorpusIndex.load(task, path)
        index = CorpusIndex.build(task, self.content.outlines())
        if path is not None:
            shutil.rmtree(path.parent.parent, ignore_errors=True)
            with suppress(OSError):  # a cache that cannot be written costs only time
                index.save(path)
        return index


class LogFollower:
    corpus: StoredCorpus
    ledger: Ledger

    def __init__(self, database: Database, folder: ProjectFolder) -> None:
        self._database, self._folder = database, folder
        with database.read() as connection:
            self.settings = settings.load(connection)
        self.task = TASKS[self.settings.task]
        self._seq: int | None = None

    def catch_up(self) -> bool:
        """Apply new entries. Returns whether that took a new ledger."""
        with self._database.read() as connection:
            entries = log.entries_after(connection, self._seq or 0)
        try:
            if rebuilt := self._seq is None or any(map(self.ledger.needs_rebuild, entries)):
                self._rebuild(entries if self._seq is None else None)
            else:
                self.ledger.apply(entries)
        except BaseException:
            self._seq = None  # half-applied, so start again next time
            raise
        self._seq = self.ledger.entries[-1].seq if self.ledger.entries else 0
        return rebuilt

    def start_from(self, other: "LogFollower") -> None:
        """Share the other's corpus, with a ledger of its own."""
        self.corpus, self._seq = other.corpus, other._seq
        self.ledger = Ledger(self.task, self.corpus.index, other.settings.labels, other.ledger.entries)

    def _rebuild(self, entries: list[Entry] | None) -> None:
        with self._database.read() as connection:
            entries = log.entries_after(connection, 0) if entries is None else entries
            self.settings = settings.load(connection)
        reshapings = [entry for entry in entries if entry.kind in (Kind.IMPORT, Kind.PURGE)]
        size, editions = 0, [(f"{self._folder.id}-0", 0)]
        for entry in reshapings:
            if entry.kind == Kind.PURGE:
                editions.clear()
            elif entry.detail:
                size = max(size, entry.detail["items"])
            editions.append((f"{self._folder.id}-{entry.seq}", size))
        fingerprint = editions[-1][0]
        if self._seq is None or fingerprint != self.corpus.content.fingerprint:
            self.corpus = StoredCorpus(self._database, self._folder, self.task, size, fingerprint)
            self.corpus.earlier = editions[:-1]
        self.ledger = Ledger(self.task, self.corpus.index, self.settings.labels, entries)
