"""One WebSocket. Incoming messages are validated, and outgoing ones queue so a slow client delays nobody."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_json

from ddz_env.files import describe

from . import table_limits

GOODBYE = 4000  # After this close code, the page does not reconnect.
PONG = re.compile(r'\s*{\s*"type"\s*:\s*"pong"\s*}\s*')


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Refused(Exception):
    """A message was refused, and changed nothing. The page translates `code`; other clients read `detail`."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(detail or code.replace("_", " "))
        self.code = code


class Connection:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._outbox: asyncio.Queue[str | None] = asyncio.Queue()
        self._allowance, self._counted_at = float(table_limits.MESSAGE_BURST), time.monotonic()
        self._closed = False
        self.heard_at = time.monotonic()

    @property
    def is_quiet(self) -> bool:
        """Whether the client has missed a ping."""
        return time.monotonic() - self.heard_at > table_limits.QUIET_SECONDS

    def send(self, message: dict[str, Any]) -> None:
        if self._outbox.qsize() > table_limits.MAX_UNSENT:
            self.close("too_slow")
        if not self._closed:
            self._outbox.put_nowait(to_json(message).decode())

    def close(self, reason: str) -> None:
        if not self._closed:
            self._closed = True
            self._outbox.put_nowait(to_json({"type": "goodbye", "code": reason}).decode())
            self._outbox.put_nowait(None)

    async def serve(self, kinds: TypeAdapter[Any], handle: Callable[[Any], Awaitable[None]]) -> None:
        """Pass each valid message to `handle` until either side closes."""
        writer, pinger = asyncio.create_task(self._write()), asyncio.create_task(self._ping())
        idle_at = time.monotonic() + table_limits.FIRST_MESSAGE_SECONDS
        try:
            while not self._closed:
                patience = idle_at - time.monotonic()
                try:
                    async with asyncio.timeout(min(patience, table_limits.LOST_SECONDS)):
                        frame = await self._socket.receive()
                except TimeoutError:
                    if patience > table_limits.LOST_SECONDS:
                        return  # No goodbye is sent, so the page reconnects.
                    self.close("idle")
                    break
                self.heard_at = time.monotonic()
                if frame["type"] == "websocket.disconnect":
                    return
                try:
                    self._count_message()
                    if not self._closed and not PONG.fullmatch(frame.get("text") or ""):
                        await handle(self._parse(frame.get("text"), kinds))
                        idle_at = time.monotonic() + table_limits.SILENT_SECONDS
                except Refused as refusal:
                    self.send({"type": "error", "code": refusal.code, "detail": str(refusal)})
            await asyncio.wait([writer], timeout=5)
        finally:
            self._closed = True
            writer.cancel()
            pinger.cancel()

    async def _ping(self) -> None:
        """The server sends the pings, because browsers slow down the timers of a hidden page."""
        while True:
            await asyncio.sleep(table_limits.PING_SECONDS)
            self.send({"type": "ping"})

    def _count_message(self) -> None:
        now = time.monotonic()
        earned = (now - self._counted_at) * table_limits.MESSAGES_PER_SECOND
        self._allowance, self._counted_at = min(table_limits.MESSAGE_BURST, self._allowance + earned) - 1, now
        if self._allowance < -table_limits.MESSAGE_BURST:
            self.close("too_fast")
        if self._allowance < 0:
            raise Refused("too_fast", f"at most {table_limits.MESSAGES_PER_SECOND} messages a second")

    def _parse(self, text: str | None, kinds: TypeAdapter[Any]) -> Any:
        if text is None or len(text.encode()) > table_limits.MAX_MESSAGE_BYTES:
            raise Refused(
                "bad_message", f"a message is JSON text of at most {table_limits.MAX_MESSAGE_BYTES} bytes"
            )
        try:
            return kinds.validate_json(text)
        except ValidationError as error:
            raise Refused("bad_message", describe(error)) from None

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The client has gone.
            while (text := await self._outbox.get()) is not None:
                await self._socket.send_text(text)
            await self._socket.close(GOODBYE)
