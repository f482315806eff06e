"""Signals that stop the work: Ctrl-C, SIGTERM, and the SIGHUP of a terminal that was closed."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stop:
    """Handles stop signals.

    Until a run starts writing files, a signal raises `KeyboardInterrupt`. After that it only sets
    `requested`, so that the run can save a last checkpoint. A second Ctrl-C raises at once, except under
    torchrun.
    """

    def __init__(self) -> None:
        self.requested = self.writing = False

    def on_signal(self, number: int, frame: object) -> None:
        impatient = self.requested and number == signal.SIGINT and not under_torchrun()
        self.requested = True
        if impatient or not self.writing:
            raise KeyboardInterrupt

    def is_requested(self) -> bool:
        return self.requested

    def begin_writing(self) -> None:
        if self.requested:  # the compiler may have swallowed the interrupt
            raise KeyboardInterrupt
        self.writing = True


def under_torchrun() -> bool:
    return "LOCAL_RANK" in os.environ and "WORLD_SIZE" in os.environ


@contextmanager
def stop_on_signals() -> Iterator[Stop]:
    stop, hangup = Stop(), getattr(signal, "SIGHUP", None)
    # Under nohup, the work must outlive its terminal.
    numbers = [each for each in SIGNALS if each != hangup or signal.getsignal(each) != signal.SIG_IGN]
    with _handlers(dict.fromkeys(numbers, stop.on_signal)), interruptible():
        yield stop


@contextmanager
def interruptible() -> Iterator[Callable[[], None]]:
    """Make sure that an interrupt inside the block leaves it as `KeyboardInterrupt`.

    Numba turns an interrupt into a `SystemError`, or swallows it while compiling. So the block remembers the
    interrupt, and raises it again at its end, or sooner if the function that it yields is called.
    """
    handlers: dict[int, Any] = {each: signal.getsignal(each) for each in SIGNALS}
    was_interrupted = False

    def remember(number: int, frame: object) -> None:
        nonlocal was_interrupted
        try:
            handlers[number](number, frame)
        except KeyboardInterrupt:
            was_interrupted = True
            raise

    def raise_if_interrupted() -> None:
        if was_interrupted:
            raise KeyboardInterrupt from None

    with _handlers({each: remember for each in SIGNALS if callable(handlers[each])}):
        try:
            yield raise_if_interrupted
        except Exception:
            raise_if_interrupted()
            raise
        raise_if_interrupted()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Delay Ctrl-C, and the other signals that this process handles, until the end of the block.

    A child process that is started inside the block cannot be interrupted while it starts or imports.
    """
    held: list[int] = []
    numbers = [each for each in SIGNALS if each == signal.SIGINT or callable(signal.getsignal(each))]
    with _handlers(dict.fromkeys(numbers, lambda number, frame: held.append(number))), ExitStack() as stack:
        if sys.platform != "win32":  # a child inherits the mask
            resource_tracker.ensure_running()  # starting it later would clear the mask
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if held:
        signal.raise_signal(held[0])


@contextmanager
def _handlers(handlers: Mapping[int, Any]) -> Iterator[None]:
    """Install signal handlers for the block. Outside the main thread, which gets all signals, do nothing."""
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number, handler in handlers.items() if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
