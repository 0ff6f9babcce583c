"""The one door to a project. Each of its jobs is a part in a module of its own."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from regild.corpus.item import TaskName
from regild.corpus.tasks import label_name, task_named
from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError
from regild.project.audits.service import Auditing
from regild.project.crawl.service import Crawling
from regild.project.exports.service import Exporting
from regild.project.folder import ProjectFolder
from regild.project.imports import draft
from regild.project.imports import service as importing
from regild.project.imports.service import ImportReport
from regild.project.learn import loop
from regild.project.learn.service import Learning
from regild.project.overrides import Overrides
from regild.project.review.answers import Answering
from regild.project.review.external_tools import Linking
from regild.project.review.flags import Flagging
from regild.project.review.history import History
from regild.project.review.invitations import Inviting
from regild.project.review.labels import Labelling
from regild.project.review.mixed_queue import Mixing
from regild.project.review.patterns import Patterns
from regild.project.review.queue import Serving
from regild.project.review.search import Browsing
from regild.project.review.span_edits import Editing
from regild.project.review.teams import Teams, check_team_settings
from regild.project.state.workspace import Workspace
from regild.project.status import Counting
from regild.store.settings import Settings


class Project(
    Serving,
    Answering,
    Labelling,
    Teams,
    Counting,
    Exporting,
    Browsing,
    Patterns,
    Crawling,
    Learning,
    Auditing,
    Flagging,
    Mixing,
    History,
    Editing,
    Inviting,
    Linking,
):
    """A corpus, the answers about it, and the queues that they lead to. It can be shared between threads."""

    def __init__(self, workspace: Workspace, last_import: ImportReport | None = None) -> None:
        if not isinstance(workspace, Workspace):
            raise InputError("Use Project.open(folder), or Project.create(folder, source) for a new project.")
        self._workspace = workspace
        self.last_import = last_import  # what `create` or the latest `add` did

    @classmethod
    def create(
        cls,
        folder: str | os.PathLike[str] | None,
        source: Any,
        *,
        task: TaskName | None = None,
        labels: Iterable[str] | None = None,
        encoder: str | os.PathLike[str] | None = DEFAULT_ENCODER,
        seed: int = 0,
        db: str | None = None,
        overlap: float = Settings.overlap,
        lease_seconds: float = Settings.lease_seconds,
        keep_label_variants: bool = False,
        recipe: str | None = None,
        prepare: bool = True,
        model: Any = None,
        embeddings: Any = None,
        probabilities: Any = None,
        **read_options: Any,
    ) -> Self:
        """Make a project from a path, several paths, a data frame or an iterable of dicts.

        With `folder=None` it lives in memory. With `prepare=False`, encoding and fitting wait until they are needed.
        `read_options` are the fields of `regild.formats.base.ReadOptions`, such as `label_column`.
        """
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"A seed is a whole number, zero or more, not {seed!r}.")
        wanted = Settings(
            task=task_named(task or "single").name,
            encoder=_encoder_name(encoder),
            labels=_label_names(labels),
            seed=int(seed),
            keep_label_variants=keep_label_variants,
            page_options={name: read_options[name] for name in ("clean", "language") if read_options.get(name)},
            overlap=overlap,
            lease_seconds=lease_seconds,
        )
        wanted = check_team_settings(wanted if recipe is None else loop.with_loop(wanted, recipe=recipe))
        options = importing.read_options(read_options, task, wanted.labels)
        overrides = Overrides(model, embeddings, probabilities)

        def read() -> tuple[Settings, list[importing.Batch]]:
            batches = importing.read_batches(source, options)
            return replace(wanted, task=task or importing.infer_task(batches)), batches

        if folder is None:
            if db is not None:
                raise InputError("A project in PostgreSQL still needs a folder, for its sources and caches.")
            memory = ProjectFolder(None)
            return cls(*draft.fill(memory, memory.connect(), *read(), overrides))
        path = Path(folder).expanduser().resolve()
        report = draft.create_folder(path, read, overrides, db=db, prepare=prepare)
        project = cls.open(path, model=model, embeddings=embeddings, probabilities=probabilities)
        project.last_import = report
        return project

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str],
        *,
        model: Any = None,
        embeddings: Any = None,
        probabilities: Any = None,
    ) -> Self:
        found = ProjectFolder.load(Path(folder).expanduser())
        return cls(Workspace(found.connect(), found, Overrides(model, embeddings, probabilities)))

    def add(self, source: Any, *, prepare: bool = True, **read_options: Any) -> ImportReport:
        """Add items. A known id with a new text is a newer snapshot of that item; a repeated source changes nothing.

        With `prepare=False`, the new items are not yet encoded, and the report has no drift.
        """
        from regild.formats.pages import resumable  # slow to import, and reopening a project never needs it

        read_options = self._workspace.settings.page_options | read_options
        options, cache = importing.read_options(read_options, self.task, self.labels), self._workspace.folder.cache
        with resumable(cache and cache / "extracted"):
            report = importing.import_batches(self._workspace, importing.read_batches(source, options))
        self.last_import = report
        if prepare and report.rows:
            report.drift = self.drift(report.rows)
        return report

    def prepare(self) -> None:
        """Encode and fit now, so that the next case comes quickly, here or in a later process."""
        self._workspace.prepare()

    @property
    def task(self) -> TaskName:
        return self._workspace.task.name

    @property
    def folder(self) -> Path | None:
        return self._workspace.folder.path

    def close(self) -> None:
        self._workspace.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<regild.Project {self.folder or 'in memory'}, task {self.task!r}>"


def _encoder_name(encoder: str | os.PathLike[str] | None) -> str | None:
    if encoder is None or str(encoder).lower() == "none":
        return None
    folder = Path(encoder).expanduser()
    # The project may next be opened from another working directory.
    return str(folder.resolve()) if folder.is_dir() else str(encoder)


def _label_names(labels: Iterable[str] | None) -> list[str]:
    if isinstance(labels, str):
        raise InputError(f"Give the labels as a list, such as {labels.split(',')}.")
    return list(dict.fromkeys(map(label_name, () if labels is None else labels)))
