"""Teaching the model, and letting it correct the labels that no one has reviewed."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.project.review.span_edits import case_at
from regild.web.cases import Name, Presenter, Saving
from regild.web.context import Leading, Visiting, reply

router = APIRouter()


class Approach(BaseModel):
    teaching: bool


class Choice(BaseModel):
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0.0


class Applying(Choice, Saving):
    leave_out: list[tuple[Name, Name]] = []


@router.post("/approach")
def choose_approach(given: Approach, visit: Leading) -> Response:
    visit.project.set_teaching(given.teaching)
    return reply({})


@router.get("/teaching")
def progress(visit: Visiting) -> Response:
    return reply(visit.site.forecast.of(visit.project))


@router.post("/corrections")
def preview(given: Choice, visit: Visiting) -> Response:
    project, presenter = visit.project, Presenter(visit.project)
    found = project.auto_correct(min_confidence=given.min_confidence, dry_run=True)

    def example(row: int, position: int | None, confidence: float) -> dict[str, Any]:
        case = case_at(project.workspace, row, [] if position is None else [position])
        return presenter.listed(case) | {"confidence": confidence}

    kinds = [
        vars(kind) | {"examples": [example(one.row, one.position, one.confidence) for one in kind.examples]}
        for kind in found.kinds
    ]
    return reply(
        {"kinds": kinds, "protected": found.protected, "progress": visit.site.forecast.of(project, fresh=True)}
    )


@router.post("/corrections/apply")
def apply(given: Applying, visit: Leading) -> Response:
    done = visit.project.auto_correct(**dict(given), reviewer=visit.reviewer)
    return reply({"action": done.action, "changed": done.changed})
