"""A copy of a project that is whole even when it is taken during a review."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from regild.progress import step
from regild.project.folder import ProjectFolder
from regild.project.imports.draft import check_vacant, move_into_place
from regild.project.sources.catalogue import load_sources
from regild.project.state.workspace import Workspace


def back_up(workspace: Workspace, path: Path) -> None:
    """Only the log can grow meanwhile, and any start of it is a state that the project has had."""
    check_vacant(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=f".{path.name}.draft-", dir=path.parent))
    try:
        copy = ProjectFolder(draft, workspace.folder.id)
        with workspace.folder.reshaping(), step("Copying the project"), closing(copy.connect(new=True)) as database:
            locations = load_sources(workspace)
            for source in locations.sources:
                if source.copy:
                    copy.keep_copy(workspace.folder.read_copy(source.copy, locations.path_of(source)), source.copy)
            workspace.database.copy_to(database)
        copy.save()
        move_into_place(draft, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
