"""Thousands of games per call, NumPy in and out."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import kernel
from ..errors import IllegalMoveError, InputError, whole_number
from ..game.game import Game, View, seed_or_entropy
from ..game.move_table import MoveTable, move_table
from ..game.observation import (
    DEFAULT_MAX_REDEALS,
    Reward,
    observation_size,
    observe,
    open_state,
    rewards_are_wins,
)
from ..game.refusals import refusal
from ..jit import jit, jit_batch
from ..kernel import MAX_LEGAL, NOBODY
from ..rules.options import RulesSpec
from .actions import legal_ids

MAX_GAMES, HISTORY_COLUMNS = 1 << 20, 160
GAME_LAYOUT = str(kernel.STATE)
# States from older releases have today's bytes, or lack the last few. Only the fields' names differ.
_SECOND_PUBLIC = [
    *kernel.PUBLIC.descr[:2],
    ("history", np.int32, 160),
    *kernel.PUBLIC.descr[(kernel.PUBLIC.names or ()).index("history_length") :],
]
_FIRST_STATE = np.dtype(
    [("public", [*_SECOND_PUBLIC[:-2], ("padding", np.int8, 4)]), *kernel.STATE.descr[1:4]]
)
_SECOND_STATE = np.dtype([("public", _SECOND_PUBLIC), *kernel.STATE.descr[1:5], ("padding", np.int8, 5)])
_STORED_SIZES = {str(each): each.itemsize for each in (_FIRST_STATE, _SECOND_STATE, kernel.STATE)}


@dataclass(frozen=True, slots=True)
class Batch:
    """`n` games, each waiting for a move. Where a game has just ended, the next deal is shown."""

    seat: NDArray[np.int8]
    """`[n]` the seat to act."""
    observation: NDArray[np.int8]
    """`[n, observation_layout(rules).size]` that seat's observation."""
    legal: NDArray[np.int32]
    """All legal action ids, game after game."""
    offsets: NDArray[np.int64]
    """`[n + 1]` game `i` may play `legal[offsets[i]:offsets[i + 1]]`."""
    reward: NDArray[np.float32]
    """`[n, seats]` each seat's reward in the games that the step ended; 0 elsewhere."""
    multiplier: NDArray[np.int32]
    """`[n]` the final multiplier of those games; 0 elsewhere."""
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    """`[n]` True where a game was abandoned, with no reward, after too many redeals."""

    def random_actions(self, rng: np.random.Generator) -> NDArray[np.int32]:
        """One uniformly drawn legal action for each game."""
        starts = self.offsets[:-1]
        return self.legal[starts + (rng.random(len(starts)) * np.diff(self.offsets)).astype(np.int64)]


