"""Recording what a reviewer decides about one case."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from regild.corpus.segments import lone_tag, plain_name
from regild.web.cases import Name, Number, Prose, Saving, Ticket
from regild.web.context import Visit, Visiting, reply

router = APIRouter()


class Decision(Saving):
    ticket: Ticket
    note: Prose | None = None
    difficult: bool = False

    def keywords(self) -> dict[str, Any]:
        return {"note": self.note or None, "difficult": self.difficult, "key": self.key}


class Answer(Decision):
    label: Name | list[Name] | None = None  # for a document
    edits: Annotated[list[tuple[Number, Number, Name]], Field(max_length=1_000, default_factory=list)]  # for tokens


def present_label(visit: Visit, name: str, revision: int) -> str:
    """Someone may have renamed a label while the case was on the screen, and its old name must not come back."""
    scheme = visit.project.scheme
    return plain_name(visit.project.present_name(lone_tag(name, scheme), revision), scheme)


def present_answer(visit: Visit, label: str | list[str], revision: int) -> str | list[str]:
    if isinstance(label, str):
        return present_label(visit, label, revision)
    return [present_label(visit, name, revision) for name in label]


@router.post("/answer")
def answer(given: Answer, visit: Visiting) -> Response:
    project, case, revision = visit.project, given.ticket.case(visit.reviewer), given.ticket.revision
    if project.task == "tokens":
        case.label = [tag and project.present_name(tag, revision) for tag in case.label or ()]
        edits = [(start, stop, present_label(visit, label, revision)) for start, stop, label in given.edits]
        action = project.retag(case, edits, **given.keywords())
    else:
        label = present_answer(visit, "" if given.label is None else given.label, revision)
        action = project.answer(case, label, **given.keywords())
    return reply({"action": action, "disputed": project.disputed_by(action)})


@router.post("/skip")
def skip(given: Decision, visit: Visiting) -> Response:
    return reply({"action": visit.project.skip(given.ticket.case(visit.reviewer), **given.keywords())})


@router.post("/note")
def note(given: Decision, visit: Visiting) -> Response:
    return reply({"action": visit.project.note(given.ticket.case(visit.reviewer), **given.keywords())})


@router.post("/exclude")
def exclude(given: Decision, visit: Visiting) -> Response:
    case = given.ticket.case(visit.reviewer)
    return reply({"action": visit.project.exclude(case, note=given.note or None, key=given.key)})
