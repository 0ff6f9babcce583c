"""Groups that need no answers to be found: duplicates, and pages with nothing to label."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.project.crawl.duplicates import counted_groups
from regild.project.review.answers import answer_alike
from regild.project.review.span_edits import case_at
from regild.web.cases import Name, Number, Presenter, Saving, Ticket
from regild.web.context import Visiting, reply
from regild.web.routes.history import group_reply

_GROUPS_A_PAGE = 50
_MOST_MEMBERS = 100

router = APIRouter()


class Members(BaseModel):
    rows: Annotated[list[Number], Field(max_length=_MOST_MEMBERS)]


class Passed(BaseModel):
    rows: set[Number] = set()  # that the reviewer has unticked
    limit: Annotated[int, Field(ge=0, le=_MOST_MEMBERS)] = 0


class Excluding(Saving):
    tickets: list[Ticket]
    uninformative: bool


class Labelling(Saving):
    tickets: Annotated[list[Ticket], Field(min_length=1)]
    label: Name | list[Name]


@router.get("/duplicates")
def duplicates(visit: Visiting, offset: Number = 0) -> Response:
    with visit.project.workspace.aside() as workspace:
        total, found = counted_groups(workspace, limit=offset + _GROUPS_A_PAGE)
    groups = [
        vars(group) | {"ids": None, "urls": None, "labels": [name for name, _ in Counter(group.labels).most_common(4)]}
        for group in found[offset:]
    ]
    return reply({"total": total, "groups": groups})


@router.post("/duplicates/members")
def members(group: Members, visit: Visiting) -> Response:
    presenter = Presenter(visit.project)
    return reply([presenter.listed(case_at(visit.project.workspace, row)) for row in group.rows])


@router.post("/uninformative")
def uninformative(passed: Passed, visit: Visiting) -> Response:
    presenter = Presenter(visit.project)
    found = [] if visit.project.task == "tokens" else visit.project.uninformative(len(passed.rows) + _MOST_MEMBERS + 1)
    cases = [case for case in found if case.row not in passed.rows]
    listed = [presenter.listed(case) for case in cases[: passed.limit]]
    return reply({"size": min(len(cases), _MOST_MEMBERS), "more": len(cases) > _MOST_MEMBERS, "members": listed})


@router.post("/exclude-all")
def exclude_all(given: Excluding, visit: Visiting) -> Response:
    cases = [ticket.case(visit.reviewer) for ticket in given.tickets]
    return reply({"action": visit.project.exclude(cases, uninformative=given.uninformative, key=given.key)})


@router.post("/answer-all")
def answer_all(given: Labelling, visit: Visiting) -> Response:
    cases = [ticket.case(visit.reviewer) for ticket in given.tickets]
    return group_reply(visit.project, answer_alike(visit.project.workspace, cases, given.label, given.key))
