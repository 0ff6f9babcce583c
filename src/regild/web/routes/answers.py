"""Recording what a reviewer decides about one case."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from regild.project import Project
from regild.project.audits.draws import AUDIT
from regild.project.case import Case
from regild.project.review.history import disputed_by
from regild.project.review.span_edits import case_at
from regild.store import log
from regild.store.log import Kind
from regild.web.cases import Name, Number, Presenter, Prose, Saving, Ticket
from regild.web.context import Visiting, reply

router = APIRouter()


class Decision(Saving):
    ticket: Ticket


class Remark(Decision):
    note: Prose = ""
    difficult: bool = False
    replaces: Name | None = None  # the key of the reviewer's last remark on this case


class Answer(Decision):
    label: Name | list[Name] | None = None  # for a document
    edits: Annotated[list[tuple[Number, Number, Name]], Field(max_length=1_000, default_factory=list)]  # for tokens


def _overtaken(project: Project, case: Case) -> bool:
    """Whether this item was answered while its case was open. It waits for no model."""
    with project.workspace.database.read() as connection:
        later = log.entries_after(connection, case.revision)
    return any((entry.kind, entry.row) == (Kind.ANSWER, case.row) for entry in later)


@router.post("/answer")
def answer(given: Answer, visit: Visiting) -> Response:
    project, case = visit.project, given.ticket.case(visit.reviewer)
    label: Any = given.label
    # The usual answer needs only the store, and so is saved even while a model holds the project.
    may_differ = bool(given.edits) or _overtaken(project, case)
    if project.task == "tokens":
        if case.label is None and case.mode == "browse":  # the page knows other tokens' tags only without prefixes
            case.label = case_at(project.workspace, case.row, case.positions).label
        action = project.retag(case, given.edits, key=given.key)
    else:
        action = project.answer(case, label, key=given.key)
    disputed = disputed_by(project.workspace, action) if may_differ else 0
    return reply({"action": action, "disputed": disputed, "follow_up": _follow_up(project, case)})


def _follow_up(project: Project, case: Case) -> dict[str, Any] | None:
    """A blind answer that differs from the file's label is asked again."""
    again = project.follow_up(case) if case.mode == AUDIT else None
    return None if again is None else Presenter(project).whole(again)


@router.post("/skip")
def skip(given: Decision, visit: Visiting) -> Response:
    return reply({"action": visit.project.skip(given.ticket.case(visit.reviewer), key=given.key)})


@router.post("/note")
def note(given: Remark, visit: Visiting) -> Response:
    project, case = visit.project, given.ticket.case(visit.reviewer)
    action = project.note(case, given.note or None, difficult=given.difficult, key=given.key)
    if given.replaces and (earlier := project.workspace.action_with_key(given.replaces)) is not None:
        project.undo(earlier, reviewer=visit.reviewer)
    return reply({"action": action})


@router.post("/exclude")
def exclude(given: Decision, visit: Visiting) -> Response:
    case = given.ticket.case(visit.reviewer)
    return reply({"action": visit.project.exclude(case, key=given.key)})


@router.post("/restore")
def restore(given: Decision, visit: Visiting) -> Response:
    return reply({"action": visit.project.restore(given.ticket.case(visit.reviewer), key=given.key)})
