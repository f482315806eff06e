"""Child processes that use one thread each and never outlive their parent."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import Any

import psutil

from ddz_env.jit import notices

from .stopping import interrupts_held

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as Pipe
else:
    from multiprocessing.connection import Connection as Pipe

CONTEXT = multiprocessing.get_context("spawn")
WATCH_SECONDS = 0.1
_ENVIRONMENT = {
    # Spare threads spin and steal the other processes' cores.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Without these, glibc returns each large tensor's memory to the system, and the next tensor causes page
    # faults.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}
SAFE_PATH = "PYTHONSAFEPATH"  # without it, `python -c` and `python -m` import from the working folder first


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables inside the block, for the processes that are started there."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        _restore(before)


def _restore(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


class ChildEnded(Exception):
    """A child process has ended. The message is the cause, worded to follow "the process"."""


class Child:
    """Runs `target(pipe, *shared, *args)` in a new process. `send` and `receive` use the pipe's other end.

    `shared` is for shared memory, which cannot go through a pipe.
    """

    def __init__(self, target: Callable[..., None], *args: Any, shared: Sequence[Any] = ()) -> None:
        self._pipe, far_end = CONTEXT.Pipe()
        self._started = CONTEXT.RawValue("b", False)
        inherited = os.environ.get(SAFE_PATH), notices.shared_memory(CONTEXT)
        self.process = CONTEXT.Process(
            target=_run_child, args=(target, far_end, self._started, *inherited, *shared)
        )
        try:
            with environment(_ENVIRONMENT | {SAFE_PATH: "1"}), interrupts_held(), far_end:
                self.process.start()
            # Sending large arguments blocks until the child has finished its imports. So they are sent here,
            # where Ctrl-C works again.
            self.send(args)
        except BaseException:
            if self.process.pid is not None:
                self.kill()
            raise

    def send(self, message: Any) -> None:
        with suppress(OSError):  # if the child has ended, `receive` says why
            self._pipe.send(message)

    def receive(self) -> Any:
        """Wait for the child's next message, or raise `ChildEnded`."""
        with suppress(EOFError, OSError):
            while not with_news([self]):
                pass
            if self._pipe.poll():
                return self._pipe.recv()
        raise ChildEnded(self._cause_of_death())

    def _cause_of_death(self) -> str:
        self.process.join(5)
        status = self.process.exitcode
        if status is None:
            return "closed its pipe"
        if status < 0:
            name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
            return f"was killed by {name}" + (
                ", as happens when memory runs out" if name == "SIGKILL" else ""
            )
        if not self._started.value:
            return (
                "ended while it imported the main script. A script that starts processes must be a file, "
                'and make the call under `if __name__ == "__main__":`'
            )
        return f"ended with exit status {status}"

    def kill(self) -> None:
        """Kill the child, and every process that it started."""
        assert self.process.pid is not None
        kill_tree(self.process.pid)
        self.process.join()
        self._pipe.close()


def with_news(children: Sequence[Child], seconds: float = WATCH_SECONDS) -> list[Child]:
    """The children that have a message or have ended.

    The pipes alone cannot show an end, since a grandchild may keep a dead child's pipe open.
    """
    ready = wait([child._pipe for child in children], seconds)
    return [child for child in children if child._pipe in ready or not child.process.is_alive()]


def kill_tree(pid: int) -> None:
    """Kill a process and its descendants. The root goes last, since it may be this very process."""
    root, descendants = None, []
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        descendants = root.children(recursive=True)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    if sys.platform != "win32":  # kill the process group too, which holds the orphans if the root has died
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    if root is not None:
        with suppress(psutil.Error):
            root.kill()


def _run_child(
    target: Callable[..., None],
    pipe: Pipe,
    started: Any,
    safe_path: str | None,
    given_notices: Any,
    *shared: Any,
) -> None:
    started.value = True
    notices.share(given_notices)
    gc.freeze()  # the libraries are imported, and a collection need not walk through them
    # Restore the variable, so that a user's program started from here can import the files beside it.
    _restore({SAFE_PATH: safe_path})
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _gather_descendants()
    os.dup2(2, 1)  # what an agent prints must not end up in the parent's JSON
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        target(pipe, *shared, *pipe.recv())


def _gather_descendants() -> None:
    """Group this process's descendants, so that they can be killed even after this process has died."""
    if sys.platform == "win32":  # a Windows job object kills its processes when this process ends
        kernel, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = handle
        job, this_process = handle(kernel.CreateJobObjectW(None, None)), handle(-1)
        limits_class, limits = 9, (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, 64-bit
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, limits_class, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, this_process)
    else:
        os.setsid()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    kill_tree(os.getpid())
