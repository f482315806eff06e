"""A host's own auction and doubling, which may have other turns than the built-in ones.

The kernel's record holds the host's true stake, and the built-in auction that is nearest to the host's, since
a robot was trained on the built-in one.

A *word* is a pass, a bid, a call, a grab or a double. Here it is given by its action id, or None if unknown.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from .. import kernel
from ..errors import Blaming, InputError, whole_number
from ..kernel import (
    CALL,
    DOUBLE,
    GRAB,
    MAX_BID,
    MAX_HANDICAP,
    MAX_STAKE,
    NOBODY,
    PASS,
    REDOUBLE,
    SEATS,
    SUPER_DOUBLE,
)
from ..rules.cards import BOTTOM_SIZE, HAND_SIZE, LANDLORD_SIZE
from ..rules.moves import Kind, Move
from ..rules.notation import PASS_WORDS, normalise, typed_bid, typed_word
from ..rules.options import Rules, rules_text
from .handicap import stake_of, typed_handicap
from .move_table import MoveTable
from .words import Word, replay_words

WORDS = (  # by action id
    Move(Kind.PASS),
    *(Move(Kind.BID, bid=bid) for bid in range(1, MAX_BID + 1)),
    *map(Move, (Kind.CALL, Kind.GRAB, Kind.DOUBLE, Kind.SUPER_DOUBLE, Kind.REDOUBLE)),
)
BIDS, CALLS = frozenset(range(1, MAX_BID + 1)), frozenset({CALL, GRAB})
DOUBLES = frozenset({DOUBLE, SUPER_DOUBLE, REDOUBLE})
HIGHEST_STAKE = 64  # a record holds the stake in one byte
_LONGEST_AUCTION = 1 + MAX_HANDICAP
_FACTORS = {PASS: 1, DOUBLE: 2, REDOUBLE: 2, SUPER_DOUBLE: 4}
_COUNTERPARTS = {CALL: GRAB, GRAB: CALL, DOUBLE: REDOUBLE, REDOUBLE: DOUBLE}


def named_word(entry: object) -> int | None:
    """The id of text such as `pass`, `bid 2` or `call`. None for anything else, a bare number included."""
    text = normalise(str(entry))
    if text in PASS_WORDS:
        return PASS
    if word := typed_word(text):
        return WORDS.index(Move(Kind(word)))
    return bid if (bid := typed_bid(text)) in BIDS else None


def word_id(entry: Word) -> int:
    """The action id of a bid, call or double. A bare number is read as a bid."""
    if entry is not None and not isinstance(entry, str | Move):
        return whole_number("before the first card, a bid", entry, 0, MAX_BID)
    if (word := named_word(entry)) is None:
        words = "0 to 3, pass, call, grab, double, super double or redouble"
        raise InputError(f"{entry or '?'!s:.60} cannot be said before the first card: write {words}")
    return word


@Blaming("allowed")
def phase_of(allowed: Collection[int]) -> int | None:
    """The phase, bidding or doubling, that these action ids belong to. None if there is only the pass."""
    kinds = [kind for kind in (BIDS, CALLS, DOUBLES) if not kind.isdisjoint(allowed)]
    if len(kinds) > 1:
        one, other = (WORDS[min(kind.intersection(allowed))] for kind in kinds[:2])
        raise InputError(
            f"{one} and {other} belong to different auctions or phases: list only this turn's moves"
        )
    return None if not kinds else kernel.DOUBLING if kinds == [DOUBLES] else kernel.BIDDING


@Blaming("rules")
def fitting_rules(
    rules: Rules, is_given: bool, allowed: Collection[int], said: Collection[int | None]
) -> Rules:
    """Rules that have the host's kind of auction and doubling.

    Default rules are changed to fit. Rules that the host named must already fit.
    """
    may_change = not is_given and rules.players != 2
    heard = {*allowed, *said} if may_change else set(allowed)
    in_auction = (BIDS | CALLS).intersection(allowed) or heard
    needed: dict[str, object] = {}
    if in_auction & (BIDS | CALLS):
        needed["auction"] = "call_and_grab" if in_auction & CALLS else "points"
    if heard & DOUBLES and rules.doubling == "none":
        needed["doubling"] = "farmers_first" if REDOUBLE in heard else "together"
    if SUPER_DOUBLE in heard:
        needed["super_double"] = True
    changes = {option: value for option, value in needed.items() if getattr(rules, option) != value}
    if changes and not may_change:
        options = ",".join(f"{option}={value}".lower() for option, value in changes.items())
        advice = f": add {options}, or name no rules" * (rules.players != 2)
        raise InputError(
            f"{WORDS[max(allowed)]} is allowed, but {rules_text(rules)} has no such move{advice}"
        )
    return rules.model_copy(update=changes) if changes else rules


def stand_in_word(table: MoveTable, public: np.void, word: int, allowed: Collection[int]) -> int:
    """The built-in action that stands for an allowed one: a grab before any call is a call, and so on."""
    other = _COUNTERPARTS.get(word, word)
    return other if other not in allowed and kernel.may_say(table.record, public, other) else word


@Blaming("stake")
def typed_stake(stake: object) -> int | None:
    if stake is None:
        return None
    if isinstance(stake, bool) or not isinstance(stake, int | np.integer) or stake < 0:
        raise InputError(f"it must be a whole number from 0 up, not {stake!r:.60}")
    return min(int(stake), HIGHEST_STAKE)


def auction_on_trust(
    table: MoveTable, words: Sequence[int | None], phase: int, stake: int | None, handicap: int | None
) -> tuple[np.void, list[int | None]]:
    """The record of the auction so far, and the remaining entries, which belong to the doubling."""
    if handicap is not None:
        handicap = typed_handicap(table, handicap)
    if stake is None:
        stake = _stake_set_by(words)[0]
        if not words and handicap and (handicap > 1 or phase != kernel.BIDDING):
            stake = stake_of(handicap)
    stake = max(stake, int(phase != kernel.BIDDING))
    implied = _words_for(table, stake, handicap)
    words = words or (implied if phase != kernel.PLAYING else [])
    rest: list[int | None] = []
    if phase == kernel.BIDDING:
        states, _ = _nearest_auction(table, words, is_over=False)
        if stake and not states[0]["public"]["bid"]:
            states, _ = _nearest_auction(table, implied, is_over=False)
        public = states[0]["public"]
        if stake > MAX_STAKE // 2:
            # The features have no column for other high stakes, so a robot would see no stake at all.
            stake = MAX_STAKE
    else:
        public, rest = _finished_auction(table, words)
    if handicap is None and table.rules.players == 2 and (words or phase == kernel.BIDDING):
        handicap = min(max(sum(word in CALLS for word in words), 1), MAX_HANDICAP)
    public["phase"], public["bid"], public["handicap"] = phase, stake, typed_handicap(table, handicap)
    return public, rest


def _stake_set_by(words: Sequence[int | None]) -> tuple[int, int]:
    """The stake, and the number of turns up to and including the one that set it."""
    stake = end = 0
    for number, word in enumerate(words, 1):
        if word in CALLS:
            stake, end = min(max(2 * stake, 1), HIGHEST_STAKE), number
        elif word in BIDS and word >= stake:
            stake, end = word, number
    return stake, end


def _words_for(table: MoveTable, stake: int, handicap: int | None) -> list[int | None]:
    """The shortest auction that reaches this stake, for a host that gives no log."""
    if not stake:
        return []
    return (
        [CALL] * (handicap or stake.bit_length()) if table.record["call_and_grab"] else [min(stake, MAX_BID)]
    )


def _nearest_auction(table: MoveTable, words: Sequence[int | None], is_over: bool) -> tuple[np.ndarray, int]:
    """Replay as many of the last turns as the built-in auction has room for, and count those left out."""
    start, highest = max(len(words) - _LONGEST_AUCTION, 0), MAX_BID if is_over else MAX_BID - 1
    while True:
        states = np.zeros(1, kernel.STATE)
        kernel.open_bidding(table.record, public := states[0]["public"], 0)
        at = start
        while at < len(words) and _is_open(public):
            word = _nearest_word(table, int(public["bid"]), words[at], highest)
            kernel.try_play_first(table.records, states, word)
            at += 1
        if at == len(words) and (is_over or _is_open(public)):
            return states, start
        start += 1


def _is_open(public: np.void) -> bool:
    return bool(public["phase"] == kernel.BIDDING and not public["redeals"])


def _nearest_word(table: MoveTable, standing: int, word: int | None, highest: int) -> int:
    if word is None or word not in BIDS | CALLS:
        return PASS
    if table.record["call_and_grab"]:
        return GRAB if standing else CALL
    bid = min(word if word in BIDS else standing + 1, highest)
    return bid if bid > standing else PASS


def _finished_auction(table: MoveTable, words: Sequence[int | None]) -> tuple[np.void, list[int | None]]:
    end = _stake_set_by(words)[1]
    states, start = _nearest_auction(table, words[:end], is_over=True)
    state, public = states[0], states[0]["public"]
    if not public["bid"]:  # nobody bid, so the first to speak counts as the landlord
        while end < min(len(words), table.seats) and words[end] not in DOUBLES:
            public["bids"][end], end = PASS, end + 1
        kernel.close_auction(table.record, state, 0, 1)
    while _is_open(public):
        kernel.try_play_first(table.records, states, PASS)
        end += end < len(words) and words[end] not in DOUBLES
    for seat, word in enumerate(words[start:end][: table.seats]):
        if word is None:
            public["bids"][seat] = NOBODY
    return public, [word for word in words[end:] if word not in BIDS | CALLS][-SEATS:]


def doubling_on_trust(
    table: MoveTable, public: np.void, said: Sequence[int | None], place: int | None, held: int, bottom: int
) -> None:
    """Record the doubling, after `auction_on_trust`. The player sits `place` seats after the landlord."""
    rules, landlord, is_shown = table.rules, int(public["landlord"]), public["phase"] == kernel.PLAYING
    if public["phase"] == kernel.PLAYING:
        public["turn"] = landlord
    elif public["phase"] == kernel.DOUBLING:
        if place is None:
            is_landlord = held == LANDLORD_SIZE or (rules.bottom_after_doubling and len(said) >= 2)
            place = 0 if is_landlord else 2 if said else 1
        public["turn"] = (landlord + place) % SEATS
        is_shown = bool(bottom) or not rules.bottom_after_doubling if place else held == LANDLORD_SIZE
        # The other doubles are secret.
        said = said[-2:] if rules.doubling == "farmers_first" and not place else []
    if bottom and not is_shown:
        raise InputError("nobody has seen the bottom cards yet", "bottom")
    if landlord != NOBODY:
        public["bottom"], public["cards_left"][landlord] = bottom, HAND_SIZE + BOTTOM_SIZE * is_shown
    for after, word in enumerate(said if rules.doubling != "none" else [], 1):
        public["doubles"][(landlord + after) % SEATS] = 0 if word is None else _FACTORS[word]


def forget_another_order(table: MoveTable, public: np.void, words: Sequence[int | None]) -> None:
    """Forget the first bidder unless the auction matched the built-in one, which alone can be replayed."""
    if public["phase"] == kernel.BIDDING:
        return
    with suppress(InputError):
        moves = [None if word is None else WORDS[word] for word in words]
        if moves and replay_words(table, moves, 0, int(public["bottom"])).tobytes() == public.tobytes():
            return
    public["first_bidder"] = NOBODY
