"""Where deals are played: in this process, or in workers, which can report an agent that hangs or dies."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from ddz_env import InputError, Rules

from ..protocol import Agent
from ..specs.loading import load, warm_ups_for
from ..system.compiling import compile_ahead
from ..system.processes import CONTEXT, Child, ChildEnded, Pipe, with_news
from .player import NOBODY, AgentError
from .tasks import LOADING, Contender, Outcome, Task, run_task

WORKER_BYTES = 500 << 20
MAX_WORKERS = 1024
TIMEOUT = 60  # seconds for an answer, by default
LOAD_SECONDS = 300  # the first load of a policy compiles its features
# Results are yielded in order. This limits the tasks per worker that have started but are not yet yielded.
LOOK_AHEAD = 4

Results = Iterator[tuple[Task, Outcome | AgentError]]


class ThisProcess:
    """Runs tasks as `Workers` does, but nothing watches here for an agent that hangs."""

    def __init__(self, agent_for: Callable[[Contender], Agent]) -> None:
        self._agent_for = agent_for

    def run(self, tasks: Iterator[Task], wanted: Callable[[Task], bool]) -> Results:
        for task in filter(wanted, tasks):
            try:
                yield task, run_task(task, self._agent_for, lambda side, deal: None)
            except AgentError as error:
                yield task, error

    def close(self) -> None:
        pass


class Workers:
    """A pool of worker processes. Each starts when there is a task for it, and keeps its agents loaded."""

    def __init__(self, count: int, timeout: float) -> None:
        self._count, self._timeout = count, timeout
        self._pool: list[_Worker] = []
        self._compile_once = cache(_compile_for)

    def run(self, tasks: Iterator[Task], wanted: Callable[[Task], bool]) -> Results:
        """Yield each task's result in the order given. Tasks that are no longer `wanted` are dropped."""
        queue: list[_Ticket] = []
        while True:
            for worker in self._pool:
                if worker.ticket and not wanted(worker.ticket.task):
                    worker.kill()
            self._pool = [worker for worker in self._pool if worker.alive]
            queue = [ticket for ticket in queue if wanted(ticket.task)]
            while len(queue) < LOOK_AHEAD * self._count and len(self._busy()) < self._count:
                if (task := next(filter(wanted, tasks), None)) is None:
                    break
                self._compile_once(task.agents, task.deals.rules)
                if len(self._busy()) == len(self._pool):
                    self._pool.append(_Worker())
                queue.append(next(worker for worker in self._pool if not worker.ticket).start(task))
            if not queue:
                return
            if (result := queue[0].result) is not None:
                yield queue.pop(0).task, result
                continue
            heard = with_news([worker.child for worker in self._busy()])
            for worker in self._busy():
                worker.poll(worker.child in heard, self._timeout)

    def close(self) -> None:
        for worker in self._pool:
            worker.kill()

    def _busy(self) -> list["_Worker"]:
        return [worker for worker in self._pool if worker.ticket]


Runner = ThisProcess | Workers


def _compile_for(agents: tuple[Contender, ...], rules: Rules) -> None:
    """Compile the agents' code before the workers start, or each of them would compile it all."""
    compile_ahead(warm_up for agent in agents for warm_up in warm_ups_for(agent.spec, [rules]))


@dataclass
class _Ticket:
    task: Task
    result: Outcome | AgentError | None = None


class _Worker:
    def __init__(self) -> None:
        # The worker's latest heartbeat: which entrant is thinking, in which deal, and a count of heartbeats.
        self._pulse = CONTEXT.RawArray("q", [NOBODY, 0, 0])
        self.child = Child(_work, shared=[self._pulse])
        self.ticket: _Ticket | None = None
        self.alive = True
        self._last_change = 0, time.monotonic()

    def start(self, task: Task) -> _Ticket:
        self.ticket = _Ticket(task)
        self.child.send(task)
        return self.ticket

    def poll(self, has_news: bool, timeout: float) -> None:
        assert self.ticket is not None
        side, deal, changes = self._pulse
        if changes != self._last_change[0]:
            self._last_change = changes, time.monotonic()
        limit = LOAD_SECONDS if deal == LOADING else timeout
        if has_news:
            try:
                result = self.child.receive()
            except ChildEnded as cause:
                if self._pulse[0] == NOBODY:
                    raise ChildProcessError(f"while no agent was deciding, a worker {cause}") from None
                result = self._blame(self._pulse[0], self._pulse[1], "ended its process")
        elif side != NOBODY and time.monotonic() - self._last_change[1] > limit:
            result = self._blame(side, deal, f"gave no answer within {limit:g} s")
        else:
            return
        if isinstance(result, InputError):
            raise result
        self.ticket.result, self.ticket = result, None

    def _blame(self, side: int, deal: int, cause: str) -> AgentError:
        assert self.ticket is not None
        task = self.ticket.task
        self.kill()
        if deal == LOADING:
            raise InputError(f"{task.agents[side].name} {cause} while loading")
        return AgentError(task.agents[side].name, task.deals.describe(deal), cause)

    def kill(self) -> None:
        if self.alive:
            self.child.kill()
        self.alive = False


def _work(pipe: Pipe, pulse: Any) -> None:
    shared, load_once = memoryview(pulse).cast("B").cast("q"), cache(load)

    def heartbeat(side: int, deal: int) -> None:
        shared[0], shared[1] = side, deal
        shared[2] += 1

    while True:
        task = pipe.recv()
        try:
            pipe.send(
                run_task(task, lambda each: load_once(each.spec, trust_code=each.trust_code), heartbeat)
            )
        except (AgentError, InputError) as error:
            pipe.send(error)
