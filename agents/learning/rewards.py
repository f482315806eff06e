"""What a move earns, and how much of the next position's value flows back through it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ddz_env import Batch, BatchedEnv, Game, InputError
from ddz_env.kernel import SEATS

from ..features.stakes import is_bidding, stakes
from ..user_code import name_of
from .config import TrainConfig
from .networks import REWARD, WIN

BIDDING_SCALE = 0.4  # brings the stakes of bidding to the size of card play's


class Rewards:
    """No choice of cards depends on the bid or on the landlord's double share, so our objectives value
    card play without them. They enter as a discount, where its value flows back into the bidding.
    """

    def __init__(self, config: TrainConfig, own: Callable[[Game], Any] | None) -> None:
        self._config, self._own = config, own
        if own is not None:  # a wrong shape must show before the run writes a file
            game = Game.deal(0, config.rules, bidding=False)
            while not game.is_over:
                game.play(game.legal_moves()[-1])
            own_reward(own, game)

    def step(
        self, envs: BatchedEnv, actions: np.ndarray
    ) -> tuple[Batch, NDArray[np.float32], NDArray[np.float32]]:
        """Play, and return the batch, the rewards and the discounts; those have the critic's shape."""
        was_bidding, batch = is_bidding(envs), envs.step(actions)
        rewards = np.zeros((envs.num_games, 2, SEATS), np.float32)
        ended = np.flatnonzero(batch.terminated)
        won = rewards[ended, WIN] = np.sign(batch.reward[ended])
        discounts = np.ones_like(rewards)
        if self._own is not None:
            for index in ended.tolist():
                rewards[index, REWARD] = own_reward(self._own, envs.finished_game(index))
        else:
            rewards[ended, REWARD] = won * self._worth(batch.multiplier[ended, None])
            if self._config.objective != "wins":
                begun = np.flatnonzero(was_bidding & ~is_bidding(envs))
                discounts[begun, REWARD] = stakes(envs, begun) * BIDDING_SCALE
        discounts[batch.terminated | batch.truncated] = 0
        return batch, rewards, discounts

    def _worth(self, multipliers: NDArray[np.int32]) -> Any:
        if self._config.objective == "blend":
            return 1 + self._config.bomb_bonus * np.log2(multipliers)
        return multipliers if self._config.objective == "score" else 1


def own_reward(reward: Callable[[Game], Any], game: Game) -> np.ndarray:
    answer = reward(game)
    values = np.asarray(answer)
    if values.shape != (SEATS,) or values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise InputError(
            f"the reward {name_of(reward)} must return a finite number for each seat, of shape [{SEATS}], "
            f"not {answer!r:.80}"
        )
    return values
