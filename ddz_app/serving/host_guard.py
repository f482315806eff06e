"""Keeps other web sites from using a server through a user's browser."""

import re
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ddz_env import InputError

from .listener import Listener


class Guard:
    """Checks the Host header, to stop DNS rebinding. With `same_origin`, it checks the Origin header too.

    Rebinding needs a host name, so a server that is open to the network accepts any IP address as the Host.
    """

    def __init__(self, app: ASGIApp, listener: Listener, names: Sequence[str], same_origin: bool) -> None:
        for name in names:
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII) and not _address(name.strip("[]")):
                raise InputError(f"--allow-host takes a name alone, such as ddz.example.com, not {name!r}")
        self._names = {name.strip("[]").lower() for name in ("localhost", listener.host, *names)}
        self._app, self._on_network, self._same_origin = app, not listener.address.is_loopback, same_origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (cause := self._objection(Headers(scope=scope))):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await JSONResponse({"detail": cause}, 403)(scope, receive, send)

    def _objection(self, headers: Headers) -> str | None:
        # Every browser sends a Host, but some health checks do not.
        host, origin = headers.get("host", "localhost").lower(), headers.get("origin")
        if self._same_origin and origin is not None and origin.lower().partition("://")[2] != host:
            return "another site's page may not call this server"
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if name in self._names or ((address := _address(name)) and (self._on_network or address.is_loopback)):
            return None
        return f"the Host {host!r:.80} is not allowed; start the server with --allow-host and that name"


@lru_cache(maxsize=64)
def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
