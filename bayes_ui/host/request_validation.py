"""Origin and size checks for the app's own routes."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 256_000
# A browser sends these across origins only after a CORS preflight, which these routes refuse.
_PREFLIGHTED_TYPES = "application/json", "application/octet-stream"


def is_cross_origin(request: Request) -> bool:
    """Trust `Sec-Fetch-Site`, which no proxy alters. Over plain HTTP, browsers do not send it."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin, host = request.headers.get("origin"), request.headers.get("host", "")
    if origin is None or origin.partition("://")[2] == host:
        return False
    needs_preflight = request.headers.get("content-type") in _PREFLIGHTED_TYPES
    return not (needs_preflight and is_port_stripped(origin, host))


def is_port_stripped(origin: str, host: str) -> bool:
    """Whether `host` is `origin`'s host without its port, as nginx's `Host $host` sends it."""
    return bool(re.fullmatch(rf"https?://{re.escape(host)}:\d+", origin))


class RestoreHostPortMiddleware:
    """Lets Streamlit accept its websocket behind a proxy that strips the port from `Host`."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = MutableHeaders(scope=scope)
            origin = headers.get("origin", "")
            if is_port_stripped(origin, headers.get("host", "")):
                headers["host"] = origin.partition("://")[2]
        await self.app(scope, receive, send)


async def read_limited_body(request: Request) -> bytes | None:
    """Return the body, or None as soon as it is known to exceed `MAX_BODY_BYTES`."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return None
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return body
