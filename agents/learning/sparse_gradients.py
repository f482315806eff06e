"""The sparse first layers of `policy/sparse.py` as PyTorch functions, with their gradients."""

from typing import Any

import numpy as np
import torch
from numba.cpython.unsafe.numbers import trailing_zeros
from torch import Tensor

from ddz_env.jit import jit

from ..policy.lanes import LANES, Lanes, add, load, multiply, splat, store, unless_negative
from ..policy.sparse import (
    Features,
    Floats,
    add_rows,
    aligned_zeros,
    in_blocks,
    move_logits,
    nonzero_from,
    padded,
    put_change,
    relu_layer,
)

NEGLIGIBLE = 1e-3  # as a share of a position's largest logit gradient; most moves fall below it


class FirstLayer(torch.autograd.Function):
    """`relu(linear(features, weight, bias))`"""

    @staticmethod
    def forward(context: Any, features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        hidden = relu_layer(features.numpy(), in_blocks(_array(weight)), padded(_array(bias)))
        context.arrays, context.units = (features.numpy(), hidden), len(bias)
        return torch.from_numpy(hidden[:, : len(bias)])

    @staticmethod
    def backward(context: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        features, hidden = context.arrays
        weight_grad = aligned_zeros(hidden.shape[1] // LANES, features.shape[1], LANES)
        bias_grad = _first_layer_backward(features, hidden, padded(_array(output_grads[0])), weight_grad)
        return None, _from_blocks(weight_grad, context.units), torch.from_numpy(bias_grad[: context.units])


class MoveLogits(torch.autograd.Function):
    """`sum(relu(linear(move, weight) + shift) * scale)`"""

    @staticmethod
    def forward(
        context: Any, moves: Tensor, weight: Tensor, shift: Tensor, scale: Tensor, offsets: Any
    ) -> Tensor:
        by_position = padded(_array(shift)), padded(_array(scale))
        context.arrays, context.units = (
            (moves.numpy(), in_blocks(_array(weight)), *by_position, offsets),
            len(weight),
        )
        return torch.from_numpy(move_logits(*context.arrays))

    @staticmethod
    def backward(context: Any, *output_grads: Tensor) -> tuple[Tensor | None, ...]:
        moves, weights, shift, scale, offsets = context.arrays
        weight_grad, logit_grad = (
            aligned_zeros(*weights.shape),
            without_negligible(output_grads[0].contiguous().numpy(), offsets),
        )
        grads = _move_logits_backward(moves, weights, shift, scale, offsets, logit_grad, weight_grad)
        shift_grad, scale_grad = (torch.from_numpy(grad[:, : context.units]) for grad in grads)
        return None, _from_blocks(weight_grad, context.units), shift_grad, scale_grad, None


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().numpy()


def _from_blocks(blocks: Floats, units: int) -> Tensor:
    return torch.from_numpy(blocks).transpose(1, 2).flatten(0, 1)[:units].contiguous()


@jit
def without_negligible(logit_grad: Floats, offsets: np.ndarray) -> Floats:
    """Move each position's tiny logit gradients onto its largest, which saves their backward pass.

    The gradients must still sum to 0. The loss ignores a common shift of a position's logits, so a biased sum
    would make them drift until float32 could not tell them apart.
    """
    kept = logit_grad.copy()
    for position in range(len(offsets) - 1):
        own, largest = range(offsets[position], offsets[position + 1]), offsets[position]
        for move in own:
            if abs(logit_grad[move]) > abs(logit_grad[largest]):
                largest = move
        for move in own:
            if abs(logit_grad[move]) < NEGLIGIBLE * abs(logit_grad[largest]):
                kept[largest] += logit_grad[move]
                kept[move] = 0
    return kept


@jit
def _add_outer_product(weight_grad: Floats, block: int, features: Features, row: int, grad: Lanes) -> None:
    columns = features.shape[1]
    for first in range(0, columns, LANES):
        left = nonzero_from(features, row, first)
        while left:
            column = first + np.int64(trailing_zeros(left))
            left &= left - np.uint64(1)
            value, at = splat(features[np.uint64(row), np.uint64(column)]), (block * columns + column) * LANES
            store(weight_grad, at, add(load(weight_grad, at), multiply(value, grad)))


@jit
def _first_layer_backward(
    features: Features, hidden: Floats, hidden_grad: Floats, weight_grad: Floats
) -> Floats:
    bias_grad = np.zeros(hidden.shape[1], np.float32)
    for block in range(len(weight_grad)):
        for row in range(len(features)):
            units = row * hidden.shape[1] + block * LANES
            grad = unless_negative(load(hidden, units), load(hidden_grad, units))
            store(bias_grad, block * LANES, add(load(bias_grad, block * LANES), grad))
            _add_outer_product(weight_grad, block, features, row, grad)
    return bias_grad


@jit
def _move_logits_backward(
    moves: Features,
    weights: Floats,
    shift: Floats,
    scale: Floats,
    offsets: np.ndarray,
    logit_grad: Floats,
    weight_grad: Floats,
) -> tuple[Floats, Floats]:
    """The backward pass of `move_logits`. Like it, this reads only the features that differ between moves.

    The weights' gradient is summed by parts: `Σ xᵢ gᵢ = xₙ Gₙ - Σ (xᵢ - xᵢ₋₁) Gᵢ₋₁`, where `G` is the running
    sum of `g`. That sum is also the gradient of `shift`.
    """
    shift_grad, scale_grad, change = np.zeros_like(shift), np.zeros_like(scale), np.empty_like(moves[:1])
    for block in range(len(weights)):
        for position in range(len(shift)):
            units, previous = position * shift.shape[1] + block * LANES, -1
            sums = load(shift, units)
            for move in range(offsets[position], offsets[position + 1]):
                if logit_grad[move] == 0:
                    continue
                if previous < 0:
                    sums = add_rows(sums, moves, move, weights, block)
                else:
                    put_change(change, moves, move, previous)
                    sums = add_rows(sums, change, 0, weights, block)
                    negated = multiply(splat(-1), load(shift_grad, units))
                    _add_outer_product(weight_grad, block, change, 0, negated)
                upstream, previous = unless_negative(sums, splat(logit_grad[move])), move
                store(scale_grad, units, add(load(scale_grad, units), multiply(upstream, sums)))
                store(shift_grad, units, add(load(shift_grad, units), multiply(upstream, load(scale, units))))
            if previous >= 0:
                _add_outer_product(weight_grad, block, moves, previous, load(shift_grad, units))
    return shift_grad, scale_grad
