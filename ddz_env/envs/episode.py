"""One game as an environment plays it. The PettingZoo and the Gymnasium environment each hold one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import IllegalMoveError, InputError, whole_number
from ..game.game import Game
from ..game.observation import Reward, rewards_are_wins
from ..jit import jit
from ..rules.options import Rules
from .actions import (
    NO_MOVE,
    SEVERAL_MOVES,
    ActionTable,
    Path,
    legal_ids,
    move_in_game,
    note_action,
    observe_seat,
)
from .opponents import Act, play_answer

GAME_IS_OVER = "the game is over: call reset()"


class Episode:
    """A game, the actions taken towards its next move, and whether the game was truncated."""

    def __init__(self, actions: ActionTable, bidding: bool, reward: Reward, max_redeals: int) -> None:
        self.actions, self.table, self.bidding = actions, actions.table, bidding
        self.rewards_are_wins = rewards_are_wins(reward)
        self.max_redeals = whole_number("max_redeals", max_redeals, 0, 1 << 30)
        self.is_live = False
        self._game: Game | None = None
        self._taken = actions.empty_paths()

    @property
    def has_started(self) -> bool:
        return self._game is not None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise InputError("call reset() first")
        return self._game

    @property
    def is_truncated(self) -> bool:
        return not self.is_live and not self.game.is_over

    def start(self, seed: int | None, game: Game | None) -> None:
        """Start from a copy of `game`, or else deal."""
        self._game = game.copy() if game else Game.deal(seed, self.table.rules, self.bidding)
        self.is_live, self._taken = True, self.actions.empty_paths()

    def observe(self, seat: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """A seat's observation and its mask. The mask is all zeros unless it is that seat's turn."""
        actions = self.actions
        row, mask = np.zeros(actions.layout.size, np.int8), np.zeros(actions.size, np.int8)
        _observe(
            self.table.records, actions.paths, self.game._states, seat, self._taken, self.is_live, row, mask
        )
        return row, mask

    def step(self, action: object) -> bool:
        """Take an action for the seat to act, and return whether it completed a move."""
        game, actions = self.game, self.actions
        move = number = whole_number("an action", action, 0, actions.size - 1, IllegalMoveError)
        if actions.kind == "compact":
            move = _take(self.table.records, actions.paths, game._states, self._taken, number)
            if move == NO_MOVE:
                raise actions.refusal(game._state, self._taken, number)
            if move == SEVERAL_MOVES:
                return False
        game._play_action(move)
        self._check_for_the_end(game)
        return True

    def ask(self, opponent: Act | None, rng: np.random.Generator) -> None:
        """Let an opponent make the next move. If the opponent is None, the move is random."""
        game = self.game
        if opponent is None:
            legal = _legal_ids(self.table.records, game._states)
            game._play_action(int(legal[rng.integers(len(legal))]))
        else:
            play_answer(game, opponent(game.view()))
        self._check_for_the_end(game)

    def rewards(self) -> list[float]:
        """Each seat's reward, which is 0 until the game is over."""
        if self.is_live:
            return [0.0] * self.table.seats
        scores = self.game.scores
        return list(map(float, np.sign(scores) if self.rewards_are_wins else scores))

    def _check_for_the_end(self, game: Game) -> None:
        self.is_live = not game.is_over and game.redeals <= self.max_redeals


def starting_game(options: dict[str, Any] | None, rules: Rules) -> Game | None:
    start = (options or {}).get("game")
    if start is not None and (not isinstance(start, Game) or start.rules != rules or start.is_over):
        raise InputError("options['game'] must be an unfinished Game under this environment's rules")
    return start


# These functions take an array of one record, which Numba accepts far faster than a bare record.


@jit
def _observe(
    tables: np.ndarray,
    paths: np.ndarray,
    states: np.ndarray,
    seat: int,
    taken: Path,
    is_live: bool,
    row: NDArray[np.int8],
    mask: NDArray[np.int8],
) -> None:
    observe_seat(tables[0], paths, states[0], seat, taken, is_live, row, mask)


@jit
def _take(tables: np.ndarray, paths: np.ndarray, states: np.ndarray, taken: Path, action: int) -> int:
    move = move_in_game(tables[0], paths, states[0], taken, action)
    note_action(taken, action, move)
    return move


@jit
def _legal_ids(tables: np.ndarray, states: np.ndarray) -> NDArray[np.int32]:
    return legal_ids(tables[0], states[0])
