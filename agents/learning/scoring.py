"""A move's logit, `sum(relu(move + shift) * weight)`, over a ragged list of moves.

In plain PyTorch this takes a dozen passes over a `[moves, width]` array, a fifth of the training time on a
CPU. So on a CPU, one compiled forward pass and one backward pass do the same work.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numba.extending import overload
from numpy.typing import NDArray
from torch import Tensor

from ddz_env.jit import jit_floats

from ..features.positions import owners
from .ragged import on_device


def score_moves(moves: Tensor, shift: Tensor, weight: Tensor, offsets: NDArray[np.int64]) -> Tensor:
    """Float32 logits `[offsets[-1]]` from `moves [m, w]` (extra rows are padding) and two `[n, w]`."""
    if moves.is_cpu:
        return _FusedScores.apply(moves, shift, weight, offsets)
    return score_moves_in_torch(moves, shift, weight, offsets)


def score_moves_in_torch(moves: Tensor, shift: Tensor, weight: Tensor, offsets: NDArray[np.int64]) -> Tensor:
    owner = on_device(owners(offsets), moves.device)
    # Convert to float32 before indexing by move, so that the backward pass sums in float32 too.
    hidden = moves[: len(owner)].float() + shift.float()[owner]
    return (hidden.relu() * weight.float()[owner]).sum(1)


class _FusedScores(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, moves: Tensor, shift: Tensor, weight: Tensor, offsets: np.ndarray) -> Tensor:
        context.arrays = _array(moves), _array(shift), _array(weight), offsets
        context.dtype = moves.dtype
        return torch.from_numpy(_forward(*context.arrays))

    @staticmethod
    def backward(context: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        moves, shift, weight, offsets = context.arrays
        grads = _backward(moves, shift, weight, offsets, output_grads[0].contiguous().numpy())
        return *(torch.from_numpy(grad).view(context.dtype) for grad in grads), None


def _array(tensor: Tensor) -> np.ndarray:
    """The tensor as an array. NumPy has no bfloat16, so such a tensor is passed as its bits."""
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _widen(stored: Any) -> np.float32:
    """A float32, or the bits of a bfloat16, as a float32."""
    raise NotImplementedError("for compiled code only")


def _narrow(value: Any, like: Any) -> Any:
    """The reverse of `_widen`, rounded to the nearest value of the type of `like`."""
    raise NotImplementedError("for compiled code only")


@overload(_widen, strict=False)
def _compile_widen(stored: Any) -> Callable[..., Any]:
    if stored == numba.float32:
        return lambda stored: stored
    return lambda stored: np.int32(np.int32(stored) << 16).view(np.float32)


@overload(_narrow, strict=False)
def _compile_narrow(value: Any, like: Any) -> Callable[..., Any]:
    if like.dtype == numba.float32:
        return lambda value, like: value
    return lambda value, like: np.int16(np.int32(np.float32(value).view(np.int32) + 0x8000) >> 16)


@jit_floats
def _forward(moves: np.ndarray, shift: np.ndarray, weight: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    logits, zero = np.empty(offsets[-1], np.float32), np.float32(0)
    for position in range(len(shift)):
        for move in range(offsets[position], offsets[position + 1]):
            total = zero
            for unit in range(moves.shape[1]):
                hidden = _widen(moves[move, unit]) + _widen(shift[position, unit])
                total += (hidden if hidden > zero else zero) * _widen(weight[position, unit])
            logits[move] = total
    return logits


@jit_floats
def _backward(
    moves: np.ndarray, shift: np.ndarray, weight: np.ndarray, offsets: np.ndarray, logit_grad: np.ndarray
) -> tuple[np.ndarray, ...]:
    move_grad, shift_grad, weight_grad = np.empty_like(moves), np.empty_like(shift), np.empty_like(weight)
    move_grad[offsets[-1] :] = 0
    width, zero = moves.shape[1], np.float32(0)
    shift_sum, weight_sum = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for position in range(len(shift)):
        for move in range(offsets[position], offsets[position + 1]):
            upstream = logit_grad[move]
            for unit in range(width):
                hidden = _widen(moves[move, unit]) + _widen(shift[position, unit])
                passed = upstream if hidden > zero else zero
                hidden_grad = passed * _widen(weight[position, unit])
                move_grad[move, unit] = _narrow(hidden_grad, moves)
                shift_sum[unit] += hidden_grad
                weight_sum[unit] += passed * hidden
        for unit in range(width):
            shift_grad[position, unit] = _narrow(shift_sum[unit], moves)
            weight_grad[position, unit] = _narrow(weight_sum[unit], moves)
            shift_sum[unit] = weight_sum[unit] = zero
    return move_grad, shift_grad, weight_grad
