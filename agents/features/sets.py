"""The feature layouts that stored policies name. Never change one: append to it under a new name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import BatchedEnv
from ddz_env.batched import state_records

from . import actor, critic
from .positions import Positions


class OpenHands(NamedTuple):
    """What the critic is told about `n` games."""

    features: NDArray[np.int8]  # [n, critic_size]
    places: NDArray[np.int64]  # [n, 3], where each seat stands among the hands


@dataclass(frozen=True)
class FeatureSet:
    """Each encoder fills its own columns of zeroed rows."""

    name: str
    state_size: int
    move_size: int
    critic_size: int
    actor_encoders: tuple[Callable[..., None], ...]
    critic_encoders: tuple[Callable[..., None], ...]

    def encode(self, positions: Positions) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """Features of the positions, `[n, state_size]`, and of their legal moves, `[m, move_size]`."""
        states = np.zeros((len(positions), self.state_size), np.int8)
        moves = np.zeros((len(positions.legal), self.move_size), np.int8)
        known = positions.table.record, positions.publics, positions.hands
        for put in self.actor_encoders:
            put(states, moves, *known, positions.legal, positions.offsets)
        return states, moves

    def encode_open_hands(self, envs: BatchedEnv) -> OpenHands:
        features, states = np.zeros((envs.num_games, self.critic_size), np.int8), state_records(envs)
        for put in self.critic_encoders:
            put(features, envs.table.record, states)
        return OpenHands(features, critic.places_of_seats(states))


_DDZ_1 = FeatureSet(
    "ddz-1",
    state_size=actor.STATE.at.outlook,
    move_size=actor.MOVE.at.risk,
    critic_size=critic.CRITIC.at.outlooks,
    actor_encoders=(actor.put_basics,),
    critic_encoders=(critic.put_basics,),
)
# It teaches more for each choice, and each choice takes longer.
_DDZ_2 = FeatureSet(
    "ddz-2",
    state_size=actor.STATE.size,
    move_size=actor.MOVE.size,
    critic_size=critic.CRITIC.size,
    actor_encoders=(*_DDZ_1.actor_encoders, actor.put_risks_and_clues),
    critic_encoders=(*_DDZ_1.critic_encoders, critic.put_risks_and_tops),
)
FEATURE_SETS = {each.name: each for each in (_DDZ_1, _DDZ_2)}
