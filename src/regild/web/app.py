"""The review page's application: static files, and JSON routes over one project."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from regild.errors import InputError, RegildError
from regild.web.context import Site
from regild.web.guard import Guard
from regild.web.routes import (
    answers,
    corrections,
    crawl,
    downloads,
    history,
    items,
    labels,
    overview,
    patterns,
    queue,
    session,
)

MAX_REQUEST_BYTES = 1 << 20
RESOURCES = (queue, answers, patterns, session, items, history, labels, overview, corrections, crawl, downloads)
STATIC = Path(__file__).with_name("static")


def create_app(site: Site) -> ASGIApp:
    app = FastAPI(
        openapi_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RegildError: _explain, OSError: _explain, RequestValidationError: _explain},
    )
    app.state.site = site
    for resource in RESOURCES:
        app.include_router(resource.router, prefix="/api")
    # Some Windows registries call scripts text/plain, which browsers refuse for modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app, site.access)


async def _explain(_request: Request, error: Exception) -> Response:
    """400 tells the page that the request will never work, and 503 that it should try again."""
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(ascii, fault['loc'][1:]))}: {fault['msg']}" for fault in error.errors()[:3])
        return JSONResponse({"detail": f"The request is not valid. {'; '.join(faults)}."}, 400)
    return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 503)
