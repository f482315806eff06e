"""Converts between a move or its text and a `Play`: an action id, plus what any wild cards stand for.

`wild` and `stars` are as in `kernel/wilds.py`. Under other rules both are 0.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import kernel
from ..errors import Blaming, IllegalMoveError, InputError
from ..jit import jit
from ..kernel import PASS, WILDS
from ..rules.cards import JOKERS, RANKS, count_cards, format_cards, parse_cards
from ..rules.moves import Kind, Move
from ..rules.notation import card_names, normalise
from .move_table import MoveTable
from .wild_moves import moves_with_wilds


class Play(NamedTuple):
    action: int
    stars: int = 0


@Blaming("wild")
def typed_wild(table: MoveTable, typed: str | int | None) -> int:
    """Parse a user's wild rank into one packed card, or 0 under rules without wild cards."""
    if typed is None or typed == "":
        if table.rules.wild_cards:
            raise InputError("these rules have wild cards, so give the wild rank, such as 7")
        return 0
    if not table.rules.wild_cards:
        raise InputError(f"the {table.rules.name} rules have no wild cards: choose the rules wild")
    wild = parse_cards(str(typed))
    if count_cards(wild) != 1:
        raise InputError(f"the wild rank is one rank, such as 7, not {typed!r:.60}")
    if wild & JOKERS:
        raise InputError("a joker cannot be wild: choose a rank from 3 to 2")
    return wild


def stored_wild(wild: int) -> int:
    """Convert a packed wild card to the form in the kernel's records: its rank plus 1, or 0 for none."""
    return (wild.bit_length() + 3) // 4


def wild_card(stored: int) -> int:
    return 1 << 4 * stored >> 4


def wild_of(public: np.void) -> int:
    return wild_card(int(public["wild"]))


def move_of_play(table: MoveTable, play: Play, wild: int) -> Move:
    move = table[play.action]
    if not wild or not (play.stars or move.kind is Kind.BOMB):
        return move
    naturals = int(table.record["cards"][play.action]) - play.stars
    return moves_with_wilds(table, np.array([play.action], np.int32), naturals, wild)[0]


def natural_moves(table: MoveTable, actions: NDArray[np.int32], hand: int, wild: int) -> list[Move]:
    """The moves that these legal ids mean for a hand, which spends its natural cards first."""
    if wild and kernel.count_wilds(hand, wild):
        return moves_with_wilds(table, actions, hand, wild)
    return [table[action] for action in actions.tolist()]


def essence(move: Move) -> tuple[object, ...]:
    """A key that is equal for moves which differ only in the rank that a wild kicker stands for."""
    return move.kind, move.rank, move.cards, move.bid


def natural_play(table: MoveTable, action: int, hand: int, wild: int) -> Play:
    """What an id means for this hand, which spends its natural cards first."""
    if not wild or not 0 <= action < len(table):
        return Play(action)
    return Play(action, kernel.fewest_stars(int(table.record["cards"][action]), hand, wild))


def read_play(table: MoveTable, move: Move | str, wild: int) -> Play:
    """Parse a move. If no star marks a wild, the cards count at face value.

    If they form no move at face value, the wilds among them must allow exactly one move.
    """
    if not wild:
        return Play(table.id(move))
    try:
        text = normalise(str(move) if isinstance(move, Move) else move)
        return _starred(table, text, wild) if "*" in text else _unstarred(table, text, wild)
    except InputError as error:
        raise IllegalMoveError(str(error)) from None


def readings(table: MoveTable, cards: int, wild: int) -> list[Play]:
    """The ways to play all of these cards as one move: one for each kind and rank."""
    if count_cards(cards) > kernel.MAX_HAND:
        return []
    ids = np.empty(kernel.MAX_LEGAL, np.int32)
    ids = ids[: kernel.list_readings(table.record, cards, wild, PASS, 0, ids, 0)]
    whole = ids[table.record["shapes"]["size"][table.record["shape"][ids]] == count_cards(cards)]
    return [natural_play(table, action, cards, wild) for action in whole.tolist()]


def why_no_reading(table: MoveTable, play: Play, wild: int) -> str:
    """Why wilds may not stand for these stars, or an empty string if they may."""
    if _has_a_reading(table.records, *play, wild):
        return ""
    if play.stars & JOKERS:
        return "a wild cannot stand for a joker"
    if count_cards(play.stars) + table[play.action].cards.count(format_cards(wild)) > WILDS:
        return f"it needs more than the {WILDS} wilds"
    if kernel.lacks_a_natural(table.record, *play, wild):
        return f"a body of wilds alone keeps their own rank, {format_cards(wild)}"
    return "four cards that can be a bomb are only a bomb"


@jit
def _has_a_reading(tables: np.ndarray, action: int, stars: int, wild: int) -> bool:
    return action < tables[0]["first_card"] or kernel.may_stand_for(tables[0], action, stars, wild)


def _starred(table: MoveTable, text: str, wild: int) -> Play:
    reading, stars = _reading_and_stars(text)
    play = Play(table.id(reading), kernel.naturals(stars, wild))
    if cause := why_no_reading(table, play, wild):
        raise InputError(f"{text} is not a move: {cause}")
    return play


@lru_cache(maxsize=1024)  # a log or a search reads the same moves again and again
def _reading_and_stars(text: str) -> tuple[str, int]:
    *pieces, rest = map(card_names, text.split("*"))
    if not all(pieces):
        raise InputError(f"a star in {text!r} follows no card: write it after a rank, as in 5555*")
    stars = _packed("".join([piece[-1] for piece in pieces]))
    return format_cards(_packed("".join([*pieces, rest]))), stars


def _packed(names: str) -> int:
    """Pack the cards. They are sorted first, so that `BJ` is never read as RLCard's name for a joker."""
    return parse_cards("".join(sorted(names, key=RANKS.index)))


def _unstarred(table: MoveTable, text: str, wild: int) -> Play:
    try:
        play = Play(table.id(text))
    except IllegalMoveError as error:
        fault = error
    else:
        if not why_no_reading(table, play, wild):
            return play
        fault = IllegalMoveError(f"{text} is not a move")
    found = _readings_of_text(table, text, wild)
    if len(found) > 1:
        choices = ", ".join(str(move_of_play(table, each, wild)) for each in found)
        raise InputError(
            f"with {format_cards(wild)} wild, {text} has several readings: write one of {choices}"
        )
    if not found:
        raise fault
    return found[0]


def _readings_of_text(table: MoveTable, text: str, wild: int) -> list[Play]:
    try:
        cards = parse_cards(text)
    except InputError:  # the text may be a bid, and the table's error explains more
        return []
    return readings(table, cards, wild) if kernel.count_wilds(cards, wild) and text != "0" else []


def read_trick(table: MoveTable, to_beat: Move | str | None, wild: int) -> Play:
    """Parse a move to beat. None or a pass means that the player leads."""
    play = Play(PASS) if to_beat is None else read_play(table, to_beat, wild)
    if PASS < play.action < table.record["first_card"]:
        raise InputError(f"{to_beat} belongs to the bidding, which cards cannot beat")
    return play


def cards_of_play(table: MoveTable, play: Play, wild: int) -> int:
    return int(table.record["cards"][play.action]) - play.stars + count_cards(play.stars) * wild
