"""The observation that every environment gives, and the rewards."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import kernel
from ..errors import InputError
from ..jit import jit
from ..kernel import EMPTY_SEAT, MAX_BID, MAX_BOMBS, MAX_FACTOR, MAX_HANDICAP, MAX_STAKE, NOBODY, PASS, SEATS
from ..rules.cards import LANDLORD_SIZE, NUM_RANKS, TWO
from ..rules.options import RulesSpec, has_new_words, load_rules
from .handicap import stake_of
from .layout import Field, Layout, put_counts
from .move_table import MoveTable

Reward: TypeAlias = Literal["score", "win"]
DEFAULT_MAX_REDEALS = 10

OBSERVATION = Layout(
    hand=Field(NUM_RANKS, "own cards", 4),
    unseen=Field(NUM_RANKS, "cards in the other hands or set aside, and the bottom while it is hidden", 4),
    played=Field(SEATS * NUM_RANKS, "cards played, by seat", 4),
    bottom=Field(NUM_RANKS, "the bottom cards, once shown", 3),
    bottom_unplayed=Field(NUM_RANKS, "those of them that the landlord must still hold", 3),
    to_beat=Field(NUM_RANKS, "the move to beat; zeros for a lead", 4),
    last_move=Field(SEATS * NUM_RANKS, "the cards of the latest turn, by seat; zeros after a pass", 4),
    passed=Field(SEATS, "1 where that turn was a pass"),
    to_beat_seat=Field(SEATS, "1 for the seat that played the move to beat"),
    turn=Field(SEATS, "1 for the seat to act"),
    landlord=Field(SEATS, "1 for the landlord; zeros during the auction"),
    cards_left=Field(SEATS, "cards in hand, by seat", LANDLORD_SIZE),
    bids=Field(SEATS, "by seat: 0 not spoken, 1 passed, or the bid plus 1", MAX_BID + 1),
    bid=Field(1, "the standing or final bid", MAX_BID),
    bombs=Field(1, "bombs and rockets played", MAX_BOMBS),
)
_WITH_WORDS = Layout(
    **OBSERVATION.fields | {"bid": OBSERVATION.fields["bid"]._replace(high=MAX_STAKE)},
    last_word=Field(1, "the caller's, after a grab: 0 not spoken, 1 passed, 2 grabbed", 2),
    doubling=Field(1, "1 during the doubling"),
    doubles=Field(SEATS, "by seat: 0 until it is revealed, then the factor: 1, 2 or 4", MAX_FACTOR),
)
_FOR_TWO = Layout(
    **_WITH_WORDS.fields | {"bid": OBSERVATION.fields["bid"]._replace(high=stake_of(MAX_HANDICAP))},
    handicap=Field(1, "how many cards the farmer need not play, as the auction stands", MAX_HANDICAP),
)
_WILD = Field(TWO + 1, "1 for the wild rank, once it is shown")
_WILD_SIZE = _WILD.size
_AT, _SHORT_SIZE, _LONG_SIZE = _WITH_WORDS.at, OBSERVATION.size, _WITH_WORDS.size


def observation_layout(rules: RulesSpec = "classic") -> Layout:
    """`OBSERVATION`, with more fields at its end for call and grab, a doubling, wilds or two players."""
    rules = load_rules(rules)
    if rules.players == 2:
        return _FOR_TWO
    layout = _WITH_WORDS if has_new_words(rules) else OBSERVATION
    return Layout(**layout.fields, wild=_WILD) if rules.wild_cards else layout


def open_state_layout(rules: RulesSpec) -> Layout:
    seen = observation_layout(rules)
    return Layout(
        observation=Field(seen.size, "seat 0's observation", LANDLORD_SIZE),
        hands=Field(SEATS * NUM_RANKS, "every hand, by seat", 4),
        bottom=Field(NUM_RANKS, "the bottom cards, shown or not", 3),
        doubles=Field(
            SEATS if "doubles" in seen.fields else 0, "every factor chosen, revealed or not", MAX_FACTOR
        ),
    )


def rewards_are_wins(reward: str) -> bool:
    if reward not in ("score", "win"):
        raise InputError(f"reward must be 'score' or 'win', not {reward!r}")
    return reward == "win"


@jit
def _has_words(table: np.void) -> bool:
    return table["first_card"] > kernel.CALL


@jit
def observation_size(table: np.void) -> int:
    size = _LONG_SIZE if _has_words(table) else _SHORT_SIZE
    return size + _WILD_SIZE * table["wild_cards"] + kernel.has_two_players(table)


@jit
def observe(table: np.void, public: np.void, seat: int, hand: int, row: NDArray[np.int8]) -> None:
    """Fill every entry of `row`. Seats are listed from the observer on, in playing order."""
    put_counts(row, _AT.hand, hand)
    put_counts(row, _AT.unseen, kernel.unseen_cards(public, hand))
    put_counts(row, _AT.bottom, public["bottom"])
    put_counts(row, _AT.bottom_unplayed, kernel.unplayed_bottom(public))
    put_counts(row, _AT.to_beat, table["cards"][public["trick"]])
    for place, other in enumerate(kernel.seats_from(public, seat)):
        latest = public["history_length"] - 1 - (public["turn"] + 2 * SEATS - 1 - other) % SEATS
        action = public["history"][latest] if latest >= 0 else NOBODY
        put_counts(row, _AT.played + place * NUM_RANKS, public["played"][other])
        cards = table["cards"][max(action, PASS)]
        if public["wild"] and cards:
            cards = kernel.cards_with(cards, kernel.stars_at(public, latest), kernel.wild_card(public))
        put_counts(row, _AT.last_move + place * NUM_RANKS, cards)
        row[_AT.passed + place] = action == PASS
        row[_AT.to_beat_seat + place] = other == public["trick_owner"]
        row[_AT.turn + place] = other == public["turn"]
        row[_AT.landlord + place] = other == public["landlord"]
        row[_AT.cards_left + place] = public["cards_left"][other]
        row[_AT.bids + place] = public["bids"][other] + 1
    row[_AT.bid] = public["bid"]
    row[_AT.bombs] = public["bombs"]
    for rank in range(_WILD_SIZE if table["wild_cards"] else 0):
        row[observation_size(table) - _WILD_SIZE + rank] = public["wild"] == rank + 1
    if _has_words(table):
        row[_AT.last_word], row[_AT.doubling] = public["last_word"], public["phase"] == kernel.DOUBLING
        for place in range(SEATS):
            row[_AT.doubles + place] = public["doubles"][(seat + place) % SEATS]
    if kernel.has_two_players(public):
        row[_LONG_SIZE] = public["handicap"]
        row[_AT.passed + EMPTY_SEAT] = row[_AT.turn + EMPTY_SEAT] = 0


def observe_turns(table: MoveTable, publics: np.ndarray, hands: NDArray[np.int64]) -> NDArray[np.int8]:
    """The observation of the seat to act in each game. `hands` has that seat's hand."""
    rows = np.empty((len(hands), observation_size(table.record)), np.int8)
    _observe_turns(table.record, publics, hands, rows)
    return rows


@jit
def _observe_turns(table: np.void, publics: np.ndarray, hands: np.ndarray, rows: NDArray[np.int8]) -> None:
    for index in range(len(hands)):
        observe(table, publics[index], publics[index]["turn"], hands[index], rows[index])


@jit
def open_state(table: np.void, state: np.void) -> NDArray[np.int8]:
    """The whole state with every hand, in the layout of `open_state_layout`."""
    hands_at = observation_size(table)
    doubles_at = hands_at + (SEATS + 1) * NUM_RANKS
    row = np.empty(doubles_at + (SEATS if _has_words(table) else 0), np.int8)
    observe(table, state["public"], 0, state["hands"][0], row)
    for seat in range(SEATS):
        put_counts(row, hands_at + seat * NUM_RANKS, state["hands"][seat])
    put_counts(row, hands_at + SEATS * NUM_RANKS, state["bottom"])
    for at in range(doubles_at, len(row)):
        row[at] = state["doubles"][at - doubles_at]
    return row
