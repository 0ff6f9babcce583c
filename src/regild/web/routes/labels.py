"""The label set. Under an IOB scheme the page deals in entity kinds, and never in prefixes."""

from typing import Any

from fastapi import APIRouter, Response

from regild.corpus.iob import OUTSIDE
from regild.corpus.segments import lone_tag, plain_name
from regild.project.review.labels import rename_label
from regild.web.cases import Name, Prose, Saving, label_revision
from regild.web.context import Leading, Visiting, reply

router = APIRouter()


class Definition(Saving):
    name: Name
    definition: Prose = ""


class Renaming(Saving):
    old: Name
    new: Name
    definition: Prose | None = None


@router.get("/labels")
def labels(visit: Visiting) -> Response:
    project = visit.project
    revision, scheme = label_revision(project)
    table: dict[str, dict[str, Any]] = {OUTSIDE: {"name": OUTSIDE, "count": 0, "definition": ""}} if scheme else {}
    for label in project.label_table():
        name = plain_name(label.name, scheme)
        entry = table.setdefault(name, {"name": name, "count": 0, "definition": ""})
        entry["count"] += label.count
        if label.name == lone_tag(name, scheme) or not entry["definition"]:
            entry["definition"] = label.definition
    return reply({"labels": list(table.values()), "scheme": scheme, "revision": revision})


@router.post("/labels/define")
def define(given: Definition, visit: Leading) -> Response:
    action = visit.project.define_label(given.name, given.definition, reviewer=visit.reviewer, key=given.key)
    return reply({"action": action})


@router.post("/labels/rename")
def rename(given: Renaming, visit: Leading) -> Response:
    action = rename_label(visit.project.workspace, given.old, given.new, visit.reviewer, given.key, given.definition)
    return reply({"action": action})
