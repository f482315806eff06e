"""Gymnasium environments, plain and vector: one seat against two callables."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.typing import ArrayLike, NDArray

from . import kernel
from .aec import AGENTS, DouDizhuEnv
from .batched import MAX_GAMES, checked_actions
from .errors import IllegalMoveError, InputError, whole_number
from .moves import Move
from .observation import DEFAULT_MAX_REDEALS, Reward
from .positions import seat_number
from .refusals import refusal
from .render import RENDER_MODES
from .rules import RulesSpec
from .view import View

Opponent: TypeAlias = Callable[[View], Move | str]


class SingleAgentEnv(gymnasium.Env[NDArray[np.int8], Any]):
    """One seat of a game. `action_masks()` gives its legal moves.

    Args:
        opponents: one callable for both other seats, or two in playing order. None plays at random.
        seat: with bidding off, 0 is the landlord. None draws a seat for each game.
    """

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesSpec = "classic",
        bidding: bool = True,
        *,
        opponents: Opponent | Sequence[Opponent] | None = None,
        seat: int | None = None,
        reward: Reward = "score",
        max_redeals: int = DEFAULT_MAX_REDEALS,
        render_mode: str | None = None,
    ) -> None:
        self._table = DouDizhuEnv(
            rules, bidding, reward=reward, max_redeals=max_redeals, render_mode=render_mode
        )
        self._opponents = list(opponents) if isinstance(opponents, Sequence) else [opponents, opponents]
        if len(self._opponents) != 2 or not all(each is None or callable(each) for each in self._opponents):
            raise InputError("opponents must be a callable that takes a View, or two of them")
        self._fixed_seat = None if seat is None else seat_number("seat", seat)
        self.seat = self._fixed_seat or 0
        self.render_mode = render_mode
        self.observation_space = self._table.observation_space(AGENTS[0])["observation"]
        self.action_space = _LegalActions(self._table)

    def view(self) -> View:
        return self._table.game.view(self.seat)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._table.observe(AGENTS[self.seat])["action_mask"].view(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        super().reset(seed=seed)
        while True:  # again if an opponent goes out before this seat's first turn
            self.seat = (
                int(self.np_random.integers(kernel.SEATS)) if self._fixed_seat is None else self._fixed_seat
            )
            self._table.reset(int(self.np_random.integers(1 << 63)))
            self._play_opponents()
            if self._table._live:
                return self._observe(), {}

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        if isinstance(action, _Drawn) and not self.action_masks()[action] and self._table._live:
            action = self.np_random.choice(np.flatnonzero(self.action_masks()))
        self._check_action(action)
        self._table.step(action)
        self._play_opponents()
        table, me = self._table, AGENTS[self.seat]
        return self._observe(), table.rewards[me], table.terminations[me], table.truncations[me], {}

    def _check_action(self, action: int) -> None:
        """Raise `IllegalMoveError` if `step` would refuse this action."""
        game, table = self._table.game, self._table.table
        if not self._table._live or game.turn != self.seat:
            raise IllegalMoveError("the game is over: call reset()")
        action = whole_number("an action", action, 0, len(table) - 1, IllegalMoveError)
        hand = game._state["hands"][self.seat]
        if not kernel.is_legal(table.record, game._public, hand, action):
            raise refusal(table, game._public, hand, action)

    def render(self) -> Any:
        return self._table.render()

    def _observe(self) -> NDArray[np.int8]:
        return self._table.observe(AGENTS[self.seat])["observation"]

    def _play_opponents(self) -> None:
        game = self._table.game
        while self._table._live and game.turn != self.seat:
            opponent = self._opponents[(game.turn - self.seat - 1) % kernel.SEATS]
            if opponent is None:
                moves = game.legal_moves()
                move: Move | str = moves[self.np_random.integers(len(moves))]
            else:
                move = opponent(game.view())
            try:
                self._table.step(self._table.table.id(move))
            except IllegalMoveError as error:
                raise IllegalMoveError(f"the opponent at seat {game.turn}: {error}") from None


class _Drawn(np.int64):
    """An action from `sample()`. `check_env` keeps one across a reset; `step` then draws again."""


class _LegalActions(spaces.Discrete):
    """`sample()` draws a legal move, since Gymnasium's own tools step with it and pass no mask."""

    def __init__(self, table: DouDizhuEnv) -> None:
        super().__init__(len(table.table))
        self._table = table

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        table = self._table
        return _Drawn(
            super().sample(table.observe(table.agent_selection)["action_mask"] if table._live else None)
        )


class SingleAgentVectorEnv(SyncVectorEnv):
    """Many `SingleAgentEnv`. A game that ends restarts in the same step, so no mask is empty."""

    envs: list[Any]

    def __init__(self, num_envs: int, **options: Any) -> None:
        count = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        super().__init__([lambda: SingleAgentEnv(**options)] * count, autoreset_mode=AutoresetMode.SAME_STEP)

    def action_masks(self) -> NDArray[np.bool_]:
        return np.stack([env.action_masks() for env in self.envs])

    def step(self, actions: ArrayLike) -> Any:
        """If any action is refused, no game moves."""
        ids = checked_actions(actions, self.num_envs, int(self.envs[0].action_space.n))
        for index, env in enumerate(self.envs):
            try:
                env._check_action(ids[index])
            except IllegalMoveError as error:
                raise IllegalMoveError(f"game {index}: {error}") from None
        return super().step(ids)
