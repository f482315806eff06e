"""One TCP connection. A request must arrive in time, and work on it stops if the client hangs up."""

import asyncio
import sys

import httptools
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

REQUEST_SECONDS = 10.0
BODY_BYTES_A_SECOND = 10_000  # The deadline moves later as a body arrives.


class HttpConnection(HttpToolsProtocol):
    """Adds two things to uvicorn's protocol.

    The first is a deadline for each request: uvicorn's timer runs only after a reply, and any byte stops it.
    The second is for clients, such as Java's, that offer to upgrade to HTTP/2. uvicorn's parser drops the
    body of such a request, so this class parses the request again without the offer.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._application: ASGIApp = self.app
        self.app = self._attend
        self._unanswered = 0  # Complete requests that await a reply. A WebSocket always counts as one.
        self._work: asyncio.Task[None] | None = None  # The request's task, until its reply begins.
        self._deadline = self.loop.call_later(REQUEST_SECONDS, transport.close)
        self._is_idle = False  # True between a reply and the next request.
        self._plain_head, self._head_end = b"", 0  # The request's head without the HTTP/2 offer.

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        while self._plain_head:
            data, self._plain_head = self._plain_head + data[self._head_end :], b""
            self.parser = httptools.HttpRequestParser(self)
            super().data_received(data)

    def _unsupported_upgrade_warning(self) -> None:
        """uvicorn calls this while it handles the parser's exception, which tells where the head ends."""
        if isinstance(upgrade := sys.exception(), httptools.HttpParserUpgrade):
            self._head_end = upgrade.args[0]

    def on_message_begin(self) -> None:
        super().on_message_begin()
        if self._is_idle:
            self._is_idle = False
            self._set_deadline(self.loop.time() + REQUEST_SECONDS)

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade() and self._get_upgrade() not in (None, b"websocket"):
            version = self.parser.get_http_version().encode()
            headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
            first_line = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)
            self._plain_head = b"\r\n".join([first_line, *headers, b"", b""])
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._set_deadline(self._deadline.when() + len(body) / BODY_BYTES_A_SECOND)

    def on_message_complete(self) -> None:
        if self._plain_head:
            return
        super().on_message_complete()
        self._unanswered += 1
        self._set_deadline(self.loop.time() + REQUEST_SECONDS)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._unanswered -= 1
        self._is_idle = self._unanswered == 0
        self._set_deadline(self.loop.time() + (self.timeout_keep_alive if self._is_idle else REQUEST_SECONDS))

    def _set_deadline(self, when: float) -> None:
        self._deadline.cancel()
        if self._unanswered <= 0:  # Below zero, a request was refused before it had all arrived.
            self._deadline = self.loop.call_at(when, self.transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._deadline.cancel()
        self._drop_work()

    def shutdown(self) -> None:
        super().shutdown()
        self._drop_work()

    def _drop_work(self) -> None:
        if self._work:
            self._work.cancel()

    async def _attend(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def reply(message: Message) -> None:
            self._work = None
            await send(message)

        self._work = asyncio.current_task()
        try:
            await self._application(scope, receive, reply)
        except asyncio.CancelledError:
            if self._work:  # A client that has hung up never gets this reply.
                await JSONResponse({"detail": "the server is stopping"}, 503)(scope, receive, reply)
