"""Runs agents for the web table, so that an agent that fails or hangs never holds up a game.

A brain wraps one agent that the server offers. The robots at all tables that use that agent share its brain.
"""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from ddz_agents.heuristic import Heuristic
from ddz_agents.protocol import Agent, act_in_batches, checked_move, leave_seat, take_seat
from ddz_env import IllegalMoveError, Move, View

from ..serving.shared_passes import SharedPasses
from . import table_limits

log = logging.getLogger("ddz.table")
Answer = TypeVar("Answer")
CALLS_AT_ONCE = 4
CLOSING_SECONDS = 1  # how long a server that stops waits for its robots


class Brain:
    """Wraps an agent. Each call gets its own thread, so a call that hangs blocks neither play nor exit."""

    def __init__(self, name: str, agent: Agent, think_seconds: float) -> None:
        self.name, self.agent, self.think_seconds = name, agent, think_seconds
        self._turns = asyncio.Semaphore(CALLS_AT_ONCE)
        self._unanswered: set[Future[Any]] = set()
        self._closing: set[asyncio.Task[None]] = set()
        self._passes = SharedPasses(lambda views: self.think(partial(self._act_batch, views)))

    @property
    def batches(self) -> bool:
        return hasattr(self.agent, "act_batch") and not hasattr(self.agent, "new_seat")

    async def act_with_others(self, view: View) -> Move | str:
        return await self._passes.answer(view)

    def _act_batch(self, views: list[View]) -> list[Any]:
        return [move for _, move in zip(views, act_in_batches(self.agent, self.name, views), strict=True)]

    async def think(self, question: Callable[[], Answer]) -> Answer:
        if len(self._unanswered) >= table_limits.MAX_STALLED_CALLS:
            raise RuntimeError(f"{len(self._unanswered)} of its calls have not returned")
        return await self._in_time(self._in_turn(question))

    def close_seat(self, instance: Agent) -> None:
        """Close a seat's agent without waiting in the queue, since closing may free a stalled call."""

        async def close() -> None:
            try:
                await self._in_time(self._in_thread(lambda: leave_seat(self.agent, instance)))
            except RuntimeError as error:
                log.warning("%s failed to close (%s)", self.name, error)

        task = asyncio.create_task(close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def finish_closing(self) -> None:
        if self._closing:
            await asyncio.wait(self._closing, timeout=CLOSING_SECONDS)

    async def _in_time(self, answer: Awaitable[Answer]) -> Answer:
        try:
            return await asyncio.wait_for(answer, self.think_seconds)
        except TimeoutError:
            raise RuntimeError(f"no answer within {self.think_seconds:g} s") from None

    async def _in_turn(self, question: Callable[[], Answer]) -> Answer:
        async with self._turns:
            return await self._in_thread(question)

    def _in_thread(self, question: Callable[[], Answer]) -> asyncio.Future[Answer]:
        future: Future[Answer] = Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(question())
                except (Exception, SystemExit) as error:
                    future.set_exception(RuntimeError(f"{type(error).__name__}: {error}"))

        threading.Thread(target=work, daemon=True).start()
        self._unanswered.add(future)
        future.add_done_callback(self._unanswered.discard)
        return asyncio.wrap_future(future)


class ShippedBrain(Brain):
    """Calls a shipped policy directly: it never hangs, and answers faster than a thread can start."""

    async def think(self, question: Callable[[], Answer]) -> Answer:
        try:
            return question()
        except Exception as error:
            raise RuntimeError(f"{type(error).__name__}: {error}") from None


class SeatedBrain:
    """A brain at one seat for one game."""

    def __init__(self, brain: Brain, on_failure: Callable[[], None]) -> None:
        self.brain, self._on_failure = brain, on_failure
        self._instance: Agent | None = None

    async def choose(self, view: View) -> Move:
        if len(legal := view.legal_moves()) == 1 and not hasattr(self.brain.agent, "new_seat"):
            return legal[0]
        try:
            if self.brain.batches:
                return checked_move(view, await self.brain.act_with_others(view))
            return checked_move(view, await self.brain.think(lambda: self._act(view)))
        except (RuntimeError, IllegalMoveError) as error:
            log.warning("%s failed (%s); the heuristic makes this move", self.brain.name, error)
            self._on_failure()
            self.leave()
            return Heuristic().act(view)

    def _act(self, view: View) -> Move | str:
        if self._instance is None:
            self._instance = take_seat(self.brain.agent)
        return self._instance.act(view)

    def leave(self) -> None:
        instance, self._instance = self._instance, None
        if instance is not None and instance is not self.brain.agent:
            self.brain.close_seat(instance)
