"""For compiled code: sums over a set of ranks in a few vector steps, with no loop to mispredict."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

Typed = tuple[Any, Callable[..., Any]]  # what an intrinsic returns: its signature, and how to emit it
_SHORTS = ir.VectorType(ir.IntType(16), 16)


@intrinsic
def count_ranks(typing: Any, ranks: Any) -> Typed:
    return numba.int64(numba.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def sum_over(typing: Any, values: Any, at: Any, ranks: Any) -> Typed:
    """The sum of `values[at + rank]` over `ranks`. 16 values are read, and the sum must fit an int16."""
    assert values.layout == "C" and values.dtype == numba.int16

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.gep(context.make_array(values)(context, builder, args[0]).data, [args[1]])
        by_rank = builder.load(builder.bitcast(start, _SHORTS.as_pointer()), align=2)
        words = builder.bitcast(args[2], ir.VectorType(ir.IntType(16), 4))  # each holds four ranks
        own_word = ir.VectorType(ir.IntType(32), 16)([rank // 4 for rank in range(16)])
        own_bit = _SHORTS([1 << 4 * (rank % 4) for rank in range(16)])
        bits = builder.and_(builder.shuffle_vector(words, words, own_word), own_bit)
        chosen = builder.select(builder.icmp_unsigned("==", bits, own_bit), by_rank, _SHORTS(None))
        total = builder.module.declare_intrinsic(
            "llvm.vector.reduce.add.v16i16", fnty=ir.FunctionType(ir.IntType(16), [_SHORTS])
        )
        return builder.sext(builder.call(total, [chosen]), ir.IntType(64))

    return numba.int64(values, numba.int64, numba.int64), emit
