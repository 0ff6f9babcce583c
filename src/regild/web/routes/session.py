"""What the page asks first, and the progress of long work. Neither waits for a model."""

from fastapi import APIRouter, Response

from regild.web.context import Visiting, reply

router = APIRouter()


@router.get("/session")
def session(visit: Visiting) -> Response:
    site, project = visit.site, visit.project
    return reply(
        {
            "project": project.workspace.folder.id,
            "name": project.folder.name.removesuffix(".regild") if project.folder else "corpus",
            "task": project.task,
            "reviewer": visit.reviewer,
            "invited": visit.invited,
            "role": visit.role,
            "chosen": {"reviewer": site.reviewer, "mode": site.mode, "method": site.method, "where": site.where},
        }
    )


@router.get("/activity")
def activity(visit: Visiting) -> Response:
    return reply({"steps": visit.site.activity.steps, "problem": visit.site.activity.problem})
