"""`regild.check`: the health of files, a data frame or a project."""

import logging
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from regild.errors import InputError
from regild.project import Project
from regild.project.check.health import Health
from regild.project.check.service import check_workspace
from regild.project.folder import is_project
from regild.project.imports.reread import known_columns
from regild.store import sources


def check(source: Any, *, against: Project | str | os.PathLike[str] | None = None, **options: Any) -> Health:
    """What is wrong with a corpus, with no review. Nothing is changed.

    `source` is a path, several paths, a data frame, an iterable of dicts, or a project or its folder. With `against`,
    a project or its folder, what that project has learnt judges the labels. Other options are those of
    `Project.create`, such as `label_column` or `embeddings`.
    """
    with ExitStack() as stack:

        def opened(project: Any) -> Project:
            return project if isinstance(project, Project) else stack.enter_context(Project.open(project))

        if (project := _project_in(source)) is not None:
            if against is not None:
                raise InputError("A project is checked by itself. To judge a batch against it, give the batch's files.")
            if options:
                raise InputError(f"The option {min(options)!r} is for reading files, and this project is already read.")
            return check_workspace(opened(project).workspace)
        if against is None:
            return check_workspace(stack.enter_context(_read(source, options)).workspace)
        judge = (project := opened(against)).workspace
        with judge.synced():
            settings, fields = judge.settings, judge.content.field_names
            _check_batch_options(options, settings.task, own_vectors=judge.pool.features.own_embeddings)
        with judge.database.read() as connection:
            columns = known_columns(sources.load(connection))
        # The project's encoder makes the batch's vectors, so the batch needs none of its own.
        inherited: dict[str, Any] = {
            "task": settings.task,
            "encoder": None,
            "labels": project.labels,
            "keep_label_variants": settings.keep_label_variants,
            "known_fields": fields,
            "known_columns": columns,
            **settings.page_options,
        }
        batch = stack.enter_context(_read(source, inherited | options))
        return check_workspace(batch.workspace, judge)


def _read(source: Any, options: dict[str, Any]) -> Project:
    """Without the import's note on small classes: a corpus gets a finding for them, and a batch may well have some."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return not record.getMessage().startswith("Classes too small")

    logger = logging.getLogger("regild")
    logger.addFilter(is_wanted)
    try:
        return Project.create(None, source, **options)
    finally:
        logger.removeFilter(is_wanted)


def _project_in(source: Any) -> Project | Path | None:
    members = source if isinstance(source, list | tuple) else [source]
    paths = [Path(member).expanduser() for member in members if isinstance(member, str | os.PathLike)]
    projects = [path for path in paths if is_project(path)]
    if projects and len(members) > 1:
        raise InputError(f"Give a project or files, not both. To judge files by a project: --against {projects[0]}")
    return source if isinstance(source, Project) else next(iter(projects), None)


def _check_batch_options(options: dict[str, Any], task: str, *, own_vectors: bool) -> None:
    if options.get("task", task) != task or options.keys() & {"encoder", "model", "probabilities"}:
        raise InputError("A batch is judged with the project's own task, encoder and model, so give none of these.")
    if own_vectors != (options.get("embeddings") is not None):
        raise InputError("Give `embeddings` for both the project and the batch, or for neither.")
