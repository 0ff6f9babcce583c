"""Serving a site."""

import logging
import socket

import scipy.linalg  # noqa: F401 - loads its own BLAS, so that the limit below reaches it
import uvicorn
from threadpoolctl import threadpool_limits

from regild.parallel import core_count
from regild.progress import shown_by
from regild.web.app import create_app
from regild.web.context import Site


def make_server(site: Site) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(site),
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=120,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def run(site: Site, listener: socket.socket) -> None:
    """Serve until interrupted. The first fit and later refits run beside the requests."""
    server = make_server(site)
    # Requests that are cut short by Ctrl-C are no news: the page sends them again.
    logging.getLogger("uvicorn.error").addFilter(lambda _record: not server.should_exit)
    # Refits and requests run side by side, and stall each other if each takes every core.
    with shown_by(site.activity.show), threadpool_limits(max(1, core_count() // 2), user_api="blas"):
        site.project.workspace.use_background(site.activity.run)
        site.activity.run(site.project.prepare)
        try:
            server.run([listener])
        finally:
            site.activity.stopped = True
