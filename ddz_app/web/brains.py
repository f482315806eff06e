"""Agents at the table. They think in threads, and one that fails never holds up a game."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

from ddz_agents.heuristic import Heuristic
from ddz_agents.protocol import Agent, checked_move, leave_seat, take_seat
from ddz_env import IllegalMoveError, Move, View

log = logging.getLogger("ddz.table")
Answer = TypeVar("Answer")
THREADS = 4


class Brain:
    """Each has its own pool, so one that stalls starves no other. Its threads do not delay exit."""

    def __init__(self, name: str, agent: Agent, think_seconds: float) -> None:
        self.name, self.agent, self.think_seconds = name, agent, think_seconds
        self._pool = ThreadPool(THREADS)
        self._waiting: list[tuple[View, asyncio.Future[Move | str]]] = []
        self._batcher: asyncio.Task[None] | None = None

    @property
    def batches(self) -> bool:
        return hasattr(self.agent, "act_batch") and not hasattr(self.agent, "new_seat")

    async def act_with_others(self, view: View) -> Move | str:
        """Views that arrive while it thinks share its next call, so a busy server does less for each."""
        answer: asyncio.Future[Move | str] = asyncio.get_running_loop().create_future()
        self._waiting.append((view, answer))
        if self._batcher is None or self._batcher.done():
            self._batcher = asyncio.create_task(self._answer_waiting())
        return await answer

    async def _answer_waiting(self) -> None:
        while self._waiting:
            rules = self._waiting[0][0].rules
            batch = [each for each in self._waiting if each[0].rules is rules]
            self._waiting = [each for each in self._waiting if each[0].rules is not rules]
            try:
                moves = await self.think(partial(self._act_batch, [view for view, _ in batch]))
            except RuntimeError as error:
                moves = [error] * len(batch)
            for (_, answer), move in zip(batch, moves, strict=True):
                if not answer.done():
                    answer.set_exception(move) if isinstance(move, Exception) else answer.set_result(move)

    def _act_batch(self, views: list[View]) -> list[Any]:
        agent: Any = self.agent
        return [move for _, move in zip(views, agent.act_batch(views), strict=True)]

    async def think(self, question: Callable[[], Answer]) -> Answer:
        future: Future[Answer] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(question())
                except (Exception, SystemExit) as error:
                    future.set_exception(RuntimeError(f"{type(error).__name__}: {error}"))

        self._pool.apply_async(work)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(future), self.think_seconds)
        except TimeoutError:
            raise RuntimeError(f"no answer within {self.think_seconds:g} s") from None

    def close(self) -> None:
        self._pool.close()


class SeatedBrain:
    """A brain at one seat for one game."""

    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self._instance: Agent | None = None

    async def choose(self, view: View) -> Move:
        try:
            if self.brain.batches:
                return checked_move(view, await self.brain.act_with_others(view))
            return checked_move(view, await self.brain.think(lambda: self._act(view)))
        except (RuntimeError, IllegalMoveError) as error:
            log.warning("%s failed (%s); the heuristic makes this move", self.brain.name, error)
            self.leave()
            return Heuristic().act(view)

    def _act(self, view: View) -> Move | str:
        if self._instance is None:
            self._instance = take_seat(self.brain.agent)
        return self._instance.act(view)

    def leave(self) -> None:
        instance, self._instance = self._instance, None
        if instance is not None and instance is not self.brain.agent:
            # Not in the brain's pool: closing may be what frees its stalled threads.
            asyncio.get_running_loop().run_in_executor(None, leave_seat, self.brain.agent, instance)
