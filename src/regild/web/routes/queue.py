"""The next cases, and the choice of queue."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.methods import registry
from regild.project.review.progress import progress
from regild.project.review.span_edits import hold
from regild.web.cases import Name, Presenter, QueueMode, Ticket, Where
from regild.web.context import Visiting, reply

router = APIRouter()


class Wanted(BaseModel):
    mode: QueueMode | Literal["auto"] = "auto"
    method: Name | None = None
    where: Where = {}
    count: Annotated[int, Field(ge=1, le=20)] = 3
    holding: Annotated[list[Ticket], Field(max_length=20)] = []  # on the screen, or about to be


@router.post("/next")
def next_cases(wanted: Wanted, visit: Visiting) -> Response:
    project, reviewer, presenter = visit.project, visit.reviewer, Presenter(visit.project)
    hold(project.workspace, [ticket.case(reviewer) for ticket in wanted.holding], reviewer, "screen")
    count, method, where = wanted.count, wanted.method, wanted.where
    if wanted.mode == "audit" and (left := progress(project.workspace, reviewer).audit_left) is not None:
        count = min(count, left)  # the mode itself would draw on, past the plan's end
    if wanted.mode == "auto":
        cases = project.next_mixed(count, reviewer=reviewer, method=method, where=where)
    else:
        cases = project.next(count, mode=wanted.mode, method=method, reviewer=reviewer, where=where)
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
