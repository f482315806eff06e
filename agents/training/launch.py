"""Starts a run's worker processes (its ranks), or joins those that torchrun started."""

import gc
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from enum import Enum
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ddz_env import InputError

from ..system.processes import Child, ChildEnded, Pipe, kill_tree, with_news
from ..system.stopping import Stop, stop_on_signals, under_torchrun
from .job import Job, named_objects
from .progress import Progress, TrainingError
from .request import Request

Report = Callable[[Progress], None]
_NAMED_CAUSES = (InputError, OSError, TrainingError)  # their messages already say what is wrong


class _Word(Enum):
    """The messages between a worker and its supervisor, besides progress, errors and the worker count."""

    MAY_I_WRITE = 1
    GO = 2
    STOP = 3
    DONE = 4


def launch(
    request: Request, report: Report, on_accepted: Callable[[Job], None], in_process: bool = False
) -> tuple[Job, bool]:
    """Train. Return the job, and True if it used its whole budget or False if it was stopped and saved.

    A single worker runs in this process if `in_process` is set. Otherwise it gets a process of its own, which
    has a faster memory allocator.
    """
    if find_spec("torch") is None:  # only the workers import it
        raise ModuleNotFoundError("training needs PyTorch", name="torch")
    _refuse_idle_hardware_options(request)
    with stop_on_signals() as stop:
        if under_torchrun():
            from .ranks import on_first_rank

            with _process_group():
                job = on_first_rank(lambda: replace(request.job(), objects={}))
                # Python objects are not sent between workers, so each takes them from its own request.
                job = replace(job, objects=named_objects(request.overrides)[1])
                on_accepted(job)
                _train(job, int(os.environ["LOCAL_RANK"]), report, stop.is_requested, stop.begin_writing)
            return job, not stop.requested
        job = request.job()
        on_accepted(job)
        if in_process and _has_one_rank(job):
            _train(job, 0, report, stop.is_requested, stop.begin_writing)
        else:
            _supervise(replace(job, objects={}), report, stop)
        return job, not stop.requested


def _refuse_idle_hardware_options(request: Request) -> None:
    ranks, per_gpu = (request.overrides.get(key) for key in ("ranks", "ranks_per_gpu"))
    if under_torchrun() and (per_gpu or ranks not in (None, 0, int(os.environ["WORLD_SIZE"]))):
        raise request.without_effect("ranks_per_gpu" if per_gpu else "ranks", "torchrun starts the ranks")
    if per_gpu:
        from .hardware import device_type

        if device_type(request.job().config) != "cuda":
            raise request.without_effect("ranks_per_gpu", "the run has no CUDA device")


def _has_one_rank(job: Job) -> bool:
    from .hardware import count_ranks

    names = job.in_memory()
    if names and job.config.ranks > 1:
        raise InputError(
            f"several ranks need to import {', '.join(names)}: use a top-level class or function of a "
            "file, and an opponent by its spec, or train with ranks=1"
        )
    return bool(names) or count_ranks(job.config) == 1


def _supervise(job: Job, report: Report, stop: Stop) -> None:
    with ExitStack() as stack:
        meeting_point = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        running: list[Child] = []

        def start_rank(rank: int, ranks: int) -> None:
            running.append(Child(_rank_process, job, rank, ranks, meeting_point))
            stack.callback(running[-1].kill)

        # Only torch can count GPUs. Worker 0 counts them, so that this process need not import torch.
        start_rank(0, 0)
        first, told_to_stop = running[0], False
        while running:
            if stop.requested and stop.writing and not told_to_stop:
                first.send(_Word.STOP)
                told_to_stop = True
            for child in with_news(running):
                match message := _receive(child):
                    case Exception():
                        raise _first_cause(message, [other for other in running if other is not child])
                    case Progress():
                        report(message)
                    case _Word.MAY_I_WRITE:
                        stop.begin_writing()
                        child.send(_Word.GO)
                    case _Word.DONE:
                        running.remove(child)
                    case int():
                        for rank in range(1, message):
                            start_rank(rank, message)


def _receive(child: Child) -> Any:
    try:
        return child.receive()
    except ChildEnded as cause:
        return TrainingError(f"a training process {cause}")


def _first_cause(error: Exception, others: list[Child]) -> Exception:
    """When one worker fails, the rest report a broken connection. Prefer the real reason."""
    for child in others:
        while not isinstance(error, _NAMED_CAUSES) and with_news([child], 1):
            message = _receive(child)
            error = message if isinstance(message, _NAMED_CAUSES) else error
            if not isinstance(message, Progress):
                break
    return error


def _rank_process(pipe: Pipe, job: Job, rank: int, ranks: int, meeting_point: Path) -> None:
    # Hide errors in other threads: TensorBoard raises its writer's errors again in the main thread.
    threading.excepthook = lambda _: None

    def ask_to_write() -> None:
        if rank == 0:
            pipe.send(_Word.MAY_I_WRITE)
            pipe.recv()

    try:
        gc.disable()  # PyTorch's import makes many objects and no garbage
        from .hardware import count_ranks

        gc.freeze()
        gc.enable()
        if rank == 0:
            pipe.send(ranks := count_ranks(job.config))
        with ExitStack() as stack:
            if ranks > 1:
                from .compiling import compile_share

                compile_share(rank, ranks)  # joining the process group waits until every worker has compiled
                stack.enter_context(_local_group(meeting_point, rank, ranks))
            _train(job, rank, pipe.send, pipe.poll, ask_to_write)
        pipe.send(_Word.DONE)
    except Exception as error:
        pipe.send(error if isinstance(error, _NAMED_CAUSES) else _failure(rank, error))
        # The process group is still open, and its threads can abort a normal exit with a C++ message.
        kill_tree(os.getpid())


def _failure(rank: int, error: Exception) -> RuntimeError:
    """An error with a one-line message for the command line, and the whole traceback as a note."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    cause = [str(error).strip().partition("\n")[0], *getattr(error, "__notes__", [])]
    failure = RuntimeError(
        f"worker {rank} failed at {Path(own[-1].filename).name}, line {own[-1].lineno}: "
        f"{type(error).__name__}: {' '.join(cause)}"
    )
    failure.add_note("".join(traceback.format_exception(error)))
    return failure


@contextmanager
def _local_group(meeting_point: Path, rank: int, ranks: int) -> Iterator[None]:
    import torch.distributed as dist

    from ..learning.summing import sums_in

    if loopback := {"linux": "lo", "darwin": "lo0"}.get(sys.platform):  # else gloo listens on the network
        os.environ.setdefault("GLOO_SOCKET_IFNAME", loopback)
    store = dist.FileStore(str(meeting_point / "ranks"), ranks)
    with _process_group(store=store, rank=rank, world_size=ranks), sums_in(meeting_point):
        yield


@contextmanager
def _process_group(**options: Any) -> Iterator[None]:
    import torch.distributed as dist

    dist.init_process_group("gloo", **options)  # gloo carries CUDA tensors too, and these gradients are small
    yield
    dist.destroy_process_group()


def _train(
    job: Job,
    local_rank: int,
    report: Report,
    stop_requested: Callable[[], bool],
    before_writing: Callable[[], None],
) -> None:
    from .hardware import choose_device, torch_for_training
    from .trainer import Trainer

    device = choose_device(job.config, local_rank)
    with torch_for_training(device, repeatable=job.config.steps > 0):
        Trainer(job, device, report).run(stop_requested, before_writing)
