"""What a route is given: the project, and who is asking."""

from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import unquote

import orjson
from fastapi import Depends, HTTPException, Request, Response

from regild.project import Project
from regild.project.review.invitations import invited_reviewer
from regild.project.review.queue import reviewer_name
from regild.web.access import Access
from regild.web.activity import Activity


@dataclass
class Site:
    """One served project."""

    project: Project
    access: Access = field(default_factory=Access)
    activity: Activity = field(default_factory=Activity)
    # What the command line chose. The page may choose otherwise.
    reviewer: str | None = None
    mode: str = "auto"
    method: str | None = None


@dataclass
class Visit:
    site: Site
    project: Project
    reviewer: str
    signed_in: bool


def _identify(request: Request) -> Visit:
    site: Site = request.app.state.site
    headers = request.headers
    # No cookie is used, so another site's page has nothing to ride on, and another port is sent no token.
    token = headers.get("authorization", "").removeprefix("Bearer ")
    # A link names its reviewer on an open page too, or a team that shares one would count as one reviewer.
    invited = invited_reviewer(site.project.workspace, token) if token else None
    if invited is None and site.access.needs_sign_in:
        raise HTTPException(401, "Open your sign-in link. If it no longer works, ask for a new one.")
    reviewer = invited or reviewer_name(unquote(headers.get("x-regild-reviewer", "")) or site.reviewer)
    # A tab can outlive its server, and the next server on that port may hold another corpus.
    if (
        headers.get("x-regild-project", site.project.workspace.folder.id if request.method == "GET" else None)
        != site.project.workspace.folder.id
    ):
        raise HTTPException(409, "This address now serves another project. Start this one again, or reload the page.")
    return Visit(site, site.project, reviewer, invited is not None)


Visiting = Annotated[Visit, Depends(_identify)]


def reply(value: Any) -> Response:
    """Dataclasses and NumPy values as JSON, without FastAPI's slower walk through them."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return Response(orjson.dumps(value, option=options), media_type="application/json")
