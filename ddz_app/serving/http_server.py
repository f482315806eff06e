"""A uvicorn server that accepts no more connections than this process has file descriptors for.

It has its own accept loop and timers, because no stock server in the table below keeps the limits in
docs/service.md. Each ran a small FastAPI app, with the options that come nearest to those limits. The cost
is its CPU time for an empty route under `wrk`, over three seconds, as a ratio to this server's.

server                   cost  a request that stalls for 12 s   503 when full             HTTP/2 offer's body
uvicorn 0.58, httptools  0.9   stays open                       yes, but keeps accepting  lost
uvicorn 0.58, zttp       1.0   stays open                       yes, but keeps accepting  kept
uvicorn 0.58, h11        1.5   stays open                       yes, but keeps accepting  kept
Granian 3.0              1.0   closed only in the headers       no                        kept
Hypercorn 0.18           2.4   closed; in the body, with a 500  no                        kept
"""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections import deque
from contextlib import suppress
from types import FrameType
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from .http_connection import REQUEST_SECONDS, HttpConnection
from .listener import Listener

MAX_SOCKETS = 2200
SPARE_FILES = 400  # These are kept for records, the page's files and robots' pipes.
OPEN_REFUSALS = 16
LOG_FORMAT = "%(asctime)s %(message)s"
_FULL = b'{"detail":"the server is full"}'
_FULL_RESPONSE = (
    b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Type: application/json\r\n"
    b"Content-Length: %d\r\n\r\n%s" % (len(_FULL), _FULL)
)


def socket_limit() -> int:
    """How many sockets may be open. This first raises the process's limit on open files, if allowed."""
    files = MAX_SOCKETS + SPARE_FILES
    if sys.platform != "win32":  # Windows has no such limit on sockets.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft != resource.RLIM_INFINITY and soft < files:
            files = files if hard == resource.RLIM_INFINITY else min(files, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(MAX_SOCKETS, files - min(SPARE_FILES, files // 4))


class HttpServer(uvicorn.Server):
    """Has its own accept loop, because asyncio's keeps accepting until no file can be opened."""

    def __init__(self, app: ASGIApp, listener: Listener, access_log: bool = False, **config: Any) -> None:
        """`config` is passed to `uvicorn.Config`."""
        config |= {"loop": "asyncio", "timeout_graceful_shutdown": 2, "log_level": "warning"}
        super().__init__(uvicorn.Config(app, access_log=access_log, **config))
        if access_log:
            requests = logging.getLogger("uvicorn.access")
            requests.setLevel(logging.INFO)  # The server's other loggers still show only warnings.
            for handler in requests.handlers:
                handler.setFormatter(logging.Formatter(LOG_FORMAT))
        self._listener, self._limit = listener, socket_limit()
        self._arriving: set[asyncio.Task[Any]] = set()  # Accepted, but not yet counted by uvicorn.
        self._refusals: deque[asyncio.Task[None]] = deque()

    def run_until_stopped(self) -> None:
        logging.basicConfig(format=LOG_FORMAT)
        gc.freeze()  # Otherwise each full collection walks through all the libraries while clients wait.
        # Closing the terminal stops the server as Ctrl-C does, unless it runs under nohup.
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self.handle_exit)
        self.run()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Stop cleanly. That takes a few seconds at most, so a second signal does not force an exit."""
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        self._accepting = asyncio.create_task(self._accept())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._accepting.cancel()
        await asyncio.wait([self._accepting, *self._arriving])
        await super().shutdown([self._listener])

    async def _accept(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                accepted, _ = await loop.sock_accept(self._listener)
                accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Saves each reply 40 ms.
            except OSError:  # The client has already left, or the system is out of files.
                await asyncio.sleep(0.01)
                continue
            if self._arriving and self._is_full():  # Arriving connections may be counted twice.
                await asyncio.wait(self._arriving)
            if self._is_full():
                self._refuse(accepted)
                await asyncio.sleep(0)  # sock_accept does not yield while more clients are waiting.
            else:
                self._arriving.add(task := loop.create_task(self._connect(accepted)))
                task.add_done_callback(self._arriving.discard)

    def _is_full(self) -> bool:
        return len(self.server_state.connections) + len(self._arriving) >= self._limit

    async def _connect(self, accepted: socket.socket) -> None:
        connection = HttpConnection(self.config, self.server_state, self.lifespan.state)
        with suppress(OSError):
            await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, accepted)

    def _refuse(self, accepted: socket.socket) -> None:
        self._refusals.append(task := asyncio.create_task(_say_full(accepted)))
        task.add_done_callback(lambda _: accepted.close())
        if len(self._refusals) > OPEN_REFUSALS:
            self._refusals.popleft().cancel()


async def _say_full(accepted: socket.socket) -> None:
    """Wait for the request to begin, send the 503, and then read the rest of the request.

    A client ignores a reply that comes before its request. Closing a socket with unread data would reset
    the connection, and the client could lose the reply.
    """
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        async with asyncio.timeout(REQUEST_SECONDS):
            await loop.sock_recv(accepted, 1)
            await loop.sock_sendall(accepted, _FULL_RESPONSE)
            while await loop.sock_recv(accepted, 1 << 16):
                await asyncio.sleep(0)  # sock_recv does not yield while there is more to read.
