"""One learning seat in each game of a `BatchedEnv`, with opponents in the others."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import kernel
from ..errors import IllegalMoveError, InputError
from ..game.game import Game
from ..jit import jit, jit_batch
from ..kernel import NOBODY, PASS
from .actions import NO_MOVE, legal_ids, move_in_game, note_action, observe_seat
from .batched import BatchedEnv, deal_games, in_game, play_actions, state_records
from .episode import GAME_IS_OVER, Episode
from .opponents import MAX_RESTARTS, Act, decide, play_answer

Indices = NDArray[np.int64]
ENDED = -1  # what `_distances` gives for a game that has ended


class LearningSeats:
    """The games of a vector environment. Between calls, each waits for its learning seat or for a restart.

    All of a game's randomness comes from its own generator: its deals, its seat and its random opponents.
    """

    def __init__(
        self, count: int, settings: Episode, opponents: list[Act | None], fixed_seat: int | None
    ) -> None:
        """Every game is played with the rules, actions and rewards of `settings`."""
        self.games = BatchedEnv(count, settings.table.rules, bool(settings.bidding), observations=False)
        self.games.reset()
        self.actions, self.seats = settings.actions, np.zeros(count, np.int64)
        self.is_finished = np.ones(count, np.bool_)
        """The caller sets this flag for games that wait for a restart. Their masks allow only the pass."""
        self._wins, self._max_redeals = settings.rewards_are_wins, settings.max_redeals
        self._opponents, self._fixed_seat = opponents, fixed_seat
        self._taken = self.actions.empty_paths(count)

    def seed(self, indices: Sequence[int], seeds: Sequence[int]) -> None:
        state_records(self.games)["rng"][indices] = np.array(seeds, np.uint64)

    def put_game(self, index: int, game: Game) -> None:
        state_records(self.games)[index] = game._state

    def restart(self, indices: Indices, start: Game | None = None) -> None:
        """Deal these games again, or make them copies of `start`, and play up to the learning seat's turn."""
        states, players = state_records(self.games), self.actions.table.seats
        seat = start.turn if start and self._fixed_seat is None else self._fixed_seat
        self._taken[indices], self.is_finished[indices] = NOBODY, False
        for _ in range(MAX_RESTARTS):
            if start:
                generators = states["rng"][indices]
                states[indices] = start._state
                states["rng"][indices] = generators
            else:
                deal_games(self.games, indices)
            self.seats[indices] = _draw_seats(states, indices, players) if seat is None else seat
            indices = indices[self._play_opponents(indices)]
            if not len(indices):
                return
        raise InputError(f"the game ends before seat {self.seats[indices[0]]} has a turn")

    def step(self, indices: Indices, actions: NDArray[np.int64]) -> tuple[np.ndarray, ...]:
        """Take `actions[index]` in these games, or in none if one is refused, and let the opponents reply.

        Returns the rewards, the terminations and the truncations of all games.
        """
        tables, states = self.actions.table.records, state_records(self.games)
        if (stuck := self._distances(indices) != 0).any():  # an opponent raised an error in such a game
            raise IllegalMoveError(f"game {indices[stuck.argmax()]}: {GAME_IS_OVER}")
        bad, moves = _take(tables, self.actions.paths, states, self._taken, indices, actions)
        if bad != NOBODY:
            raise in_game(bad, self.actions.refusal(states[bad], self._taken[bad], int(actions[bad])))
        play_actions(self.games, moves)
        ended = indices[self._play_opponents(indices)]
        scores, terminated, truncated = _outcomes(tables, states, self.seats, ended)
        return np.sign(scores) if self._wins else scores, terminated, truncated

    def observe(self, only: Indices | None = None) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """An observation and a mask for every game. With `only`, the games that it omits get zeros."""
        indices = np.arange(len(self.seats)) if only is None else only
        rows, masks = self.actions.empty_rows(len(self.seats))
        is_live = self._distances(indices) == 0
        tables, states = self.actions.table.records, state_records(self.games)
        _observe(tables, self.actions.paths, states, self.seats, self._taken, indices, is_live, rows, masks)
        idle = indices[self.is_finished[indices] | ~is_live]
        masks[idle] = 0
        masks[idle, PASS] = 1
        return rows, masks

    def _distances(self, indices: Indices) -> NDArray[np.int64]:
        """For each of these games, how many places after the learning seat the next player sits, or ENDED."""
        states = state_records(self.games)
        return _distances(states, self.seats, indices, self.actions.table.seats, self._max_redeals)

    def _play_opponents(self, indices: Indices) -> NDArray[np.bool_]:
        """Play until each of these games waits for its learning seat or ends, and return which ended."""
        distances = self._distances(indices)
        while (distances > 0).any():
            for distance, opponent in enumerate(self._opponents, 1):
                if len(asked := indices[distances == distance]):
                    self._ask(opponent, asked)
                    distances = self._distances(indices)
        return distances == ENDED

    def _ask(self, opponent: Act | None, indices: Indices) -> None:
        if opponent is None:
            play_actions(
                self.games, _draw_moves(self.actions.table.records, state_records(self.games), indices)
            )
            return
        games = {index: self.games.game(index) for index in indices.tolist()}
        moves = decide(opponent, [game.view() for game in games.values()])
        for (index, game), move in zip(games.items(), moves, strict=True):
            play_answer(game, move)
            self.put_game(index, game)


