"""A custom loss: what it is given, and what it must return."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ddz_env import InputError

from ..custom.user_code import name_of
from ..features.open_games import OpenGames
from ..policy.own_network import Inputs, shapes_of


@dataclass
class LossBatch(Inputs):
    """The network's inputs, and what the rollout found."""

    games: OpenGames
    """The same positions with all hands open."""
    played: Tensor
    """`[n]` the index of each played move among the `m` moves."""
    old_probs: Tensor
    """`[m]` the policy's probabilities when the moves were played."""
    advantages: Tensor
    """`[m]` the normalised advantages, already multiplied by `old_probs`.

    The critic evaluates only the played move and the likely ones. Every other move has 0.
    """
    returns: Tensor
    """`[n]` the estimated return of the seat that acted."""
    weights: Tensor
    """`[n]` importance weights, with which a sum over these positions estimates the mean over all.

    They are needed because positions with large advantages are sampled more often.
    """

    @cached_property
    def hidden_hands(self) -> Tensor:
        """`[n, seats - 1, 15]` the counts by rank that each other seat holds, in playing order."""
        seats = self.games.table.seats
        others = (self.games.turn[:, None] + np.arange(1, seats)) % seats
        return torch.from_numpy(np.take_along_axis(self.games.hands(), others[..., None], 1)).to(self.states)


@dataclass
class LossOutputs:
    logits: Tensor
    """`[m]`"""
    log_probs: Tensor
    """`[m]` the log-softmax of the logits within each position."""
    win_logits: Tensor
    """`[n]`"""
    hidden: Tensor
    """`[n, hidden_size]` the last layer of the built-in trunk, or the third output of a custom network."""


class CustomLoss(nn.Module):
    """Wraps a custom `loss(batch, outputs)`. A class is built as `Loss(hidden_size)`, and is trained too."""

    def __init__(self, loss: Callable[..., Any], hidden_size: int) -> None:
        super().__init__()
        is_class = isinstance(loss, type)
        if isinstance(loss, nn.Module):
            loss = copy.deepcopy(loss)
        self.own: Any = loss(hidden_size) if is_class else loss

    def forward(self, batch: LossBatch, outputs: LossOutputs) -> Tensor:
        loss, count = self.own(batch, outputs), len(batch.states)
        if not isinstance(loss, Tensor) or list(loss.shape) not in ([], [count]):
            raise InputError(
                f"the loss {name_of(self.own)} must return a tensor of shape [], or [{count}] with one for "
                f"each position, not {' and '.join(map(str, shapes_of(loss)))}"
            )
        if not loss.requires_grad:
            raise InputError(f"the loss {name_of(self.own)} does not depend on the network's outputs")
        return batch.weights @ loss.float() if loss.ndim else loss.float()
