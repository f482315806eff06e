"""Runs slow calls in worker processes. In a thread they would hold the GIL, and every client would wait."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from ddz_agents.system.machine import processes_that_fit
from ddz_agents.system.processes import Child, ChildEnded, Pipe
from ddz_env import InputError

Answer = TypeVar("Answer")
Call = tuple[Callable[..., Any], tuple[Any, ...]]
MAX_CALLS = 64
ABANDONED_SECONDS = 2.0  # A cancelled call may run this long, since restarting its worker is slower.
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 0) if sys.platform == "win32" else 10


class QueueFull(Exception):
    pass


class WorkFailed(RuntimeError):
    pass


class _WorkerEnded(WorkFailed):
    pass


def searching_workers() -> int:
    """One worker for each core but one, if memory allows. Each needs about as much memory as the server."""
    return max(1, processes_that_fit(psutil.Process().memory_info().rss) - 1)


class SlowQueue:
    """Runs calls in order, at a low priority. Workers start when needed, and end with the event loop.

    A worker calls `prepare` before it takes any work.
    """

    def __init__(self, workers: int, prepare: Callable[[], object], max_calls: int = MAX_CALLS) -> None:
        self._max_workers, self._prepare, self._max_calls = workers, prepare, max_calls
        self._workers: set[asyncio.Task[None]] = set()
        self._threads = ThreadPoolExecutor(workers)  # These threads wait on the workers' pipes.
        self._waiting: dict[asyncio.Future[Any], Call] = {}
        self._arrival = asyncio.Event()
        self.calls = 0
        """The number of calls that are waiting or running."""

    async def run(self, function: Callable[..., Answer], *args: Any) -> Answer:
        """Raises the call's `InputError`, or `WorkFailed` for other failures. Cancelling drops the call."""
        if self.calls >= self._max_calls:
            raise QueueFull(f"{self.calls} slow requests are waiting")
        self.calls += 1
        try:
            with suppress(_WorkerEnded):  # The worker may have died before this call, so try twice.
                return await self._in_turn((function, args))
            return await self._in_turn((function, args))
        finally:
            self.calls -= 1

    def start(self) -> None:
        """Start a worker if there is none, or if there are more calls than workers."""
        if len(self._workers) < min(max(self.calls, 1), self._max_workers):
            self._workers.add(asyncio.create_task(self._keep_worker()))

    async def _in_turn(self, call: Call) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self._waiting[answer] = call
        self._arrival.set()
        self.start()
        try:
            outcome = await answer
        finally:
            self._waiting.pop(answer, None)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _keep_worker(self) -> None:
        loop, child, answer = asyncio.get_running_loop(), None, None
        try:
            child = Child(_work, self._prepare)
            await loop.run_in_executor(self._threads, child.receive)
            while True:
                while not self._waiting:
                    self._arrival.clear()
                    await self._arrival.wait()
                call = self._waiting.pop(answer := next(iter(self._waiting)))
                if answer.done():
                    continue
                reply = loop.run_in_executor(self._threads, _exchange, child, call)
                try:
                    await asyncio.wait([reply, answer], return_when=asyncio.FIRST_COMPLETED)
                    async with asyncio.timeout(ABANDONED_SECONDS):
                        _settle(answer, await reply)
                finally:
                    reply.cancel()
        except Exception as error:
            cause = error if isinstance(error, ChildEnded) else f"failed ({error!r})"
            # A worker that cannot start fails one waiting call. Otherwise it would be restarted for ever.
            _settle(answer or next(iter(self._waiting), None), _WorkerEnded(f"its process {cause}"))
        finally:
            if child:
                child.kill()
        self._workers.discard(asyncio.current_task())
        if answer or self._waiting:
            self.start()


def _settle(answer: asyncio.Future[Any] | None, outcome: Any) -> None:
    if answer and not answer.done():
        answer.set_result(outcome)


def _exchange(child: Child, call: Call) -> Any:
    child.send(call)
    return child.receive()


def _work(pipe: Pipe, prepare: Callable[[], object]) -> None:
    with suppress(psutil.Error):  # The parent's priority may already be lower.
        psutil.Process().nice(_LOW_PRIORITY)
    with suppress(Exception):  # If this fails, a later call meets the same error and reports it.
        prepare()
    pipe.send("ready")
    while True:
        function, args = pipe.recv()
        try:
            outcome = function(*args)
        except InputError as error:
            outcome = error
        except Exception as error:
            outcome = WorkFailed(f"{type(error).__name__}: {error}")
        pipe.send(outcome)
