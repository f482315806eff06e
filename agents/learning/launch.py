"""Starting the ranks of a run, or joining those that torchrun started."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ddz_env import InputError

from ..processes import Child, Pipe
from .job import Job, Progress, Request, TrainingError

if TYPE_CHECKING:
    from .trainer import Trainer

Report = Callable[[Progress], None]


class _Word(Enum):
    """What a rank and its supervisor say, besides progress, errors and the number of ranks."""

    MAY_I_WRITE = 1
    GO = 2
    STOP = 3
    DONE = 4


class _Stop:
    """Until the run writes its first file, a signal ends it. Then a signal asks for a last checkpoint."""

    def __init__(self) -> None:
        self.requested = self.writing = False

    def on_signal(self, number: int, frame: object) -> None:
        impatient = self.requested and number == signal.SIGINT and not under_torchrun()
        self.requested = True
        if impatient or not self.writing:
            raise KeyboardInterrupt

    def begin_writing(self) -> None:
        if self.requested:  # the compiler swallows an interrupt that lands in one of its callbacks
            raise KeyboardInterrupt
        self.writing = True


def under_torchrun() -> bool:
    return "LOCAL_RANK" in os.environ and "WORLD_SIZE" in os.environ


def launch(request: Request, report: Report, on_accepted: Callable[[], None]) -> tuple[Job, bool]:
    """Train, and return the job and whether it used its budget or else was stopped and saved."""
    with _stop_on_signals() as stop:
        if under_torchrun():
            from .ranks import on_first_rank

            with _process_group():
                job = on_first_rank(request.job)
                on_accepted()
                _trainer(job, int(os.environ["LOCAL_RANK"]), report).run(
                    lambda: stop.requested, stop.begin_writing
                )
        else:
            job = request.job()
            on_accepted()
            _supervise(job, report, stop)
        return job, not stop.requested


@contextmanager
def _stop_on_signals() -> Iterator[_Stop]:
    stop = _Stop()
    before = {number: signal.signal(number, stop.on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _supervise(job: Job, report: Report, stop: _Stop) -> None:
    with ExitStack() as stack:
        meeting_point = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "ranks"))
        running: list[Child] = []

        def start_rank(rank: int, ranks: int) -> None:
            running.append(Child(_rank_process, job, rank, ranks, meeting_point))
            stack.callback(running[-1].kill)

        # Only torch can count GPUs. Rank 0 does, which spares this process the memory of importing it.
        start_rank(0, 0)
        first, told_to_stop = running[0], False
        while running:
            if stop.requested and stop.writing and not told_to_stop:
                with suppress(OSError):  # it may just have finished
                    first.pipe.send(_Word.STOP)
                told_to_stop = True
            ready = wait([child.pipe for child in running], timeout=0.1)
            for child in [child for child in running if child.pipe in ready]:
                match message := _receive(child):
                    case Exception():
                        raise _first_cause(message, [other for other in running if other is not child])
                    case Progress():
                        report(message)
                    case _Word.MAY_I_WRITE:
                        stop.begin_writing()
                        child.pipe.send(_Word.GO)
                    case _Word.DONE:
                        running.remove(child)
                    case int():
                        for rank in range(1, message):
                            start_rank(rank, message)


def _receive(child: Child) -> Any:
    try:
        return child.pipe.recv()
    except (EOFError, OSError):
        return TrainingError(f"a training process {child.cause_of_death()}")


def _first_cause(error: Exception, others: list[Child]) -> Exception:
    """When one rank fails, the rest report a broken connection. Prefer the real reason."""
    for child in others:
        while not isinstance(error, InputError | OSError | TrainingError) and child.pipe.poll(1):
            message = _receive(child)
            error = message if isinstance(message, InputError | OSError | TrainingError) else error
            if not isinstance(message, Progress):
                break
    return error


def _rank_process(pipe: Pipe, job: Job, rank: int, ranks: int, meeting_point: str) -> None:
    threading.excepthook = lambda _: None  # TensorBoard's thread raises its errors here again

    def ask_to_write() -> None:
        if rank == 0:
            pipe.send(_Word.MAY_I_WRITE)
            pipe.recv()

    try:
        if rank == 0:
            from .hardware import count_ranks

            pipe.send(ranks := count_ranks(job.config))
        with ExitStack() as stack:
            if ranks > 1:
                stack.enter_context(_local_group(meeting_point, rank, ranks))
            _trainer(job, rank, pipe.send).run(pipe.poll, ask_to_write)
        pipe.send(_Word.DONE)
    except (InputError, OSError, TrainingError) as error:
        pipe.send(error)
    except Exception as error:  # out of memory, a lost peer or a fault
        cause = str(error).strip().partition("\n")[0]
        pipe.send(RuntimeError(f"rank {rank} failed: {type(error).__name__}: {cause}"))


@contextmanager
def _local_group(meeting_point: str, rank: int, ranks: int) -> Iterator[None]:
    import torch.distributed as dist

    if loopback := {"linux": "lo", "darwin": "lo0"}.get(sys.platform):  # else gloo listens on the network
        os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback)
    with _process_group(store=dist.FileStore(meeting_point, ranks), rank=rank, world_size=ranks):
        yield


@contextmanager
def _process_group(**options: Any) -> Iterator[None]:
    import torch.distributed as dist

    dist.init_process_group("gloo", **options)  # gloo carries CUDA tensors too, and these gradients are small
    yield
    dist.destroy_process_group()


def _trainer(job: Job, local_rank: int, report: Report) -> "Trainer":
    import torch

    from .trainer import Trainer

    torch.set_num_threads(1)
    # The momentum of an idle unit decays to denormal numbers, which Intel CPUs multiply very slowly.
    torch.set_flush_denormal(True)
    return Trainer(job, local_rank, report)
