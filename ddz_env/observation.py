"""The observation that every environment gives, and the rewards."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import kernel
from .cards import LANDLORD_SIZE, NUM_RANKS
from .errors import InputError
from .jit import jit
from .kernel import MAX_BID, MAX_BOMBS, NOBODY, PASS, SEATS
from .layout import Field, Layout, put_counts
from .table import MoveTable

Reward: TypeAlias = Literal["score", "win"]
DEFAULT_MAX_REDEALS = 10

OBSERVATION = Layout(
    hand=Field(NUM_RANKS, "own cards", 4),
    unseen=Field(NUM_RANKS, "cards in the other hands, and the bottom while it is hidden", 4),
    played=Field(SEATS * NUM_RANKS, "cards played, by seat", 4),
    bottom=Field(NUM_RANKS, "the bottom cards, once shown", 3),
    bottom_unplayed=Field(NUM_RANKS, "those of them that the landlord must still hold", 3),
    to_beat=Field(NUM_RANKS, "the move to beat; zeros for a lead", 4),
    last_move=Field(SEATS * NUM_RANKS, "the cards of the latest turn, by seat; zeros after a pass", 4),
    passed=Field(SEATS, "1 where that turn was a pass"),
    to_beat_seat=Field(SEATS, "1 for the seat that played the move to beat"),
    turn=Field(SEATS, "1 for the seat to act"),
    landlord=Field(SEATS, "1 for the landlord; zeros during the bidding"),
    cards_left=Field(SEATS, "cards in hand, by seat", LANDLORD_SIZE),
    bids=Field(SEATS, "by seat: 0 not spoken, 1 passed, or the bid plus 1", MAX_BID + 1),
    bid=Field(1, "the standing or final bid", MAX_BID),
    bombs=Field(1, "bombs and rockets played", MAX_BOMBS),
)
OPEN_STATE = Layout(
    observation=Field(OBSERVATION.size, "seat 0's observation", LANDLORD_SIZE),
    hands=Field(SEATS * NUM_RANKS, "every hand, by seat", 4),
    bottom=Field(NUM_RANKS, "the bottom cards, shown or not", 3),
)
OBSERVATION_SIZE, _OPEN_STATE_SIZE = OBSERVATION.size, OPEN_STATE.size
_AT, _OPEN_AT = OBSERVATION.at, OPEN_STATE.at


def rewards_are_wins(reward: str) -> bool:
    if reward not in ("score", "win"):
        raise InputError(f"reward must be 'score' or 'win', not {reward!r}")
    return reward == "win"


@jit
def observe(table: np.void, public: np.void, seat: int, hand: int, row: NDArray[np.int8]) -> None:
    """Fill every entry of `row`. Seats are listed from the observer on, in playing order."""
    put_counts(row, _AT.hand, hand)
    put_counts(row, _AT.unseen, kernel.unseen_cards(public, hand))
    put_counts(row, _AT.bottom, public["bottom"])
    put_counts(row, _AT.bottom_unplayed, kernel.unplayed_bottom(public))
    put_counts(row, _AT.to_beat, table["cards"][public["trick"]])
    for place in range(SEATS):
        other = (seat + place) % SEATS
        latest = public["history_length"] - 1 - (public["turn"] + 2 * SEATS - 1 - other) % SEATS
        action = public["history"][latest] if latest >= 0 else NOBODY
        put_counts(row, _AT.played + place * NUM_RANKS, public["played"][other])
        put_counts(row, _AT.last_move + place * NUM_RANKS, table["cards"][max(action, PASS)])
        row[_AT.passed + place] = action == PASS
        row[_AT.to_beat_seat + place] = other == public["trick_owner"]
        row[_AT.turn + place] = other == public["turn"]
        row[_AT.landlord + place] = other == public["landlord"]
        row[_AT.cards_left + place] = public["cards_left"][other]
        row[_AT.bids + place] = public["bids"][other] + 1
    row[_AT.bid] = public["bid"]
    row[_AT.bombs] = public["bombs"]


def observe_turns(table: MoveTable, publics: np.ndarray, hands: NDArray[np.int64]) -> NDArray[np.int8]:
    """The observations of the seats to act, which hold `hands`."""
    rows = np.empty((len(hands), OBSERVATION_SIZE), np.int8)
    _observe_turns(table.record, publics, hands, rows)
    return rows


@jit
def _observe_turns(table: np.void, publics: np.ndarray, hands: np.ndarray, rows: NDArray[np.int8]) -> None:
    for index in range(len(hands)):
        observe(table, publics[index], publics[index]["turn"], hands[index], rows[index])


@jit
def open_state(table: np.void, state: np.void) -> NDArray[np.int8]:
    row = np.empty(_OPEN_STATE_SIZE, np.int8)
    observe(table, state["public"], 0, state["hands"][0], row)
    for seat in range(SEATS):
        put_counts(row, _OPEN_AT.hands + seat * NUM_RANKS, state["hands"][seat])
    put_counts(row, _OPEN_AT.bottom, state["bottom"])
    return row
