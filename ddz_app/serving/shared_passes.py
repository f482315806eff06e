"""Views that arrive together share one forward pass, which saves a busy server time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from ddz_env import Rules, View

Answer = TypeVar("Answer")


class SharedPasses(Generic[Answer]):
    def __init__(self, answer_all: Callable[[list[View]], Awaitable[Sequence[Answer]]]) -> None:
        """`answer_all` gets a batch of views of one rule set. Its errors reach every caller in the batch."""
        self._answer_all = answer_all
        self._waiting: dict[Rules, dict[asyncio.Future[Answer], View]] = {}
        self._task: asyncio.Task[None] | None = None

    def answer(self, view: View) -> asyncio.Future[Answer]:
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(view.rules, {})[future] = view
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._answer_waiting())
        return future

    async def _answer_waiting(self) -> None:
        while self._waiting:
            batch = self._waiting.pop(next(iter(self._waiting)))
            try:
                for future, answer in zip(batch, await self._answer_all(list(batch.values())), strict=True):
                    if not future.done():
                        future.set_result(answer)
            except Exception as error:  # A custom network may raise anything.
                for future in batch:
                    if not future.done():
                        future.set_exception(error)
