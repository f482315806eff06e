"""Functions that compiled code calls.

Numba would compile such a callee once for each set of options among its callers, and each time optimise it
and make machine code that nobody runs. Here a callee is translated to LLVM code once, and is optimised only
as a part of its caller.
"""

from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable


class _LinkedOnly(JITCodeLibrary):
    """LLVM code that is only ever linked into a caller's."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def register_callee(entry: object, function: Callable[..., object], options: Mapping[str, object]) -> None:
    """Make compiled calls of `entry` run `function`."""

    @cache
    def translated(*types: Any) -> Any:
        flags = cpu_target.options.parse_as_flags(Flags(), {**options, "nopython": True})
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        library = _LinkedOnly(cpu_target.target_context.codegen(), function.__qualname__)
        return compile_extra(*contexts, function, types, None, flags, {}, library=library)

    @type_callable(entry)
    def typer(context: Any) -> Any:
        return wraps(function)(lambda *types: translated(*types).signature)

    @lower_builtin(entry, numba.types.VarArg(numba.types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = translated(*signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, args)
