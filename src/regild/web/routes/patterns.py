"""Pattern fixes: the offers, one page of a pattern's members, and applying it to them."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from regild.project.review.pattern_scope import Pattern
from regild.project.review.patterns import pattern_screen
from regild.project.review.span_edits import case_at
from regild.web.cases import Name, Number, Presenter, Saving, Ticket
from regild.web.context import Visiting, reply
from regild.web.routes.history import group_reply

router = APIRouter()


class Described(BaseModel):
    old: Name | None = None
    new: Name | None = None
    words: list[Name] = []
    like: Number | None = None

    def pattern(self) -> Pattern:
        return Pattern(self.old, self.new, tuple(self.words), self.like)


class Listing(BaseModel):
    pattern: Described
    limit: Annotated[int, Field(ge=1, le=100)]


class Applying(Saving):
    pattern: Described
    ticked: list[Ticket]
    unticked: list[Ticket]


@router.get("/patterns")
def offers(visit: Visiting, action: Number | None = None) -> Response:
    return reply(visit.project.patterns(action, reviewer=visit.reviewer))


@router.post("/patterns/members")
def members(wanted: Listing, visit: Visiting) -> Response:
    project, pattern, presenter = visit.project, wanted.pattern.pattern(), Presenter(visit.project)
    offer, cases, unticked = pattern_screen(project.workspace, pattern, wanted.limit, reviewer=visit.reviewer)
    return reply(
        {
            "size": offer.size,
            "supported": offer.supported,
            "members": [
                presenter.listed(case, pattern.words) | {"unticked": spared}
                for case, spared in zip(cases, unticked, strict=True)
            ],
            "like": None if pattern.like is None else presenter.listed(case_at(project.workspace, pattern.like)),
        }
    )


@router.post("/patterns/apply")
def apply(given: Applying, visit: Visiting) -> Response:
    described, reviewer = given.pattern, visit.reviewer
    ticked, unticked = ([ticket.case(reviewer) for ticket in part] for part in (given.ticked, given.unticked))
    action = visit.project.apply_pattern(described.pattern(), ticked, unticked=unticked, key=given.key)
    return group_reply(visit.project, action)
