"""Starting the ranks of a run, or joining those that torchrun started."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from ddz_env import InputError

from ..processes import Child, usable_cores
from .job import Job, Progress, TrainingError

Report = Callable[[Progress], None]


def under_torchrun() -> bool:
    return "LOCAL_RANK" in os.environ and "WORLD_SIZE" in os.environ


def train(job: Job, report: Report) -> bool:
    """Run to the end of the budget and return True, or save after a Ctrl-C and return False."""
    with _stop_requests() as stop:
        if under_torchrun():
            _run_rank(job, int(os.environ["LOCAL_RANK"]), report, stop.is_set, {})
        else:
            _supervise(job, report, stop)
        return not stop.is_set()


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """The first signal asks for a last checkpoint; a second Ctrl-C does not wait for it."""
    stop = threading.Event()

    def on_signal(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT and not under_torchrun():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _supervise(job: Job, report: Report, stop: threading.Event) -> None:
    with ExitStack() as stack:
        meeting_point = str(Path(stack.enter_context(tempfile.TemporaryDirectory()), "ranks"))
        children: list[Child] = []

        def start_rank() -> None:
            children.append(Child(_rank_process, job, len(children), meeting_point))
            stack.callback(children[-1].kill)

        # Only torch can count GPUs. Rank 0 does, which spares this process the memory of importing it.
        start_rank()
        running, told_to_stop = {children[0].pipe}, False
        while running:
            if stop.is_set() and not told_to_stop:
                with suppress(OSError):  # it may just have finished
                    children[0].pipe.send("stop")
                told_to_stop = True
            for pipe in wait(list(running), timeout=0.1):
                assert isinstance(pipe, Connection)
                message = _receive(pipe)
                if isinstance(message, Exception):
                    raise _first_cause(message, running - {pipe})
                if isinstance(message, Progress):
                    report(message)
                elif message is None:
                    running.remove(pipe)
                elif pipe is children[0].pipe:
                    for _ in range(message - 1):
                        start_rank()
                        running.add(children[-1].pipe)


def _receive(pipe: Connection) -> Any:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        return TrainingError("a training process died, perhaps out of memory; --resume carries on")


def _first_cause(error: Exception, others: set[Any]) -> Exception:
    """When one rank fails, the rest report a broken connection. Prefer the real reason."""
    for pipe in others:
        while not isinstance(error, InputError | OSError | TrainingError) and pipe.poll(1):
            message = _receive(pipe)
            error = message if isinstance(message, Exception) else error
            if not isinstance(message, Progress):
                break
    return error


def _rank_process(pipe: Connection, job: Job, rank: int, meeting_point: str) -> None:
    threading.excepthook = lambda _: None  # TensorBoard's thread raises its errors here again
    try:
        ranks = _count_ranks(job)
        pipe.send(ranks)
        group = _local_group(meeting_point, rank, ranks) if ranks > 1 else None
        _run_rank(job, rank, pipe.send, pipe.poll, group)
        pipe.send(None)
    except (InputError, OSError, TrainingError) as error:
        pipe.send(error)
    except (RuntimeError, MemoryError) as error:  # out of memory, or a lost peer
        pipe.send(RuntimeError(f"rank {rank} failed: {str(error).strip().splitlines()[0]}"))


def _local_group(meeting_point: str, rank: int, ranks: int) -> dict[str, Any]:
    import torch.distributed as dist

    if loopback := {"linux": "lo", "darwin": "lo0"}.get(sys.platform):  # else gloo listens on the network
        os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback)
    return {"store": dist.FileStore(meeting_point, ranks), "rank": rank, "world_size": ranks}


def _count_ranks(job: Job) -> int:
    import torch

    from .hardware import device_type

    return job.config.ranks or {"cuda": torch.cuda.device_count(), "mps": 1}.get(
        device_type(job.config), usable_cores()
    )


def _run_rank(
    job: Job,
    local_rank: int,
    report: Report,
    stop_requested: Callable[[], bool],
    group: dict[str, Any] | None,
) -> None:
    import torch
    import torch.distributed as dist

    from .trainer import Trainer

    torch.set_num_threads(1)
    # The momentum of an idle unit decays to denormal numbers, which Intel CPUs multiply very slowly.
    torch.set_flush_denormal(True)
    if group is not None:
        dist.init_process_group(
            "gloo", **group
        )  # gloo carries CUDA tensors too, and these gradients are small
    Trainer(job, local_rank, report).run(stop_requested)
    if group is not None:
        dist.destroy_process_group()
