"""The random number generator, the shuffle and the deal."""

import numpy as np
from numpy.typing import NDArray

from ..jit import jit, jit_apart
from ..rules.cards import BOTTOM_SIZE, HAND_SIZE, THREES_AND_FOURS, TWO, count_cards
from .records import BIDDING, NOBODY, PASS, SEATS, forget_history, has_two_players, open_play
from .two_players import seat_the_players

CARDS = SEATS * HAND_SIZE + BOTTOM_SIZE
NO_SHUFFLE_SWAPS = 6  # leaves about five bombs in a deal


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
def rank_of(card: int) -> int:
    """Cards 0 to 53 are four of each rank, then the jokers."""
    return card // 4 if card // 4 <= TWO else card - 3 * (TWO + 1)


@jit
def swap_at_random(state: np.void, items: NDArray[np.int64], at: int, first: int) -> None:
    """Swap `items[at]` with a random one of `items[first:]`."""
    drawn = first + random_below(state, len(items) - first)
    items[at], items[drawn] = items[drawn], items[at]


@jit
def stack_ranks(state: np.void, deck: NDArray[np.int64]) -> None:
    """Stack the deck for `no_shuffle`: whole ranks in a random order, with only a few cards swapped."""
    groups, at = np.arange(rank_of(deck[0]), TWO + 2), 0  # the jokers are the last group
    for placed in range(len(groups)):
        swap_at_random(state, groups, placed, placed)
        for card in range(4 * groups[placed], min(4 * groups[placed] + 4, CARDS)):
            deck[at] = card
            at += 1
    for _ in range(NO_SHUFFLE_SWAPS):
        swap_at_random(state, deck, random_below(state, len(deck)), 0)
    for bottom in range(len(deck) - BOTTOM_SIZE, len(deck)):  # otherwise the bottom would be three of a rank
        swap_at_random(state, deck, bottom, 0)


@jit_apart
def shuffle(table: np.void, state: np.void) -> None:
    """Deal the hands from the top, and the last three cards as the bottom. Any other cards are set aside."""
    deck = np.arange(count_cards(THREES_AND_FOURS) if has_two_players(table) else 0, CARDS)
    above_bottom, cut = len(deck) - BOTTOM_SIZE, 0
    if table["no_shuffle"]:
        stack_ranks(state, deck)
        cut = random_below(state, above_bottom)  # a random cut gives every seat the same odds
    else:
        for dealt in range(above_bottom):
            swap_at_random(state, deck, dealt, dealt)
    state["hands"][:] = 0
    for seat in range(table["seats"]):
        for dealt in range(seat * HAND_SIZE - cut, (seat + 1) * HAND_SIZE - cut):
            card = deck[dealt if dealt >= 0 else dealt + above_bottom]
            state["hands"][seat] += 1 << 4 * rank_of(card)
    state["bottom"] = 0
    for dealt in range(above_bottom, len(deck)):
        state["bottom"] += 1 << 4 * rank_of(deck[dealt])


@jit
def draw_wild(table: np.void, state: np.void) -> None:
    if table["wild_cards"]:
        state["wild"] = 1 + random_below(state, TWO + 1)


@jit
def open_bidding(table: np.void, public: np.void, first_bidder: int) -> None:
    forget_history(public)
    public["played"][:] = 0
    public["wild"] = public["trick_class"] = public["hard_bombs"] = 0
    public["cards_left"][:] = HAND_SIZE
    public["plays"][:] = 0
    public["bids"][:] = NOBODY
    public["doubles"][:] = 0
    public["last_word"] = 0
    public["bottom"] = public["bid"] = public["bombs"] = 0
    public["trick"] = PASS
    public["landlord"] = public["trick_owner"] = NOBODY
    public["turn"] = public["first_bidder"] = first_bidder
    public["phase"] = BIDDING
    seat_the_players(table, public)


@jit
def deal(table: np.void, state: np.void, bidding: bool, first_bidder: int) -> None:
    """Start a game from the state's generator. A first bidder of NOBODY is drawn at random."""
    shuffle(table, state)
    drawn = random_below(state, table["seats"])
    draw_wild(table, state)
    state["public"]["redeals"] = 0
    state["doubles"][:] = 0
    if bidding:
        open_bidding(table, state["public"], drawn if first_bidder == NOBODY else first_bidder)
    else:
        open_bidding(table, state["public"], NOBODY)
        state["hands"][0] += state["bottom"]
        open_play(state["public"], 0, 1, state["bottom"])
        state["public"]["wild"] = state["wild"]
