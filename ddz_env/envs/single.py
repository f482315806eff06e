"""The Gymnasium environment: one seat against the others."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..errors import IllegalMoveError, InputError
from ..game.game import View
from ..game.observation import DEFAULT_MAX_REDEALS, Reward
from ..game.reader import seat_number
from ..kernel import PASS
from ..rules.options import RulesSpec
from .actions import Actions, action_table
from .episode import GAME_IS_OVER, Episode, starting_game
from .masked_space import MaskedDiscrete
from .opponents import MAX_RESTARTS, Opponents, read_opponents
from .render import RENDER_MODES, checked_render_mode, render


class SingleAgentEnv(gymnasium.Env[NDArray[np.int8], Any]):
    """One seat of a game. Its legal actions are in `info["action_mask"]` and in `action_masks()`.

    Args:
        actions: `"full"` has an action for each move. With `"compact"` the agent picks a body, and acts again
            for each kicker as long as several moves are left.
        opponents: an agent or a callable that takes a `View`, which plays all the other seats; or a list with
            one for each other seat, in playing order. None stands for a random player.
        seat: the learner's seat. With bidding off, 0 is the landlord. None draws a seat for each game.
    """

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesSpec = "classic",
        bidding: bool = True,
        *,
        actions: Actions = "full",
        opponents: Opponents = None,
        seat: int | None = None,
        reward: Reward = "score",
        max_redeals: int = DEFAULT_MAX_REDEALS,
        render_mode: str | None = None,
    ) -> None:
        choices = action_table(rules, actions)
        self._episode = Episode(choices, bidding, reward, max_redeals)
        self._opponents = read_opponents(opponents, choices.table.seats - 1)
        self._fixed_seat = None if seat is None else seat_number(choices.table, "seat", seat)
        self.seat = self._fixed_seat or 0
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = choices.observation_space()
        self.action_space = _LegalActions(self._episode)
        self._unseeded: np.random.Generator | None = None

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__ = _with_episode(stored)

    def view(self) -> View:
        return self._episode.game.view(self.seat)

    def action_masks(self) -> NDArray[np.bool_]:
        """As `info["action_mask"]`, but as booleans. sb3-contrib calls this."""
        return self._observe()[1]["action_mask"].view(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        """Deal a game, or start from a copy of `options["game"]`.

        In a copied game the learner takes the seat whose turn it is, unless the environment fixes its seat.
        """
        episode = self._episode
        start = starting_game(options, episode.table.rules)
        # Draw a new seed, so that copies of an unseeded environment deal different games.
        if seed is None and self._np_random is self._unseeded:
            self._np_random = None
            self._unseeded = self.np_random
        super().reset(seed=seed)
        for _ in range(MAX_RESTARTS):
            if self._fixed_seat is None:
                self.seat = start.turn if start else int(self.np_random.integers(episode.table.seats))
            episode.start(int(self.np_random.integers(1 << 63)), start)
            self._play_opponents()
            if episode.is_live:
                return self._observe()
        raise InputError(f"the game ends before seat {self.seat} has a turn")

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode.game.turn != self.seat or not episode.is_live:
            raise IllegalMoveError(GAME_IS_OVER)
        if isinstance(action, _Drawn) and not self.action_masks()[action]:
            action = self.np_random.choice(np.flatnonzero(self.action_masks()))
        if episode.step(action):
            self._show_move()
            self._play_opponents()
        observation, info = self._observe()
        return observation, episode.rewards()[self.seat], episode.game.is_over, episode.is_truncated, info

    def render(self) -> Any:
        return render(self._episode.game, self.render_mode)

    def _observe(self) -> tuple[NDArray[np.int8], dict[str, Any]]:
        observation, mask = self._episode.observe(self.seat)
        if not self._episode.is_live:  # a softmax over an empty mask would not be finite
            mask[PASS] = 1
        return observation, {"action_mask": mask}

    def _play_opponents(self) -> None:
        episode = self._episode
        while episode.is_live and (distance := (episode.game.turn - self.seat) % episode.table.seats):
            episode.ask(self._opponents[distance - 1], self.np_random)
            self._show_move()

    def _show_move(self) -> None:
        if self.render_mode == "human":
            self.render()


class _Drawn(np.int64):
    """An action that came from `sample()`.

    Gymnasium's `check_env` reuses such an action after a reset. If it is no longer legal, a new one is drawn.
    """


class _LegalActions(MaskedDiscrete):
    """`sample()` draws a legal action, since Gymnasium's own tools step with it and pass no mask."""

    def __init__(self, episode: Episode) -> None:
        super().__init__(len(episode.actions))
        self._episode = episode

    def __setstate__(self, stored: Any) -> None:
        super().__setstate__(_with_episode(stored))

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        episode = self._episode
        return _Drawn(super().sample(episode.observe(episode.game.turn)[1] if episode.is_live else None))


def _with_episode(stored: dict[str, Any]) -> dict[str, Any]:
    """Release 1.0 pickled a PettingZoo environment in place of the episode."""
    state = dict(stored)
    if "_table" in state:
        state["_episode"] = state.pop("_table")._episode
    return state
