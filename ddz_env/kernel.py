"""The rules, once: compiled functions over plain records. Callers check their input first.

`PUBLIC` is what every seat knows and `STATE` adds the hidden cards and the secret doubling, so code
that is handed the first and one hand cannot cheat.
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
from .jit import jit, jit_apart

SEATS = 3
NOBODY = -1  # no seat, or a bid that is not yet made or not known
BIDDING, PLAYING, OVER, DOUBLING = range(4)
PASS, MAX_BID = 0, 3  # the action id of a bid is the bid
# Rule sets that have any of these words give all of them ids, before those of the cards.
CALL, GRAB, DOUBLE, SUPER_DOUBLE, REDOUBLE = range(MAX_BID + 1, MAX_BID + 6)
CALLED, GRABBED = 1, 2  # a seat's entry in `bids` under call and grab
GAVE_UP, GRABBED_BACK = 1, 2  # the caller's `last_word`
NO_DOUBLING, TOGETHER, FARMERS_FIRST = range(3)
MAX_STAKE, MAX_FACTOR = 8, 4  # of an auction, and of one seat's doubling
NO_SHUFFLE_SWAPS = 6  # leaves about five bombs in a deal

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
        ("first_card", np.int32),  # the pass and the words begin the table
        ("first_bomb", np.int32),  # bombs, then the rocket, end the table
        ("spring", np.bool_),
        ("redeal", np.bool_),
        ("call_and_grab", np.bool_),
        ("doubling", np.int8),
        ("super_double", np.bool_),
        ("bottom_after_doubling", np.bool_),
        ("no_shuffle", np.bool_),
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
        # Chance in our agents follows from these bytes, so both are 0 under rules that lack them.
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
        # New fields go last, and 0 must mean what their absence meant: stored states are padded to fit.
        ("doubles", np.int8, SEATS),  # each seat's factor, once it is chosen
        ("padding", np.int8, 5),  # named, so that equal records are equal bytes
    ]
)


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
    public["doubles"][:] = 0
    public["last_word"] = 0
    public["bottom"] = public["history_length"] = public["bid"] = public["bombs"] = 0
    public["trick"] = PASS
    public["landlord"] = public["trick_owner"] = NOBODY
    public["turn"] = public["first_bidder"] = first_bidder
    public["phase"] = BIDDING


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
def take_bottom(state: np.void) -> None:
    state["hands"][state["public"]["landlord"]] += state["bottom"]
    show_bottom(state["public"], state["bottom"])


@jit
def close_auction(table: np.void, state: np.void, landlord: int, bid: int) -> None:
    public = state["public"]
    public["landlord"], public["bid"] = landlord, bid
    if table["doubling"] == NO_DOUBLING:
        public["phase"], public["turn"] = PLAYING, landlord
    else:
        public["phase"], public["turn"] = DOUBLING, (landlord + 1) % SEATS
    if not is_bottom_hidden(table, public):
        take_bottom(state)


@jit
def is_before_play(public: np.void) -> bool:
    return public["phase"] == BIDDING or public["phase"] == DOUBLING


@jit
def is_bottom_hidden(table: np.void, public: np.void) -> bool:
    return public["phase"] == BIDDING or (public["phase"] == DOUBLING and table["bottom_after_doubling"])


@jit
def rank_of(card: int) -> int:
    """Cards 0 to 53 are four of each rank, then the jokers."""
    return card // 4 if card // 4 <= TWO else card - 3 * (TWO + 1)


@jit
def swap_at_random(state: np.void, items: NDArray[np.int64], at: int, first: int) -> None:
    """With one of `items[first:]`."""
    drawn = first + random_below(state, len(items) - first)
    items[at], items[drawn] = items[drawn], items[at]


@jit
def stack_ranks(state: np.void, deck: NDArray[np.int64]) -> None:
    """No shuffle: the ranks lie in a random order, and only a few cards change places."""
    groups, at = np.arange(TWO + 2), 0  # the jokers are the last group
    for placed in range(len(groups)):
        swap_at_random(state, groups, placed, placed)
        for card in range(4 * groups[placed], min(4 * groups[placed] + 4, len(deck))):
            deck[at] = card
            at += 1
    for _ in range(NO_SHUFFLE_SWAPS):
        swap_at_random(state, deck, random_below(state, len(deck)), 0)
    for bottom in range(SEATS * HAND_SIZE, len(deck)):  # else the bottom would be three of a rank
        swap_at_random(state, deck, bottom, 0)


@jit_apart
def shuffle(table: np.void, state: np.void) -> None:
    deck, cut = np.arange(SEATS * HAND_SIZE + BOTTOM_SIZE), 0
    if table["no_shuffle"]:
        stack_ranks(state, deck)
        cut = random_below(state, SEATS * HAND_SIZE)  # so that all seats fare alike
    else:
        for dealt in range(SEATS * HAND_SIZE):
            swap_at_random(state, deck, dealt, dealt)
    state["hands"][:] = 0
    for seat in range(SEATS):
        for dealt in range(seat * HAND_SIZE - cut, (seat + 1) * HAND_SIZE - cut):
            card = deck[dealt if dealt >= 0 else dealt + SEATS * HAND_SIZE]
            state["hands"][seat] += 1 << 4 * rank_of(card)
    state["bottom"] = DECK - state["hands"][0] - state["hands"][1] - state["hands"][2]


@jit
def deal(table: np.void, state: np.void, bidding: bool, first_bidder: int) -> None:
    """Start a game from the state's generator. A first bidder of NOBODY is drawn at random."""
    shuffle(table, state)
    drawn = random_below(state, SEATS)
    state["public"]["redeals"] = 0
    state["doubles"][:] = 0
    if bidding:
        open_bidding(state["public"], drawn if first_bidder == NOBODY else first_bidder)
    else:
        open_bidding(state["public"], NOBODY)
        state["hands"][0] += state["bottom"]
        open_play(state["public"], 0, 1, state["bottom"])


