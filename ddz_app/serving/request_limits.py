"""Limits on the size and the rate of HTTP requests."""

import time

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class RequestLimits:
    """Refuses a request before it is parsed, if it is too large or its sender is over the rate limit."""

    def __init__(self, app: ASGIApp, rate: int, size: int) -> None:
        self._app, self._rate, self._size, self._second = app, rate, size, 0
        self._counts: dict[str, int] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if self._is_too_fast(scope):
            cause = f"at most {self._rate} requests a second from one address"
            return await JSONResponse({"detail": cause}, 429, {"Retry-After": "1"})(scope, receive, send)
        body, more = b"", True
        while more and len(body) <= self._size:
            if (message := await receive())["type"] == "http.disconnect":
                return None
            body, more = body + message.get("body", b""), message.get("more_body", False)
        if len(body) > self._size:
            cause = f"a request may hold {self._size} bytes at most"
            return await JSONResponse({"detail": cause}, 413, {"Connection": "close"})(scope, receive, send)

        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def whole_body() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, whole_body, send)

    def _is_too_fast(self, scope: Scope) -> bool:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._counts = second, {}
        address = (scope.get("client") or [""])[0]
        self._counts[address] = self._counts.get(address, 0) + 1
        return self._counts[address] > self._rate
