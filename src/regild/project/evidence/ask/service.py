"""Asking a language model. Each reply is stored as it comes, so that none is paid for twice."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any

from regild.errors import InputError, ProjectError
from regild.progress import step
from regild.project.evidence.ask.plan import Plan, plan
from regild.project.evidence.selection import Where
from regild.project.state.workspace import Workspace
from regild.store import log, replies
from regild.store.log import Entry, Kind
from regild.store.replies import Reply
from regild.store.values import storable
from regild.wording import plural

if TYPE_CHECKING:
    from regild.project.evidence.ask.client import ChatClient, Completion

_PARAMETERS = {"temperature": 0, "max_tokens": 200}
_MOST_CONCURRENT = 64
_BYTES_PER_TOKEN, _TOKENS_PER_MESSAGE = 3.5, 5
_MOST_IN_VAIN = 10  # requests in a row that give no label

logger = logging.getLogger("regild")


@dataclass
class AskReport:
    model: str
    url: str
    sends_key: bool
    earlier: int  # items that the model was asked about before, which count against the budget
    planned: int  # requests, one for each item
    prompt_tokens: int  # of them all, roughly
    first_prompt: list[dict[str, str]] = field(repr=False)
    opinions: int = 0
    unclear: int = 0  # replies that named no label
    refused: int = 0  # requests that the server would not take
    tokens_used: int = 0  # as the server counts them


def ask(
    workspace: Workspace,
    url: str,
    model: str,
    *,
    budget: int,
    concurrency: int,
    key_variable: str,
    parameters: Mapping[str, Any] | None,
    where: Where | None,
    confirm: Callable[[AskReport], bool],
) -> AskReport:
    from regild.project.evidence.ask.client import ChatClient  # slow to import

    if not isinstance(model, str) or not model.strip() or model != storable(model):
        raise InputError("Name the model as the server does.")
    if not isinstance(budget, Integral) or budget < 0:
        raise InputError(f"The budget is a whole number of items, zero or more, not {budget!r}.")
    if concurrency not in range(1, _MOST_CONCURRENT + 1):
        raise InputError(f"Concurrency is a whole number from 1 to {_MOST_CONCURRENT}, not {concurrency!r}.")
    chosen = {name: value for name, value in (_PARAMETERS | dict(parameters or {})).items() if value is not None}
    with closing(ChatClient(url, key_variable)) as client, _alone(workspace):
        work = plan(workspace, model, int(budget), where)
        sent = (message["content"] for one in work.questions.values() for message in work.prompt.messages(one))
        tokens = round(sum(_TOKENS_PER_MESSAGE + len(text.encode()) / _BYTES_PER_TOKEN for text in sent))
        first = next(map(work.prompt.messages, work.questions.values()), [])
        report = AskReport(model, client.url, client.has_key, work.earlier, len(work.questions), tokens, first)
        if work.questions and confirm(report):
            _Run(workspace, client, work, chosen, report).finish(concurrency)
    return report


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """Two runs at once would ask about the same items."""
    from filelock import FileLock, Timeout  # slow to import

    if workspace.folder.path is None:
        yield
        return
    try:
        with FileLock(workspace.folder.path / "ask.lock", timeout=0):
            yield
    except Timeout:
        raise ProjectError("A language model is already being asked about this project. Wait until it ends.") from None


class _Run:
    def __init__(
        self, workspace: Workspace, client: ChatClient, work: Plan, parameters: dict[str, Any], report: AskReport
    ) -> None:
        self._database, self._client, self._work = workspace.database, client, work
        self._parameters, self._report = parameters, report
        self._lock, self._in_vain, self._last_failure = threading.Lock(), 0, ""

    def finish(self, concurrency: int) -> None:
        """After an error or an interruption, the requests under way are waited for, since they are paid for."""
        report, threads = self._report, ThreadPoolExecutor(concurrency)
        try:
            with step(f"Asking {report.model}", report.planned) as advance:
                for done in as_completed([threads.submit(self._ask, row) for row in self._work.questions]):
                    done.result()
                    advance(1)
        finally:
            self._client.stopped.set()
            threads.shutdown(cancel_futures=True)
            if report.opinions:
                with self._database.write() as connection:  # once, because it makes every process fit again
                    log.append(connection, [Entry(kind=Kind.SETTINGS)])
                if report.opinions + report.unclear + report.refused < report.planned:
                    logger.warning("%s kept. To carry on, ask again.", plural(report.opinions, "opinion"))
        if self._in_vain >= _MOST_IN_VAIN or not report.opinions:
            raise InputError(
                f"{plural(self._in_vain, 'request')} in a row gave no label. {self._last_failure} Try another model, "
                "or change the request: a reasoning model may need --set max_tokens=null --set temperature=null."
            )

    def _ask(self, row: int) -> None:
        question = self._work.questions[row]
        request = {**self._parameters, "model": self._report.model, "messages": self._work.prompt.messages(question)}
        try:
            if (completion := self._client.complete(request)) is None:
                return
            label = None if completion.refused else self._work.prompt.read(question, completion.text)
            if not completion.refused:
                with self._database.write() as connection:
                    replies.save(connection, Reply(self._report.model, row, self._work.seq, label))
        except BaseException:
            self._client.stopped.set()
            raise
        with self._lock:
            self._count(completion, has_label=label is not None)

    def _count(self, completion: Completion, *, has_label: bool) -> None:
        report = self._report
        report.tokens_used += completion.tokens
        report.opinions += has_label
        report.refused += completion.refused
        report.unclear += not (has_label or completion.refused)
        if not has_label:
            said = (
                f"refused with {completion.text}" if completion.refused else f"answered with {completion.text[:200]!r}"
            )
            self._in_vain, self._last_failure = self._in_vain + 1, f"The last was {said}."
        elif self._in_vain < _MOST_IN_VAIN:
            self._in_vain = 0
        if self._in_vain >= _MOST_IN_VAIN:
            self._client.stopped.set()
