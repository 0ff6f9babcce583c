"""Where the project stands. Each panel of the overview has a route, so that a slow one holds up no other."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.project.corrections.teaching import is_teaching
from regild.project.review.progress import progress
from regild.project.status import Status
from regild.web.context import Leading, Visiting, reply

_MOST_CORRECTIONS = 10
_REVIEWS_THAT_CHOOSE = 20  # someone who just carries on is checking every change

router = APIRouter()


class Target(BaseModel):
    error_rate: float | None = None
    share_found: float | None = None


class AuditPlan(BaseModel):
    size: Annotated[int, Field(ge=1, lt=2**31)]


def _counts(status: Status) -> dict[str, Any]:
    return vars(status) | {"labels": None, "small_classes": None}


@router.get("/status")
def status(visit: Visiting) -> Response:
    return reply(_counts(visit.project.status()))


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    found = visit.project.overview()
    commonest = found.corrections[:_MOST_CORRECTIONS]
    return reply({"curve": found.curve, "corrections": commonest, "kinds": len(found.corrections)})


@router.get("/agreement")
def agreement(visit: Visiting) -> Response:
    return reply(visit.project.agreement())


@router.get("/estimate")
def estimate(visit: Visiting) -> Response:
    return reply(visit.project.estimate())


@router.get("/tally")
def tally(visit: Visiting) -> Response:
    """What the review screen says of the whole project."""
    project = visit.project
    counts = project.status()
    with project.workspace.synced() as ledger:
        teaching = is_teaching(ledger)
    has_labels = counts.units > counts.unlabelled + counts.newly_labelled
    return reply(
        {
            "status": _counts(counts),
            "progress": progress(project.workspace, visit.reviewer),
            "target": project.estimate().target,
            "teaching": teaching,
            "unchosen": teaching is None and has_labels and counts.reviewed < _REVIEWS_THAT_CHOOSE,
        }
    )


@router.post("/target")
def set_target(target: Target, visit: Leading) -> Response:
    visit.project.set_target(error_rate=target.error_rate, share_found=target.share_found)
    return estimate(visit)


@router.post("/audit-plan")
def plan_audit(plan: AuditPlan, visit: Leading) -> Response:
    visit.project.plan_audit(plan.size)
    return estimate(visit)


@router.get("/findings")
def findings(visit: Visiting) -> Response:
    from regild.project.check.service import check_workspace  # slow to import

    found = check_workspace(visit.project.workspace).findings
    # The other kinds' details can list every item.
    return reply([vars(one) | {"detail": one.detail if one.kind == "group" else {}} for one in found])


@router.get("/learning")
def learning(visit: Visiting) -> Response:
    return reply(visit.project.learning_curve())


@router.get("/drift")
def drift(visit: Visiting) -> Response:
    return reply(visit.project.drift())
