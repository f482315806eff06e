"""Runs one action at a set time, on the event loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable


class Alarm:
    def __init__(self) -> None:
        self._plan: object = None
        self._task: asyncio.Task[None] | None = None

    def set(self, action: Callable[[], Awaitable[None]], due: float, occasion: object = None) -> None:
        """Replace the pending action, unless the arguments are the same as last time.

        A repeated call therefore does not interrupt a robot that is choosing its move.
        """

        async def wait_and_act() -> None:
            await asyncio.sleep(due - time.monotonic())
            await action()

        if self._plan != (action, due, occasion):
            self.stop()
            self._task, self._plan = asyncio.create_task(wait_and_act()), (action, due, occasion)

    def stop(self) -> None:
        if self._task:  # An action may stop its own alarm, since it awaits nothing afterwards.
            self._task.cancel()
        self._task = self._plan = None