class BatchedEnv:
    """Many games that are stepped together. A game that ends is dealt again within the same call.

    Args:
        bidding: True, False, or the share of games that start with an auction.
        skip_obvious: play a seat's only move, or one that goes out, without asking.
        observations: False leaves `Batch.observation` with no columns, for callers that compute their own
            features.
    """

    def __init__(
        self,
        num_games: int,
        rules: RulesSpec = "classic",
        bidding: bool | float = True,
        *,
        reward: Reward = "score",
        max_redeals: int = DEFAULT_MAX_REDEALS,
        skip_obvious: bool = False,
        observations: bool = True,
    ) -> None:
        if not 0 <= bidding <= 1:
            raise InputError(f"bidding must be on, off or a share from 0 to 1, not {bidding!r}")
        self.num_games = whole_number("num_games", num_games, 1, MAX_GAMES)
        self.table = move_table(rules)
        self._states = np.zeros(self.num_games, kernel.STATE)
        self._options = (
            float(bidding),
            whole_number("max_redeals", max_redeals, 0, 1 << 30),
            bool(skip_obvious),
        )
        self._wins = rewards_are_wins(reward)
        self._columns = observation_size(self.table.record) if observations else 0
        self._started = self._seeded = False
        self._openings: np.ndarray | None = None
        self._forget_finished()

    @classmethod
    def from_games(
        cls, games: Iterable[Game], *, reward: Reward = "score", seed: int | None = None
    ) -> "BatchedEnv":
        """Copies of unfinished games of one rule set, ready to step. `reset()` returns to these games.

        `seed` fixes the later deals, which have bidding as often as the given games do.
        """
        games = list(games)
        if not games or not all(isinstance(game, Game) and not game.is_over for game in games):
            raise InputError("from_games needs one or more unfinished games")
        if any(game._table is not games[0]._table for game in games):
            raise InputError("the games of one batch must share a rule set")
        bidding = sum(game.first_bidder is not None for game in games) / len(games)
        envs = cls(len(games), games[0].rules, bidding, reward=reward)
        envs._openings = np.frombuffer(b"".join(game._memory for game in games), kernel.STATE)
        envs.reset(seed)
        return envs

    def reset(self, seed: int | None = None) -> Batch:
        """Deal every game. Without a seed, an environment that was seeded continues its random stream."""
        if seed is not None or not self._seeded:
            self._seeded = seed is not None
            seeds = np.random.SeedSequence(seed_or_entropy(seed))
            self._states["rng"] = seeds.generate_state(self.num_games, np.uint64)
        if self._openings is None:
            deal_games(self, np.arange(self.num_games))
        else:  # a game that may yet be dealt again keeps its own generator
            bidding = self._openings["public"]["phase"] == kernel.BIDDING
            generators = np.where(bidding, self._openings["rng"], self._states["rng"])
            self._states[:] = self._openings
            self._states["rng"] = generators
        self._started = True
        return self._settle()

    def step(self, actions: ArrayLike) -> Batch:
        """Play one action id in each game. If any is refused, no game moves."""
        self._require_started()
        play_actions(self, checked_actions(actions, self.num_games, len(self.table)))
        return self._settle()

    def action_mask(self) -> NDArray[np.int8]:
        """The legal moves as a dense `[n, actions]` array: 27 KB a game under `classic`."""
        self._require_started()
        mask = np.zeros((self.num_games, len(self.table)), np.int8)
        _fill_masks(self.table.record, self._states, mask)
        return mask

    def history(self) -> NDArray[np.int32]:
        """`[n, 160]` the action ids of each game's card play, from the landlord's first move, then -1."""
        return _histories(self.table.record, state_records(self))

    def state(self) -> NDArray[np.int8]:
        """`[n, size]` for a critic: each game with all hands open, as the PettingZoo `state()` has it."""
        return np.stack([open_state(self.table.record, state) for state in state_records(self)])

    def finished_game(self, index: int) -> Game:
        """The game that the latest step terminated at this index, before the next one was dealt."""
        states, indices = self._finished, self._finished_at
        at = np.searchsorted(indices, whole_number("index", index, 0, self.num_games - 1))
        if at == len(indices) or indices[at] != index:
            raise InputError(f"the latest step did not finish game {index}")
        return Game(self.table, states[at].tobytes())

    def game(self, index: int) -> Game:
        """A copy of one game."""
        self._require_started()
        return Game(self.table, self._states[whole_number("index", index, 0, self.num_games - 1)].tobytes())

    def view(self, index: int) -> View:
        """The view of the seat to act in one game."""
        return self.game(index).view()

    def branch(self, indices: ArrayLike) -> "BatchedEnv":
        """A new environment with copies of the chosen games, repeats allowed, for trying other moves."""
        self._require_started()
        chosen = np.asarray(indices)
        if chosen.ndim != 1 or chosen.dtype.kind not in "iu" or not 0 < len(chosen) <= MAX_GAMES:
            raise InputError(f"indices must be a list of 1 to {MAX_GAMES} integers")
        if chosen.min() < 0 or chosen.max() >= self.num_games:
            raise InputError(f"indices must be from 0 to {self.num_games - 1}")
        twin = copy.copy(self)
        twin._states, twin.num_games = self._states.take(chosen), len(chosen)
        twin._openings = None
        twin._forget_finished()
        return twin

    def __setstate__(self, stored: dict[str, Any]) -> None:
        self.__dict__ = dict(stored)
        for name in ("_states", "_finished", "_openings"):
            if stored.get(name) is not None and stored[name].dtype != kernel.STATE:
                setattr(self, name, _as_states(stored[name].view(np.uint8), stored[name].itemsize))

    def _forget_finished(self) -> None:
        # Finished games are written to the front of this array, so most of its memory is never touched.
        self._finished = np.zeros(self.num_games, kernel.STATE)
        self._finished_at = np.zeros(0, np.int64)

    def _require_started(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _settle(self) -> Batch:
        seat, legal, offsets, reward, multiplier, truncated = _settle_all(
            self.table.record, self._states, self._finished, *self._options
        )
        terminated = multiplier > 0
        self._finished_at = np.flatnonzero(terminated)
        observation = np.empty((self.num_games, self._columns), np.int8)
        if self._columns:
            _observe_all(self.table.record, self._states, observation)
        reward = np.sign(reward) if self._wins else reward
        return Batch(seat, observation, legal, offsets, reward, multiplier, terminated, truncated)


def deal_games(envs: BatchedEnv, indices: NDArray[np.int64]) -> None:
    _deal_all(envs.table.record, envs._states, indices, envs._options[0])


def play_actions(envs: BatchedEnv, ids: NDArray[np.int64]) -> None:
    """Play an action id in each game, or in none if one is refused. A game with a negative id waits.

    Unlike `step`, this leaves a finished game as it is.
    """
    bad = _play_all(envs.table.record, envs._states, ids)
    if bad != NOBODY:
        state = envs._states[bad]
        hand = state["hands"][state["public"]["turn"]]
        raise in_game(bad, refusal(envs.table, state["public"], hand, int(ids[bad])))


def in_game(index: int, cause: IllegalMoveError) -> IllegalMoveError:
    error = IllegalMoveError(f"game {index}: {cause}")
    error.rule = cause.rule
    return error


def state_records(envs: BatchedEnv) -> np.ndarray:
    """The live `STATE[n]`, hidden cards included, for compiled code."""
    envs._require_started()
    return envs._states


def finished_records(envs: BatchedEnv) -> tuple[NDArray[np.int64], np.ndarray]:
    """The indices of the games that the latest step finished, and their last `STATE`s."""
    return envs._finished_at, envs._finished[: len(envs._finished_at)]


def stack_turns(envs: BatchedEnv) -> tuple[MoveTable, np.ndarray, np.ndarray]:
    """As `stack_views`, for the seats to act."""
    return envs.table, *_stack_turns(state_records(envs))


def save_games(envs: BatchedEnv) -> NDArray[np.uint8]:
    return state_records(envs).view(np.uint8).copy()


def restore_games(envs: BatchedEnv, saved: NDArray[np.uint8], layout: str) -> Batch | None:
    """Restore the games that `save_games` wrote under the given `GAME_LAYOUT`, or return None if they differ.

    They differ if the layout is unknown, or the number of games is not this environment's.
    """
    size = _STORED_SIZES.get(layout)
    if size is None or len(saved) != size * envs.num_games:
        return None
    state_records(envs)[:] = _as_states(saved, size)
    return envs._settle()


def _as_states(saved: NDArray[np.uint8], size: int) -> np.ndarray:
    """Convert stored states of `size` bytes each to today's `STATE`."""
    return np.pad(saved.reshape(-1, size), [(0, 0), (0, kernel.STATE.itemsize - size)]).view(kernel.STATE)[
        :, 0
    ]


def checked_actions(actions: ArrayLike, count: int, num_actions: int) -> NDArray[np.int64]:
    """Check that `actions` is `count` integers in range, and return them as an array."""
    try:
        ids = np.asarray(actions)
    except ValueError:
        raise IllegalMoveError(f"actions must be {count} integers, not nested lists") from None
    if ids.shape != (count,) or ids.dtype.kind not in "iu":
        raise IllegalMoveError(f"actions must be {count} integers, not {ids.dtype} of shape {ids.shape}")
    if ids.min() < 0 or ids.max() >= num_actions:
        bad = np.flatnonzero((ids < 0) | (ids >= num_actions))[0]
        raise IllegalMoveError(f"game {bad}: action {ids[bad]} is outside 0 to {num_actions - 1}")
    return ids.astype(np.int64)


@jit_batch
def _stack_turns(states: np.ndarray) -> tuple[np.ndarray, NDArray[np.int64]]:
    publics, hands = np.empty(len(states), kernel.PUBLIC), np.empty(len(states), np.int64)
    for index in range(len(states)):
        publics[index] = states[index]["public"]
        hands[index] = states[index]["hands"][publics[index]["turn"]]
    return publics, hands


@jit
def _histories(table: np.void, states: np.ndarray) -> NDArray[np.int32]:
    histories = np.full((len(states), HISTORY_COLUMNS), NOBODY, np.int32)
    for index in range(len(states)):
        public, column = states[index]["public"], 0
        for at in range(public["history_length"]):
            if kernel.seat_at(public, at) < table["seats"]:
                histories[index, column] = public["history"][at]
                column += 1
    return histories


@jit
def _deal(table: np.void, state: np.void, bidding_share: float) -> None:
    kernel.deal(table, state, bool(kernel.random_below(state, 1 << 24) < bidding_share * (1 << 24)), NOBODY)


@jit
def _deal_all(table: np.void, states: np.ndarray, indices: NDArray[np.int64], bidding_share: float) -> None:
    for index in indices:
        _deal(table, states[index], bidding_share)


@jit_batch
def _play_all(table: np.void, states: np.ndarray, actions: NDArray[np.int64]) -> int:
    """Return the index of the first game with an illegal action. If there is none, play all the actions."""
    for index in range(len(states)):
        public, action = states[index]["public"], actions[index]
        if action >= 0 and not kernel.is_legal(table, public, states[index]["hands"][public["turn"]], action):
            return index
    for index in range(len(states)):
        if actions[index] >= 0:
            kernel.play(table, states[index], actions[index])
    return NOBODY


@jit_batch
def _settle_all(
    table: np.void,
    states: np.ndarray,
    finished: np.ndarray,
    bidding_share: float,
    max_redeals: int,
    skip_obvious: bool,
) -> tuple[np.ndarray, ...]:
    """Bring each game to its next decision, scoring and replacing those that end on the way."""
    count = len(states)
    seats, offsets = np.empty(count, np.int8), np.zeros(count + 1, np.int64)
    rewards, multipliers = np.zeros((count, table["seats"]), np.float32), np.zeros(count, np.int32)
    truncated = np.zeros(count, np.bool_)
    num_finished = 0
    legal = np.empty(16 * count + MAX_LEGAL, np.int32)
    for index in range(count):
        state, start = states[index], offsets[index]
        public = state["public"]
        if start + MAX_LEGAL > len(legal):
            legal = np.concatenate((legal, legal))
        may_skip = skip_obvious
        while True:
            if public["phase"] == kernel.OVER or public["redeals"] > max_redeals:
                truncated[index] = public["phase"] != kernel.OVER
                multipliers[index] = 0 if truncated[index] else kernel.multiplier(table, public)
                for seat in range(table["seats"]):
                    rewards[index, seat] = kernel.score(table, public, seat)
                if not truncated[index]:
                    finished[num_finished] = state
                    num_finished += 1
                _deal(table, state, bidding_share)
                may_skip = False  # if the new game ended at once, it would overwrite this result
            hand = state["hands"][public["turn"]]
            end = kernel.list_legal(table, public, hand, legal, start)
            action = kernel.obvious_move(table, public, legal, start, end) if may_skip else NOBODY
            if action == NOBODY:
                break
            kernel.play(table, state, action)
        seats[index], offsets[index + 1] = public["turn"], end
    return seats, legal[: offsets[count]], offsets, rewards, multipliers, truncated


@jit
def _observe_all(table: np.void, states: np.ndarray, out: NDArray[np.int8]) -> None:
    for index in range(len(states)):
        public = states[index]["public"]
        observe(table, public, public["turn"], states[index]["hands"][public["turn"]], out[index])


@jit
def _fill_masks(table: np.void, states: np.ndarray, masks: NDArray[np.int8]) -> None:
    for index in range(len(states)):
        for action in legal_ids(table, states[index]):
            masks[index, action] = 1
