"""What a game in progress puts at stake, which the trainer keeps out of the value of card play."""

import numpy as np
from numpy.typing import NDArray

from ddz_env import BatchedEnv
from ddz_env.batched import state_records
from ddz_env.kernel import BIDDING, SEATS


def is_bidding(envs: BatchedEnv) -> NDArray[np.bool_]:
    return state_records(envs)["public"]["phase"] == BIDDING


def stakes(envs: BatchedEnv, games: NDArray[np.int64]) -> NDArray[np.int64]:
    """`[len(games), 3]` what each seat wins or loses if no bomb is played."""
    publics = state_records(envs)["public"]
    shares = np.where(publics["landlord"][games, None] == np.arange(SEATS), 2, 1)
    return shares * publics["bid"][games, None]
