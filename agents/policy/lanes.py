"""For compiled code: 64 floats as one value, which the compiler keeps in vector registers.

Numba vectorises a loop over an array, but then stores a running sum to memory at every step. LLVM maps
these values to whatever vectors the CPU has. A function that takes an `index` treats its array as flat, so
the array must be contiguous. Bounds are not checked.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic, models, register_model

LANES = 64
_FLOATS, _BYTES = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(8), LANES)
_ZEROS = ir.Constant(_FLOATS, None)
Lanes = Any  # for annotations
Typed = tuple[Any, Callable[..., Any]]  # what an intrinsic returns: its signature, and how to emit it


class _LanesType(numba.types.Type):
    def __init__(self) -> None:
        super().__init__("ddz.Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES = _LanesType()


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    assert signature.args[0].layout == "C"
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


def _picked(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(places)), [*places])
    )


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _FLOATS), align=4)

    return _LANES(array, numba.int64), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, _FLOATS), align=4)
        return context.get_dummy_value()

    return numba.void(array, numba.int64, _LANES), emit


@intrinsic
def splat(typing: Any, value: Any) -> Typed:
    """The value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _picked(builder, builder.insert_element(_ZEROS, args[0], ir.IntType(32)(0)), [0] * LANES)

    return _LANES(numba.float32), emit


@intrinsic
def add(typing: Any, first: Any, second: Any) -> Typed:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, args: builder.fadd(
        *args, flags=["contract"]
    )


@intrinsic
def multiply(typing: Any, first: Any, second: Any) -> Typed:
    return _LANES(_LANES, _LANES), lambda context, builder, signature, args: builder.fmul(
        *args, flags=["contract"]
    )


@intrinsic
def unless_negative(typing: Any, test: Any, lanes: Any) -> Typed:
    """`lanes`, but 0 where `test` is 0 or less. A NaN is kept, so that divergence can be detected."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_unordered(">", args[0], _ZEROS), args[1], _ZEROS)

    return _LANES(_LANES, _LANES), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Typed:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, half = args[0], LANES // 2
        while half:
            sums = builder.fadd(
                _picked(builder, sums, range(half)), _picked(builder, sums, range(half, 2 * half))
            )
            half //= 2
        return builder.extract_element(sums, ir.IntType(32)(0))

    return numba.float32(_LANES), emit


@intrinsic
def nonzero_bits(typing: Any, array: Any, index: Any) -> Typed:
    """A mask with a bit set for each non-zero among 64 int8 or float32 values. Bit 0 is the first value."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _FLOATS if array.dtype == numba.float32 else _BYTES
        values = builder.load(_address(context, builder, signature, args, vector), align=1)
        compare = builder.fcmp_unordered if vector is _FLOATS else builder.icmp_signed
        return builder.bitcast(compare("!=", values, ir.Constant(vector, None)), ir.IntType(64))

    return numba.uint64(array, numba.int64), emit
