"""Serving a site."""

import socket

import uvicorn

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
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def run(site: Site, listener: socket.socket) -> None:
    """Serve until interrupted. The first fit and later refits run beside the requests."""
    with shown_by(site.activity.show):
        site.project.refit_in_background(site.activity.run)
        site.activity.run(site.project.prepare)
        make_server(site).run([listener])
