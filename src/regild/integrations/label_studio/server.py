"""Running the ML backend, and with it the loop that keeps Label Studio supplied."""

import logging
import socket
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import uvicorn
from starlette.types import ASGIApp

from regild.errors import RegildError
from regild.integrations.label_studio.backend import Backend
from regild.integrations.label_studio.client import LabelStudio
from regild.integrations.label_studio.push_tasks import PushReport, push
from regild.integrations.label_studio.tasks import MODEL_VERSION
from regild.project import Project
from regild.project.evidence.selection import Where

_PAUSE_SECONDS = 2  # between two top-ups, each of which reads every task
_QUIET_SECONDS = 60  # a top-up comes this often anyway, and picks up what a lost webhook held

logger = logging.getLogger("regild")


@dataclass
class Supplier:
    backend: Backend
    studio: LabelStudio
    address: str  # the backend's, as Label Studio must call it
    project_id: int | None
    count: int
    mode: str | None = None
    method: str | None = None
    where: Where | None = None

    def top_up(self) -> PushReport:
        self.backend.names.update(self.studio.user_names())
        project = self.backend.project
        report = push(
            project,
            self.studio,
            self.project_id,
            count=self.count,
            mode=self.mode,
            method=self.method,
            where=self.where,
        )
        self.project_id = report.project_id
        return report

    def connect(self) -> None:
        """Make the backend the project's model, which also subscribes it to annotations."""
        listed = self.studio.call("GET", "/api/ml/", project=self.project_id)
        own = [model for model in listed if model.get("title") == MODEL_VERSION]
        if all(model["url"].rstrip("/") != self.address for model in own):
            for model in own:
                self.studio.call("DELETE", f"/api/ml/{model['id']}")
            settings = {"project": self.project_id, "url": self.address, "title": MODEL_VERSION}
            self.studio.call("POST", "/api/ml/", settings)

    def run(self, stopping: threading.Event) -> None:
        _attempt(self.connect)
        while not stopping.wait(_PAUSE_SECONDS):
            self.backend.annotated.wait(_QUIET_SECONDS)
            self.backend.annotated.clear()
            if not stopping.is_set():
                _attempt(self.top_up)


def run(project: Project, app: ASGIApp, listener: socket.socket, supplier: Supplier | None) -> None:
    """Serve until interrupted."""
    # No access log, because paths hold the secret.
    config = uvicorn.Config(app, ws="none", lifespan="off", log_level="error", access_log=False, proxy_headers=False)
    config.load()  # now, because Label Studio waits only a second for its first health check
    stopping = threading.Event()
    with ThreadPoolExecutor(1) as refits:

        def refit(work: Callable[[], None]) -> None:
            refits.submit(_attempt, work)

        project.workspace.use_background(refit)
        if supplier:
            threading.Thread(target=supplier.run, args=[stopping], daemon=True).start()
        try:
            uvicorn.Server(config).run([listener])
        finally:
            stopping.set()


def _attempt(work: Callable[[], object]) -> None:
    """A failure beside the requests is reported, and the server goes on."""
    try:
        work()
    except Exception as error:
        logger.warning("%s", error if isinstance(error, RegildError) else repr(error))
