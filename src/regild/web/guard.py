"""What every request must pass, and the headers that every response carries."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regild.web.access import Access

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_data = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({**SECURITY_HEADERS, "Cache-Control": "no-store" if is_data else "no-cache"})
            await send(message)

        objection = self._objection(Headers(scope=scope), is_data)
        app = self._app if objection is None else JSONResponse({"detail": objection}, 403)
        await app(scope, receive, send_with_headers)

    def _objection(self, headers: Headers, is_data: bool) -> str | None:
        host = headers.get("host", "").lower()
        try:
            known = self._access.knows(urlsplit(f"//{host}").hostname or "")
        except ValueError:
            known = False
        proxied = any(name in headers for name in _PROXY_HEADERS)
        if not known or (proxied and not self._access.needs_sign_in):
            return "regild does not serve this address. To share the page under it, start regild with --public-url."
        own_origins = (f"http://{host}", self._access.public_url)
        foreign = "origin" in headers and headers["origin"].lower() not in own_origins
        if foreign or (is_data and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")):
            return "regild answers only its own page."
        return None
