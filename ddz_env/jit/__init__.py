"""The one place where this project compiles functions.

A function is compiled in one of two ways. When Python calls it, it becomes machine code that `cache.py`
keeps on disk. When compiled code calls it, `callees.py` makes it a part of its caller.
"""

from collections.abc import Callable
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar

import numba

from .cache import DiskCache
from .callees import register_callee

Function = TypeVar("Function", bound=Callable[..., object])


def jit(function: Function) -> Function:
    """Compile on first call and keep the machine code on disk."""
    # Inlining lets the compiler drop the reference counting of arrays that helpers pass around.
    return _compile(function, forceinline=True)


def jit_batch(function: Function) -> Function:
    """As `jit`, for a loop over many games. It releases the GIL."""
    return _compile(function, nogil=True)


def jit_apart(function: Function) -> Function:
    """As `jit`, without inlining, for a large function that is seldom called: its callers compile sooner."""
    return _compile(function)


def jit_floats(function: Function) -> Function:
    """As `jit`, but the compiler may reorder sums so that they vectorise."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def needs_compiling(function: Any) -> bool:
    """Whether Python's first call of this function is sure to wait for the compiler. This loads no code."""
    return not (numba.config.DISABLE_JIT or function.func.signatures or cache_folder(function))


def cache_folder(function: Any) -> Path | None:
    """The folder that has machine code for this function, if any has."""
    return function.func._cache.folder_with_code()


def can_be_cached(function: Any) -> bool:
    """Whether machine code for this function could be written to a folder of the cache."""
    return function.func._cache.can_be_written()


def _compile(function: Function, **options: object) -> Any:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**options)(function)
    dispatcher._cache = DiskCache(function)
    # Numba would compile a dispatcher anew for each constant argument, so compiled callers must not see it.
    entry = update_wrapper(partial(dispatcher), function)
    register_callee(entry, function, options)
    return entry
