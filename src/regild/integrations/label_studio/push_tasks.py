"""Keeping a Label Studio project supplied with the head of the queue."""

from dataclasses import dataclass

from regild.formats.base import Record
from regild.integrations.label_studio.client import LabelStudio
from regild.integrations.label_studio.config import new_config, with_all_labels
from regild.integrations.label_studio.pull_annotations import find_project, marker, read_back
from regild.integrations.label_studio.recorder import PullReport
from regild.integrations.label_studio.tasks import MODEL_VERSION, by_sentence, origin_of
from regild.project import Project
from regild.project.case import Case
from regild.project.evidence.selection import Where

REVIEWER = "Label Studio"  # holds the leases on pushed cases
DEFAULT_COUNT = 50
_IMPORT_TASKS = 200
_TITLE_CHARACTERS = 50


@dataclass
class PushReport:
    project_id: int
    url: str
    pushed: int
    waiting: int  # regild's tasks that no one has annotated, with those just pushed
    pulled: PullReport


def push(
    project: Project,
    studio: LabelStudio,
    project_id: int | None = None,
    *,
    count: int = DEFAULT_COUNT,
    mode: str | None = None,
    method: str | None = None,
    where: Where | None = None,
) -> PushReport:
    """Pull, then add cases until `count` are waiting. Without `project_id`, a Label Studio project is made once.

    With no `mode`, the modes are mixed as they are on regild's own page.
    """
    # Bad names fail here.
    project.next(0, mode=mode or "fix", method=method if mode else None, reviewer=REVIEWER, where=where)
    remote = find_project(project, studio, project_id) or _create(project, studio)
    path = f"/api/projects/{remote['id']}"
    if marker(project) in (remote.get("description") or "") and (
        config := with_all_labels(remote["label_config"], project)
    ):
        remote = studio.call("PATCH", f"{path}/", {"label_config": config})
    recorder, tasks = read_back(project, studio, remote)
    origins = [(origin, not task.get("annotations")) for task in tasks if (origin := origin_of(task))]
    waiting = sum(is_open for _, is_open in origins)
    cases = _fresh_cases(project, origins, count - waiting, mode, method, where)
    for start in range(0, len(cases), _IMPORT_TASKS):
        studio.call("POST", f"{path}/import", [*map(recorder.translator.task, cases[start : start + _IMPORT_TASKS])])
    if cases and not remote.get("model_version"):  # Label Studio shows only the chosen version's predictions
        studio.call("PATCH", f"{path}/", {"model_version": MODEL_VERSION})
    url = f"{studio.url}/projects/{remote['id']}/data"
    return PushReport(remote["id"], url, len(cases), waiting + len(cases), recorder.report)


def _create(project: Project, studio: LabelStudio) -> Record:
    name = project.folder.name.removesuffix(".regild") if project.folder else "queue"
    settings = {
        "title": f"regild: {name}"[:_TITLE_CHARACTERS],
        "description": f"The labels most worth checking. {marker(project)}",
        "label_config": new_config(project),
    }
    return dict(studio.call("POST", "/api/projects/", settings))


def _fresh_cases(
    project: Project,
    origins: list[tuple[Record, bool]],
    count: int,
    mode: str | None,
    method: str | None,
    where: Where | None,
) -> list[Case]:
    """The first `count` items of the queue that are not waiting in Label Studio, and were not skipped there."""
    waiting = {origin["row"] for origin, is_open in origins if is_open}
    seen = {(one["row"], one.get("mode"), at) for one, _ in origins for at in one.get("positions") or [0]}
    asked = count + len(waiting)
    while count > 0:
        if mode is None:
            cases = project.next_mixed(asked, REVIEWER, method, where=where)
        else:
            cases = project.next(asked, mode=mode, method=method, reviewer=REVIEWER, where=where)
        new = (case for case in cases if case.row not in waiting)
        fresh = by_sentence([case for case in new if (case.row, case.mode, min(case.positions or [0])) not in seen])
        if len(fresh) >= count or len(cases) < asked:
            return fresh[:count]
        asked += 2 * (count - len(fresh))
    return []
