"""Keeps other web sites from using this server through a player's browser."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    """Checks Host, against DNS rebinding, and Origin.

    Rebinding needs a name, so a server that is open to the network accepts any bare address.
    """

    def __init__(self, app: ASGIApp, names: Collection[str], on_network: bool) -> None:
        self._app, self._names, self._on_network = app, {name.lower() for name in names}, on_network

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or self._allows(Headers(scope=scope)):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("This Host or Origin is not allowed; see --allow-host.", 403)(
                scope, receive, send
            )

    def _allows(self, headers: Headers) -> bool:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
            same_origin = origin is None or urlsplit(origin).netloc.lower() == host
        except ValueError:
            return False
        return same_origin and (
            is_loopback(name) or name in self._names or (self._on_network and _is_address(name))
        )
