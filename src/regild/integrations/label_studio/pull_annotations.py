"""Bringing Label Studio's annotations back as answers."""

import logging

from regild.errors import InputError
from regild.formats.base import Record
from regild.integrations.label_studio.client import LabelStudio
from regild.integrations.label_studio.recorder import PullReport, Recorder
from regild.progress import step
from regild.project import Project

logger = logging.getLogger("regild")


def pull(project: Project, studio: LabelStudio, project_id: int | None = None) -> PullReport:
    """Record new, edited and deleted annotations. The default Label Studio project is the one that `push` made."""
    remote = find_project(project, studio, project_id)
    if remote is None:
        raise InputError(f"Nothing was pushed to {studio.url} yet. Push first, or name a project with --project.")
    return read_back(project, studio, remote)[0].report


def marker(project: Project) -> str:
    """It stands in the description of the Label Studio project that `push` made for this one."""
    return f"[regild {project.workspace.folder.id}]"


def find_project(project: Project, studio: LabelStudio, project_id: int | None) -> Record | None:
    if project_id is None:
        own = (remote["id"] for remote in studio.projects() if marker(project) in (remote.get("description") or ""))
        project_id = min(own, default=None)
    return None if project_id is None else dict(studio.call("GET", f"/api/projects/{int(project_id)}/"))


def read_back(project: Project, studio: LabelStudio, remote: Record) -> tuple[Recorder, list[Record]]:
    """Record every task's annotations, and return the tasks too."""
    recorder = Recorder(project, remote, studio.user_names())
    # What is recorded is read first: an annotation that a webhook brings meanwhile must not look deleted.
    recorder.recall()
    tasks = []
    with step("Reading Label Studio's tasks", remote.get("task_number")) as advance:
        for task in studio.tasks(remote["id"]):
            recorder.record_task(task)
            tasks.append(task)
            advance(1)
    for note in recorder.report.notes:
        logger.warning("%s", note)
    return recorder, tasks
