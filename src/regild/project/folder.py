"""A project's folder: what is in it, and how it leads to the store."""

from __future__ import annotations

import json
import uuid
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b, file_digest
from pathlib import Path

from regild.errors import InputError, ProjectError
from regild.files import atomic_path
from regild.store.database import Database, postgresql_url
from regild.store.schema import REVISION

MANIFEST = "project.json"
FORMAT = 3
_digest = partial(blake2b, digest_size=16)


def is_project(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def digest_of(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return _digest(content).hexdigest()
    with content.open("rb") as file:
        return file_digest(file, _digest).hexdigest()


def digests_of(content: bytes, size: int) -> tuple[str, str]:
    """Of the first `size` bytes and of all, in one pass."""
    digest = _digest(memoryview(content)[:size])
    first = digest.hexdigest()
    digest.update(memoryview(content)[size:])
    return first, digest.hexdigest()


@dataclass
class ProjectFolder:
    """With no `path`, the project lives in memory."""

    path: Path | None
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    database: str | None = None  # a PostgreSQL address without its password; None is SQLite
    _copies: dict[str, bytes] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls, path: Path) -> ProjectFolder:
        if not is_project(path):
            problem = "is not a regild project" if path.exists() else "does not exist"
            namesakes = (path.parent / f"{name}.regild" for name in (path.name, path.stem, Path(path.stem).stem))
            if meant := next(filter(is_project, namesakes), None):
                raise ProjectError(f"{path} {problem}. Its project is {meant}: give that instead.")
            raise ProjectError(f"{path} {problem}. Create a project with `regild init` or Project.create.")
        try:
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise ProjectError(f"{path} was saved by a newer regild. Upgrade regild to open it.")
            # The id names a schema and files, so it may only be hexadecimal.
            return cls(path.resolve(), bytes.fromhex(manifest["id"]).hex(), manifest["database"])
        except (ValueError, KeyError, TypeError) as error:
            raise ProjectError(f"{path / MANIFEST} is damaged ({error}). Restore it from a backup.") from error

    def save(self) -> None:
        assert self.path is not None
        with atomic_path(self.path / MANIFEST) as draft:
            draft.write_text(json.dumps({"format": FORMAT, "id": self.id, "database": self.database}, indent=2) + "\n")

    @property
    def cache(self) -> Path | None:
        return self.path and self.path / "cache"

    def reshaping(self) -> AbstractContextManager[object]:
        """Imports, exports and purges take turns, in any process."""
        from filelock import FileLock  # slow to import

        return FileLock(self.path / "import.lock") if self.path else nullcontext()

    def check_not_own(self, file: Path) -> None:
        """Refuse to write one of the project's own files."""
        if self.path and file.resolve().is_relative_to(self.path):
            top = (*file.resolve().relative_to(self.path).parts, "")[0]
            if top in ("sources", "cache", MANIFEST) or top.startswith("store.sqlite"):
                raise InputError(f"{file} is part of the project itself. Choose another name.")

    def use_postgresql(self, address: str) -> None:
        """Folders get copied and shared, so a password is kept in the user's home instead."""
        url = postgresql_url(address)
        password = url.password or url.query.get("password")
        url = url._replace(password=None).difference_update_query(["password"])
        self.database = url.render_as_string()
        if password:
            self._password_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic_path(self._password_file()) as draft:
                draft.touch(mode=0o600)
                draft.write_text(str(password), encoding="utf-8")

    def connect(self, *, new: bool = False) -> Database:
        if self.path is None:
            return Database.in_memory()
        if self.database is None:
            if not new and not (self.path / "store.sqlite").is_file():
                raise ProjectError(f"{self.path / 'store.sqlite'} is missing. Restore it from a backup.")
            database = Database.sqlite(self.path / "store.sqlite")
        else:
            url = postgresql_url(self.database)
            if self._password_file().is_file():
                url = url.set(password=self._password_file().read_text(encoding="utf-8"))
            database = Database.postgresql(url, f"regild_{self.id}")
        if not new and database.revision() is None:
            database.close()
            raise ProjectError(f"{database.name} does not hold the project {self.path}. Restore it from a backup.")
        if database.revision() != REVISION:
            database.migrate()
            self.save()  # with the new format, so that an older regild says to upgrade
        return database

    def keep_copy(self, data: bytes, digest: str | None = None) -> str:
        """Keep a source's bytes, so that an export does not need the file. Returns the copy's name."""
        name = digest or digest_of(data)
        if self.path is None:
            self._copies[name] = data
        else:
            with atomic_path(self.path / "sources" / name) as draft:
                draft.write_bytes(data)
        return name

    def copy_size(self, name: str) -> int:
        """In bytes; zero if it is missing."""
        with suppress(FileNotFoundError):
            return len(self._copies[name]) if self.path is None else (self.path / "sources" / name).stat().st_size
        return 0

    def has_copy(self, name: str) -> bool:
        """Whether the copy is there and whole."""
        with suppress(FileNotFoundError):
            return name in self._copies if self.path is None else digest_of(self.path / "sources" / name) == name
        return False

    def read_copy(self, name: str, original: Path | None = None) -> bytes:
        """A damaged copy is repaired from the `original` file, if that still has the same bytes."""
        if self.path is None:
            return self._copies[name]
        copy = self.path / "sources" / name
        for path in filter(None, (copy, original)):
            if path.is_file() and digest_of(data := path.read_bytes()) == name:
                if path != copy:
                    self.keep_copy(data)
                return data
        remedy = f"Add {original} again, or restore" if original else "Restore"
        raise ProjectError(f"The project's copy of a source, {copy}, is missing or damaged. {remedy} it from a backup.")

    def remove_copy(self, name: str) -> None:
        self._copies.pop(name, None)
        if self.path is not None:
            (self.path / "sources" / name).unlink(missing_ok=True)

    def _password_file(self) -> Path:
        # Named by the address, so that an edited manifest cannot send the password to another server.
        name = blake2b(str(self.database).encode(), digest_size=16).hexdigest()
        return Path.home() / ".config" / "regild" / "passwords" / name
