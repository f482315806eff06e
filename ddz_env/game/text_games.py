"""A whole game as one line of plain text: the three hands, the bottom and the log."""

import re

from ..errors import InputError
from ..rules.cards import BOTTOM_SIZE, HAND_SIZE, count_cards, format_cards, join_cards, parse_cards
from ..rules.options import Rules
from . import logs
from .game import Game

_FORM = "a game is three hands of 17 from the landlord on, the bottom and the log, separated by semicolons"
_PARTS = {
    "the landlord's hand": HAND_SIZE,
    "farmer_down's hand": HAND_SIZE,
    "farmer_up's hand": HAND_SIZE,
    "the bottom": BOTTOM_SIZE,
}


def from_text(line: str, rules: Rules) -> Game:
    """Replay a line, checking every move. It has no auction, so seat 0 is the landlord at a stake of 1."""
    *parts, log = re.split("[;；]", line.replace('"', ""), maxsplit=len(_PARTS))  # a spreadsheet quotes cells
    if len(parts) < len(_PARTS):
        raise InputError(f"it is no JSON record, and has too few semicolons for plain text: {_FORM}")
    if rules.players == 2 or rules.wild_cards:
        raise InputError("plain text cannot tell a wild rank or a handicap, so these rules need JSON records")
    landlord, *farmers, bottom = map(_cards, parts, _PARTS)
    hands = [format_cards(hand) for hand in (join_cards(landlord, bottom), *farmers)]
    game = Game.from_hands(hands, format_cards(bottom), rules)
    if logs.names_seats(f"{log};"):
        moves = logs.seated_moves(log, rules.players)
    else:
        moves = next(logs.move_lists(game._table, 0, log.rstrip(";； "), on_trust=False))
    for number, move in enumerate(moves, 1):
        role = game.role_of(game.turn)
        try:
            game.play(move)
        except InputError as error:
            raise InputError(f"move {number}, counting passes, by {role}: {error}") from None
    return game


def _cards(text: str, part: str) -> int:
    try:
        cards = parse_cards(text)
    except InputError as error:
        raise InputError(f"{part}: {error}") from None
    if count_cards(cards) != _PARTS[part]:
        raise InputError(f"{part} has {count_cards(cards)} cards, not {_PARTS[part]}: {_FORM}")
    return cards
