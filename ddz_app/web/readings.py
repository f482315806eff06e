"""Under wild cards, the same cards can make several moves. Each such move is called a reading of them."""

from collections import Counter
from contextlib import suppress

from ddz_env import IllegalMoveError, Kind, Move, View, move_table
from ddz_env.game.plays import essence, move_of_play, readings
from ddz_env.game.views import as_move, may_play
from ddz_env.rules.cards import parse_cards
from ddz_env.rules.moves import BOMBS

from .connection import Refused


def stood_for(move: Move) -> str:
    """For each of the move's cards in turn, the rank that it stands for."""
    held, read = Counter(move.cards), Counter(move.reading)
    wilds, stars = ("".join(extra.elements()) for extra in (held - read, read - held))
    return move.cards.replace(wilds, stars, 1)


def all_readings(view: View, cards: str) -> list[Move]:
    """One move for each kind and rank. Wild cards keep their own rank wherever that makes the same move."""
    table, wild = move_table(view.rules), parse_cards(view.wild or "")
    found = [move_of_play(table, play, wild) for play in readings(table, parse_cards(cards), wild)]
    with suppress(IllegalMoveError):
        natural = as_move(view, " ".join(cards))
        return [natural if essence(move) == essence(natural) else move for move in found]
    return found


def playable_readings(view: View, cards: str) -> list[Move]:
    """Return the legal readings of these cards.

    If none is legal, either refuse the cards here, or return the reading that is most like the move to beat.
    Playing that reading then raises the error that tells the player what is wrong.
    """
    found, to_beat = all_readings(view, cards), view.to_beat
    if playable := [move for move in found if may_play(view, move)]:
        return playable
    if not found or to_beat is None:
        code = "no_reading" if view.wild and view.wild in cards else "not_a_move"
        raise Refused(code, f"with {view.wild} wild, {cards} is not a move")
    nearest = max(reversed(found), key=lambda move: move.kind is to_beat.kind)
    if nearest.kind in BOMBS and to_beat.kind not in (nearest.kind, Kind.ROCKET):
        raise Refused("lower_bomb", f"a {nearest.kind} does not beat a {to_beat.kind}")
    if nearest.kind is to_beat.kind and set(cards) == {view.wild}:
        raise Refused("wilds_alone", f"wilds alone keep their own rank, so {cards} does not beat {to_beat}")
    return [nearest]
