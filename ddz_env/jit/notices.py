"""Notices about the compiler. Each is printed once, by the first process that has a reason to."""

import sys
from contextlib import suppress
from multiprocessing.context import BaseContext
from typing import Any

COMPILING = "Compiling for this machine. The result is kept, so later runs start sooner."
_COMPILING, _FAULT = range(2)
_is_due: Any = [False, True]  # by notice; only commands turn on the one about compiling


def announce_compiling(is_wanted: bool) -> None:
    """Choose whether the next compilation, here or in a child process, prints a line."""
    _is_due[_COMPILING] = is_wanted


def tell_compiling() -> None:
    _tell_once(_COMPILING, COMPILING)


def tell_fault(line: str) -> None:
    _tell_once(_FAULT, f"warning: {line}")


def _tell_once(notice: int, line: str) -> None:
    if _is_due[notice]:
        _is_due[notice] = False
        with suppress(OSError):  # nobody may be reading
            print(line, file=sys.stderr, flush=True)


def shared_memory(context: BaseContext) -> Any:
    """Which notices are still due, for a child process to pass to `share`."""
    if isinstance(_is_due, list):
        share(context.RawArray("b", _is_due))
    return _is_due


def share(memory: Any) -> None:
    global _is_due
    _is_due = memory
