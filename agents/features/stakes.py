"""The stakes of games in progress. The trainer measures its values in units of these."""

import numpy as np
from numpy.typing import NDArray

from ddz_env import BatchedEnv, kernel
from ddz_env.envs.batched import state_records
from ddz_env.jit import jit

from .positions import phases_of


def phases(envs: BatchedEnv) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which games are in their auction, and which in their doubling."""
    return phases_of(state_records(envs)["public"])


def stakes(envs: BatchedEnv, games: NDArray[np.int64]) -> NDArray[np.int64]:
    """`[len(games), seats]` what each seat stands to win or lose, from public facts and ignoring bombs.

    In the auction nobody knows their side, so each seat's stake is the highest bid so far, or 1.
    """
    return _stakes(envs.table.record, state_records(envs), games)


@jit
def _stakes(table: np.void, states: np.ndarray, games: NDArray[np.int64]) -> NDArray[np.int64]:
    amounts = np.empty((len(games), table["seats"]), np.int64)
    for index in range(len(games)):
        public = states[games[index]]["public"]
        for seat in range(table["seats"]):
            in_auction = public["phase"] == kernel.BIDDING
            amounts[index, seat] = max(public["bid"], 1) if in_auction else kernel.stake(table, public, seat)
    return amounts