@jit
def _draw_seats(states: np.ndarray, indices: Indices, players: int) -> NDArray[np.int64]:
    seats = np.empty(len(indices), np.int64)
    for at, index in enumerate(indices):
        seats[at] = kernel.random_below(states[index], players)
    return seats


@jit
def _distances(
    states: np.ndarray, seats: np.ndarray, indices: Indices, players: int, max_redeals: int
) -> NDArray[np.int64]:
    distances = np.empty(len(indices), np.int64)
    for at, index in enumerate(indices):
        public = states[index]["public"]
        has_ended = public["phase"] == kernel.OVER or public["redeals"] > max_redeals
        distances[at] = ENDED if has_ended else (public["turn"] - seats[index]) % players
    return distances


@jit_batch
def _take(
    tables: np.ndarray,
    paths: np.ndarray,
    states: np.ndarray,
    taken: np.ndarray,
    indices: Indices,
    actions: NDArray[np.int64],
) -> tuple[int, NDArray[np.int64]]:
    """Return the first game whose action is illegal. If there is none, take them all and return the moves.

    A game that has no move to play yet gets a negative id.
    """
    moves = np.full(len(states), NO_MOVE, np.int64)
    for index in indices:
        moves[index] = move_in_game(tables[0], paths, states[index], taken[index], actions[index])
        if moves[index] == NO_MOVE:
            return index, moves
    for index in indices:
        note_action(taken[index], actions[index], moves[index])
    return NOBODY, moves


@jit_batch
def _draw_moves(tables: np.ndarray, states: np.ndarray, indices: Indices) -> NDArray[np.int64]:
    """A random legal move for each of these games, and NO_MOVE for the others."""
    moves = np.full(len(states), NO_MOVE, np.int64)
    for index in indices:
        legal = legal_ids(tables[0], states[index])
        moves[index] = legal[kernel.random_below(states[index], len(legal))]
    return moves


@jit
def _outcomes(
    tables: np.ndarray, states: np.ndarray, seats: np.ndarray, ended: Indices
) -> tuple[np.ndarray, ...]:
    scores = np.zeros(len(states))
    terminated, truncated = np.zeros(len(states), np.bool_), np.zeros(len(states), np.bool_)
    for index in ended:
        public = states[index]["public"]
        scores[index] = kernel.score(tables[0], public, seats[index])
        terminated[index], truncated[index] = public["phase"] == kernel.OVER, public["phase"] != kernel.OVER
    return scores, terminated, truncated


@jit_batch
def _observe(
    tables: np.ndarray,
    paths: np.ndarray,
    states: np.ndarray,
    seats: np.ndarray,
    taken: np.ndarray,
    indices: Indices,
    is_live: NDArray[np.bool_],
    rows: NDArray[np.int8],
    masks: NDArray[np.int8],
) -> None:
    for at, index in enumerate(indices):
        row, mask = rows[index], masks[index]
        observe_seat(tables[0], paths, states[index], seats[index], taken[index], is_live[at], row, mask)