@jit
def beats(table: np.void, action: int, trick: int) -> bool:
    """Whether a move of cards may be played on `trick`."""
    if trick == PASS:
        return True
    if action >= table["first_bomb"]:
        return action > trick
    return table["shape"][action] == table["shape"][trick] and table["rank"][action] > table["rank"][trick]


@jit
def may_say(table: np.void, public: np.void, action: int) -> bool:
    """Whether the seat to act may make this move before the card play."""
    if action == PASS or action >= table["first_card"]:
        return action == PASS
    if public["phase"] == DOUBLING:
        if table["doubling"] == FARMERS_FIRST and public["turn"] == public["landlord"]:
            return action == REDOUBLE
        return action == DOUBLE or (action == SUPER_DOUBLE and table["super_double"])
    if table["call_and_grab"]:
        return action == (GRAB if public["bid"] else CALL)
    return public["bid"] < action <= MAX_BID


@jit
def is_legal(table: np.void, public: np.void, hand: int, action: int) -> bool:
    if action < 0 or action >= table["num_actions"] or public["phase"] == OVER:
        return False
    if public["phase"] != PLAYING:
        return may_say(table, public, action)
    if action < table["first_card"]:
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
    if public["phase"] != OVER:
        for action in range(table["first_card"]):
            if may_say(table, public, action):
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
def record_turn(table: np.void, public: np.void, action: int) -> None:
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
def record_cards(table: np.void, public: np.void, action: int) -> None:
    record_turn(table, public, action)
    if public["cards_left"][public["turn"]] == 0 and public["phase"] == PLAYING:
        record_turn(table, public, PASS)  # for the empty seat of a position with two hands


@jit
def nobody_bid(table: np.void, state: np.void) -> None:
    public = state["public"]
    if table["redeal"]:
        shuffle(table, state)
        open_bidding(public, public["first_bidder"])
        public["redeals"] += 1
    else:
        close_auction(table, state, public["first_bidder"], 1)


@jit
def last_to_say(public: np.void, bid: int) -> int:
    """The last seat, in speaking order, with this entry in `bids`; or NOBODY."""
    found = NOBODY
    for place in range(SEATS):
        if public["bids"][(public["first_bidder"] + place) % SEATS] == bid:
            found = (public["first_bidder"] + place) % SEATS
    return found


@jit
def bid_points(table: np.void, state: np.void, bid: int) -> None:
    public = state["public"]
    public["bids"][public["turn"]] = bid
    public["bid"] = max(public["bid"], bid)
    public["turn"] = (public["turn"] + 1) % SEATS
    if bid != MAX_BID and public["turn"] != public["first_bidder"]:
        return
    if public["bid"] > 0:
        close_auction(table, state, last_to_say(public, public["bid"]), public["bid"])
    else:
        nobody_bid(table, state)


