"""Two players: their auction and the farmer's handicap.

The records keep three seats. The last is empty, as in an endgame with two hands, and the kernel passes for
it. The nine cards that are set aside are in no record: they are only what is left of the deck.
"""

import numpy as np

from ..jit import jit
from ..rules.cards import count_cards
from .records import CALL, CALLED, EMPTY_SEAT, GRABBED, NOBODY, PASS, SEATS, has_two_players

MAX_GRABS = 4
MAX_HANDICAP = 1 + MAX_GRABS
UNDECIDED = -2  # the auction goes on


@jit
def seat_the_players(table: np.void, public: np.void) -> None:
    """Set the handicap for a new deal, and empty the third seat if there are two players."""
    public["handicap"] = table["handicap"]
    if has_two_players(table):
        public["cards_left"][EMPTY_SEAT] = 0


@jit
def seats_from(public: np.void, seat: int) -> tuple[int, int, int]:
    """The seats in playing order, starting with this one. An empty seat comes last."""
    first = int(np.int64(seat))  # Numba can loop only over a tuple whose items have one type
    if has_two_players(public):
        return first, seat ^ 1, EMPTY_SEAT
    return first, (seat + 1) % SEATS, (seat + 2) % SEATS


@jit
def call_or_grab_in_turn(public: np.void, action: int) -> int:
    """Return the landlord, UNDECIDED, or NOBODY if both have passed."""
    seat, other = public["turn"], 1 - public["turn"]
    if public["bids"][seat] == NOBODY:
        public["bids"][seat] = PASS if action == PASS else CALLED if action == CALL else GRABBED
    public["turn"] = other
    if action == PASS:
        return other if public["bid"] else UNDECIDED if seat == public["first_bidder"] else NOBODY
    public["handicap"] += action != CALL
    public["bid"] = max(2 * public["bid"], 1)
    return seat if public["handicap"] == MAX_HANDICAP else UNDECIDED


@jit
def cards_spared(public: np.void, seat: int) -> int:
    """How many cards a seat may still hold when it wins."""
    return public["handicap"] if seat != public["landlord"] and public["landlord"] != NOBODY else 0


@jit
def is_out(rest: int, spared: int) -> bool:
    """Whether a player who is left with the cards `rest` has won, if it may keep `spared` cards."""
    return rest == 0 or (spared != 0 and count_cards(rest) <= spared)
