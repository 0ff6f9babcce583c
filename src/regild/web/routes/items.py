"""Searching the corpus, and opening any item of it."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from regild.project.review.span_edits import case_at
from regild.web.cases import Name, Number, Presenter, Where
from regild.web.context import Visiting, reply

PAGE_SIZE = 40
_MOST_VALUES = 100

router = APIRouter()


class Search(BaseModel):
    text: Name = ""
    label: Name | None = None
    state: Name | None = None
    where: Where = {}
    min_score: float = 0.0
    max_score: float = 1.0
    by_score: bool = False
    offset: Number = 0


# A POST, so that the words searched for stay out of proxies' logs.
@router.post("/search")
def search(query: Search, visit: Visiting) -> Response:
    presenter, found = Presenter(visit.project), visit.project.search(**dict(query), limit=PAGE_SIZE)
    hits = [
        presenter.listed(hit.case, query.text.split())
        | {"state": hit.state, "score": hit.score, "remarks": hit.remarks}
        for hit in found.hits
    ]
    return reply({"total": found.total, "hits": hits})


@router.get("/columns")
def columns(visit: Visiting) -> Response:
    """What a search or a queue can keep to."""
    return reply(
        [
            {"name": name, "values": list(islice(counts.items(), _MOST_VALUES)), "more": len(counts) > _MOST_VALUES}
            for name, counts in visit.project.groups().items()
        ]
    )


@router.get("/items/{row}")
def item(
    row: Number, visit: Visiting, at: Annotated[list[Number], Query(default_factory=list)], whole: bool = False
) -> Response:
    presenter, case = (
        Presenter(visit.project),
        case_at(visit.project.workspace, row, sorted(set(at)), reviewer=visit.reviewer),
    )
    return reply(presenter.whole(case, None) if whole else presenter.whole(case))
