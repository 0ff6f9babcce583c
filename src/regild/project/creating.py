"""Making a project in a hidden draft folder, which takes its name only when it is whole."""

import shutil
from contextlib import suppress
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock, Timeout

from regild.errors import InputError, ProjectError, RegildError
from regild.project.folder import MANIFEST, ProjectFolder, is_project
from regild.project.importing import Batch, ImportReport, import_batches
from regild.project.workspace import Overrides, Workspace
from regild.store import settings
from regild.store.database import Database
from regild.store.settings import Settings


def check_vacant(path: Path) -> None:
    if is_project(path):
        raise ProjectError(
            f"{path} is already a project. Open it, add to it with `regild add`, or choose another name."
        )
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ProjectError(f"{path} already exists and is not an empty folder. Choose another name for the project.")


def fill(
    folder: ProjectFolder, database: Database, chosen: Settings, batches: list[Batch], overrides: Overrides
) -> tuple[Workspace, ImportReport]:
    with database.write() as connection:
        if settings.get(connection, "project") is None:
            settings.save(connection, chosen)
    workspace = Workspace(database, folder, overrides)
    return workspace, import_batches(workspace, batches)


def create_folder(
    path: Path, chosen: Settings, batches: list[Batch], overrides: Overrides, *, db: str | None, encode: bool
) -> ImportReport:
    """An interruption leaves the draft, and the same call then carries on from it."""
    draft = path.with_name(f".{path.name}.draft")
    draft.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(draft / "create.lock", timeout=0):
            request = blake2b(repr([asdict(chosen), db is None, [batch.digest for batch in batches]]).encode())
            report = _build(_draft_folder(draft, request.hexdigest(), db), chosen, batches, overrides, encode)
    except Timeout as error:
        raise ProjectError(f"Another process is creating {path}. Wait for it to finish.") from error
    for name in ("create.lock", "request"):
        (draft / name).unlink(missing_ok=True)
    check_vacant(path)
    _move_into_place(draft, path)
    return report


def _draft_folder(draft: Path, request: str, db: str | None) -> ProjectFolder:
    """The draft's earlier work if it was for the same request. Otherwise only its cached vectors are kept."""
    marker = draft / "request"
    if marker.is_file() and marker.read_text() == request:
        folder = ProjectFolder.load(draft)
    else:
        marker.unlink(missing_ok=True)
        shutil.rmtree(draft / "sources", ignore_errors=True)
        for leftover in draft.glob("store.sqlite*"):
            leftover.unlink()
        folder = ProjectFolder(draft)
    if db is not None:
        folder.use_postgresql(db)
    folder.save()
    marker.write_text(request)
    return folder


def _build(
    folder: ProjectFolder, chosen: Settings, batches: list[Batch], overrides: Overrides, encode: bool
) -> ImportReport:
    assert folder.path is not None
    database = None
    try:
        database = folder.connect(new=True)
        workspace, report = fill(folder, database, chosen, batches, overrides)
        if encode and chosen.encoder and not workspace.task.tokenised:
            with workspace.synced():
                _ = workspace.pool.features.dense
    except RegildError as error:
        # Running it again cannot mend bad input, or a store that never opened. A full disk can be mended.
        if database is None or isinstance(error, InputError):
            if database is not None:
                with suppress(ProjectError):
                    database.drop()
                database.close()
            shutil.rmtree(folder.path, ignore_errors=True)
        raise
    finally:
        if database is not None:
            database.close()
    return report


def _move_into_place(draft: Path, path: Path) -> None:
    if not path.exists():
        draft.rename(path)
        return
    # The user's empty folder may be a mount or someone's working directory, so it stays. The manifest goes last.
    for child in sorted(draft.iterdir(), key=lambda child: child.name == MANIFEST):
        shutil.move(child, path / child.name)
    draft.rmdir()
