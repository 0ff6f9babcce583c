"""Groups that need no answers to be found: duplicates, and pages with nothing to label."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.project.review.history import disputed_by
from regild.web.cases import Name, Number, Presenter, Saving, Ticket
from regild.web.context import Visiting, reply
from regild.web.routes.answers import renamed

_MOST_GROUPS = 50
_MOST_MEMBERS = 100

router = APIRouter()


class Members(BaseModel):
    ids: Annotated[list[Name], Field(max_length=_MOST_MEMBERS)]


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
def duplicates(visit: Visiting) -> Response:
    return reply(
        [
            vars(group) | {"ids": group.ids[:_MOST_MEMBERS], "labels": Counter(group.labels).most_common(4)}
            for group in visit.project.duplicates(limit=_MOST_GROUPS)
        ]
    )


@router.post("/duplicates/members")
def members(group: Members, visit: Visiting) -> Response:
    presenter = Presenter(visit.project)
    return reply([presenter.listed(visit.project.case(item_id)) for item_id in dict.fromkeys(group.ids)])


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
    label = renamed(visit.project, given.label, given.tickets[0].revision)
    action = visit.project.answer_all([(ticket.case(visit.reviewer), label) for ticket in given.tickets], key=given.key)
    return reply({"action": action, "disputed": disputed_by(visit.project.workspace, action)})
