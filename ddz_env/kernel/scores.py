"""Stakes, springs and scores."""

import numpy as np

from ..jit import jit
from .records import FARMERS_FIRST, OVER, SEATS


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
    return 1 << (public["bombs"] + public["hard_bombs"] + is_spring(table, public))


@jit
def farmers_stake(table: np.void, public: np.void, seat: int) -> int:
    if public["cards_left"][seat] == 0 and seat != public["trick_owner"]:
        return 0  # the empty seat, where there are two hands
    own, landlords = max(public["doubles"][seat], 1), max(public["doubles"][public["landlord"]], 1)
    if table["doubling"] == FARMERS_FIRST and own == 1:
        landlords = 1  # a redouble applies only to the farmers who doubled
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
