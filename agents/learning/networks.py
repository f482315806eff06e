"""The policy in PyTorch, built-in or custom. `policy/network.py` plays from the built-in one's weights."""

from typing import Any

import torch
from torch import Tensor, nn

from ddz_env import InputError

from ..custom.user_code import name_of
from ..features.encoded import Encoded
from ..features.sets import FeatureSet
from ..policy import sparse
from ..policy.lanes import LANES
from ..policy.network import LOGIT_SCALE
from ..policy.own_network import Inputs, run_network
from .ragged import on_device
from .scoring import score_moves
from .sparse_gradients import FirstLayer, MoveLogits

REWARD, WIN = range(2)  # the two things that the critic values
MOVE_ROWS = 1024  # the moves are padded to a multiple of this


def _is_sparse(features: Tensor) -> bool:
    """Whether the sparse layers can take these features. They work only in float32 on a CPU.

    The CPU's caches limit their speed, so tiling their loops does not make them faster. Skipping zeros in the
    backward pass of the hidden layers does not help either.
    """
    return features.is_cpu and features.dtype in (torch.int8, torch.float32) and features.shape[1] >= LANES


def layer_input(features: Tensor, dtype: torch.dtype, multiple: int = 1) -> Tensor:
    """Features as the first layer takes them: unchanged for the sparse one, and padded for the dense one.

    Padding limits the number of shapes, since MPS, and the CPU in bfloat16, build and keep a kernel for each
    number of rows that they meet.
    """
    if features.is_cpu and dtype == torch.float32:
        return features
    rows, size = features.shape
    padded = features.new_empty((rows + -rows % multiple, size), dtype=dtype)
    padded[:rows], padded[rows:] = features, 0
    return padded


class Trunk(nn.Module):
    def __init__(self, inputs: int, width: int, depth: int) -> None:
        super().__init__()
        self.input = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))

    def forward(self, features: Tensor) -> Tensor:
        if _is_sparse(features) and not torch.is_grad_enabled():
            weights = {name: each.numpy() for name, each in self.state_dict(prefix="trunk.").items()}
            return torch.from_numpy(sparse.Trunk(weights)(features.numpy()))
        if _is_sparse(features):
            hidden = FirstLayer.apply(features, self.input.weight, self.input.bias)
        else:
            hidden = self.input(features).relu_()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu_()
        return hidden


class PolicyNetwork(nn.Module):
    """A trunk that runs once for a position, and a small head for each move."""

    def __init__(self, state_size: int, move_size: int, width: int, depth: int, move_width: int) -> None:
        super().__init__()
        self.trunk = Trunk(state_size, width, depth)
        self.shift = nn.Linear(width, move_width)
        self.weight = nn.Linear(width, move_width)
        self.move = nn.Linear(move_size, move_width, bias=False)
        self.win = nn.Linear(width, 1)

    def forward(self, inputs: Inputs, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor, Tensor]:
        """Return the move logits `[m]`, the win logits `[n]`, and the trunk's output `[n, width]`."""
        hidden, offsets = self.trunk(layer_input(inputs.states, dtype)), inputs.positions.offsets
        shift, scale = self.shift(hidden), self.weight(hidden)
        moves = layer_input(inputs.moves, dtype, MOVE_ROWS)
        if _is_sparse(moves):
            logits = MoveLogits.apply(moves, self.move.weight, shift, scale, offsets)
        else:
            logits = score_moves(self.move(moves), shift, scale, offsets)
        return LOGIT_SCALE * logits, self.win(hidden).float().squeeze(1), hidden


class EncodedNetwork(PolicyNetwork):
    """The same network, taking what `encode` returns."""

    def __init__(self, layout: FeatureSet, width: int, depth: int, move_width: int) -> None:
        super().__init__(layout.sizes.state, layout.sizes.move, width, depth, move_width)
        self.features = layout.name

    def forward(self, encoded: Encoded) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """Logits of the moves, `[m]`, and of each position's win probability, `[n]`."""
        if not isinstance(encoded, Encoded) or encoded.states.shape[1] != self.trunk.input.in_features:
            raise InputError(f"this network takes what encode(..., features={self.features!r}) returns")
        states, moves = (on_device(each, self.win.weight.device) for each in (encoded.states, encoded.moves))
        return super().forward(Inputs(states, moves, encoded.positions), self.win.weight.dtype)[:2]


class CustomPolicy(nn.Module):
    """Gives a user's network the interface of `PolicyNetwork`. Its weights keep their own names."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.__name__ = network, name_of(network)  # An error then names the user's network.

    def forward(self, inputs: Inputs, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
        """Run the custom network on unpadded float32, whatever the `dtype`. Dropout is on only in updates."""
        self.network.train(torch.is_grad_enabled())
        floats = Inputs(inputs.states.float(), inputs.moves.float(), inputs.positions)
        return run_network(self.network, floats)

    def state_dict(self, *args: Any, **options: Any) -> Any:
        return self.network.state_dict(*args, **options)

    def load_state_dict(self, *args: Any, **options: Any) -> Any:
        return self.network.load_state_dict(*args, **options)
