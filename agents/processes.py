"""Child processes that use one thread each and never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

CONTEXT = multiprocessing.get_context("spawn")
_ENVIRONMENT = {
    # Spare threads spin and steal the other processes' cores.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand every large tensor back to the system and fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


def usable_cores() -> int:
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


class Child:
    """Runs `target(pipe, *args)` in a new process; `pipe` here is the other end."""

    def __init__(self, target: Callable[..., None], *args: Any) -> None:
        self.pipe, far_end = CONTEXT.Pipe()
        self.process = CONTEXT.Process(target=_run_child, args=(target, far_end, *args))
        before = dict(os.environ)
        os.environ.update(_ENVIRONMENT)
        # The child inherits this, so a Ctrl-C cannot catch it half imported.
        in_main_thread = threading.current_thread() is threading.main_thread()
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
        try:
            self.process.start()
        finally:
            os.environ.clear()
            os.environ.update(before)
            if in_main_thread:
                signal.signal(signal.SIGINT, handler)
        far_end.close()

    def kill(self) -> None:
        """End it, and whatever it started."""
        assert self.process.pid is not None
        kill_tree(self.process.pid)
        self.process.join()
        self.pipe.close()


def kill_tree(pid: int) -> None:
    """The root goes last, since it may be this very process."""
    root, descendants = None, []
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        descendants = root.children(recursive=True)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    if sys.platform != "win32":  # the group also holds the orphans of a leader that has died
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    if root is not None:
        with suppress(psutil.Error):
            root.kill()


def _run_child(target: Callable[..., None], pipe: Connection, *args: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    os.dup2(2, 1)  # what an agent prints must not end up in the parent's JSON
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        target(pipe, *args)


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    kill_tree(os.getpid())
