"""The next cases, and the choice of queue."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.methods import registry
from regild.project.review.span_edits import hold
from regild.web.cases import Name, Presenter, QueueMode, Ticket
from regild.web.context import Visiting, reply

router = APIRouter()


class Wanted(BaseModel):
    mode: QueueMode | Literal["auto"] = "auto"
    method: Name | None = None
    count: Annotated[int, Field(ge=1, le=20)] = 3
    holding: Annotated[list[Ticket], Field(max_length=20)] = []  # on the screen, or about to be


@router.post("/next")
def next_cases(wanted: Wanted, visit: Visiting) -> Response:
    project, reviewer, presenter = visit.project, visit.reviewer, Presenter(visit.project)
    hold(project.workspace, [ticket.case(reviewer) for ticket in wanted.holding], reviewer, "screen")
    if wanted.mode == "auto":
        cases = project.next_mixed(wanted.count, reviewer=reviewer, method=wanted.method)
    else:
        cases = project.next(wanted.count, mode=wanted.mode, method=wanted.method, reviewer=reviewer)
    return reply({"cases": [presenter.whole(case) for case in cases], "labels": presenter.label_revision})


@router.get("/modes")
def modes(visit: Visiting) -> Response:
    return reply({mode: visit.project.left(mode, reviewer=visit.reviewer) for mode in get_args(QueueMode)})


@router.get("/methods")
def methods(visit: Visiting) -> Response:
    usable = (entry for entry in registry.registrations() if visit.project.task in entry.tasks)
    return reply(
        [{"name": entry.name, "mode": entry.mode, "kind": entry.kind, "summary": entry.summary} for entry in usable]
    )
