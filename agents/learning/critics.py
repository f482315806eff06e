"""The critics, which estimate a position's value in training: built-in, blind or custom."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ddz_env import BatchedEnv, InputError
from ddz_env.envs.batched import stack_turns, state_records
from ddz_env.kernel import SEATS

from ..custom.user_code import name_of
from ..features.critic import CRITIC, mark_opponents, places_of_seats
from ..features.encoder import Encoder
from ..features.open_games import OpenGames
from ..features.positions import Positions
from ..features.sets import OpenHands
from ..policy.critic import OUTPUTS
from ..policy.lanes import LANES
from ..policy.own_network import build_module, shapes_of
from .networks import WIN, Trunk, layer_input
from .ragged import rows_of
from .recipe import Recipe

CRITIC_ROWS = 128  # the games are padded to a multiple of this


class CriticBatch(NamedTuple):
    """The critic's input for `n` games, on its device."""

    features: Tensor
    places: Tensor  # [n, 3] the index of each seat's value among the critic's three values
    games: OpenGames | None = None  # kept only for a user's critic or loss

    def subset(self, kept: NDArray[np.int64]) -> "CriticBatch":
        games = None if self.games is None else self.games[kept]
        return CriticBatch(rows_of(self.features, kept), rows_of(self.places, kept), games)


class Critic(nn.Module):
    """The built-in critic. It sees every hand, so the policy never reads it.

    Its features do not include the result of playing the hands out greedily. Adding that result would lower
    the held-out error by 7%, but would cost about as much in time.

    Args:
        zero_sum: whether the farmers' reward is the negative of the landlord's. A custom reward need not be.
    """

    def __init__(self, encoder: Encoder, recipe: Recipe, zero_sum: bool) -> None:
        super().__init__()
        self._encoder, self._zero_sum = encoder, zero_sum
        size, self._bidding_column = self._columns()
        self.trunk = Trunk(size, recipe.critic_width, recipe.critic_depth)
        self.values = nn.Linear(recipe.critic_width, OUTPUTS)
        nn.init.zeros_(self.values.weight)

    def _columns(self) -> tuple[int, int]:
        """The number of features, and the one that says that the card play has not begun."""
        return self._encoder.layout.sizes.critic, CRITIC.at.bidding

    def encode(self, envs: BatchedEnv, players: NDArray[np.int64] | None) -> OpenHands:
        """The critic's features of the games. With opponents, `players` says who sits at each seat."""
        hands = self._encoder.layout.encode_open_hands(envs.table, state_records(envs))
        if players is not None:
            mark_opponents(hands.features, hands.places, players)
        return hands

    def forward(self, batch: CriticBatch, dtype: torch.dtype) -> Tensor:
        """`[n, 2, 3]`: the expected REWARD and WIN (+1 or -1) of each seat.

        Before the card play, the sides or the stakes are not settled, so each seat has its own output. During
        the card play, the farmers' value is the negative of the landlord's, if the reward is zero-sum.
        """
        hidden = self.trunk(layer_input(batch.features, dtype, CRITIC_ROWS))
        outputs = self.values(hidden)[: len(batch.places)].float().view(-1, 2, 1 + SEATS)
        landlord, by_place = outputs[..., :1], outputs[..., 1:]
        if self._zero_sum:
            bidding = batch.features[:, self._bidding_column, None, None] > 0
            by_place = torch.where(bidding, by_place, torch.cat([landlord, -landlord, -landlord], 2))
        return by_place.gather(2, batch.places[:, None].expand(-1, 2, -1))


class BlindCritic(Critic):
    """A critic that sees no hidden card: only the policy's features, and whether the card play has begun."""

    def _columns(self) -> tuple[int, int]:
        return self._encoder.sizes[0] + LANES, self._encoder.sizes[0]

    def encode(self, envs: BatchedEnv, players: NDArray[np.int64] | None) -> OpenHands:
        positions = Positions.of_records(*stack_turns(envs))
        more = np.zeros((len(positions), LANES), np.int8)
        more[:, 0] = np.logical_or(*positions.phases())
        features = np.concatenate([self._encoder.of_states(positions), more], 1)
        return OpenHands(features, places_of_seats(state_records(envs)))


@dataclass
class CriticInputs:
    """A custom critic's input: `n` games with all hands open.

    The hands are listed in playing order. The first is the landlord's, or in the auction that of the seat to
    act.
    """

    features: Tensor
    """`[n, size]` the built-in critic's features."""
    games: OpenGames
    """The same games in NumPy, by seat."""
    places: Tensor
    """`[n, seats]` each seat's index among the listed hands."""

    @cached_property
    def hands(self) -> Tensor:
        """`[n, seats, 15]` counts by rank."""
        by_seat = torch.from_numpy(self.games.hands()).to(self.features)
        return by_seat.gather(1, self.places.argsort(1)[..., None].expand_as(by_seat))


class CustomCritic(nn.Module):
    """Wraps a user's critic, which predicts the reward, in the interface of `Critic`.

    The built-in critic still predicts the win, as the target for the policy's win-probability head.
    """

    def __init__(self, make: Callable[..., Any], built_in: Critic) -> None:
        super().__init__()
        self.own = build_module("critic", make, size=built_in.trunk.input.in_features)
        self.ours, self.encode = built_in, built_in.encode  # `own` and `ours` are keys in checkpoints

    def forward(self, batch: CriticBatch, dtype: torch.dtype) -> Tensor:
        assert batch.games is not None
        self.own.train(torch.is_grad_enabled())
        places = batch.places[:, : batch.games.table.seats]
        values = self.own(CriticInputs(batch.features.float(), batch.games, places))
        if shapes_of(values) != [list(places.shape)] or not isinstance(values, Tensor):
            raise InputError(
                f"the critic {name_of(self.own)} must return a tensor with a value for each hand, of shape "
                f"{list(places.shape)}, not {' and '.join(map(str, shapes_of(values)))}"
            )
        return torch.stack([values.float().gather(1, batch.places), self.ours(batch, dtype)[:, WIN]], 1)
