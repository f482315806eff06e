"""Agents at the table. They think in threads, and one that fails never holds up a game."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from ddz_agents.heuristic import Heuristic
from ddz_agents.protocol import Agent, leave_seat, take_seat
from ddz_env import Move, View, move_table

log = logging.getLogger("ddz.table")
Answer = TypeVar("Answer")
THREADS = 4


class Brain:
    """Each has its own pool, so one that stalls starves no other. Its threads do not delay exit."""

    def __init__(self, name: str, agent: Agent, think_seconds: float) -> None:
        self.name, self.agent, self.think_seconds = name, agent, think_seconds
        self._pool = ThreadPool(THREADS)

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
            return await self.brain.think(lambda: self._legal_move(view))
        except RuntimeError as error:
            log.warning("%s failed (%s); the heuristic makes this move", self.brain.name, error)
            self.leave()
            return Heuristic().act(view)

    def _legal_move(self, view: View) -> Move:
        if self._instance is None:
            self._instance = take_seat(self.brain.agent)
        table = move_table(view.rules)
        move = table[table.id(self._instance.act(view))]
        if move not in view.legal_moves():
            raise ValueError(f"{move} is illegal")
        return move

    def leave(self) -> None:
        instance, self._instance = self._instance, None
        if instance is not None and instance is not self.brain.agent:
            # Not in the brain's pool: closing may be what frees its stalled threads.
            asyncio.get_running_loop().run_in_executor(None, leave_seat, self.brain.agent, instance)
