"""The policy network: a trunk that runs once for a position, and a small head for each move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from ddz_env.jit import jit

from .features import FEATURE_SIZES
from .scoring import score_moves


class Trunk(nn.Module):
    def __init__(self, inputs: int, width: int, depth: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.input(features).relu_()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu_()
        return hidden


class PolicyNetwork(nn.Module):
    def __init__(self, width: int, depth: int, move_width: int, features: str) -> None:
        super().__init__()
        self.sizes: dict[str, Any] = {"width": width, "depth": depth, "move_width": move_width}
        self.features = features
        state_size, move_size = FEATURE_SIZES[features]
        self.trunk = Trunk(state_size, width, depth)
        self.shift = nn.Linear(width, move_width)
        self.weight = nn.Linear(width, move_width)
        self.move = nn.Linear(move_size, move_width, bias=False)
        self.win = nn.Linear(width, 1)

    def start_from(self, other: "PolicyNetwork") -> None:
        """Play as `other` does: features that its layout lacks get zero weights."""
        theirs = other.state_dict()
        for name, weights in self.state_dict().items():
            weights.zero_()[..., : theirs[name].shape[-1]] = theirs[name]

    def forward(self, states: Tensor, moves: Tensor, offsets: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
        """Logits of the moves, `[offsets[-1]]`, and of each position's chance of winning, `[n]`.

        Args:
            states: `[n, state_size]`.
            moves: `[m, move_size]`, the legal moves of all positions in one list, then any padding.
            offsets: `[n + 1]`, where each position's moves begin.
        """
        hidden = self.trunk(states)
        logits = score_moves(self.move(moves), self.shift(hidden), self.weight(hidden), offsets)
        return logits / 4, self.win(hidden).float().squeeze(1)


@jit
def best_moves(logits: NDArray[np.float32], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The place in the ragged list of each position's highest logit."""
    best = offsets[:-1].copy()
    for index in range(len(best)):
        for at in range(offsets[index] + 1, offsets[index + 1]):
            if logits[at] > logits[best[index]]:
                best[index] = at
    return best
