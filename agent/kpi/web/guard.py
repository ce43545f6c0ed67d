"""What every request passes through: the checks of Host, Origin and token, and the headers of its response."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kpi.web.tokens import Tokens

# Any other name may be one that a stranger's DNS points here. The port is free, since SSH may forward it.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect", "frame", "manifest", "worker")),
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types kpi",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Only the page's own code, under /static, and the page that asks for the token can be had without it."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app = app
        self._tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        is_static = scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"}).items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope), is_open=is_static or scope["path"] == "/")
        return await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection, *, is_open: bool) -> Response | None:
        host = request.headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            return JSONResponse({"detail": "This server answers only as 127.0.0.1 or localhost."}, 400)
        # A page on another port is of the same site, so the browser sends the cookie with its requests.
        is_foreign = not is_open and request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        if is_foreign or request.headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
            return JSONResponse({"detail": "Requests from other sites are refused."}, 403)
        if is_open or is_signed_in(request, self._tokens):
            return None
        detail = "The token is missing or wrong. Open the address that `kpi serve` printed."
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})


def is_signed_in(request: HTTPConnection, tokens: Tokens) -> bool:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return tokens.accepts(
        token.strip() if scheme.lower() == "bearer" else request.cookies.get(cookie_name(request), "")
    )


def cookie_name(request: HTTPConnection) -> str:
    """Browsers share cookies between ports, and two projects may be served at once."""
    return f"kpi_token_{request.headers['host'].rpartition(':')[2].strip(']')}"
