"""The actor and the critic on their device. Features are copied there once, and kept for the updates."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ddz_env import BatchedEnv
from ddz_env.envs.batched import state_records

from ..custom.user_code import Parts, with_arguments
from ..features.encoder import Encoder, sample_positions
from ..features.open_games import OpenGames
from ..features.positions import Positions, ragged_rows
from ..features.sets import FEATURE_SETS
from ..policy.agent import Policy
from ..policy.own_network import Inputs, build_network
from ..policy.storage import make_network
from .critics import BlindCritic, Critic, CriticBatch, CustomCritic
from .networks import CustomPolicy, PolicyNetwork
from .own_loss import CustomLoss
from .ragged import on_device, rows_of
from .recipe import BLIND, Recipe
from .seeding import seeded


class PolicyBatch(Inputs):
    def subset(self, kept: NDArray[np.int64]) -> tuple["PolicyBatch", NDArray[np.int64]]:
        """Some of the positions, and the indices that their moves had in the full list."""
        rows, _ = ragged_rows(self.positions.offsets, kept)
        states, moves = rows_of(self.states, kept), rows_of(self.moves, rows)
        return PolicyBatch(states, moves, self.positions.subset(kept)), rows


class ActorCritic:
    def __init__(self, recipe: Recipe, parts: Parts, device: torch.device, dtype: torch.dtype) -> None:
        self.device, self.dtype = device, dtype
        self.encoder = Encoder(FEATURE_SETS[recipe.features], parts.extra_features, recipe.kinds_of_rules)
        self.skills, self._recipe = recipe.skills(), recipe
        self.is_built_in = parts.network is None and parts.extra_features is None
        self._make_custom = with_arguments(parts.network, recipe.network_args)
        self._keeps_games = parts.critic is not None or parts.loss is not None
        with seeded(recipe.seed, device):  # every worker process gets the same initial weights
            self.policy = self._new_policy(recipe).to(device)
            self.critic = self._new_critic(recipe, parts).to(device)
            self.loss = None if parts.loss is None else self._new_loss(recipe, parts.loss).to(device)

    def _new_policy(self, recipe: Recipe) -> PolicyNetwork | CustomPolicy:
        if self._make_custom is None:
            return PolicyNetwork(*self.encoder.sizes, recipe.width, recipe.depth, recipe.move_width)
        return CustomPolicy(build_network(self._make_custom, self.encoder))

    def _new_critic(self, recipe: Recipe, parts: Parts) -> Critic | CustomCritic:
        zero_sum = parts.reward is None and parts.shaping is None
        built_in = (BlindCritic if recipe.critic == BLIND else Critic)(self.encoder, recipe, zero_sum)
        return built_in if parts.critic is None else CustomCritic(parts.critic, built_in)

    def _new_loss(self, recipe: Recipe, loss: Callable[..., Any]) -> CustomLoss:
        with torch.no_grad():
            hidden = self.logits(self.choices(sample_positions(recipe.rules[0])))[2]
        return CustomLoss(loss, hidden_size=hidden.shape[1])

    def agent(self, weights: Mapping[str, np.ndarray]) -> Policy:
        """A frozen agent with this policy's architecture and the given weights."""
        network = make_network(self.encoder, self._make_custom, weights)
        return Policy(network, self.skills, self._recipe.sure_wins, avoids_losses=self._recipe.avoids_losses)

    def choices(self, positions: Positions) -> PolicyBatch:
        states, moves = self.encoder(positions)
        return PolicyBatch(self.tensor(states), self.tensor(moves), positions)

    def critic_batch(self, envs: BatchedEnv, players: NDArray[np.int64] | None = None) -> CriticBatch:
        features, places = self.critic.encode(envs, players)
        games = OpenGames(envs.table, state_records(envs).copy()) if self._keeps_games else None
        return CriticBatch(self.tensor(features), self.tensor(places), games)

    def logits(self, choices: PolicyBatch) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the moves, `[m]`, and of each position's win, `[n]`; then the hidden layer."""
        with self._autocast():
            return self.policy(choices, self.dtype)

    def values(self, critic_batch: CriticBatch) -> Tensor:
        """`[n, 2, 3]`: the expected REWARD and WIN of each seat."""
        with self._autocast():
            return self.critic(critic_batch, self.dtype)

    def tensor(self, array: np.ndarray) -> Tensor:
        return on_device(array, self.device)

    def _autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.device.type, self.dtype) if self.dtype != torch.float32 else nullcontext()


def arrays_of(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    """Copy the tensors to NumPy arrays."""
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}
