"""Where the project stands. Each panel of the overview has a route, so that a slow one holds up no other."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.web.context import Leading, Visiting, reply

_MOST_CORRECTIONS = 10

router = APIRouter()


class Target(BaseModel):
    error_rate: float | None = None
    share_found: float | None = None


class AuditPlan(BaseModel):
    size: Annotated[int, Field(ge=1, lt=2**31)]


@router.get("/status")
def status(visit: Visiting) -> Response:
    return reply(vars(visit.project.status()) | {"labels": None, "small_classes": None})


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    found = visit.project.overview()
    return reply({"curve": found.curve, "corrections": found.corrections[:_MOST_CORRECTIONS]})


@router.get("/agreement")
def agreement(visit: Visiting) -> Response:
    return reply(visit.project.agreement())


@router.get("/estimate")
def estimate(visit: Visiting) -> Response:
    return reply(visit.project.estimate())


@router.get("/tally")
def tally(visit: Visiting) -> Response:
    """The few counts above the card."""
    counts = visit.project.status()
    shown = {name: getattr(counts, name) for name in ("corrected", "confirmed", "newly_labelled", "disputed")}
    return reply(shown | {"target": visit.project.estimate().target})


@router.post("/target")
def set_target(target: Target, visit: Leading) -> Response:
    visit.project.set_target(error_rate=target.error_rate, share_found=target.share_found)
    return estimate(visit)


@router.post("/audit-plan")
def plan_audit(plan: AuditPlan, visit: Leading) -> Response:
    visit.project.plan_audit(plan.size)
    return estimate(visit)


@router.get("/learning")
def learning(visit: Visiting) -> Response:
    return reply(visit.project.learning_curve())


@router.get("/drift")
def drift(visit: Visiting) -> Response:
    return reply(visit.project.drift())
