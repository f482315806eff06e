"""The routes of the pages, of the options that they offer, and of a WebSocket for each kind of game."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, WebSocket
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ..serving.http_server import socket_limit
from ..serving.request_limits import RequestLimits
from . import shootout, table_limits
from .connection import Connection
from .house import House
from .lobby import Lobby
from .study_routes import Key, study_routes
from .warming_up import warming_up

STATIC = Path(__file__).with_name("static")
SWEEP_SECONDS = 30
HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    ("Cache-Control", "no-cache"),
]
mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain, which blocks modules.


def player_limit() -> int:
    return (sockets := socket_limit()) - min(table_limits.PAGE_CONNECTIONS, sockets // 6)


def create_app(
    house: House, penalty_opponents: Mapping[str, shootout.Opponent], network_address: str | None
) -> FastAPI:
    """`network_address` is where friends can reach this server, if they can."""
    lobby, shootouts = Lobby(house), shootout.Shootouts(penalty_opponents)
    connections: set[Connection] = set()
    max_connections = player_limit()

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            lobby.sweep(table_limits.EMPTY_TABLE_SECONDS)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(sweep())
        async with warming_up(lobby):
            yield
        sweeper.cancel()
        await lobby.shut_down()
        await asyncio.gather(*(brain.finish_closing() for brain in house.brains.values()))

    async def accept(socket: WebSocket, serve: Callable[[Connection], Awaitable[None]]) -> None:
        await socket.accept()
        connection = Connection(socket)
        if len(connections) >= max_connections:
            connection.close("server_full")
        connections.add(connection)
        try:
            await serve(connection)
        finally:
            connections.remove(connection)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.lobby = lobby
    app.add_middleware(
        RequestLimits, rate=table_limits.REQUESTS_PER_SECOND, size=table_limits.MAX_UPLOAD_BYTES
    )
    app.include_router(study_routes(house))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/")
    def table_page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/penalty")
    def penalty_page() -> FileResponse:
        return FileResponse(STATIC / "penalty.html")

    @app.get("/puzzles")
    def puzzles_page() -> FileResponse:
        return FileResponse(STATIC / "puzzles.html")

    @app.get("/options")
    def options() -> dict[str, Any]:
        return {
            "brains": list(house.brains),
            "rules": list(house.rules),
            "rule_options": {name: rules.model_dump() for name, rules in house.rules.items()},
            "upload_bytes": table_limits.MAX_UPLOAD_BYTES,
            "penalty_opponents": list(penalty_opponents),
            "network_address": network_address,
        }

    @app.get("/seat")
    async def held_seat(key: Key) -> dict[str, str | None]:
        table = lobby.table_holding(key)
        return {"table": table.id if table else None}

    @app.websocket("/ws")
    async def table_socket(socket: WebSocket) -> None:
        await accept(socket, lobby.serve)

    @app.websocket("/ws/penalty")
    async def penalty_socket(socket: WebSocket) -> None:
        await accept(socket, shootouts.serve)

    return app
