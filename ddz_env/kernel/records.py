"""The records that the rules work on, and what can be read straight from them."""

import numpy as np

from ..jit import jit
from ..rules.cards import BOTTOM_SIZE, DECK, HAND_SIZE, NUM_RANKS, THREES_AND_FOURS, without

SEATS = 3  # in a record; a game may have fewer players
EMPTY_SEAT = SEATS - 1  # the unused seat of a game with only two hands
NOBODY = -1  # no seat, or a bid that is not yet made or not known
BIDDING, PLAYING, OVER, DOUBLING = range(4)
PASS, MAX_BID = 0, 3  # the action id of a bid is the bid
# A rule set that has any of these actions gives all five an id, before the ids of the cards.
CALL, GRAB, DOUBLE, SUPER_DOUBLE, REDOUBLE = range(MAX_BID + 1, MAX_BID + 6)
CALLED, GRABBED = 1, 2  # a seat's entry in `bids` under call and grab
GAVE_UP, GRABBED_BACK = 1, 2  # the caller's `last_word`
NO_DOUBLING, TOGETHER, FARMERS_FIRST = range(3)
MAX_STAKE, MAX_FACTOR = 8, 4  # the highest stake of an auction, and the highest factor of a double

MAX_ACTIONS = 160_000  # every option at once makes 155,915
MAX_SHAPES = 64
# A hand of 20 has up to 528 legal moves under `classic`, 3,194 under `wild`, and 4,306 under `wild` with
# every option for kickers.
MAX_LEGAL = 4500
MAX_HAND = HAND_SIZE + BOTTOM_SIZE
MAX_BOMBS = 14
MAX_HISTORY = 157  # 52 moves with two passes after each but the last make 154 turns
WILDS = 4

SHAPE = np.dtype(
    [
        ("ranks", np.int64),  # the set of ranks at which a body may start
        ("first", np.int32, NUM_RANKS + 1),  # bodies at rank r have ids first[r] to first[r + 1]
        ("width", np.int16),
        ("length", np.int16),
        ("kicker_width", np.int16),
        ("size", np.int16),
    ]
)
TABLE = np.dtype(
    [
        ("cards", np.int64, MAX_ACTIONS),
        ("shape", np.int8, MAX_ACTIONS),
        ("rank", np.int8, MAX_ACTIONS),
        ("shapes", SHAPE, MAX_SHAPES),
        ("num_actions", np.int32),
        ("num_shapes", np.int32),
        ("first_card", np.int32),  # the pass, bids, calls and doubles begin the table
        ("first_bomb", np.int32),  # bombs, then the rocket, end the table
        ("spring", np.bool_),
        ("redeal", np.bool_),
        ("call_and_grab", np.bool_),
        ("doubling", np.int8),
        ("super_double", np.bool_),
        ("bottom_after_doubling", np.bool_),
        ("no_shuffle", np.bool_),
        ("wild_cards", np.bool_),
        ("seats", np.int8),
        ("handicap", np.int8),  # the farmer's handicap before any grab; 0 with three players
    ],
    align=True,
)
PUBLIC = np.dtype(
    [
        ("played", np.int64, SEATS),
        ("bottom", np.int64),  # 0 until the landlord takes it
        ("history", np.int32, MAX_HISTORY),  # card play only; it ends with the seat before `turn`
        # The next six fields are 0 under rules that lack them. Older states used these bytes for the history.
        ("star_turns", np.uint8, WILDS),  # the turn, from 1, of each wild that stood for another rank
        ("star_ranks", np.int8, WILDS),  # the rank that each of those wilds stood for
        ("wild", np.int8),  # the wild rank plus 1, once it is shown
        ("trick_class", np.int8),  # the bomb class of the latest move of cards
        ("hard_bombs", np.int8),  # how many of the `bombs` multiply the stake by 4
        ("handicap", np.int8),  # the farmer's handicap so far; 0 with three players
        ("history_length", np.int32),
        ("trick", np.int32),  # the action to beat, or PASS for a lead
        ("redeals", np.int32),
        ("cards_left", np.int8, SEATS),
        ("plays", np.int8, SEATS),  # moves other than passes
        ("bids", np.int8, SEATS),
        ("phase", np.int8),
        ("turn", np.int8),
        ("first_bidder", np.int8),
        ("landlord", np.int8),
        ("bid", np.int8),
        ("trick_owner", np.int8),
        ("bombs", np.int8),
        # The agents seed their randomness from this record, so these two must be 0 under rules that lack
        # them.
        ("doubles", np.int8, SEATS),  # each seat's factor, once it is revealed
        ("last_word", np.int8),
    ]
)
STATE = np.dtype(
    [
        ("public", PUBLIC),
        ("hands", np.int64, SEATS),
        ("bottom", np.int64),
        ("rng", np.uint64),
        # Add new fields last, with 0 as the old behaviour, since stored states are padded with zeros.
        ("doubles", np.int8, SEATS),  # each seat's factor, once it is chosen
        ("wild", np.int8),  # as in PUBLIC, but set from the deal on, while it is still hidden
        ("padding", np.int8, 4),  # named, so that equal records are equal bytes
    ]
)


@jit
def has_two_players(record: np.void) -> bool:
    """Whether a `TABLE` or a `PUBLIC` is for two players. Only those have a handicap."""
    return record["handicap"] != 0


@jit
def forget_history(public: np.void) -> None:
    public["history"][:] = 0
    public["star_turns"][:] = 0
    public["star_ranks"][:] = 0
    public["history_length"] = 0


@jit
def show_bottom(public: np.void, bottom: int) -> None:
    public["bottom"] = bottom
    public["cards_left"][public["landlord"]] += BOTTOM_SIZE


@jit
def open_play(public: np.void, landlord: int, bid: int, bottom: int) -> None:
    public["landlord"] = public["turn"] = landlord
    public["bid"] = bid
    show_bottom(public, bottom)
    public["phase"] = PLAYING


@jit
def seat_at(public: np.void, at: int) -> int:
    """The seat that made the move at this index of the history."""
    return (public["turn"] - public["history_length"] + at) % SEATS


@jit
def is_before_play(public: np.void) -> bool:
    return public["phase"] == BIDDING or public["phase"] == DOUBLING


@jit
def is_bottom_hidden(table: np.void, public: np.void) -> bool:
    return public["phase"] == BIDDING or (public["phase"] == DOUBLING and table["bottom_after_doubling"])


@jit
def unseen_cards(public: np.void, hand: int) -> int:
    deck = DECK - THREES_AND_FOURS if has_two_players(public) else DECK
    return deck - hand - public["played"][0] - public["played"][1] - public["played"][2]


@jit
def unplayed_bottom(public: np.void) -> int:
    """The bottom cards that the landlord is certain to hold still."""
    return without(public["bottom"], public["played"][max(public["landlord"], 0)])
