"""Compiling on all cores. Child processes fill the cache, from which this process then loads the code."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

from ddz_env.jit import can_be_cached, needs_compiling, notices

from .machine import processes_that_fit
from .processes import Child, ChildEnded, Pipe, with_news

COMPILER_BYTES = 400 << 20
_is_a_command = False


class WarmUp(NamedTuple):
    """A small task that triggers the compilation of some functions."""

    run: Callable[[], object]
    function: Any = None
    """A function that the task compiles, if one is known. If Numba has cached it, the task is skipped."""


@contextmanager
def as_a_command() -> Iterator[None]:
    """Inside the block, compiling prints a notice and may start processes. A library call does neither."""
    global _is_a_command
    _is_a_command = True
    notices.announce_compiling(True)
    try:
        yield
    finally:
        _is_a_command = False
        notices.announce_compiling(False)


def still_to_compile(warm_ups: Iterable[WarmUp]) -> list[WarmUp]:
    """The warm-ups whose code is known to be missing from the cache, without repeats."""
    return [each for each in distinct(warm_ups) if each.function and needs_compiling(each.function)]


def distinct(warm_ups: Iterable[WarmUp]) -> list[WarmUp]:
    """Keep only the first warm-up for each compiled function."""
    found: dict[object, WarmUp] = {}
    for each in warm_ups:
        found.setdefault(each.function or each.run, each)
    return list(found.values())


def announce(warm_ups: Iterable[WarmUp]) -> None:
    """In a command, print the notice about compiling now, if any of these warm-ups will compile."""
    if still_to_compile(warm_ups):
        notices.tell_compiling()


def compile_ahead(warm_ups: Iterable[WarmUp], is_stopping: Callable[[], bool] = lambda: False) -> None:
    """In a command, compile what the cache lacks. Anything still missing is compiled on first use."""
    if _is_a_command and (missing := still_to_compile(warm_ups)):
        notices.tell_compiling()
        with suppress(ChildEnded):
            run_on_all_cores([each for each in missing if can_be_cached(each.function)], is_stopping)


def run_on_all_cores(warm_ups: list[WarmUp], is_stopping: Callable[[], bool] = lambda: False) -> None:
    """Run the warm-ups in child processes. Each free process takes the next one, so put the longest first."""
    waiting, busy = warm_ups[::-1], []
    with ExitStack() as stack:
        for _ in range(min(len(waiting), processes_that_fit(COMPILER_BYTES))):
            busy.append(child := Child(_work))
            stack.callback(child.kill)
            child.send(waiting.pop().run)
        while busy and not is_stopping():
            for child in with_news(busy):
                child.receive()
                if waiting:
                    child.send(waiting.pop().run)
                else:
                    busy.remove(child)


def _work(pipe: Pipe) -> None:
    gc.set_threshold(50_000)  # the compiler keeps most of its objects, so frequent collections are wasted
    while True:
        pipe.recv()()
        pipe.send("done")
