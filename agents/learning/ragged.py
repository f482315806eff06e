"""Softmax, sampling and selection over ragged lists of moves."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ddz_env.jit import jit_batch

LOWEST_LOGIT = np.float32(-30)  # relative to the highest logit; this floor keeps logarithms finite


def on_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy an array to the device. CUDA has read it when this returns, without waiting for other work."""
    return torch.from_numpy(array).to(device, non_blocking=device.type == "cuda")


def rows_of(tensor: Tensor, rows: NDArray[np.int64]) -> Tensor:
    return tensor.index_select(0, on_device(rows, tensor.device))


def log_softmax(logits: Tensor, owner: Tensor, positions: int) -> Tensor:
    """The log-softmax within each position's moves. It subtracts the largest logit, to avoid overflow."""
    peaks = logits.new_zeros(positions).scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
    shifted = logits - peaks.index_select(0, owner)
    totals = logits.new_zeros(positions).index_add(0, owner, shifted.exp())
    return shifted - totals.log().index_select(0, owner)


@jit_batch
def draw_moves(
    logits: NDArray[np.float32], offsets: NDArray[np.int64], at_random: np.ndarray, uniforms: np.ndarray
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]:
    """Draw a move for each position: from the softmax or, with probability `at_random`, uniformly.

    Returns the indices of the drawn moves in the ragged list, the softmax, and the probability that each move
    had of being drawn.
    """
    chosen, probs, odds = offsets[:-1].copy(), np.empty_like(logits), np.empty_like(logits)
    for index in range(len(uniforms)):
        start, end = offsets[index], offsets[index + 1]
        peak, total, passed = logits[start:end].max(), 0.0, 0.0
        for at in range(start, end):
            probs[at] = np.exp(max(logits[at] - peak, LOWEST_LOGIT))
            total += probs[at]
        for at in range(start, end):
            probs[at] /= total
            odds[at] = probs[at] + at_random[index] * (1 / (end - start) - probs[at])
            passed += odds[at]
            chosen[index] += passed <= uniforms[index] and at < end - 1
    return chosen, probs, odds


def priority_sample(
    priorities: NDArray[np.float32], count: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Sample exactly `count` indices, favouring high priorities, with weights that keep sums unbiased."""
    if count >= len(priorities):
        return np.arange(len(priorities)), np.ones(len(priorities), np.float32)
    keys = priorities / (1 - rng.random(len(priorities)))
    order = np.argpartition(-keys, count)
    kept = np.sort(order[:count])
    return kept, np.maximum(1, keys[order[count]] / priorities[kept]).astype(np.float32)
