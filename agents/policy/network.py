"""The policy network in NumPy. `learning/networks.py` is the same network in PyTorch, for training."""

from collections.abc import Callable, Mapping

import numpy as np

from ..features.encoder import Encoder
from ..features.positions import Positions
from ..files.tensor_file import linear_shapes
from .sparse import Floats, Trunk, in_blocks, move_logits, padded

Forward = Callable[[Positions], tuple[np.ndarray, np.ndarray]]  # a network, built-in or custom
LOGIT_SCALE = 0.25  # keeps an untrained policy near uniform
FORCED_WIN = "forced_win"  # a calibrated policy's layer in place of `win`, for a turn with one move


def trunk_shapes(inputs: int, width: int, depth: int) -> dict[str, tuple[int, ...]]:
    shapes = linear_shapes("trunk.input", inputs, width)
    for block in range(depth):
        shapes |= linear_shapes(f"trunk.blocks.{block}", width, width)
    return shapes


def weight_shapes(encoder: Encoder, width: int, depth: int, move_width: int) -> dict[str, tuple[int, ...]]:
    state_size, move_size = encoder.sizes
    shapes = trunk_shapes(state_size, width, depth)
    shapes |= linear_shapes("shift", width, move_width) | linear_shapes("weight", width, move_width)
    return shapes | {"move.weight": (move_width, move_size)} | linear_shapes("win", width, 1)


def is_calibrated(weights: Mapping[str, Floats]) -> bool:
    return f"{FORCED_WIN}.bias" in weights


class Network:
    """A trunk runs once per position. A move's logit is `sum(relu(move + shift) * weight)`.

    `move` is a linear function of the move's features, and `shift` and `weight` are heads of the trunk.
    """

    def __init__(self, encoder: Encoder, weights: Mapping[str, Floats]) -> None:
        self._encoder = encoder
        self._trunk, self._move_weights = Trunk(weights), in_blocks(weights["move.weight"])
        names = "shift", "weight", "win", FORCED_WIN if is_calibrated(weights) else "win"
        self._heads = [(weights[f"{name}.weight"].T.copy(), weights[f"{name}.bias"]) for name in names]

    def __call__(self, positions: Positions) -> tuple[Floats, Floats]:
        """Return the logits of the moves, `[m]`, and of each position's win probability, `[n]`."""
        states, moves = self._encoder(positions)
        hidden = self._trunk(states)
        shift, scale, win, forced_win = (hidden @ weight + bias for weight, bias in self._heads)
        logits = move_logits(moves, self._move_weights, padded(shift), padded(scale), positions.offsets)
        is_forced = positions.offsets[1:] - positions.offsets[:-1] == 1
        return LOGIT_SCALE * logits, np.where(is_forced, forced_win[:, 0], win[:, 0])
