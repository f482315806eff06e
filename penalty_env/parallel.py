"""The PettingZoo parallel environment."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from .commentary import Commentary
from .rules import DIRECTIONS, SIDES, Match, Odds, PenaltyError, Side, checked_side, other

MAX_ROUNDS = 50
OBSERVATION = ("is_striker", "kicks_first", "own_goals", "their_goals", "round", "left", "centre", "right")


def observe(match: Match, side: Side, see_habits: bool = False) -> NDArray[np.float32]:
    """The fields of `OBSERVATION`. The last three are the opposing player's habits, or zeros."""
    habits = match.player(other(side)).habits if see_habits else (0, 0, 0)
    goals = match.goals[side], match.goals[other(side)]
    return np.array([match.kicking == side, match.first == side, *goals, match.round, *habits], np.float32)


class PenaltyEnv(ParallelEnv):
    """`red` and `blue` choose at once: 0 left, 1 centre, 2 right. `match` is the match in progress.

    Args:
        first: the side that kicks first; None tosses a coin.
        kick_reward: paid to the striker's side for a goal, and taken from the keeper's.
        max_rounds: a match that is still level after this many rounds is truncated, with no winner.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "penalty_v0", "render_modes": ["ansi"]}

    def __init__(
        self,
        *,
        first: Side | None = None,
        odds: Odds | None = None,
        see_habits: bool = False,
        kick_reward: float = 0,
        max_rounds: int = MAX_ROUNDS,
        render_mode: str | None = None,
    ) -> None:
        if max_rounds < 1 or render_mode not in (None, "ansi"):
            raise PenaltyError("max_rounds must be 1 or more, and render_mode None or 'ansi'")
        self.possible_agents, self.render_mode = list(SIDES), render_mode
        self.agents: list[Side] = []
        self._first, self._odds = first and checked_side(first), odds
        self._see_habits, self._kick_reward, self._max_rounds = see_habits, kick_reward, max_rounds
        highs = np.array([1, 1, max_rounds, max_rounds, max_rounds + 1, 1, 1, 1], np.float32)
        self.observation_spaces = {side: spaces.Box(0, highs) for side in SIDES}
        self.action_spaces = {side: spaces.Discrete(len(DIRECTIONS)) for side in SIDES}
        # None until seeded, so that copies of the environment play different matches.
        self._rng: np.random.Generator | None = None

    def observation_space(self, agent: Side) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: Side) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[Side, Any], ...]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        rng = self._rng or np.random.default_rng()
        first = self._first or SIDES[rng.integers(2)]
        self.match = Match(int(rng.integers(1 << 63)), first=first, odds=self._odds)
        self.agents = list(SIDES)
        return self._observations(), {side: {} for side in SIDES}

    def step(self, actions: Mapping[Side, int]) -> tuple[dict[Side, Any], ...]:
        if not self.agents:
            raise PenaltyError("no match is under way: call reset()")
        if set(actions) != set(SIDES):
            raise PenaltyError("both red and blue must choose")
        match = self.match
        kick = match.kick(actions[match.kicking], actions[other(match.kicking)])
        winner = match.winner
        result = (winner == kick.side) - (winner == other(kick.side))
        gain = result + self._kick_reward * (kick.outcome == "goal")
        truncated = winner is None and match.round > self._max_rounds
        if winner or truncated:
            self.agents = []
        rewards = {side: float(gain if side == kick.side else -gain) for side in SIDES}
        flags = dict.fromkeys(SIDES, winner is not None), dict.fromkeys(SIDES, truncated)
        return self._observations(), rewards, *flags, {side: {} for side in SIDES}

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        match = self.match
        score = f"red {match.goals['red']}, blue {match.goals['blue']}"
        return (
            f"{score}. {Commentary(seed=len(match.kicks)).outcome(match.kicks[-1])}" if match.kicks else score
        )

    def _observations(self) -> dict[Side, NDArray[np.float32]]:
        return {side: observe(self.match, side, self._see_habits) for side in SIDES}
