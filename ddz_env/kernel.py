"""The rules, once: compiled functions over plain records. Callers check their input first.

`PUBLIC` is what every seat knows and `STATE` adds the hidden cards, so code that is handed the
first and one hand cannot cheat.
"""

import numpy as np
from numpy.typing import NDArray

from .cards import (
    BOTTOM_SIZE,
    DECK,
    HAND_SIZE,
    NUM_RANKS,
    TWO,
    above,
    at_least,
    holds,
    lowest,
    run_starts,
    without,
)
from .jit import jit

SEATS = 3
NOBODY = -1  # no seat, or a bid that is not yet made or not known
BIDDING, PLAYING, OVER = range(3)
PASS, MAX_BID = 0, 3  # the action id of a bid is the bid
FIRST_CARD_ACTION = MAX_BID + 1

MAX_ACTIONS = 150_000  # every option at once stays below this
MAX_SHAPES = 64
MAX_LEGAL = 2048  # for 20 cards; `classic` reaches 519
MAX_BOMBS = 14
MAX_HISTORY = 160  # 52 plays with two passes between them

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
        ("first_bomb", np.int32),  # bombs, then the rocket, end the table
        ("spring", np.bool_),
        ("redeal", np.bool_),
    ],
    align=True,
)
PUBLIC = np.dtype(
    [
        ("played", np.int64, SEATS),
        ("bottom", np.int64),  # 0 until the landlord takes it
        ("history", np.int32, MAX_HISTORY),  # card play only; it ends with the seat before `turn`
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
        ("padding", np.int8, 4),  # named, so that equal records are equal bytes
    ]
)
STATE = np.dtype([("public", PUBLIC), ("hands", np.int64, SEATS), ("bottom", np.int64), ("rng", np.uint64)])


@jit
def next_random(state: np.void) -> np.uint64:
    """SplitMix64, so that a seed means the same deal on every platform and in every release."""
    state["rng"] += np.uint64(0x9E3779B97F4A7C15)
    bits = state["rng"]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@jit
def random_below(state: np.void, limit: int) -> int:
    return int(np.int64(next_random(state) >> np.uint64(32)) * limit) >> 32


@jit
def open_bidding(public: np.void, first_bidder: int) -> None:
    public["played"][:] = 0
    public["history"][:] = 0
    public["cards_left"][:] = HAND_SIZE
    public["plays"][:] = 0
    public["bids"][:] = NOBODY
    public["bottom"] = public["history_length"] = public["bid"] = public["bombs"] = 0
    public["trick"] = PASS
    public["landlord"] = public["trick_owner"] = NOBODY
    public["turn"] = public["first_bidder"] = first_bidder
    public["phase"] = BIDDING


@jit
def open_play(public: np.void, landlord: int, bid: int, bottom: int) -> None:
    public["landlord"] = public["turn"] = landlord
    public["bid"] = bid
    public["bottom"] = bottom
    public["cards_left"][landlord] += BOTTOM_SIZE
    public["phase"] = PLAYING


@jit
def crown(state: np.void, landlord: int, bid: int) -> None:
    state["hands"][landlord] += state["bottom"]
    open_play(state["public"], landlord, bid, state["bottom"])


