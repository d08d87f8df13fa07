"""What every request passes before it reaches the app, and the headers on every response."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_LIMIT = 200_000_000  # bytes of a file
REQUEST_LIMIT = 1_000_000  # bytes of anything else
UPLOADS = "/api/uploads"
LOOPBACK = ("127.0.0.1", "localhost")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Lets in only this machine's own page, and only with this launch's token.

    The static files hold no data, so they need no token. The token travels in a header and not in
    a cookie, which a browser would also send to every other port of this machine.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.authorization = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        app = self.app
        if refusal := self._refusal(scope["path"], Headers(scope=scope)):
            status, message = refusal
            app = JSONResponse({"message": message}, status)
        await app(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        name, _, port = host.partition(":")
        if name not in LOOPBACK or not (port or "80").isdecimal():
            return 403, "This server answers only at 127.0.0.1 or localhost."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "This server answers only its own page."
        given = headers.get("authorization", "").encode()
        if path.startswith("/api") and not secrets.compare_digest(given, self.authorization):
            return 401, "Open the address that monograde showed when it started, in full."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        limit = UPLOAD_LIMIT if path == UPLOADS else REQUEST_LIMIT
        if int(headers.get("content-length", 0)) > limit:
            remedy = "Use a part of the rows." if path == UPLOADS else "Send less."
            return 413, f"The page takes at most {limit / 1e6:g} MB here. {remedy}"
        return None
