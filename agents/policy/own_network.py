"""A user's own PyTorch network: what it is given, what it must return, and playing with it."""

import copy
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ddz_env import InputError

from ..custom.user_code import name_of
from ..features.encoder import Encoder
from ..features.positions import TURN, Positions

# Held while drawing from PyTorch's random state, so that one thread cannot disturb a run in another.
RANDOM_STATE = threading.RLock()


@dataclass
class Inputs:
    """`n` positions with `m` legal moves in all. Nothing here holds a hidden card."""

    states: Tensor
    """`[n, state_size]`"""
    moves: Tensor
    """`[m, move_size]`, position after position."""
    positions: Positions
    """The same positions in NumPy, for any other encoding."""

    @cached_property
    def owners(self) -> Tensor:
        """`[m]` the position that each move belongs to."""
        return torch.from_numpy(self.positions.owners()).to(self.states.device)

    def history(self, turns: int) -> tuple[Tensor, Tensor]:
        """The latest turns first, `[n, turns, 19]`, and a mask `[n, turns]` that is True for padding.

        A wild card is counted at the rank that it stood for: with 7 wild, `5555*` counts as four 5s.
        """
        rows = torch.from_numpy(self.positions.history(turns)).to(self.states)
        return rows, ~rows[..., TURN["seat"]].bool().any(-1)


def build_module(part: str, make: Callable[..., Any], /, **sizes: int) -> nn.Module:
    """Return `make(*sizes.values())`, or a copy of `make` if it is already a module."""
    try:
        module = copy.deepcopy(make) if isinstance(make, nn.Module) else make(*sizes.values())
    except Exception as error:
        error.add_note(
            f"The {part} was made as {name_of(make)}({', '.join(sizes)}), with {(*sizes.values(),)}."
        )
        raise
    if not isinstance(module, nn.Module) or not any(each.requires_grad for each in module.parameters()):
        raise InputError(f"the {part} {name_of(make)} must be a torch.nn.Module with weights to train")
    return module


def build_network(make: Callable[..., Any], encoder: Encoder) -> nn.Module:
    return build_module("network", make, state_size=encoder.sizes[0], move_size=encoder.sizes[1])


def shapes_of(returned: object) -> list[Any]:
    parts = returned if isinstance(returned, tuple | list) else [returned]
    return [list(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]


def run_network(network: nn.Module, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
    """Return the move logits, the win logits and an extra output for a custom loss.

    If the network returns only two tensors, the extra output has the shape `[n, 0]`.
    """
    name, wanted = name_of(network), [[len(inputs.moves)], [len(inputs.states)]]
    try:
        outputs = network(inputs)
    except Exception as error:
        error.add_note(
            f"The network {name} was given states {list(inputs.states.shape)} "
            f"and moves {list(inputs.moves.shape)}."
        )
        raise
    shapes = shapes_of(outputs)
    if len(shapes) == 3 and shapes[:2] == wanted and shapes[2][:-1] == wanted[1]:
        return outputs[0].float(), outputs[1].float(), outputs[2]
    if shapes != wanted:
        raise InputError(
            f"the network {name} must return a logit for each move, of shape {wanted[0]}, a logit of winning "
            f"for each position, of shape {wanted[1]}, and optionally a matrix with a row for each position; "
            f"not {' and '.join(map(str, shapes))}"
        )
    return outputs[0].float(), outputs[1].float(), inputs.states[:, :0]


class OwnNetwork:
    """Wraps a custom PyTorch network, so that it can be called like the built-in `Network`."""

    def __init__(self, encoder: Encoder, make: Callable[..., Any], weights: Mapping[str, np.ndarray]) -> None:
        with RANDOM_STATE, torch.random.fork_rng([]):  # building it draws initial weights
            self._encoder, self._network = encoder, build_network(make, encoder).cpu().eval()
        load_weights(self._network, weights)

    @torch.inference_mode()
    def __call__(self, positions: Positions) -> tuple[np.ndarray, np.ndarray]:
        states, moves = (torch.from_numpy(features).float() for features in self._encoder(positions))
        logits, win_logits, _ = run_network(self._network, Inputs(states, moves, positions))
        return logits.contiguous().numpy(), win_logits.numpy()


def load_weights(network: nn.Module, weights: Mapping[str, np.ndarray]) -> None:
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    except RuntimeError as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"the stored weights do not fit the network {name_of(network)}: {cause}") from None
