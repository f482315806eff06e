"""The one place where this project compiles functions.

Numba's cache notices edits to a function's own file only. After editing a compiled function that
another file calls, delete the `*.nbi` files; `make` does so.
"""

from collections.abc import Callable
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def jit(function: Function) -> Function:
    """Compile on first call and keep the machine code on disk."""
    # Inlining lets the compiler drop the reference counting of arrays that helpers pass around.
    return _compile(function, forceinline=True)


def jit_floats(function: Function) -> Function:
    """As `jit`, free to reorder sums so that they vectorise."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def _compile(function: Function, **options: object) -> Function:
    try:
        return numba.njit(cache=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        return numba.njit(error_model="numpy", **options)(function)
