"""Following the log: the state that the entries so far lead to, whichever process wrote them."""

import shutil
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

from regild.corpus.index import CorpusIndex
from regild.corpus.tasks import TASKS, Task
from regild.memory import without_garbage_collection
from regild.methods.memo import Memo
from regild.project.folder import ProjectFolder
from regild.project.state.ledger import Ledger
from regild.store import items, log, settings
from regild.store.database import Database
from regild.store.log import Entry, Kind


class StoredCorpus:
    """The items between one import or purge and the next, and what follows from them alone."""

    def __init__(self, database: Database, folder: ProjectFolder, task: Task, editions: list[tuple[str, int]]) -> None:
        *self.earlier, (fingerprint, size) = editions  # the fingerprint and size of each that this one extends
        self.database, self._cache = database, folder.cache
        self.content = items.StoredContent(database, size, fingerprint, task.tokenised)
        self.index = self._load_index(task)
        self.cached = Memo(self)

    def derived_path(self, name: str) -> Path | None:
        """For a cache that holds only while the items stay as they are."""
        return self._cache and self._cache / "derived" / self.content.fingerprint / name

    def edition_folders(self, name: str) -> list[Path]:
        """For a `ViewCache`, which an `add` only extends."""
        fingerprints = [*(fingerprint for fingerprint, _ in self.earlier), self.content.fingerprint]
        return [self._cache / name / fingerprint for fingerprint in fingerprints] if self._cache else []

    def _load_index(self, task: Task) -> CorpusIndex:
        if (index := self._cached_index(task, self.content.fingerprint)) is not None:
            return index
        extensible = [] if task.tokenised else self.earlier[::-1]
        found = (self._cached_index(task, fingerprint) for fingerprint, _ in extensible)
        earlier = next((one for one in found if one and not len(one.ballots.units)), None)
        index = CorpusIndex.build(task, self.content.outlines(len(earlier) if earlier else 0), earlier)
        path = self.derived_path("index.npz")
        if path is not None:
            shutil.rmtree(path.parent.parent, ignore_errors=True)
            with suppress(OSError):  # a cache that cannot be written costs only time
                index.save(path)
        return index

    def _cached_index(self, task: Task, fingerprint: str) -> CorpusIndex | None:
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):  # missing or damaged
            if self._cache is not None:
                return CorpusIndex.load(task, self._cache / "derived" / fingerprint / "index.npz")
        return None


class LogFollower:
    corpus: StoredCorpus
    ledger: Ledger

    def __init__(self, database: Database, folder: ProjectFolder) -> None:
        self._database, self._folder = database, folder
        with database.read() as connection:
            self.settings = settings.load(connection)
        self.task = TASKS[self.settings.task]
        self._seq: int | None = None

    @without_garbage_collection()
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
            if entry.kind == Kind.PURGE or (entry.detail or {}).get("revised"):
                editions.clear()
            if entry.kind == Kind.IMPORT and entry.detail:
                size = max(size, entry.detail["items"])
            editions.append((f"{self._folder.id}-{entry.seq}", size))
        fingerprint = editions[-1][0]
        if self._seq is None or fingerprint != self.corpus.content.fingerprint:
            self.corpus = StoredCorpus(self._database, self._folder, self.task, editions)
            for detail in (entry.detail or {} for entry in reshapings):
                self.corpus.index.gone[detail.get("gone", [])] = True
                self.corpus.index.gone[detail.get("back", [])] = False
        self.ledger = Ledger(self.task, self.corpus.index, self.settings.labels, entries)
