"""The auctions and the doublings."""

import numpy as np

from ..jit import jit, jit_apart
from .dealing import draw_wild, open_bidding, shuffle
from .records import (
    CALL,
    CALLED,
    DOUBLE,
    DOUBLING,
    FARMERS_FIRST,
    GAVE_UP,
    GRAB,
    GRABBED,
    GRABBED_BACK,
    MAX_BID,
    MAX_FACTOR,
    NO_DOUBLING,
    NOBODY,
    PASS,
    PLAYING,
    REDOUBLE,
    SEATS,
    SUPER_DOUBLE,
    has_two_players,
    is_bottom_hidden,
    show_bottom,
)
from .two_players import UNDECIDED, call_or_grab_in_turn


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
def take_bottom(state: np.void) -> None:
    state["hands"][state["public"]["landlord"]] += state["bottom"]
    show_bottom(state["public"], state["bottom"])


@jit
def close_auction(table: np.void, state: np.void, landlord: int, bid: int) -> None:
    public = state["public"]
    public["landlord"], public["bid"], public["wild"] = landlord, bid, state["wild"]
    if table["doubling"] == NO_DOUBLING:
        public["phase"], public["turn"] = PLAYING, landlord
    else:
        public["phase"], public["turn"] = DOUBLING, (landlord + 1) % SEATS
    if not is_bottom_hidden(table, public):
        take_bottom(state)


@jit
def nobody_bid(table: np.void, state: np.void) -> None:
    public = state["public"]
    if table["redeal"]:
        shuffle(table, state)
        draw_wild(table, state)
        open_bidding(table, public, public["first_bidder"])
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
    """Each seat has one turn. If anyone grabbed, the caller then has one more."""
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
    """The farmers choose, then the landlord. The public record shows no double until they are revealed."""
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
    elif has_two_players(table):
        landlord = call_or_grab_in_turn(state["public"], action)
        if landlord == NOBODY:
            nobody_bid(table, state)
        elif landlord != UNDECIDED:
            close_auction(table, state, landlord, state["public"]["bid"])
    elif table["call_and_grab"]:
        call_or_grab(table, state, action)
    else:
        bid_points(table, state, action)
