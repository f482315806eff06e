"""The auction and the doubling, converted to and from the kernel's records.

In this package, a *word* is any move before the first card: a pass, a bid, a call, a grab or a double.
"""

from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

import numpy as np

from .. import kernel
from ..errors import InputError, whole_number
from ..kernel import CALL, CALLED, DOUBLE, GRAB, GRABBED, MAX_BID, NOBODY, PASS, REDOUBLE, SEATS, SUPER_DOUBLE
from ..rules.moves import Move
from .handicap import stakes_of_two, words_of_two
from .move_table import MoveTable
from .refusals import refusal

Word: TypeAlias = int | Move | str | None  # a number is a bid, 0 being a pass; None is not known
_WORD_OF_BID = {PASS: PASS, CALLED: CALL, GRABBED: GRAB}
_WORD_OF_FACTOR = {1: PASS, 2: DOUBLE, 4: SUPER_DOUBLE}


def auction_turns(table: MoveTable, public: np.void) -> list[tuple[int, int]]:
    """The seat and the action id of each turn of the auction, if its order is known."""
    first, bids = int(public["first_bidder"]), public["bids"].tolist()
    if first != NOBODY and table.rules.players == 2:
        return [((first + at) % table.seats, word) for at, word in enumerate(words_of_two(public))]
    seats = [] if first == NOBODY else [(first + place) % SEATS for place in range(SEATS)]
    turns = [(seat, bids[seat]) for seat in seats if bids[seat] != NOBODY]
    if not table.record["call_and_grab"]:
        return turns
    turns = [(seat, _WORD_OF_BID[bid]) for seat, bid in turns]
    if turns and public["last_word"]:
        turns.append((bids.index(CALLED), GRAB if public["last_word"] == kernel.GRABBED_BACK else PASS))
    return turns


def doubling_turns(table: MoveTable, landlord: int, factors: Sequence[int]) -> list[tuple[int, int]]:
    """The seat and the action id of each turn of the doubling. A factor of 0 means no turn yet."""
    seats = [(landlord + place) % SEATS for place in (1, 2, 0)]
    turns = [(seat, _WORD_OF_FACTOR[factors[seat]]) for seat in seats if factors[seat]]
    if table.record["doubling"] == kernel.FARMERS_FIRST and turns[2:] == [(landlord, DOUBLE)]:
        turns[2] = landlord, REDOUBLE
    return turns


def replay_words(
    table: MoveTable, words: Sequence[Word], first_bidder: int, bottom: int, in_play: bool = False
) -> np.void:
    """The public record after these bids and doubles, in order. An unknown one, None, counts as a pass.

    Once the doubling is revealed, a double may be None only if the card play has begun, as `in_play` says.
    """
    if isinstance(words, str):
        raise InputError("bids must be a list, not a single string")
    states = np.zeros(1, kernel.STATE)
    public, states["bottom"] = states[0]["public"], bottom
    untold_bids: list[int] = []
    untold_doubles: list[int] = []
    kernel.open_bidding(table.record, public, first_bidder)
    for number, word in enumerate(words):
        if public["phase"] == kernel.PLAYING:
            raise InputError(f"the bidding is over after {number} of these bids, in speaking order")
        if word is None:
            (untold_bids if public["phase"] == kernel.BIDDING else untold_doubles).append(int(public["turn"]))
        action = PASS if word is None else _action(table, word)
        if not kernel.try_play_first(table.records, states, action):
            raise refusal(table, public, 0, action)
        if public["redeals"]:
            raise InputError("nobody bid: deal again, and start the bids afresh")
    has_ended = public["phase"] == kernel.PLAYING
    if untold_bids and (public["phase"] == kernel.BIDDING or table.record["call_and_grab"]):
        raise InputError("only a doubling can be secret here: give every turn of the auction")
    if untold_doubles and public["doubles"].any() and not (in_play and has_ended):
        raise InputError("the doubling is revealed by now: give each seat's choice")
    if public["bottom"] != bottom:
        raise InputError("nobody has seen the bottom cards yet", "bottom")
    public["bids"][untold_bids], public["doubles"][untold_doubles] = NOBODY, 0
    if untold_bids or (has_ended and (untold_doubles or not bottom)):
        public["first_bidder"] = NOBODY  # the game cannot be replayed from its deal
    return public


