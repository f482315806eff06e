"""Converts a two-player game to three seats, so that every policy can play it.

The landlord, or in the auction the seat to act, is moved to seat 0, so that it does not matter who bid first.
An imaginary third seat has played the 3s and 4s, holds the cards that are set aside, and always passes.
"""

import numpy as np

from ddz_env import kernel
from ddz_env.jit import jit, jit_batch
from ddz_env.kernel import EMPTY_SEAT, NOBODY, PASS
from ddz_env.rules.cards import BOTTOM_SIZE, THREES_AND_FOURS, count_cards

from .critic import first_seat


@jit
def _seat_three(three: np.void, public: np.void) -> None:
    """Convert `three`, which begins as a copy of `public`, to three seats."""
    first, left = first_seat(public), public["cards_left"]
    in_no_hand = count_cards(kernel.unseen_cards(public, 0)) - left[0] - left[1]
    three["cards_left"][EMPTY_SEAT] = in_no_hand - BOTTOM_SIZE * (public["phase"] == kernel.BIDDING)
    three["played"][EMPTY_SEAT], three["handicap"] = THREES_AND_FOURS, 0
    if first == 0:
        return
    for seat in range(EMPTY_SEAT):
        three["played"][seat], three["cards_left"][seat] = public["played"][1 - seat], left[1 - seat]
        three["bids"][seat] = public["bids"][1 - seat]
    three["turn"] = 1 - public["turn"]
    three["landlord"] = NOBODY if public["landlord"] == NOBODY else 0
    three["trick_owner"] = NOBODY if public["trick_owner"] == NOBODY else 1 - public["trick_owner"]
    length = 0
    for at in range(public["history_length"]):
        seat = kernel.seat_at(public, at)
        if seat != EMPTY_SEAT:
            three["history"][length], three["history"][length + 1] = public["history"][at], PASS
            length += 2 if seat == 0 else 1  # the third seat follows the farmer
    three["history_length"] = length


@jit_batch
def publics_of_three(publics: np.ndarray) -> np.ndarray:
    threes = publics.copy()
    for index in range(len(publics)):
        _seat_three(threes[index], publics[index])
    return threes


@jit_batch
def states_of_three(states: np.ndarray) -> np.ndarray:
    """Convert full states to three seats. The third hand stays empty, since that seat never beats a move."""
    threes = states.copy()
    for index in range(len(states)):
        public = states[index]["public"]
        _seat_three(threes[index]["public"], public)
        for seat in range(EMPTY_SEAT):
            threes[index]["hands"][seat] = states[index]["hands"][seat ^ first_seat(public)]
    return threes
