"""What a route is given: the project, and who is asking."""

import secrets
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import unquote

import orjson
from fastapi import Depends, HTTPException, Request, Response

from regild.project import Project
from regild.project.review.queue import reviewer_name
from regild.web.access import Access
from regild.web.activity import Activity
from regild.web.forecast import Forecast
from regild.web.invitations import find_invitation
from regild.web.owner_link import new_token


@dataclass
class Site:
    """One served project."""

    project: Project
    access: Access = field(default_factory=Access)
    activity: Activity = field(default_factory=Activity)
    token: str = field(default_factory=new_token)  # of whoever started the page, who is a lead under any name
    forecast: Forecast = field(default_factory=Forecast)
    # What the command line chose. The page may choose otherwise.
    reviewer: str | None = None
    mode: str = "auto"
    method: str | None = None
    where: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Visit:
    site: Site
    project: Project
    reviewer: str
    invited: bool
    role: str


def _identify(request: Request) -> Visit:
    site: Site = request.app.state.site
    headers = request.headers
    # A tab can outlive its server, and the next server on that port may hold another corpus.
    served = site.project.workspace.folder.id
    if headers.get("x-regild-project", served if request.method == "GET" else None) != served:
        raise HTTPException(409, "This address now serves another project. Start this one again, or reload the page.")
    # No cookie is used, so another site's page has nothing to ride on, and another port is sent no token.
    token = headers.get("authorization", "").removeprefix("Bearer ")
    is_owner = secrets.compare_digest(token.encode(), site.token.encode())
    invited = None if is_owner or not token else find_invitation(site.project.workspace, token)
    if invited is None and not is_owner:
        raise HTTPException(401, "Open the link that `regild review` printed, or ask the project's lead for a new one.")
    if invited:
        return Visit(site, site.project, invited.reviewer, invited=True, role=invited.role)
    reviewer = reviewer_name(unquote(headers.get("x-regild-reviewer", "")) or site.reviewer)
    return Visit(site, site.project, reviewer, invited=False, role="lead")


Visiting = Annotated[Visit, Depends(_identify)]


def require_lead(visit: Visiting) -> Visit:
    if visit.role != "lead":
        raise HTTPException(403, "Only a lead can do this, and your link is a reviewer's.")
    return visit


Leading = Annotated[Visit, Depends(require_lead)]


def reply(value: Any) -> Response:
    """Dataclasses and NumPy values as JSON, without FastAPI's slower walk through them."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return Response(orjson.dumps(value, option=options), media_type="application/json")