def set_bids(
    table: MoveTable, public: np.void, landlord: int, bids: Sequence[Word], stake: int | None
) -> int:
    """Record each seat's bid or call in a finished auction, and return the stake that it set."""
    if table.record["call_and_grab"]:
        said = [None if word is None else _grabbing_code(table, word) for word in bids]
        stakes = (stakes_of_two if table.rules.players == 2 else _stakes_of_grabs)(landlord, said)
        if GRABBED in said and CALLED in said and table.rules.players != 2:
            public["last_word"] = kernel.GRABBED_BACK if said[landlord] == CALLED else kernel.GAVE_UP
    else:
        said = [
            None if word is None else whole_number("a bid", _action(table, word), 0, MAX_BID) for word in bids
        ]
        stake = whole_number("the bid", (said[landlord] or 1) if stake is None else stake, 1, MAX_BID)
        farmers_lower = all((each or 0) < stake for seat, each in enumerate(said) if seat != landlord)
        stakes = [stake] if farmers_lower and said[landlord] in (None, stake) else []
    stakes += [] if any(said) else [1]  # the first bidder may be the landlord when all pass
    if not stakes or stake not in (None, *stakes):
        at = "" if stake is None else f" at {stake}"
        raise InputError(f"the bids {list(bids)} do not make seat {landlord} the landlord{at}")
    public["bids"][: table.seats] = [NOBODY if each is None else each for each in said]
    return min(stakes) if stake is None else int(stake)


def set_doubles(table: MoveTable, public: np.void, doubles: Sequence[Word]) -> None:
    """Record each seat's double, as text or as a factor. If all are None, the doubling stays unknown."""
    if all(word is None for word in doubles):
        return
    if not table.record["doubling"]:
        raise InputError(f"the {table.rules.name} rules have no doubling")
    states, landlord = np.zeros(1, kernel.STATE), int(public["landlord"])
    state = states[0]
    kernel.open_bidding(table.record, state["public"], landlord)
    kernel.close_auction(table.record, state, landlord, 1)
    for seat in ((landlord + place) % SEATS for place in (1, 2, 0)):
        action = _doubling_action(table, doubles[seat], seat == landlord)
        if state["public"]["phase"] != kernel.DOUBLING:
            if action != PASS:
                raise InputError("the landlord may redouble only if a farmer doubled")
        elif not kernel.try_play_first(table.records, states, action):
            raise refusal(table, state["public"], 0, action)
    public["doubles"] = state["doubles"]


def _action(table: MoveTable, word: Word) -> int:
    return table.id(word) if isinstance(word, str | Move) else whole_number("a bid", word, 0, MAX_BID)


def _doubling_action(table: MoveTable, word: Word, is_landlord: bool) -> int:
    if isinstance(word, str | Move):
        return table.id(word)
    if word is not None and word not in _WORD_OF_FACTOR:
        raise InputError(f"a seat doubles by a factor of 1, 2 or 4, not {word!r}")
    redoubles = word == 2 and is_landlord and table.record["doubling"] == kernel.FARMERS_FIRST
    return REDOUBLE if redoubles else _WORD_OF_FACTOR[word or 1]


def _grabbing_code(table: MoveTable, word: Word) -> int:
    """The code that `View.bids` has for a pass, a call or a grab. A number is already such a code."""
    if not isinstance(word, str | Move):
        return whole_number("the code of a pass, a call or a grab", word, PASS, GRABBED)
    codes = {action: code for code, action in _WORD_OF_BID.items()}
    if table.id(word) not in codes:
        raise InputError(f"this auction has pass, call and grab, not {word}")
    return codes[table.id(word)]


def _stakes_of_grabs(landlord: int, said: Sequence[int | None]) -> list[int]:
    """The stakes of every auction that fits what is known of each seat's first turn."""
    stakes = []
    for words in product((PASS, CALLED, GRABBED), repeat=SEATS):
        fits = all(each in (None, word) for each, word in zip(said, words, strict=True))
        if words.count(CALLED) != 1 or not fits:
            continue
        caller = words.index(CALLED)
        grabbers = [seat for seat in ((caller + 1) % SEATS, (caller + 2) % SEATS) if words[seat] == GRABBED]
        if landlord == caller:
            stakes.append(2 ** (len(grabbers) + 1) if grabbers else 1)
        elif grabbers[-1:] == [landlord]:
            stakes.append(2 ** len(grabbers))
    return stakes
