"""The policy network: a trunk that runs once for a position, and a small head for each move."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ddz_env.jit import jit

from .features import MOVE_SIZE, STATE_SIZE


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
    def __init__(self, width: int, depth: int, move_width: int) -> None:
        super().__init__()
        self.sizes = {"width": width, "depth": depth, "move_width": move_width}
        self.trunk = Trunk(STATE_SIZE, width, depth)
        self.shift = nn.Linear(width, move_width)
        self.weight = nn.Linear(width, move_width)
        self.move = nn.Linear(MOVE_SIZE, move_width, bias=False)
        self.win = nn.Linear(width, 1)

    def forward(self, states: Tensor, moves: Tensor, owner: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the moves, `[m]`, and of each position's chance of winning, `[n]`.

        Args:
            states: `[n, STATE_SIZE]`.
            moves: `[m, MOVE_SIZE]`, the legal moves of all positions in one list.
            owner: `[m]`, the position that each move belongs to.
        """
        hidden = self.trunk(states)
        scored = (self.move(moves) + self.shift(hidden).index_select(0, owner)).relu_()
        logits = (scored * self.weight(hidden).index_select(0, owner)).sum(1)
        return logits.float() / 4, self.win(hidden).float().squeeze(1)


def owners(offsets: NDArray[np.int64]) -> Tensor:
    return torch.from_numpy(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)))


@jit
def best_moves(logits: NDArray[np.float32], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The place in the ragged list of each position's highest logit."""
    best = offsets[:-1].copy()
    for index in range(len(best)):
        for at in range(offsets[index] + 1, offsets[index + 1]):
            if logits[at] > logits[best[index]]:
                best[index] = at
    return best
