"""The PettingZoo environment, with an agent for each seat."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from ..errors import IllegalMoveError
from ..game.game import Game, seed_or_entropy
from ..game.observation import DEFAULT_MAX_REDEALS, Reward, open_state, open_state_layout
from ..kernel import SEATS
from ..rules.options import RulesSpec
from .actions import Actions, action_table
from .episode import GAME_IS_OVER, Episode, starting_game
from .masked_space import MaskedDiscrete
from .render import RENDER_MODES, checked_render_mode, render

AGENTS = tuple(f"player_{seat}" for seat in range(SEATS))
_SEAT_OF = {agent: seat for seat, agent in enumerate(AGENTS)}


class DouDizhuEnv(AECEnv):
    """`player_n` sits at seat n. `game` is the `Game` in progress: read it, but move with `step`.

    The class checks the order of calls itself, since PettingZoo's wrapper for that is slower than a step.

    Args:
        actions: `"full"` has an action for each move. With `"compact"` an agent picks a body, and acts again
            for each kicker as long as several moves are left.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "dou_dizhu_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: RulesSpec = "classic",
        bidding: bool = True,
        *,
        actions: Actions = "full",
        reward: Reward = "score",
        max_redeals: int = DEFAULT_MAX_REDEALS,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        choices = action_table(rules, actions)
        self._episode = Episode(choices, bidding, reward, max_redeals)
        self.table = choices.table
        self.render_mode = checked_render_mode(render_mode)
        self.possible_agents = list(AGENTS[: self.table.seats])
        self.action_spaces = {agent: MaskedDiscrete(len(choices)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=choices.observation_space(),
                action_mask=spaces.Box(0, 1, (len(choices),), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = spaces.Box(0, open_state_layout(self.table.rules).highs(), dtype=np.int8)
        # None until seeded, so that copies of the environment deal different games.
        self._rng: np.random.Generator | None = None

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__ = state = dict(stored)
        if "_episode" not in state:  # release 1.0 kept the episode's fields here
            reward: Reward = "win" if state.pop("_wins") else "score"
            choices = action_table(self.table.rules, "full")
            self._episode = Episode(choices, state.pop("_bidding"), reward, state.pop("_max_redeals"))
            if game := state.pop("_game"):
                self._episode.start(None, game)
            self._episode.is_live = state.pop("_live")

    @property
    def game(self) -> Game:
        return self._episode.game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal as `Game.deal(seed)` does, or start from a copy of `options["game"]`."""
        start = starting_game(options, self.table.rules)
        if seed is not None:
            self._rng = np.random.default_rng(seed_or_entropy(seed))
        elif self._rng is not None:
            seed = int(self._rng.integers(1 << 63))
        self._episode.start(seed, start)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.possible_agents}
        self.agent_selection = AGENTS[self.game.turn]

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        row, mask = self._episode.observe(_SEAT_OF[agent])
        return {"observation": row, "action_mask": mask}

    def state(self) -> NDArray[np.int8]:
        """Seat 0's observation, then every hand, the bottom and any doubling, secret or not."""
        return open_state(self.table.record, self.game._state)

    def step(self, action: int | None) -> None:
        episode, game = self._episode, self._episode.game
        if not episode.is_live:
            if not self.agents:
                raise IllegalMoveError(GAME_IS_OVER)
            if action is not None:
                raise IllegalMoveError("the game is over: the only action left is None")
            self._was_dead_step(action)
            return
        has_moved = episode.step(action)
        self.agent_selection = AGENTS[game.turn]
        if not episode.is_live:
            self.rewards = dict(zip(self.agents, episode.rewards(), strict=True))
            self._accumulate_rewards()
            self.terminations = dict.fromkeys(self.agents, game.is_over)
            self.truncations = dict.fromkeys(self.agents, episode.is_truncated)
        if has_moved and self.render_mode == "human":
            self.render()

    def render(self) -> str | NDArray[np.uint8] | None:
        return render(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
