"""Layers that skip the zeros of their input.

Four features in five are zero, and so are about half of a trunk's activations. Adding up the weight rows of
the non-zero inputs is therefore faster than a matrix product. Units come in blocks of `LANES`, and arrays of
units are padded to whole blocks.
"""

from collections.abc import Mapping

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ddz_env.jit import jit

from .lanes import LANES, Lanes, add, load, multiply, nonzero_bits, splat, store, total, unless_negative

Floats = NDArray[np.float32]
Features = np.ndarray  # [rows, columns] of int8 or float32, contiguous, with at least LANES columns
CACHE_LINE = 64
CACHED_ROWS = 128  # this many rows stay in the CPU's cache from one block to the next


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, since a load that straddles two lines takes twice as long."""
    size = 4 * int(np.prod(shape))
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(np.float32).reshape(shape)


def padded(units: Floats) -> Floats:
    """Pad the last axis with zeros to a multiple of `LANES`."""
    missing = -units.shape[-1] % LANES
    if not missing:
        return np.ascontiguousarray(units)
    return np.concatenate([units, np.zeros((*units.shape[:-1], missing), np.float32)], -1)


def in_blocks(weight: Floats) -> Floats:
    """PyTorch's `[units, columns]` as `[blocks, columns, LANES]`."""
    by_block = padded(weight.T).reshape(weight.shape[1], -1, LANES).swapaxes(0, 1)
    blocks = aligned_zeros(*by_block.shape)
    blocks[:] = by_block
    return blocks


class Trunk:
    """A first layer, then residual ones, from the weights whose names start with `trunk.`."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._width = len(weights["trunk.input.bias"])
        self._first = in_blocks(weights["trunk.input.weight"]), padded(weights["trunk.input.bias"])
        names = [f"trunk.blocks.{at}" for at in range(len(weights)) if f"trunk.blocks.{at}.bias" in weights]
        self._residuals = [
            (in_blocks(padded(weights[f"{name}.weight"])), padded(weights[f"{name}.bias"])) for name in names
        ]

    def __call__(self, features: Features) -> Floats:
        hidden = relu_layer(features, *self._first)
        for layer in self._residuals:
            hidden = residual_layer(hidden, *layer)
        return hidden[:, : self._width]


@jit
def nonzero_from(features: Features, row: int, first: int) -> np.uint64:
    """A bit for each column from `first` on, up to `LANES` of them, whose feature is not 0."""
    start = min(first, features.shape[1] - LANES)
    return nonzero_bits(features, row * features.shape[1] + start) >> np.uint64(first - start)


@jit
def add_rows(sums: Lanes, features: Features, row: int, weights: Floats, block: int) -> Lanes:
    """`sums + features[row] @ weights[block]`"""
    columns = features.shape[1]
    for first in range(0, columns, LANES):
        left = nonzero_from(features, row, first)
        while left:
            column = first + np.int64(trailing_zeros(left))
            left &= left - np.uint64(1)
            value = splat(features[np.uint64(row), np.uint64(column)])
            sums = add(sums, multiply(value, load(weights, (block * columns + column) * LANES)))
    return sums


@jit
def relu_layer(features: Features, weights: Floats, bias: Floats) -> Floats:
    """`relu(features @ weights + bias)`"""
    hidden = np.empty((len(features), len(bias)), np.float32)
    for block in range(len(weights)):
        for row in range(len(features)):
            sums = add_rows(load(bias, block * LANES), features, row, weights, block)
            store(hidden, row * len(bias) + block * LANES, unless_negative(sums, sums))
    return hidden


@jit
def residual_layer(hidden: Floats, weights: Floats, bias: Floats) -> Floats:
    """`hidden + relu(hidden @ weights + bias)`, in place."""
    for start in range(0, len(hidden), CACHED_ROWS):
        rows = hidden[start : start + CACHED_ROWS]
        change = relu_layer(rows, weights, bias)
        for units in range(0, rows.size, LANES):
            store(rows, units, add(load(rows, units), load(change, units)))
    return hidden


@jit
def put_change(change: Features, moves: Features, move: int, previous: int) -> None:
    """`change[0] = moves[move] - moves[previous]`"""
    for column in range(moves.shape[1]):
        change[0, column] = moves[np.uint64(move), column] - moves[np.uint64(previous), column]


@jit
def move_logits(
    moves: Features, weights: Floats, shift: Floats, scale: Floats, offsets: np.ndarray
) -> Floats:
    """`sum(relu(move @ weights + shift) * scale)` for each move, with its position's `shift` and `scale`.

    Consecutive moves share most of their features, so each move's sums are updated from the previous move's.
    """
    logits, change = np.zeros(offsets[-1], np.float32), np.empty_like(moves[:1])
    for block in range(len(weights)):
        for position in range(len(shift)):
            units = position * shift.shape[1] + block * LANES
            sums = load(shift, units)
            for move in range(offsets[position], offsets[position + 1]):
                if move == offsets[position]:
                    sums = add_rows(sums, moves, move, weights, block)
                else:
                    put_change(change, moves, move, move - 1)
                    sums = add_rows(sums, change, 0, weights, block)
                logits[move] += total(multiply(unless_negative(sums, sums), load(scale, units)))
    return logits
