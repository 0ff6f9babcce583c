"""The chat completions of a server that speaks OpenAI's protocol."""

import os
import random
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx2

from regild.errors import InputError, RegildError

_TIMEOUT = httpx2.Timeout(600, connect=10)  # a local model may load, or serve one request at a time
_UNPROXIED = dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"])
_TRIES, _FIRST_WAIT, _LONGEST_WAIT = 7, 1.0, 300.0
_BUSY = (408, 409, 429, 500, 502, 503, 504, 529)
_ABOUT_THE_REQUEST = (400, 413, 422)  # such as a text that is too long, or that a filter stops
_REMEDIES = {
    401: "Put its key in the environment variable {key}, or name another with --key-variable.",
    403: "Check that the key in the environment variable {key} may use this model.",
    404: "Check the model's name, and that the address is the one that ends in /v1.",
}


class ServerError(RegildError):
    """Asking cannot go on. The message never holds the key."""


class Completion(NamedTuple):
    text: str  # or the server's reason, if it refused
    refused: bool = False  # and so not paid for
    tokens: int = 0  # as the server counts them, in and out


class ChatClient:
    """Threads may share it. The key goes to `url` alone, as no redirect is followed."""

    def __init__(self, url: str, key_variable: str) -> None:
        try:
            address = httpx2.URL(url.strip())
        except httpx2.InvalidURL:
            address = httpx2.URL()
        if address.scheme not in ("http", "https") or not address.host or address.userinfo:
            raise InputError("Give the server's address as http://HOST:PORT/v1 or https://HOST/v1, with no key in it.")
        self._key_variable, self._key = key_variable, os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"The environment variable {key_variable} holds letters that no key has. Set it again.")
        base = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._endpoint = address.copy_with(path=f"{base}/chat/completions")
        self.url, self.has_key = str(address.copy_with(path=base, query=None)), bool(self._key)
        self.stopped = threading.Event()  # set it, and no further request is sent
        self._not_before = 0.0  # a rate limit holds for every thread
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._http = httpx2.Client(timeout=_TIMEOUT, headers=headers, mounts=_UNPROXIED)

    def complete(self, request: dict[str, Any]) -> Completion | None:
        """None if the client was stopped first."""
        for attempt in range(_TRIES):
            while (pause := self._not_before - time.monotonic()) > 0 and not self.stopped.is_set():
                self.stopped.wait(pause)
            if self.stopped.is_set():
                return None
            wait = _FIRST_WAIT * 2**attempt * random.uniform(0.75, 1)
            try:
                reply = self._http.post(self._endpoint, json=request)
            except httpx2.HTTPError as error:  # never sent again, since the server may have charged for it
                raise ServerError(
                    f"{self.url} did not answer ({self._safe(str(error) or type(error).__name__)}). "
                    "Check that the server runs, and the address."
                ) from None
            if reply.is_success:
                return self._completion(reply)
            cause = f"status {reply.status_code}: {self._safe(_reason(reply))}"
            if reply.status_code in _ABOUT_THE_REQUEST:
                return Completion(cause, refused=True)
            if reply.status_code not in _BUSY or "insufficient_quota" in reply.text:
                remedy = _REMEDIES.get(reply.status_code, "Check the address and your account there.")
                raise ServerError(f"{self.url} answered with {cause}. {remedy.format(key=self._key_variable)}")
            if (wait := _asked_wait(reply) or wait) > _LONGEST_WAIT:
                raise ServerError(f"{self.url} asks for a wait of {wait / 60:,.0f} minutes ({cause}). Ask again then.")
            self._not_before = max(self._not_before, time.monotonic() + wait)
        raise ServerError(f"{self.url} stayed busy ({cause}). Ask again later, or with a lower --concurrency.")

    def close(self) -> None:
        self._http.close()

    def _completion(self, reply: httpx2.Response) -> Completion:
        try:
            content = reply.json()
            text = content["choices"][0]["message"].get("content") or ""
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            return Completion(self._safe(text, None), tokens=int((content.get("usage") or {}).get("total_tokens") or 0))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ServerError(
                f"{self.url} answered with no chat completion: {self._safe(_reason(reply))}. {_REMEDIES[404]}"
            ) from None

    def _safe(self, text: str, length: int | None = 300) -> str:
        """Some servers quote the key back. A short one is a placeholder, and could be part of any word."""
        return (text.replace(self._key, "…") if len(self._key) >= 8 else text)[:length].strip().rstrip(".")


def _reason(reply: httpx2.Response) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(reply.json()["error"]["message"])
    return " ".join(reply.text.split()) or reply.reason_phrase


def _asked_wait(reply: httpx2.Response) -> float:
    """In seconds. Retry-After holds either those or a date."""
    header = reply.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0
