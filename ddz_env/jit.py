"""The one way in which this project compiles a function."""

from collections.abc import Callable
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def jit(function: Function) -> Function:
    """Compile on first call and keep the machine code on disk.

    Numba notices edits to the function's own file only. After editing a compiled function that
    another file calls, delete the `*.nbi` files; `make` does so.
    """
    try:
        return numba.njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        return numba.njit(error_model="numpy")(function)
