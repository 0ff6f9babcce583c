"""Label Studio's REST API."""

import itertools
from collections.abc import Iterator
from time import sleep
from typing import Any, Self

import httpx2

from regild.errors import InputError, RegildError
from regild.formats.base import Record
from regild.web.access import is_loopback

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
_PAGE_SIZE = 100
_TIMEOUT = httpx2.Timeout(120, connect=10)
_PATIENCE = 300  # seconds that one request may wait for a rate limit


class LabelStudioError(RegildError):
    """Label Studio could not be reached, or refused a request. The message never holds the token."""


class LabelStudio:
    """`token` is a personal access token or a legacy one. It goes to `url` alone, as no redirect is followed."""

    def __init__(self, url: str, token: str) -> None:
        try:
            address = httpx2.URL(url.strip())
        except httpx2.InvalidURL:
            address = httpx2.URL()
        if address.scheme not in ("http", "https") or not address.host or address.userinfo:
            raise InputError("Give Label Studio's address as http://HOST:PORT or https://HOST, with no password in it.")
        self._token = token.strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InputError(f"Set {TOKEN_VARIABLE} to the token on Label Studio's Account & Settings page.")
        # People paste the address of whichever page they have open.
        self.url = str(address.copy_with(path=address.path.partition("/projects")[0], query=None)).rstrip("/")
        self._http = httpx2.Client(base_url=self.url, timeout=_TIMEOUT, trust_env=not is_loopback(address.host))
        self._is_personal = self._token.count(".") == 2  # a JSON web token, which only buys short-lived ones
        self._authorization = None if self._is_personal else f"Token {self._token}"

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        reply = self._send(method, path, body, query, self._authorization or self._refresh())
        if reply.status_code == 401 and self._is_personal:
            reply = self._send(method, path, body, query, self._refresh())
        return self._content(reply)

    def projects(self) -> Iterator[Record]:
        return self._pages("/api/projects/", "results", "count")

    def tasks(self, project: int) -> Iterator[Record]:
        """With their annotations."""
        return self._pages("/api/tasks/", "tasks", "total", project=project, fields="all", resolve_uri="false")

    def user_names(self) -> dict[int, str]:
        listed = self.call("GET", "/api/users/")
        users = listed["results"] if isinstance(listed, dict) else listed
        return {user["id"]: user.get("email") or user.get("username") for user in users}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._http.close()

    def _pages(self, path: str, entries: str, total: str, **query: Any) -> Iterator[Record]:
        seen = 0
        for number in itertools.count(1):
            page = self.call("GET", path, page=number, page_size=_PAGE_SIZE, **query)
            yield from page[entries]
            seen += len(page[entries])
            if not page[entries] or seen >= page[total]:
                return

    def _refresh(self) -> str:
        reply = self._send("POST", "/api/token/refresh/", {"refresh": self._token}, {}, None)
        self._authorization = f"Bearer {self._content(reply)['access']}"
        return self._authorization

    def _send(self, method: str, path: str, body: Any, query: Record, authorization: str | None) -> httpx2.Response:
        """A request that a rate limit refused was not carried out, so it is safe to send again."""
        headers, backoff, waited = {"Authorization": authorization} if authorization else {}, 1, 0
        while (reply := self._request(method, path, body, query, headers)).status_code == 429:
            asked = reply.headers.get("Retry-After", "")
            wait = max(1, int(asked)) if asked.isdecimal() else backoff
            backoff, waited = min(2 * backoff, 30), waited + wait
            if waited > _PATIENCE:
                raise LabelStudioError(
                    f"Label Studio at {self.url} limits how often it is asked, and would keep regild waiting for over "
                    f"{_PATIENCE // 60} minutes. Run the command again later."
                )
            sleep(wait)
        return reply

    def _request(self, method: str, path: str, body: Any, query: Record, headers: Record) -> httpx2.Response:
        try:
            return self._http.request(method, path, json=body, params=query, headers=headers)
        except httpx2.HTTPError as error:
            raise LabelStudioError(
                f"Label Studio does not answer at {self.url} ({error}). Check that it runs, and the address."
            ) from None

    def _content(self, reply: httpx2.Response) -> Any:
        if reply.status_code == 401:
            raise LabelStudioError(
                f"Label Studio at {self.url} refused the token. Set {TOKEN_VARIABLE} to a personal access token from "
                "its Account & Settings page. Legacy tokens work only if the organization has enabled them."
            )
        asked = f"{reply.request.method} {reply.request.url.path}"
        try:
            content = reply.json() if reply.content or not reply.is_success else None
        except ValueError:
            raise LabelStudioError(
                f"{self.url} answered {asked} with status {reply.status_code} and no JSON. "
                "Check that this is Label Studio's own address, with the right http or https."
            ) from None
        if not reply.is_success:
            cause = content.get("validation_errors") or content.get("detail") if isinstance(content, dict) else None
            cause = str(cause or content).replace(self._token, "…")[:500]
            raise LabelStudioError(f"Label Studio refused {asked} with status {reply.status_code}: {cause}")
        return content
