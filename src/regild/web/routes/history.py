"""Past actions, and taking them back."""

from fastapi import APIRouter, Response

from regild.project import Project
from regild.project.review.history import Action, authors, disputed_by
from regild.project.review.span_edits import hold
from regild.store.log import Kind
from regild.web.cases import Name, Number, Saving, Ticket
from regild.web.context import Visiting, reply, require_lead

router = APIRouter()


class Undoing(Saving):
    """Names the action by its number or by its key. With neither, it is the reviewer's latest."""

    action: Number | None = None
    of: Name | None = None
    returning: Ticket | None = None  # the case that the page puts back on the screen


def _action(project: Project, number: int) -> Action | None:
    return next((one for one in project.history(before=number + 1, limit=1) if one.number == number), None)


def group_reply(project: Project, number: int) -> Response:
    """A group leaves out the members that were answered meanwhile, so the page is told how many it changed."""
    action = _action(project, number)
    size = action.size if action and action.kind == Kind.ANSWER else 0
    return reply({"action": number, "size": size, "disputed": disputed_by(project.workspace, number)})


@router.get("/authors")
def everyone(visit: Visiting) -> Response:
    return reply(authors(visit.project.workspace))


@router.get("/history")
def history(
    visit: Visiting, reviewer: Name | None = None, row: Number | None = None, before: Number | None = None
) -> Response:
    return reply(visit.project.history(reviewer=reviewer, row=row, before=before))


@router.post("/undo")
def undo(given: Undoing, visit: Visiting) -> Response:
    project = visit.project
    action = given.action if given.of is None else project.workspace.action_with_key(given.of)
    if given.of is not None and action is None:  # it was refused, so there is nothing to take back
        return reply({"undone": None})
    if given.action and (chosen := _action(project, given.action)) and chosen.reviewer != visit.reviewer:
        require_lead(visit)
    if given.returning:  # or another reviewer could be served it the moment that it is open again
        hold(project.workspace, [given.returning.case(visit.reviewer)], visit.reviewer, "undo")
    undone = project.undo(action, reviewer=visit.reviewer, key=given.key)
    return reply({"undone": undone and _action(project, undone)})
