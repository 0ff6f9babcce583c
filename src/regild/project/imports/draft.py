"""Making a project in a hidden draft folder, which takes its name only when it is whole."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import blake2b
from pathlib import Path

from regild.defaults import DEFAULT_ENCODER
from regild.errors import ProjectError, RegildError
from regild.project.evidence.matrices import attach
from regild.project.folder import MANIFEST, ProjectFolder, is_project
from regild.project.imports.batch import Batch
from regild.project.imports.service import ImportReport, import_batches
from regild.project.overrides import Overrides
from regild.project.state.workspace import Workspace
from regild.store import settings
from regild.store.database import Database
from regild.store.settings import Settings


def check_vacant(path: Path) -> None:
    if is_project(path):
        raise ProjectError(
            f"{path} is already a project. Open it, add to it with `regild add`, or choose another name."
        )
    if path.is_file():
        raise ProjectError(f"{path} is a file. Name the project's new folder first, then the files to read.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ProjectError(f"{path} already exists and is not an empty folder. Choose another name for the project.")


def fill(
    folder: ProjectFolder, database: Database, chosen: Settings, batches: list[Batch], overrides: Overrides
) -> tuple[Workspace, ImportReport]:
    if chosen.encoder == DEFAULT_ENCODER:
        from regild.features.default_encoder import choose_encoder  # slow to import

        texts = [item.text for batch in batches for item in batch.items]
        chosen = replace(chosen, encoder=choose_encoder(texts, download=overrides.embeddings is None))
    with database.write() as connection:
        if settings.get(connection, "project") is None:
            settings.save(connection, chosen)
    workspace = Workspace(database, folder, overrides)
    report = import_batches(workspace, batches)
    report.notes += attach(workspace, overrides.embeddings, overrides.probabilities)
    return workspace, report


def create_folder(
    path: Path, read: Callable[[], tuple[Settings, list[Batch]]], overrides: Overrides, *, db: str | None, prepare: bool
) -> ImportReport:
    """An interruption or a full disk leaves the draft, and the same call then carries on from it."""
    from filelock import FileLock, Timeout  # these are slow to import, and reopening a project never needs them

    from regild.formats.pages import resumable

    check_vacant(path)
    draft = path.with_name(f".{path.name}.draft")
    resuming, database = draft.exists(), None
    draft.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(draft / "create.lock", timeout=0), resumable(draft / "cache" / "extracted"):
            chosen, batches = read()
            request = blake2b(repr([asdict(chosen), db is None, [batch.items_digest for batch in batches]]).encode())
            folder = _draft_folder(draft, request.hexdigest(), db)
            database = folder.connect(new=True)
            workspace, report = fill(folder, database, chosen, batches, overrides)
            batches.clear()  # the fit needs the memory
            if prepare:
                workspace.prepare()
    except Timeout as error:
        raise ProjectError(f"Another process is creating {path}. Wait for it to finish.") from error
    except RegildError as error:
        store_failed_midway = database is not None and isinstance(error, ProjectError)
        if not resuming and not store_failed_midway:
            _discard(draft, database)
        raise
    finally:
        if database is not None:
            database.close()
    for name in ("create.lock", "request"):
        (draft / name).unlink(missing_ok=True)
    check_vacant(path)
    move_into_place(draft, path)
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


def _discard(draft: Path, database: Database | None) -> None:
    if database is not None:
        with suppress(ProjectError):
            database.drop()
        database.close()
    shutil.rmtree(draft, ignore_errors=True)


def move_into_place(draft: Path, path: Path) -> None:
    if not path.exists():
        draft.rename(path)
        return
    # The user's empty folder may be a mount or someone's working directory, so it stays. The manifest goes last.
    for child in sorted(draft.iterdir(), key=lambda child: child.name == MANIFEST):
        shutil.move(child, path / child.name)
    draft.rmdir()
