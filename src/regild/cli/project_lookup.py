"""Finding the project that `regild review FILE...` made before, and bringing it up to date with the files."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regild.cli import output
from regild.errors import InputError
from regild.files import atomic_path
from regild.wording import plural

if TYPE_CHECKING:
    from regild import Project

_RECORD = "review.json"  # in the project: how it was made, and the names of the files that it was given


def open_or_create(paths: list[Path], folder: Path | None, options: dict[str, Any], reading: dict[str, Any]) -> Project:
    """`options` and `reading` are the keywords for `Project.create` that the user gave, the latter about reading."""
    from regild import Project
    from regild.project.folder import is_project
    from regild.project.imports.service import add

    asked = {name: value for name, value in (options | reading).items() if name != "db"}  # it may hold a password
    if is_project(paths[0]):
        if len(paths) > 1 or folder is not None:
            raise InputError(
                f"Give a project or files, not both. To add files, use {output.command('add', paths[0], 'FILE')}."
            )
        folder, paths = paths[0], []
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist. Give a corpus's file or a project's folder.")
    folder = folder or _folder_for(paths)
    names = dict.fromkeys(path.resolve().name for path in paths)
    if not is_project(folder):
        project = Project.create(folder, paths, prepare=False, **options, **reading)
        _save_record(folder, {"options": asked, "reading": reading, "files": names})
        output.say(f"Created the project {folder}. The same command resumes it.")
        return project

    record = _load_record(folder)
    project = Project.open(folder)
    try:
        _check_same_options(project, folder, asked, record["options"], wants_database="db" in options)
        for path in paths:
            report = add(project.workspace, path, record["reading"] | reading, checking=True)
            if report.added or report.updated or report.removed:
                removed = f", {report.removed:,} gone" if report.removed else ""
                counts = f"{plural(report.added, 'new item')}, {report.updated:,} updated{removed}"
                output.say(f"{path}: {counts}. All answers are kept.")
        if names.keys() - record["files"].keys():
            _save_record(folder, record | {"files": record["files"] | names})
    except BaseException:
        project.close()
        raise
    return project


def _folder_for(paths: list[Path]) -> Path:
    """corpus.regild beside corpus.csv, or corpus.csv.regild if that name belongs to another file's project."""
    from regild import Project
    from regild.project.folder import is_project

    def places(path: Path) -> list[Path]:
        path = path if path.name not in ("", "..") else path.resolve()
        stem = Path(path.name.removesuffix(".gz")).stem if path.is_file() else path.name
        return [path.with_name(f"{name}.regild") for name in (stem, path.name)]

    def holds(folder: Path, name: str) -> bool:
        if name in _load_record(folder)["files"]:
            return True
        with Project.open(folder) as project:  # made by `regild init`
            return name in project.status().sources

    for path in paths:
        for folder in places(path):
            if is_project(folder) and holds(folder, path.resolve().name):
                return folder
    vacant = [folder for folder in places(paths[0]) if not is_project(folder)]
    if not vacant:
        raise InputError(f"{places(paths[0])[0]} is the project of other files. Name a new one with --project.")
    return vacant[0]


def _check_same_options(
    project: Project, folder: Path, asked: dict[str, Any], recorded: dict[str, Any], *, wants_database: bool
) -> None:
    """An option that only a new project can obey must not be passed over in silence."""
    from regild.project.folder import ProjectFolder

    differing = [name for name, value in asked.items() if recorded.get(name) != value]
    if differing:
        status = project.status()
        actual = {"task": status.task, "encoder": status.encoder or "none"}
        differing = [name for name in differing if actual.get(name) != asked[name]]
    if wants_database and ProjectFolder.load(folder).database is None:
        differing.append("db")
    if differing:
        flags = ", ".join("--" + name.replace("_", "-") for name in differing)
        raise InputError(
            f"The project {folder} was made without this {flags}. Leave it out to resume that project, "
            "or start another with --project NEW.regild."
        )


def _load_record(folder: Path) -> dict[str, dict[str, Any]]:
    record: dict[str, dict[str, Any]] = {"options": {}, "reading": {}, "files": {}}
    with suppress(OSError, ValueError, TypeError):  # without it, the project still knows its files
        record.update(json.loads((folder / _RECORD).read_bytes()))
    return record


def _save_record(folder: Path, record: dict[str, dict[str, Any]]) -> None:
    with atomic_path(folder / _RECORD) as draft:
        draft.write_text(json.dumps(record, indent=2) + "\n")
