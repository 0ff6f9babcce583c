"""Searching the corpus, and opening any item of it."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from regild.project.review.span_edits import case_at
from regild.web.cases import Name, Number, Presenter
from regild.web.context import Visiting, reply

PAGE_SIZE = 40

router = APIRouter()


class Search(BaseModel):
    text: Name = ""
    label: Name | None = None
    state: Name | None = None
    min_score: float = 0.0
    max_score: float = 1.0
    by_score: bool = False
    offset: Number = 0


# A POST, so that the words searched for stay out of proxies' logs.
@router.post("/search")
def search(query: Search, visit: Visiting) -> Response:
    presenter, found = Presenter(visit.project), visit.project.search(**dict(query), limit=PAGE_SIZE)
    hits = [
        presenter.listed(hit.case, query.text.split()) | {"state": hit.state, "score": hit.score} for hit in found.hits
    ]
    return reply({"total": found.total, "hits": hits})


@router.get("/items/{row}")
def item(
    row: Number, visit: Visiting, at: Annotated[list[Number], Query(default_factory=list)], whole: bool = False
) -> Response:
    presenter, case = (
        Presenter(visit.project),
        case_at(visit.project.workspace, row, sorted(set(at)), reviewer=visit.reviewer),
    )
    return reply(presenter.whole(case, None) if whole else presenter.whole(case))
