"""The moves to ask a host about, if it can check a move but cannot list the legal ones."""

from collections.abc import Callable, Sequence
from functools import cache
from inspect import iscoroutinefunction

from ..errors import InputError
from ..rules.cards import LANDLORD_SIZE, count_cards, format_cards
from ..rules.moves import Kind, Move
from ..rules.options import Rules
from .hand_moves import legal_moves
from .host_auction import WORDS
from .move_table import MoveTable, move_table
from .plays import typed_wild


@cache
def widest_table(wild_cards: bool) -> MoveTable:
    """A move table that has every move of every rule set."""
    options = {"both_jokers_as_kickers": True, "shuttles": True, "fours_as_kickers": True}
    return move_table(Rules(wild_cards=wild_cards).model_copy(update=options))


def candidates(
    table: MoveTable, hand: int, wild: str | int | None, may_play: bool, may_say: bool
) -> list[Move]:
    """The pass, then the moves of cards, then the bids, calls and doubles."""
    if not 0 < count_cards(hand) <= LANDLORD_SIZE:
        raise InputError(f"it must hold 1 to {LANDLORD_SIZE} cards, not {count_cards(hand)}", "hand")
    cards, moves = format_cards(hand), []
    if may_play:
        rank = format_cards(typed_wild(table, wild)) or None
        moves = legal_moves(cards, rules=widest_table(bool(rank)).rules, wild=rank)
        if not any(move.cards == cards for move in moves):
            moves.append(Move(Kind.FOREIGN, cards))
    return [WORDS[0], *moves, *WORDS[1:] * may_say]


def accepted(can_play: Callable[[str], object], offered: Sequence[Move]) -> list[str]:
    """The offered moves that `can_play` accepts. Once it accepts any cards, it is not asked about bids."""
    if iscoroutinefunction(can_play):
        raise InputError("the check must answer at once, so it cannot be async", "allowed")
    moves: list[Move] = []
    for move in offered:
        if moves and moves[-1].cards and not move.cards:
            break
        if can_play(str(move)):
            moves.append(move)
    if not moves:
        raise InputError("your check accepts none of the moves that it was offered, not even pass", "allowed")
    return list(map(str, moves))
