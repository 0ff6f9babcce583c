"""Label Studio's ML-backend protocol: suggestions go out through /predict, and answers come in through /webhook."""

import hmac
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from regild.errors import InputError, RegildError
from regild.formats.base import Record
from regild.formats.schemas.spans import Sentence
from regild.integrations.label_studio.config import Config
from regild.integrations.label_studio.lookup import assess_cases
from regild.integrations.label_studio.recorder import Recorder
from regild.integrations.label_studio.tasks import MODEL_VERSION, Translator
from regild.project import Project
from regild.project.case import Case
from regild.web.access import Access
from regild.web.guard import Guard

REQUEST_BYTES = 100_000_000
SECRET_VARIABLE = "REGILD_BACKEND_SECRET"
SECRET_CHARACTERS = 16

logger = logging.getLogger("regild")


@dataclass
class Backend:
    project: Project
    names: dict[int, str] = field(default_factory=dict)  # Label Studio's users, whom webhooks give only by number
    annotated: threading.Event = field(default_factory=threading.Event)  # set by each webhook about an annotation
    _schemas: dict[str, Any] = field(default_factory=dict)  # by Label Studio project
    _recording: threading.Lock = field(default_factory=threading.Lock)

    def setup(self, request: Record) -> Record:
        Config.parse(request.get("schema"), self.project)
        self._schemas[str(request.get("project"))] = request["schema"]
        return {"model_version": self._version()}

    def predict(self, request: Record) -> Record:
        schema = request.get("label_config") or self._schemas.get(str(request.get("project")))
        translator, version = Translator(self.project, Config.parse(schema, self.project)), self._version()
        texts = [translator.text_of(task) or "" for task in request["tasks"]]
        known = [translator.case(task) for task in request["tasks"]]
        assess_cases(self.project.workspace, [case for case in known if case])
        guessed = iter(self._guess([text for text, case in zip(texts, known, strict=True) if case is None]))
        cases = [case or next(guessed) for case in known]
        return {"results": [translator.prediction(*pair, version) for pair in zip(cases, texts, strict=True)]}

    def webhook(self, event: Record) -> Record:
        action = event.get("action")
        if action not in ("ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED"):
            return {"status": "ok"}
        with self._recording:
            recorder = Recorder(self.project, event["project"], self.names)
            if action == "ANNOTATIONS_DELETED":
                for annotation in event["annotations"]:
                    recorder.recall(int(annotation["id"]))
                    recorder.withdraw(int(annotation["id"]))
            else:
                recorder.recall(int(event["annotation"]["id"]))
                recorder.record(event["task"], event["annotation"])
        for note in recorder.report.notes:
            logger.warning("%s", note)
        self.annotated.set()
        return {"status": "ok"}

    def _version(self) -> str:
        """It changes with every answer, so that Label Studio asks again instead of showing an old suggestion."""
        return f"{MODEL_VERSION}-{self.project.workspace.revision}"

    def _guess(self, texts: list[str]) -> list[Case]:
        """Cases for texts that are not in the project, with the classifier's labels if there is one yet."""
        cases = [Case("", text, None) for text in texts]
        if self.project.task == "tokens":
            for case in cases:
                case.tokens = Sentence(case.text, [], []).tokens
                case.positions, case.tags = list(range(len(case.tokens))), [None] * len(case.tokens)
        worded = [case for case in cases if case.text.strip()]
        try:
            predictions = self.project.predict([case.tokens or case.text for case in worded]) if worded else []
        except InputError:  # nothing is labelled yet
            return cases
        for case, prediction in zip(worded, predictions, strict=True):
            case.suggestion, case.confidence = prediction.label, prediction.confidence
        return cases


def create_app(backend: Backend, access: Access, secret: str | None = None) -> ASGIApp:
    """With a `secret`, it is the first part of every path: Label Studio sends its webhooks no other credential."""
    check_secret(access, secret)

    def route(name: str, handle: Callable[[Record], Record], method: str = "POST") -> Route:
        async def respond(request: Request) -> JSONResponse:
            if secret and not hmac.compare_digest(request.path_params["secret"].encode(), secret.encode()):
                raise HTTPException(404)
            try:
                return JSONResponse(await run_in_threadpool(handle, await _body(request) if method == "POST" else {}))
            except RegildError as error:
                return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 500)
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                return JSONResponse({"detail": f"This is not a request of Label Studio's ({error!r})."}, 400)

        return Route(f"{'/{secret}' if secret else ''}/{name}", respond, methods=[method])

    routes = [
        route("health", lambda _request: {"status": "UP"}, "GET"),
        route("setup", backend.setup),
        route("predict", backend.predict),
        route("webhook", backend.webhook),
        route("train", lambda _request: {"status": "ok"}),  # regild learns from each answer as it comes
    ]
    return Guard(Starlette(routes=routes), access)


def check_secret(access: Access, secret: str | None) -> None:
    if secret is None and not access.needs_sign_in:
        return
    if not (secret and len(secret) >= SECRET_CHARACTERS and secret.isascii() and secret.isalnum()):
        raise InputError(
            f"Set {SECRET_VARIABLE} to {SECRET_CHARACTERS} or more random letters and digits. "
            "Beyond this machine, only requests that hold it are answered."
        )


async def _body(request: Request) -> Any:
    # A web page can post a form or plain text here unasked, but not JSON.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send application/json.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise HTTPException(413, f"A request is limited to {REQUEST_BYTES:,} bytes.")
    return orjson.loads(body)
