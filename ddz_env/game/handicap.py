"""The two-player auction and the handicap that it sets, converted to and from the kernel's records."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from .. import kernel
from ..errors import Blaming, InputError, whole_number
from ..kernel import CALL, CALLED, GRAB, GRABBED, MAX_GRABS, MAX_HANDICAP, PASS
from .move_table import MoveTable


def words_of_two(public: np.void) -> list[int]:
    """The action ids of the auction so far, in speaking order."""
    first_words = public["bids"][[public["first_bidder"], 1 - public["first_bidder"]]].tolist()
    if CALLED not in first_words:
        return [PASS] * first_words.count(PASS)
    grabs = int(public["handicap"]) - 1
    gave_up = public["phase"] != kernel.BIDDING and grabs < MAX_GRABS
    return [PASS] * first_words.index(CALLED) + [CALL] + [GRAB] * grabs + [PASS] * bool(gave_up)


def stakes_of_two(landlord: int, said: Sequence[int | None]) -> list[int]:
    """The stakes of every auction that fits what is known of each seat's first turn."""
    stakes = []
    for caller, other_spoke_first, grabs in product((0, 1), (False, True), range(MAX_GRABS + 1)):
        others_word = GRABBED if grabs and not other_spoke_first else PASS
        fits = said[caller] in (None, CALLED) and said[1 - caller] in (None, others_word)
        if fits and (caller + grabs) % 2 == landlord:
            stakes.append(2**grabs)
    return stakes


@Blaming("handicap")
def typed_handicap(table: MoveTable, handicap: object) -> int:
    """Check a user's handicap, and return it as a record holds it: 0 with three players."""
    if table.rules.players != 2:
        if handicap is not None:
            raise InputError(f"the {table.rules.name} rules have no handicap: it is for two-player")
        return 0
    if handicap is None:
        raise InputError(
            f"two players need the farmer's handicap, from 1 to {MAX_HANDICAP}, unless bids tell it"
        )
    return whole_number("the handicap", handicap, 1, MAX_HANDICAP)


def stake_of(handicap: int) -> int:
    return 2 ** (handicap - 1)


@Blaming("handicap")
def check_handicap(table: MoveTable, public: np.void, handicap: object) -> None:
    """A handicap that is given beside the bids must be the one that they set."""
    if handicap is not None and typed_handicap(table, handicap) != public["handicap"]:
        raise InputError(f"the bids make it {public['handicap']}, not {handicap}")


def check_farmer_is_not_out(table: MoveTable, public: np.void) -> None:
    farmer = 1 - public["landlord"]
    if table.rules.players == 2 and public["cards_left"][farmer] <= public["handicap"]:
        left, handicap = public["cards_left"][farmer], public["handicap"]
        raise InputError(f"the farmer has already won: it holds {left}, at a handicap of {handicap}")
