"""Softmax, sampling and selection over ragged lists of moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ddz_env.jit import jit


class Choices(NamedTuple):
    """Features of `n` positions; position `i` owns `moves[offsets[i]:offsets[i + 1]]`."""

    states: NDArray[np.int8]
    moves: NDArray[np.int8]
    offsets: NDArray[np.int64]

    def subset(self, kept: NDArray[np.int64]) -> "Choices":
        counts = np.diff(self.offsets)[kept]
        offsets = np.concatenate([[0], counts.cumsum()])
        rows = np.arange(offsets[-1]) + np.repeat(self.offsets[kept] - offsets[:-1], counts)
        return Choices(self.states.take(kept, 0), self.moves.take(rows, 0), offsets)


def log_softmax(logits: Tensor, owner: Tensor, positions: int) -> Tensor:
    peaks = logits.new_zeros(positions).scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
    shifted = logits - peaks.index_select(0, owner)
    return shifted - logits.new_zeros(positions).index_add(0, owner, shifted.exp()).log().index_select(0, owner)


@jit
def draw_moves(
    logits: NDArray[np.float32], offsets: NDArray[np.int64], uniforms: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Draw from each position's softmax: the move's place in its list, and its log probability."""
    chosen, log_probs = np.zeros(len(uniforms), np.int64), np.empty(len(uniforms), np.float32)
    cumulative = np.empty(len(logits))
    for index in range(len(uniforms)):
        start, end = offsets[index], offsets[index + 1]
        peak, total = logits[start:end].max(), 0.0
        for at in range(start, end):
            total += np.exp(logits[at] - peak)
            cumulative[at] = total
        for at in range(start, end - 1):
            chosen[index] += cumulative[at] <= uniforms[index] * total
        log_probs[index] = logits[start + chosen[index]] - peak - np.log(total)
    return chosen, log_probs


def priority_sample(
    priorities: NDArray[np.float32], count: int, rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Exactly `count` indices, likelier for a higher priority, with weights that keep sums unbiased."""
    if count >= len(priorities):
        return np.arange(len(priorities)), np.ones(len(priorities), np.float32)
    keys = priorities / (1 - rng.random(len(priorities)))
    order = np.argpartition(-keys, count)
    kept = np.sort(order[:count])
    return kept, np.maximum(1, keys[order[count]] / priorities[kept]).astype(np.float32)
