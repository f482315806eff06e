"""Games with every hand shown, for the custom components that only training calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ddz_env import Game
from ddz_env.game.move_table import MoveTable
from ddz_env.jit import jit_batch
from ddz_env.kernel import SEATS, wild_card
from ddz_env.rules.cards import NUM_RANKS

from .assumptions import assumptions_under
from .plan import new_splits, plan


@dataclass(frozen=True)
class OpenGames(Sequence[Game]):
    """`n` games as arrays by seat. An index gives one as a `Game`, which is slower."""

    table: MoveTable
    states: np.ndarray  # the kernel's records

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            return Game(self.table, self.states[index].tobytes())
        return OpenGames(self.table, self.states[index])

    @property
    def turn(self) -> NDArray[np.int64]:
        """`[n]` the seat to act."""
        return self.states["public"]["turn"].astype(np.int64)

    @property
    def landlord(self) -> NDArray[np.int64]:
        """`[n]` the landlord's seat, or -1 in the auction."""
        return self.states["public"]["landlord"].astype(np.int64)

    def hands(self) -> NDArray[np.int8]:
        """`[n, seats, 15]` counts by rank."""
        return (self.states["hands"][:, : self.table.seats, None] >> 4 * np.arange(NUM_RANKS) & 15).astype(
            np.int8
        )

    def moves_to_go_out(self) -> NDArray[np.int64]:
        """`[n, seats]` how many moves would empty each hand if nobody interfered. See `plan.py`."""
        kickers = assumptions_under(self.table.rules).kickers
        return _moves_to_go_out(np.ascontiguousarray(self.states), kickers)[:, : self.table.seats]


@jit_batch
def _moves_to_go_out(states: np.ndarray, kickers: int) -> NDArray[np.int64]:
    moves, splits = np.empty((len(states), SEATS), np.int64), new_splits()
    for index in range(len(states)):
        wild = wild_card(states[index]["public"])
        for seat in range(SEATS):
            moves[index, seat] = plan(states[index]["hands"][seat], wild, kickers, splits)[0]
    return moves
