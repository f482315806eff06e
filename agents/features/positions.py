"""A batch of positions, each as the seat to act sees it, without any hidden card."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import Batch, BatchedEnv, View, kernel
from ddz_env.envs.batched import stack_turns
from ddz_env.game.layout import Field, Layout, put_counts
from ddz_env.game.move_table import MoveTable
from ddz_env.game.observation import observe_turns
from ddz_env.game.views import HostedView, play_of, stack_views, unnamed_moves
from ddz_env.jit import jit
from ddz_env.kernel import MAX_LEGAL, PASS, SEATS
from ddz_env.rules.cards import NUM_RANKS, parse_cards

TURN = Layout(
    cards=Field(NUM_RANKS, "the cards played, as counts"),
    passed=Field(1, "a pass"),
    seat=Field(SEATS, "who moved: this seat, the next or the previous"),
)
_TURN = TURN.at


class Hosted(NamedTuple):
    """Extra arrays for positions in which a host game lists the legal moves (`allowed`).

    A house move has no id in the move table, so `Positions.legal` holds the id of a similar move for it.
    """

    positions: NDArray[np.bool_]  # [n] which positions have their moves from a host
    cards: NDArray[np.int64]  # [m] the cards that each move really spends
    actions: NDArray[np.int32]  # [m] action ids; house moves get ids past the end of the table


@dataclass(frozen=True)
class Positions:
    """`n` positions with `m` legal moves in all. Position `i` owns `legal[offsets[i]:offsets[i + 1]]`."""

    table: MoveTable
    publics: np.ndarray  # the kernel's records, for the built-in features
    hands: NDArray[np.int64]
    legal: NDArray[np.int32]
    offsets: NDArray[np.int64]
    hosted: Hosted | None = None

    @classmethod
    def of(cls, source: BatchedEnv | Sequence[View], batch: Batch | None = None) -> "Positions":
        """The positions of games or views. Pass an environment's latest `batch` to reuse its legal moves."""
        table, publics, hands = stack_turns(source) if isinstance(source, BatchedEnv) else stack_views(source)
        if batch is not None:
            return cls(table, publics, hands, batch.legal, batch.offsets)
        positions = cls.of_records(table, publics, hands)
        if isinstance(source, BatchedEnv) or not any(isinstance(view, HostedView) for view in source):
            return positions
        return positions._as_hosts_allow(source)

    @classmethod
    def of_records(cls, table: MoveTable, publics: np.ndarray, hands: NDArray[np.int64]) -> "Positions":
        return cls(table, publics, hands, *_list_legal(table.records, publics, hands))

    def __len__(self) -> int:
        return len(self.hands)

    @property
    def actions(self) -> NDArray[np.int32]:
        """`[m]` as `legal`, but a house move has an id of its own, past the end of the table."""
        return self.legal if self.hosted is None else self.hosted.actions

    @cached_property
    def cards(self) -> NDArray[np.int64]:
        """`[m]` the cards that each move takes from the hand, packed.

        Under wild cards and house moves, an action id does not determine these cards.
        """
        if self.hosted is not None:
            return self.hosted.cards
        return _spent_cards(self.table.records, self.publics, self.hands, self.legal, self.offsets)

    def arrays(self) -> tuple[Any, ...]:
        """The fields and `cards`, as compiled code takes them."""
        return self.table.records, self.publics, self.hands, self.legal, self.offsets, self.cards

    def owners(self) -> NDArray[np.int64]:
        """`[m]` the position that each move belongs to."""
        return owners(self.offsets)

    def phases(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """`[n]` each: which positions are in the auction, and which in the doubling."""
        return phases_of(self.publics)

    def observations(self) -> NDArray[np.int8]:
        """`[n, size]` the observations that the environments would give in these positions."""
        return observe_turns(self.table, self.publics, self.hands)

    def move_cards(self) -> NDArray[np.int8]:
        """`[m, 15]` the cards of each move, as counts by rank."""
        return (self.cards[:, None] >> 4 * np.arange(NUM_RANKS) & 15).astype(np.int8)

    def history(self, turns: int) -> NDArray[np.int8]:
        """`[n, turns, 19]` the card play, latest first, laid out as `TURN`. A short game is padded with 0."""
        rows = np.zeros((len(self), turns, TURN.size), np.int8)
        _put_history(rows, self.table.record, self.publics)
        return rows

    def views(self) -> list[View]:
        return [
            View(self.table, public.tobytes(), int(public["turn"]), hand)
            for public, hand in zip(self.publics, self.hands.tolist(), strict=True)
        ]

    def subset(self, kept: NDArray[np.int64]) -> "Positions":
        rows, offsets = ragged_rows(self.offsets, kept)
        hosted = self.hosted
        if hosted is not None:
            hosted = Hosted(hosted.positions[kept], hosted.cards[rows], hosted.actions[rows])
        publics, hands = self.publics.take(kept), self.hands[kept]
        return Positions(self.table, publics, hands, self.legal[rows], offsets, hosted)

    def _as_hosts_allow(self, views: Sequence[View]) -> "Positions":
        table, is_hosted = self.table, np.array([isinstance(view, HostedView) for view in views])
        lists: list[Any] = np.split(self.legal, self.offsets[1:-1])
        unnamed = {}
        for index in np.flatnonzero(is_hosted).tolist():
            lists[index] = [play_of(views[index], move).action for move in views[index].legal_moves()]
            unnamed[index] = [parse_cards(move.cards) for move in unnamed_moves(views[index])]
        legal = np.concatenate(lists, dtype=np.int32)
        offsets = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        hosted = Hosted(is_hosted, replace(self, legal=legal, offsets=offsets).cards, legal.copy())
        for index, cards in unnamed.items():  # moves without an id come last in each list
            rows = slice(offsets[index + 1] - len(cards), offsets[index + 1])
            hosted.cards[rows], hosted.actions[rows] = cards, len(table) + np.arange(len(cards))
        return Positions(table, self.publics, self.hands, legal, offsets, hosted)


def phases_of(publics: np.ndarray) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    return publics["phase"] == kernel.BIDDING, publics["phase"] == kernel.DOUBLING


def owners(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ragged_rows(
    offsets: NDArray[np.int64], kept: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where the moves of some positions lie in the full list, and their offsets in a list of their own."""
    counts = np.diff(offsets)[kept]
    new_offsets = np.concatenate([[0], counts.cumsum()])
    return np.arange(new_offsets[-1]) + np.repeat(offsets[kept] - new_offsets[:-1], counts), new_offsets


@jit
def _list_legal(
    tables: np.ndarray, publics: np.ndarray, hands: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    table = tables[0]
    legal, offsets = np.empty(16 * len(hands) + MAX_LEGAL, np.int32), np.zeros(len(hands) + 1, np.int64)
    for index in range(len(hands)):
        if offsets[index] + MAX_LEGAL > len(legal):
            legal = np.concatenate((legal, legal))
        offsets[index + 1] = kernel.list_legal(table, publics[index], hands[index], legal, offsets[index])
    return legal[: offsets[-1]], offsets


@jit
def _spent_cards(
    tables: np.ndarray, publics: np.ndarray, hands: np.ndarray, legal: np.ndarray, offsets: np.ndarray
) -> NDArray[np.int64]:
    table, cards = tables[0], np.empty(len(legal), np.int64)
    for index in range(len(hands)):
        for at in range(offsets[index], offsets[index + 1]):
            cards[at] = kernel.spent_cards(table, publics[index], hands[index], legal[at])
    return cards


@jit
def _put_history(rows: NDArray[np.int8], table: np.void, publics: np.ndarray) -> None:
    for index in range(len(publics)):
        public, seats, ago = publics[index], table["seats"], 0
        for at in range(public["history_length"] - 1, -1, -1):
            if ago < rows.shape[1] and kernel.seat_at(public, at) < seats:
                row, action = rows[index, ago], public["history"][at]
                put_counts(row, _TURN.cards, table["cards"][action])
                row[_TURN.passed] = action == PASS
                row[_TURN.seat + seats - 1 - ago % seats] = 1
                ago += 1
