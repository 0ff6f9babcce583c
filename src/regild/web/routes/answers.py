"""Recording what a reviewer decides about one case."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from regild.project import Project
from regild.project.review.history import disputed_by
from regild.project.review.labels import present_name
from regild.project.review.span_edits import case_at
from regild.store import log
from regild.store.log import Kind
from regild.web.cases import Name, Number, Prose, Saving, Ticket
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


def renamed(project: Project, label: Any, revision: int) -> Any:
    """Someone may have renamed a label while its case was on the screen, and the old name must not come back."""
    if isinstance(label, list | tuple):
        return [renamed(project, part, revision) for part in label]
    return present_name(project.workspace, label, revision) if isinstance(label, str) and label.strip() else label


def _overtaken(project: Project, row: int, revision: int) -> bool:
    """Whether this item was answered after `revision`, or a label may have a new name. It waits for no model."""
    with project.workspace.database.read() as connection:
        later = log.entries_after(connection, revision)
    return any(
        entry.row == row if entry.kind == Kind.ANSWER else entry.kind in (Kind.RENAME, Kind.UNDO) for entry in later
    )


@router.post("/answer")
def answer(given: Answer, visit: Visiting) -> Response:
    project, case, revision = visit.project, given.ticket.case(visit.reviewer), given.ticket.revision
    label: Any = given.label
    edits = given.edits
    # The usual answer needs only the store, and so is saved even while a model holds the project.
    overtaken = _overtaken(project, case.row, revision)
    if overtaken:
        case.label, label, edits = renamed(project, [case.label, label, edits], revision)
    if project.task == "tokens":
        if case.label is None:  # tokens beside the case, whose tags the page knows only without their prefixes
            case.label = case_at(project.workspace, case.row, case.positions).label
        action = project.retag(case, edits, key=given.key)
    else:
        action = project.answer(case, label, key=given.key)
    may_differ = overtaken or case.mode == "edit" or bool(edits)
    return reply({"action": action, "disputed": disputed_by(project.workspace, action) if may_differ else 0})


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
