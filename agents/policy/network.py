"""The policy network in NumPy. `learning/networks.py` is the same network in PyTorch, for training."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ddz_env.jit import jit_floats

from ..features.encoder import Encoder
from ..features.positions import Positions
from ..tensor_file import linear_shapes

Floats = NDArray[np.float32]
LOGIT_SCALE = 0.25  # keeps an untrained policy near uniform


def weight_shapes(encoder: Encoder, width: int, depth: int, move_width: int) -> dict[str, tuple[int, ...]]:
    state_size, move_size = encoder.sizes
    shapes = linear_shapes("trunk.input", state_size, width)
    for block in range(depth):
        shapes |= linear_shapes(f"trunk.blocks.{block}", width, width)
    shapes |= linear_shapes("shift", width, move_width) | linear_shapes("weight", width, move_width)
    return shapes | {"move.weight": (move_width, move_size)} | linear_shapes("win", width, 1)


class Network:
    """A trunk runs once for a position. A move's logit is `sum(relu(move + shift) * weight)`."""

    def __init__(self, encoder: Encoder, weights: Mapping[str, Floats]) -> None:
        self._encoder = encoder
        self._weights = {name: array.T.copy() for name, array in weights.items()}
        self._depth = sum(name.startswith("trunk.blocks") for name in weights) // 2

    def __call__(self, positions: Positions) -> tuple[Floats, Floats]:
        """Logits of the moves, `[m]`, and of each position's chance of winning, `[n]`."""
        states, moves = (features.astype(np.float32, copy=False) for features in self._encoder(positions))
        hidden = np.maximum(self._linear("trunk.input", states), 0)
        for block in range(self._depth):
            hidden += np.maximum(self._linear(f"trunk.blocks.{block}", hidden), 0)
        shift, weight = self._linear("shift", hidden), self._linear("weight", hidden)
        logits = _score_moves(moves @ self._weights["move.weight"], shift, weight, positions.offsets)
        return LOGIT_SCALE * logits, self._linear("win", hidden)[:, 0]

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs


@jit_floats
def _score_moves(moves: Floats, shift: Floats, weight: Floats, offsets: NDArray[np.int64]) -> Floats:
    logits, zero = np.empty(offsets[-1], np.float32), np.float32(0)
    for position in range(len(shift)):
        for move in range(offsets[position], offsets[position + 1]):
            total = zero
            for unit in range(moves.shape[1]):
                hidden = moves[move, unit] + shift[position, unit]
                total += (hidden if hidden > zero else zero) * weight[position, unit]
            logits[move] = total
    return logits
