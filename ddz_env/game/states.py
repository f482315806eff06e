"""Full states that are not dealt: built from known hands, or drawn at random to fit one seat's view."""

from collections.abc import Sequence

import numpy as np

from .. import kernel
from ..errors import InputError, whole_number
from ..kernel import NOBODY, PASS, SEATS
from ..rules.cards import (
    BOTTOM_SIZE,
    HAND_SIZE,
    LANDLORD_SIZE,
    NUM_RANKS,
    count_cards,
    format_cards,
    join_cards,
    parse_cards,
    rank_counts,
    without,
)
from ..rules.moves import Move
from .handicap import check_farmer_is_not_out, typed_handicap
from .move_table import MoveTable
from .plays import read_trick, stored_wild, typed_wild, wild_of
from .reader import by_seat, parse_bottom, place_trick, seat_number, show_wild, spread_evenly, trick_cards


def set_deal(
    table: MoveTable, state: np.void, hands: Sequence[str], bottom: str, first_bidder: int, wild: str | None
) -> None:
    """Fill the state for `Game.from_hands`."""
    by_seat(table, "hands", hands)
    packed, shown = [table.from_deck(parse_cards(hand)) for hand in hands], parse_bottom(table, bottom)
    rest, public = table.deck - join_cards(*packed), state["public"]
    sizes, farmers = [count_cards(hand) for hand in packed], [HAND_SIZE] * (table.seats - 1)
    state["hands"][: table.seats], state["bottom"] = packed, shown
    if wild is None and sizes == [HAND_SIZE, *farmers]:
        kernel.draw_wild(table.record, state)
    else:
        state["wild"] = stored_wild(typed_wild(table, wild))
    if sizes == [HAND_SIZE, *farmers]:
        state["bottom"] = _bottom_among(rest, shown)
        kernel.open_bidding(table.record, public, seat_number(table, "first_bidder", first_bidder))
    elif sizes == [LANDLORD_SIZE, *farmers]:
        if without(shown, packed[0]):
            raise InputError(f"the landlord's hand must include the bottom cards {format_cards(shown)}")
        kernel.open_bidding(table.record, public, NOBODY)
        kernel.open_play(public, 0, 1, shown)
        public["wild"] = state["wild"]
    else:
        after_bidding = "20 and 17" if table.rules.players == 2 else "20, 17 and 17"
        raise InputError(f"the hands must hold {after_bidding} cards, or 17 each, not {sizes}")


def _bottom_among(rest: int, named: int) -> int:
    """The bottom, given the cards that are in no hand, `rest`, and any that the caller `named`."""
    if count_cards(rest) == BOTTOM_SIZE:
        if named not in (0, rest):
            raise InputError(f"these hands leave the bottom {format_cards(rest)}, not {format_cards(named)}")
        return rest
    if not named or without(named, rest):
        raise InputError(f"name the bottom: three of {format_cards(rest)}, which these hands leave", "bottom")
    return named


def set_position(
    table: MoveTable,
    state: np.void,
    hands: Sequence[str],
    landlord: int,
    to_beat: Move | str | None,
    to_beat_seat: int | None,
    wild: str | None,
    handicap: int | None,
) -> None:
    """Seat 0 is to act. The rest of the deck counts as played, so that no other card is unseen."""
    if isinstance(hands, str) or len(hands) not in (2, table.seats):
        raise InputError(f"a position needs {'two' if table.rules.players == 2 else 'two or three'} hands")
    last_seat, public = len(hands) - 1, state["public"]
    packed = [table.from_deck(parse_cards(hand)) for hand in hands]
    for seat, hand in enumerate(packed):
        whole_number(f"the number of cards at seat {seat}", count_cards(hand), 1, LANDLORD_SIZE)
    packed += [0] * (table.seats - len(hands))
    sizes = [count_cards(hand) for hand in packed]

    kernel.open_bidding(table.record, public, NOBODY)
    public["handicap"] = typed_handicap(table, handicap)
    kernel.open_play(public, whole_number("landlord", landlord, 0, last_seat), 1, 0)
    show_wild(table, public, wild)
    state["wild"] = public["wild"]
    if to_beat_seat is not None and read_trick(table, to_beat, wild_of(public)).action == PASS:
        raise InputError("to_beat_seat goes with a move to beat")
    owner = last_seat if to_beat_seat is None else whole_number("to_beat_seat", to_beat_seat, 0, last_seat)
    place_trick(table, public, 0, to_beat, owner, 0)
    played, seats = [0] * table.seats, range(table.seats)
    played[owner] = trick_cards(table, public)
    rest = table.deck - join_cards(*packed, played[owner])
    dealt = [LANDLORD_SIZE if seat == landlord else HAND_SIZE for seat in seats]
    gone = [max(before - now, 0) for before, now in zip(dealt, sizes, strict=True)]
    state["hands"][seats], public["cards_left"][seats] = packed, sizes
    public["played"][seats] = spread_evenly(rest, played, gone)
    check_farmer_is_not_out(table, public)
    if sizes != dealt or landlord != 0:
        public["plays"][seats] = 2  # the true counts are not known; 2 rules out a spring


def draw_state(table: MoveTable, public: np.void, seat: int, hand: int, rng: np.random.Generator) -> np.void:
    """Draw the state for `View.sample`."""
    state: np.void = np.zeros(1, kernel.STATE)[0]
    state["public"], state["bottom"], state["doubles"] = public, public["bottom"], public["doubles"]
    state["rng"] = rng.integers(1 << 63)
    kernel.draw_wild(table.record, state)
    state["wild"] = public["wild"] or state["wild"]
    hands, landlord = state["hands"], int(public["landlord"])
    if landlord != NOBODY:
        hands[landlord] = kernel.unplayed_bottom(public)
    hands[seat] = hand
    loose = kernel.unseen_cards(public, int(hands.sum()))
    pool = rng.permutation(np.repeat(1 << 4 * np.arange(NUM_RANKS, dtype=np.int64), rank_counts(loose)))
    if kernel.is_bottom_hidden(table.record, public):
        state["bottom"], pool = pool[:BOTTOM_SIZE].sum(), pool[BOTTOM_SIZE:]
    for each, size in enumerate(public["cards_left"].tolist()):
        missing = size - count_cards(hands[each])
        hands[each] += pool[:missing].sum()
        pool = pool[missing:]
    if public["phase"] == kernel.DOUBLING and not public["doubles"].any():
        factors = (1, 2, 4) if table.rules.super_double else (1, 2)
        for place in range(1, (public["turn"] - landlord) % SEATS or SEATS):
            state["doubles"][(landlord + place) % SEATS] = rng.choice(factors)
    return state
