"""Builds the kernel's public record from what a player reports, and refuses what no game could reach.

A record starts from `opening` or `words.replay_words`, goes on with `record_moves`, or with `place_trick`
and `record_played`, and ends in `with_hand`.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np

from .. import kernel
from ..errors import Blaming, InputError, whole_number
from ..jit import jit
from ..kernel import MAX_BOMBS, NOBODY, PASS, SEATS
from ..rules.cards import (
    BOTTOM_SIZE,
    DECK,
    NUM_RANKS,
    count_bombs,
    count_cards,
    join_cards,
    parse_cards,
    rank_counts,
    without,
)
from ..rules.moves import Move
from .handicap import check_farmer_is_not_out, stake_of, typed_handicap
from .knowledge import ROLES
from .move_table import MoveTable
from .plays import Play, cards_of_play, move_of_play, read_play, read_trick, stored_wild, typed_wild, wild_of
from .refusals import refusal
from .words import Word, set_bids, set_doubles

UNKNOWN = (None, None, None)


def seat_number(table: MoveTable, name: str, seat: object) -> int:
    return whole_number(name, seat, 0, table.seats - 1)


def by_seat(table: MoveTable, name: str, values: Sequence[object]) -> None:
    if values is not UNKNOWN and (isinstance(values, str) or len(values) != table.seats):
        raise InputError(f"{name} needs one entry for each of the {table.seats} seats")


@Blaming("hand")
def parse_hand(table: MoveTable, hand: str) -> int:
    return table.from_deck(parse_cards(hand))


@Blaming("bottom")
def parse_bottom(table: MoveTable, bottom: str) -> int:
    """Parse the bottom: three cards, or none if they are not known."""
    cards = table.from_deck(parse_cards(bottom))
    if count_cards(cards) not in (0, BOTTOM_SIZE):
        raise InputError(f"the bottom has {BOTTOM_SIZE} cards, not {count_cards(cards)}")
    return cards


def opening(
    table: MoveTable,
    landlord: int,
    bottom: str,
    bids: Sequence[Word] = UNKNOWN,
    bid: int | None = None,
    doubles: Sequence[Word] = UNKNOWN,
    handicap: int | None = None,
) -> np.void:
    """The record just before the landlord's first move, from each seat's bid and double."""
    by_seat(table, "bids", bids)
    by_seat(table, "doubles", doubles)
    landlord = seat_number(table, "landlord", landlord)
    public = np.zeros(1, kernel.PUBLIC)[0]
    kernel.open_bidding(table.record, public, NOBODY)
    public["handicap"] = handicap = typed_handicap(table, handicap)
    if handicap:
        if bid not in (None, stake_of(handicap)):
            raise InputError(f"a handicap of {handicap} goes with a stake of {stake_of(handicap)}, not {bid}")
        bid = stake_of(handicap)
    said = bids[: table.seats]
    stake = 1 if bids is UNKNOWN and bid is None else set_bids(table, public, landlord, said, bid)
    kernel.open_play(public, landlord, stake, parse_bottom(table, bottom))
    set_doubles(table, public, doubles)
    return public


@Blaming("wild")
def show_wild(table: MoveTable, public: np.void, wild: str | int | None) -> None:
    """Record the wild rank. Call this after the bids have been replayed."""
    if public["phase"] != kernel.BIDDING or not table.rules.wild_cards:
        public["wild"] = stored_wild(typed_wild(table, wild))
    elif wild not in (None, ""):
        raise InputError("the wild rank is drawn only once the auction is over")


@Blaming("moves")
def record_moves(table: MoveTable, public: np.void, moves: Sequence[Move | str]) -> None:
    if isinstance(moves, str):
        raise InputError("moves must be a list of moves, not a single string")
    moves, recorded, wild = list(moves), 0, wild_of(public)
    with suppress(InputError):  # the slow loop below then finds the first error
        plays = (
            [read_play(table, move, wild) for move in moves]
            if wild
            else [(table.id(move), 0) for move in moves]
        )
        recorded = _record_possible(table.record, public, np.fromiter(chain(*plays), np.int64).reshape(-1, 2))
    for number, move in enumerate(moves[recorded:], recorded + 1):
        try:
            play = read_play(table, move, wild)
            if not kernel.is_legal_with(table.record, public, DECK, *play):
                raise refusal(table, public, DECK, *play)
            cards = table.from_deck(cards_of_play(table, play, wild))
            left = public["cards_left"][public["turn"]]
            if count_cards(cards) > left:
                shown = move_of_play(table, play, wild)
                raise InputError(f"{shown} is more than the {left} cards that its player had left")
            join_cards(cards, *public["played"].tolist())
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
        kernel.record_cards(table.record, public, *play)


@jit
def _record_possible(table: np.void, public: np.void, plays: np.ndarray) -> int:
    """Record the `Play`s up to the first that no game could have, and return their number."""
    for at in range(len(plays)):
        action, stars = plays[at, 0], plays[at, 1]
        fits = count_cards(table["cards"][action]) <= public["cards_left"][public["turn"]]
        if not fits or not kernel.is_legal_with(table, public, kernel.unseen_cards(public, 0), action, stars):
            return at
        kernel.record_cards(table, public, action, stars)
    return len(plays)


@Blaming("to_beat")
def place_trick(
    table: MoveTable, public: np.void, seat: int, to_beat: Move | str | None, owner: int | None, bombs: int
) -> None:
    public["turn"] = seat = seat_number(table, "seat", seat)
    trick, stars = read_trick(table, to_beat, wild_of(public))
    with Blaming("bombs"):
        public["bombs"] = max(whole_number("bombs", bombs, 0, MAX_BOMBS), trick >= table.record["first_bomb"])
    if trick == PASS:
        return
    table.from_deck(int(table.record["cards"][trick]))
    owner = (seat - 1) % table.seats if owner is None else seat_number(table, "to_beat_seat", owner)
    if owner == seat:
        raise InputError(
            "the move to beat cannot be one's own: once the others pass, its player leads", "to_beat_by"
        )
    public["trick"], public["trick_owner"] = trick, owner
    if public["wild"]:  # the class of each earlier bomb is not known, so they count as soft
        played = public["played"].copy()
        kernel.note_spending(table.record, public, trick, stars)
        public["played"] = played
    public["history"][0], public["history_length"] = trick, (seat - owner) % SEATS


def trick_cards(table: MoveTable, public: np.void) -> int:
    """The cards of the move to beat that `place_trick` recorded."""
    return cards_of_play(table, Play(public["trick"], kernel.stars_at(public, 0)), wild_of(public))


@Blaming("played")
def record_played(
    table: MoveTable,
    public: np.void,
    hand: str,
    played: str | Sequence[str],
    cards_left: Sequence[int],
    foreign_trick: int = 0,
) -> None:
    """Record the cards played and left. `foreign_trick` has the cards of a house move to beat."""
    by_seat(table, "cards_left", cards_left)
    seats = range(table.seats)
    roles = [ROLES[(seat - public["landlord"]) % table.seats] for seat in seats]
    dealt = public["cards_left"].tolist()
    with Blaming("left"):
        left = [whole_number(f"{roles[at]}'s cards left", cards_left[at], 1, dealt[at]) for at in seats]
        public["cards_left"][seats] = left
        check_farmer_is_not_out(table, public)
    gone, known = [dealt[seat] - left[seat] for seat in seats], [0] * table.seats
    if public["trick"] != PASS:
        known[public["trick_owner"]] = foreign_trick or trick_cards(table, public)
    if isinstance(played, str):
        heaps = _share_out(public, parse_hand(table, hand), table.from_deck(parse_cards(played)), gone, known)
    else:
        by_seat(table, "played", played)
        heaps = [table.from_deck(parse_cards(each)) for each in played]
    for seat, heap in enumerate(heaps):
        if count_cards(heap) != gone[seat]:
            raise InputError(f"{roles[seat]} has {left[seat]} cards left, so it played {gone[seat]}")
        if without(known[seat], heap):
            raise InputError(f"the move to beat is not among the cards that {roles[seat]} played")
    if not gone[public["landlord"]] and (any(gone) or public["turn"] != public["landlord"]):
        raise InputError("the landlord plays first, but has played nothing")
    if public["trick"] == PASS and any(gone) and not gone[public["turn"]]:
        raise InputError(
            "a player who has played nothing cannot have the lead: name the move to beat", "to_beat"
        )
    _check_bombs(table, public, [sum(heaps)] if isinstance(played, str) else heaps, gone)
    public["played"][seats], public["first_bidder"] = heaps, NOBODY
    # A seat's number of moves is unknown, unless it played only the move to beat. A count of 2 rules out a
    # spring.
    public["plays"][seats] = [1 if 0 < heaps[seat] == known[seat] else min(gone[seat], 2) for seat in seats]


def _check_bombs(table: MoveTable, public: np.void, heaps: list[int], gone: list[int]) -> None:
    """Refuse more bombs than the played cards can hold. `heaps` has those cards by seat, or all together."""
    trick, heaps, gone = public["trick"], list(heaps), list(gone)
    if PASS < trick < table.record["first_bomb"]:  # the cards of an ordinary move were no bomb
        cards, owner = trick_cards(table, public), public["trick_owner"]
        heaps[owner if len(heaps) > 1 else 0] -= cards
        gone[owner] -= count_cards(cards)
    # Two cards left over make room for the rocket, which only one seat can have played.
    room = sum(size // 4 for size in gone) + any(size % 4 >= 2 for size in gone)
    wilds = sum(kernel.count_wilds(heap, wild_of(public)) for heap in heaps)  # each may have made a soft bomb
    most = min(sum(map(count_bombs, heaps)) + wilds, room)
    if public["bombs"] > most:
        raise InputError(
            f"{public['bombs']} bombs are impossible: the cards played hold {most} at most", "bombs"
        )


def _share_out(public: np.void, hand: int, heap: int, gone: list[int], known: list[int]) -> list[int]:
    """Spread played cards evenly over the seats, after giving each those that it must have played."""
    if count_cards(heap) != sum(gone):
        raise InputError(f"the cards left imply {sum(gone)} cards played, not {count_cards(heap)}")
    if without(sum(known), heap):
        raise InputError("the cards played must include the move to beat")
    landlord, heaps = public["landlord"], list(known)
    might_hold = hand if public["turn"] == landlord else DECK - join_cards(hand, heap)
    heaps[landlord] += without(without(public["bottom"], might_hold), heaps[landlord])
    if without(sum(heaps), heap) or count_cards(heaps[landlord]) > gone[landlord]:
        raise InputError("the landlord cannot have held the bottom cards", "bottom")
    if public["turn"] != landlord:
        room = gone[landlord] - count_cards(heaps[landlord])
        heaps[landlord] += _spend_doubtful_bottom(public, heaps[landlord], heap - sum(heaps), room)
    return spread_evenly(heap - sum(heaps), heaps, gone)


def _spend_doubtful_bottom(public: np.void, played: int, unclaimed: int, room: int) -> int:
    """Return the bottom cards to count as played, when it is not known who played which card.

    Counting them as played keeps a guessed deal from forcing them into the landlord's hand.
    The landlord played `room` of the `unclaimed` cards. If more bottom cards than that are in doubt, the rest
    are removed from the known bottom.
    """
    kept = without(public["bottom"], played)
    in_heap = rank_counts(kept - without(kept, unclaimed))
    doubtful = [1 << 4 * rank for rank, count in enumerate(in_heap) for _ in range(min(count, room))]
    public["bottom"] -= sum(doubtful[room:])
    return sum(doubtful[:room])


def spread_evenly(cards: int, heaps: list[int], gone: list[int]) -> list[int]:
    """Share the cards out among the seats' played cards, `heaps`, until each has its size in `gone`."""
    for rank in np.repeat(range(NUM_RANKS), rank_counts(cards)).tolist():
        room = [(size - count_cards(heaps[seat]), size) for seat, size in enumerate(gone)]
        neediest = max(range(len(gone)), key=lambda seat: room[seat][0] / max(room[seat][1], 1))
        heaps[neediest] += 1 << 4 * rank
    return heaps


def check_one_deck(public: np.void, hand: int) -> None:
    try:
        join_cards(hand, *public["played"].tolist())
    except InputError as error:
        raise InputError(f"the hand and the cards played hold {error}") from None


@Blaming("hand")
def with_hand(table: MoveTable, public: np.void, hand: str) -> tuple[bytes, int, int]:
    """Check the hand against the record. Return a `View`'s arguments: the record, the seat and the hand."""
    if public["phase"] == kernel.OVER:
        raise InputError("the game is over after these moves", "moves")
    seat, landlord, cards = int(public["turn"]), public["landlord"], parse_hand(table, hand)
    if count_cards(cards) != public["cards_left"][seat]:
        expected = public["cards_left"][seat]
        raise InputError(f"the player to act must hold {expected} cards, not {count_cards(cards)}")
    check_one_deck(public, cards)
    kept = kernel.unplayed_bottom(public)
    if (
        without(kept, cards if seat == landlord else kernel.unseen_cards(public, cards))
        or count_cards(kept) > public["cards_left"][landlord]
    ):
        raise InputError("the landlord cannot have held the bottom cards", "bottom")
    return public.tobytes(), seat, cards