@jit
def shuffle(state: np.void) -> None:
    deck = np.arange(SEATS * HAND_SIZE + BOTTOM_SIZE)
    state["hands"][:] = 0
    for dealt in range(SEATS * HAND_SIZE):
        drawn = dealt + random_below(state, len(deck) - dealt)
        card, deck[drawn] = deck[drawn], deck[dealt]
        rank = card // 4 if card // 4 <= TWO else card - 3 * (TWO + 1)
        state["hands"][dealt // HAND_SIZE] += 1 << 4 * rank
    state["bottom"] = DECK - state["hands"][0] - state["hands"][1] - state["hands"][2]


@jit
def deal(state: np.void, bidding: bool, first_bidder: int) -> None:
    """Start a game from the state's generator. A first bidder of NOBODY is drawn at random."""
    shuffle(state)
    drawn = random_below(state, SEATS)
    state["public"]["redeals"] = 0
    if bidding:
        open_bidding(state["public"], drawn if first_bidder == NOBODY else first_bidder)
    else:
        open_bidding(state["public"], NOBODY)
        crown(state, 0, 1)


@jit
def beats(table: np.void, action: int, trick: int) -> bool:
    """Whether a move of cards may be played on `trick`."""
    if trick == PASS:
        return True
    if action >= table["first_bomb"]:
        return action > trick
    return table["shape"][action] == table["shape"][trick] and table["rank"][action] > table["rank"][trick]


@jit
def is_legal(table: np.void, public: np.void, hand: int, action: int) -> bool:
    if action < 0 or action >= table["num_actions"] or public["phase"] == OVER:
        return False
    if public["phase"] == BIDDING:
        return action == PASS or public["bid"] < action <= MAX_BID
    if action < FIRST_CARD_ACTION:
        return action == PASS and public["trick"] != PASS
    return holds(hand, table["cards"][action]) and beats(table, action, public["trick"])


@jit
def list_card_moves(table: np.void, hand: int, trick: int, out: NDArray[np.int32], end: int) -> int:
    """Append the ids of the legal card play to `out[:end]`, rising, and return the new end."""
    bomb_shape = table["num_shapes"] - 2
    index = 0
    if trick != PASS:
        out[end] = PASS
        end += 1
        index = table["shape"][trick]
    while index < table["num_shapes"]:
        shape = table["shapes"][index]
        bodies = run_starts(at_least(hand, shape["width"]), shape["length"]) & shape["ranks"]
        if trick != PASS and index == table["shape"][trick]:
            bodies &= above(table["rank"][trick])
        while bodies:
            rank = lowest(bodies)
            bodies &= bodies - 1
            for action in range(shape["first"][rank], shape["first"][rank + 1]):
                if holds(hand, table["cards"][action]):
                    out[end] = action
                    end += 1
        index = index + 1 if trick == PASS else max(index + 1, bomb_shape)
    return end


@jit
def list_legal(table: np.void, public: np.void, hand: int, out: NDArray[np.int32], end: int) -> int:
    """As `list_card_moves`, for the seat to act in any phase."""
    if public["phase"] == PLAYING:
        return list_card_moves(table, hand, public["trick"], out, end)
    if public["phase"] == BIDDING:
        for action in range(FIRST_CARD_ACTION):
            if action == PASS or action > public["bid"]:
                out[end] = action
                end += 1
    return end


@jit
def obvious_move(table: np.void, hand: int, legal: NDArray[np.int32], start: int, end: int) -> int:
    """The only move in `legal[start:end]`, or the one that empties the hand; else NOBODY."""
    for at in range(start, end):
        if end - start == 1 or table["cards"][legal[at]] == hand:
            return legal[at]
    return NOBODY


@jit
def record_bid(public: np.void, bid: int) -> None:
    public["bids"][public["turn"]] = bid
    public["bid"] = max(public["bid"], bid)
    public["turn"] = (public["turn"] + 1) % SEATS


@jit
def record_cards(table: np.void, public: np.void, action: int) -> None:
    seat = public["turn"]
    public["history"][public["history_length"]] = action
    public["history_length"] += 1
    public["turn"] = (seat + 1) % SEATS
    if action != PASS:
        public["played"][seat] += table["cards"][action]
        public["cards_left"][seat] -= table["shapes"][table["shape"][action]]["size"]
        public["plays"][seat] += 1
        public["bombs"] += action >= table["first_bomb"]
        public["trick"], public["trick_owner"] = action, seat
        if public["cards_left"][seat] == 0:
            public["phase"] = OVER
    elif public["turn"] == public["trick_owner"]:
        public["trick"], public["trick_owner"] = PASS, NOBODY


@jit
def play(table: np.void, state: np.void, action: int) -> None:
    """Make a legal move."""
    public = state["public"]
    if public["phase"] == PLAYING:
        state["hands"][public["turn"]] -= table["cards"][action]
        record_cards(table, public, action)
        return
    record_bid(public, action)
    if action != MAX_BID and public["turn"] != public["first_bidder"]:
        return
    if public["bid"] > 0:
        for seat in range(SEATS):
            if public["bids"][seat] == public["bid"]:
                crown(state, seat, public["bid"])
    elif table["redeal"]:
        shuffle(state)
        open_bidding(public, public["first_bidder"])
        public["redeals"] += 1
    else:
        crown(state, public["first_bidder"], 1)


@jit
def try_play(table: np.void, state: np.void, action: int) -> bool:
    public = state["public"]
    legal = is_legal(table, public, state["hands"][public["turn"]], action)
    if legal:
        play(table, state, action)
    return legal


@jit
def unseen_cards(public: np.void, hand: int) -> int:
    return DECK - hand - public["played"][0] - public["played"][1] - public["played"][2]


@jit
def unplayed_bottom(public: np.void) -> int:
    """The bottom cards that the landlord is certain to hold still."""
    return without(public["bottom"], public["played"][max(public["landlord"], 0)])


@jit
def is_spring(table: np.void, public: np.void) -> bool:
    if not table["spring"] or public["phase"] != OVER:
        return False
    landlord, plays = public["landlord"], public["plays"]
    if public["trick_owner"] == landlord:
        return plays[(landlord + 1) % SEATS] + plays[(landlord + 2) % SEATS] == 0
    return plays[landlord] == 1


@jit
def multiplier(table: np.void, public: np.void) -> int:
    return 1 << (public["bombs"] + is_spring(table, public))


@jit
def score(table: np.void, public: np.void, seat: int) -> int:
    if public["phase"] != OVER:
        return 0
    stake = public["bid"] * multiplier(table, public)
    for_landlord = stake if public["trick_owner"] == public["landlord"] else -stake
    return 2 * for_landlord if seat == public["landlord"] else -for_landlord
