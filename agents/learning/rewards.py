"""The reward of a move, and the discount on the next position's value."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ddz_env import Batch, BatchedEnv, Game, InputError, Rules
from ddz_env.envs.batched import finished_records, state_records
from ddz_env.kernel import SEATS

from ..custom.user_code import Parts, name_of
from ..features.open_games import OpenGames
from ..features.stakes import phases, stakes
from .networks import REWARD, WIN
from .recipe import Recipe

# Rough factors by which the stake will still grow. They serve only to keep the critic's values near 1.
AUCTION_GROWTH = 2.5  # the landlord's stake is doubled, and a bid of points multiplies it
GRAB_GROWTH = 2.0
DOUBLING_GROWTH = {"none": 1.0, "farmers_first": 1.5, "together": 2.0}
SUPER_DOUBLE_GROWTH = 2.5


class CustomReward:
    """Wraps a custom `reward(game)` or `shaping(before, after)`.

    A function that has the keyword `played` is told whether the move was really played, or only evaluated in
    a copy of the game. In a `rehearsal`, the trial before a run, `played` is always False.
    """

    def __init__(self, part: str, function: Callable[..., Any], rehearsal: bool) -> None:
        self._part, self._function, self._rehearsal, self._asks_if_played = part, function, rehearsal, False
        with suppress(ValueError):  # a compiled function may have no signature
            self._asks_if_played = "played" in inspect.signature(function).parameters

    def __call__(self, *games: Game | OpenGames, played: bool) -> np.ndarray:
        told = {"played": played and not self._rehearsal} if self._asks_if_played else {}
        values = np.asarray(answer := self._function(*games, **told))
        wanted = (
            [len(games[0].hands)] if isinstance(games[0], Game) else [len(games[0]), games[0].table.seats]
        )
        if list(values.shape) != wanted or values.dtype.kind not in "biuf" or not np.isfinite(values).all():
            got = f"{answer!r:.80}" if values.size <= 2 * SEATS else f"these of shape {list(values.shape)}"
            raise InputError(
                f"the {self._part} {name_of(self._function)} must return a finite number for each seat, of "
                f"shape {wanted}, not {got}"
            )
        return values


class Rewards:
    """Computes rewards and discounts. Values are measured in units of the stake, as far as it is known.

    The best card play does not depend on the stake, so it is learned in the same way for 1 point and for 256.
    When a move changes the unit, the ratio of the new unit to the old one acts as the discount. Each seat
    therefore bids and doubles so as to maximise its own score.
    """

    def __init__(self, recipe: Recipe, rules: Rules, parts: Parts, rehearsal: bool = False) -> None:
        self._recipe = recipe
        self._own = None if parts.reward is None else CustomReward("reward", parts.reward, rehearsal)
        self._shaping = None if parts.shaping is None else CustomReward("shaping", parts.shaping, rehearsal)
        self._grabbing = rules.auction == "call_and_grab"
        self._auction_growth = 1 if rules.players == 2 else AUCTION_GROWTH
        self._columns = np.minimum(np.arange(SEATS), rules.players - 1)  # an empty seat repeats the last
        self._doubling_growth = DOUBLING_GROWTH[rules.doubling]
        if rules.super_double and rules.doubling != "none":
            self._doubling_growth *= SUPER_DOUBLE_GROWTH
        # Try the reward now, so that a wrong shape fails before any file is written.
        if self._own is not None:
            game = Game.deal(0, rules, bidding=False)
            while not game.is_over:
                game.play(game.legal_moves()[-1])
            self._own(game, played=False)

    def step(
        self, envs: BatchedEnv, actions: np.ndarray, played: bool
    ) -> tuple[Batch, NDArray[np.float32], NDArray[np.float32]]:
        """Play the actions. Return the batch, and rewards and discounts in the critic's shape, `[n, 2, 3]`.

        `played` is False for copies of the games, in which other moves are only tried.
        """
        bidding = np.flatnonzero(np.logical_or(*phases(envs)))
        before = None if self._shaping is None else state_records(envs).copy()
        units, batch = self._units(envs, bidding), envs.step(actions)
        rewards = np.zeros((envs.num_games, 2, SEATS), np.float32)
        ended = np.flatnonzero(batch.terminated)
        won = rewards[ended, WIN] = np.sign(batch.reward[ended][:, self._columns])
        discounts = np.ones_like(rewards)
        if self._own is not None:
            for index in ended.tolist():
                rewards[index, REWARD] = self._own(envs.finished_game(index), played=played)[self._columns]
        else:
            rewards[ended, REWARD] = won * self._worth(batch.multiplier[ended, None])
            if self._recipe.objective != "wins":
                discounts[bidding, REWARD] = self._units(envs, bidding) / units
        if self._shaping is not None and before is not None:
            games = (OpenGames(envs.table, each) for each in (before, _after(envs, batch, before)))
            rewards[:, REWARD] += self._shaping(*games, played=played)[:, self._columns]
        if self._recipe.gamma < 1:
            discounts[:, REWARD] *= self._recipe.gamma
        discounts[batch.terminated | batch.truncated] = 0
        return batch, rewards, discounts

    def _units(self, envs: BatchedEnv, games: NDArray[np.int64]) -> NDArray[np.float64]:
        """Each seat's unit of value, `[len(games), 3]`. Using hidden facts here would bias the values."""
        in_auction, in_doubling = (each[games] for each in phases(envs))
        units = stakes(envs, games)[:, self._columns].astype(float)
        units[in_auction] = self._auction_growth * (GRAB_GROWTH * units[in_auction] if self._grabbing else 1)
        units[in_auction | in_doubling] *= self._doubling_growth
        return units

    def _worth(self, multipliers: NDArray[np.int32]) -> Any:
        if self._recipe.objective == "blend":
            return 1 + self._recipe.bomb_bonus * np.log2(multipliers)
        return multipliers if self._recipe.objective == "score" else 1


def _after(envs: BatchedEnv, batch: Batch, before: np.ndarray) -> np.ndarray:
    """The states after the step, without the new deals that replace finished games.

    A game that ended shows its final state. One in which everybody passed shows its state before the step.
    """
    states, (ended, last_states) = state_records(envs).copy(), finished_records(envs)
    states[ended], states[batch.truncated] = last_states, before[batch.truncated]
    return states