@jit
def call_or_grab(table: np.void, state: np.void, action: int) -> None:
    """Each seat speaks once. If anyone grabbed, the caller then has the last word."""
    public, seat = state["public"], state["public"]["turn"]
    if action != PASS:
        public["bid"] = max(2 * public["bid"], 1)
    if public["bids"][seat] != NOBODY:
        public["last_word"] = GRABBED_BACK if action == GRAB else GAVE_UP
        close_auction(table, state, seat if action == GRAB else last_to_say(public, GRABBED), public["bid"])
        return
    public["bids"][seat] = PASS if action == PASS else CALLED if action == CALL else GRABBED
    public["turn"] = (seat + 1) % SEATS
    if public["turn"] != public["first_bidder"]:
        return
    if public["bid"] == 0:
        nobody_bid(table, state)
    elif public["bid"] == 1:
        close_auction(table, state, last_to_say(public, CALLED), 1)
    else:
        public["turn"] = last_to_say(public, CALLED)


@jit
def double(table: np.void, state: np.void, action: int) -> None:
    """The farmers choose, then the landlord. Nothing public tells of a choice until it is revealed."""
    public, doubles = state["public"], state["doubles"]
    seat, landlord = public["turn"], public["landlord"]
    doubles[seat] = 1 if action == PASS else MAX_FACTOR if action == SUPER_DOUBLE else 2
    public["turn"] = (seat + 1) % SEATS
    farmers_shown = table["doubling"] == FARMERS_FIRST and public["turn"] == landlord
    if seat == landlord or farmers_shown:
        for each in range(SEATS):
            public["doubles"][each] = doubles[each]
    if seat == landlord or (farmers_shown and max(doubles[0], doubles[1], doubles[2]) == 1):
        public["phase"], public["turn"] = PLAYING, landlord
        if table["bottom_after_doubling"]:
            take_bottom(state)


@jit_apart
def say(table: np.void, state: np.void, action: int) -> None:
    if state["public"]["phase"] == DOUBLING:
        double(table, state, action)
    elif table["call_and_grab"]:
        call_or_grab(table, state, action)
    else:
        bid_points(table, state, action)


@jit
def play(table: np.void, state: np.void, action: int) -> None:
    """Make a legal move."""
    public = state["public"]
    if public["phase"] == PLAYING:
        state["hands"][public["turn"]] -= table["cards"][action]
        record_cards(table, public, action)
    else:
        say(table, state, action)


@jit
def try_play(table: np.void, state: np.void, action: int) -> bool:
    public = state["public"]
    legal = is_legal(table, public, state["hands"][public["turn"]], action)
    if legal:
        play(table, state, action)
    return legal


@jit
def try_play_first(tables: np.ndarray, states: np.ndarray, action: int) -> bool:
    """For calls from Python, which hands over an array of one record far faster than the record."""
    return try_play(tables[0], states[0], action)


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
def farmers_stake(table: np.void, public: np.void, seat: int) -> int:
    if public["cards_left"][seat] == 0 and seat != public["trick_owner"]:
        return 0  # the empty seat of a position with two hands
    own, landlords = max(public["doubles"][seat], 1), max(public["doubles"][public["landlord"]], 1)
    if table["doubling"] == FARMERS_FIRST and own == 1:
        landlords = 1  # a redouble is aimed at those who doubled
    return public["bid"] * own * landlords


@jit
def stake(table: np.void, public: np.void, seat: int) -> int:
    """What a seat wins or loses, before the multiplier. Each farmer settles with the landlord alone."""
    if seat != public["landlord"]:
        return farmers_stake(table, public, seat)
    return farmers_stake(table, public, (seat + 1) % SEATS) + farmers_stake(table, public, (seat + 2) % SEATS)


@jit
def score(table: np.void, public: np.void, seat: int) -> int:
    if public["phase"] != OVER:
        return 0
    won = (public["trick_owner"] == public["landlord"]) == (seat == public["landlord"])
    return (1 if won else -1) * stake(table, public, seat) * multiplier(table, public)
