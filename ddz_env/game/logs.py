"""Parses a move log, as people type or store it, into a list with one entry for each turn."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..errors import Blaming, InputError
from ..rules.cards import format_cards, parse_cards
from ..rules.notation import COMMA, normalise, typed_bid, typed_word
from .foreign import read_move
from .knowledge import ROLES
from .move_table import MoveTable
from .plays import move_of_play, read_play, readings

_LINE_END = re.compile(r"[\r\n]")
_CHINESE_ROLES = dict(zip(("地主", "地主下家", "地主上家"), ROLES, strict=True))
# Matches a log that names who played. Neither 0 nor 1 is a move, so a plain log with semicolons never does.
_NAMES_SEATS = re.compile(r"[:：]|\A\s*[01] ?[,，][^;；]*[;；]|[;；]\s*[01] ?[,，]")
_SEAT_NAMES = {"0": 0, "1": 1, "2": 2, "landlord_down": 1, "landlord_up": 2}  # the last two are DouZero's


def typed_role(typed: str, choices: Sequence[str] = ROLES, field: str = "role") -> str:
    if typed in choices:
        return typed
    role = _folded(str(typed))
    role = _CHINESE_ROLES.get(role, role)
    if role not in choices:
        raise InputError(f"unknown role {typed!r:.60}: choose {', '.join(choices)}", field)
    return role


def _folded(name: str) -> str:
    return re.sub(r"[\s-]+", "_", normalise(name[:60]).lower())


def entries(text: str) -> list[str]:
    """Split at commas and line ends. An empty field gives an empty entry, but a blank line is skipped."""
    fields = COMMA.split(text) if text.strip() else []
    if not _LINE_END.search(text):
        return fields
    return [entry for field in fields for entry in _lines(field) or [""]]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in _LINE_END.split(text) if line.strip()]


def spoken_words(text: str) -> list[str]:
    """Split a log of bids as `entries` does, and also at spaces, except within `super double` or `bid 2`."""
    return [word for entry in entries(text) for word in _words_in(entry) or [""]]


def _words_in(entry: str) -> list[str]:
    if len(entry.split()) > 1 and (typed_word(normalise(entry)) or typed_bid(normalise(entry))):
        return [entry]
    return re.sub(r"(SUPER|BID)\s+", r"\1", entry, flags=re.IGNORECASE).split()


def listed_moves(text: str) -> list[str]:
    """Split `allowed` into moves. Without commas, split at spaces, but refuse what could be one move."""
    listed = entries(text)
    if len(listed) != 1 or len(parts := _words_in(listed[0])) < 2:
        return listed
    try:
        cards = format_cards(parse_cards(_without_stars(text)))
    except InputError:
        return parts
    if "*" in normalise(text):
        cards = "".join(parts)
    raise InputError(f"this may be one move or several: write {cards}, or {','.join(parts)}")


def move_lists(table: MoveTable, wild: int, text: str, on_trust: bool) -> Iterator[list[str]]:
    """Yield each way to split a log that names no seats. In the first way, every comma ends a move.

    `33,44,55` may also be one move that is written in parts, and `3 4 5 6 7` may also be five moves.
    """

    def in_parts(text: str) -> list[str]:
        return [move for entry in entries(text) for move in _moves_in(table, wild, entry, on_trust)]

    yield (parted := in_parts(text))
    lines = _lines(text)
    lines[:-1] = [re.sub(f"{COMMA.pattern}$", "", line) for line in lines[:-1]]
    is_whole = [all(map(str.strip, COMMA.split(line)[:-1])) and spelled(table, wild, line) for line in lines]
    whole = [move for at, line in enumerate(lines) for move in ([line] if is_whole[at] else in_parts(line))]
    if any(is_whole) and len(whole) < len(parted):
        yield whole
    spaced = parted[0].split() if len(parted) == 1 else []
    if len(spaced) > 1 and all(spelled(table, wild, move) for move in spaced):
        yield spaced


def _moves_in(table: MoveTable, wild: int, entry: str, on_trust: bool) -> list[str]:
    """Split an entry at its spaces, unless it is one move: a legal one, or a house move typed card by card.

    Just two different cards are far more likely to be two moves than one house move.
    """
    parts = entry.split()
    if len(parts) < 2 or spelled(table, wild, entry):
        return [entry]
    with suppress(InputError):
        if on_trust and len(parts) > 2 and len(read_move(table, entry, wild).cards) <= len(parts):
            return [entry]
    return parts


def _without_stars(text: str) -> str:
    return normalise(text).replace("*", "")


def spelled(table: MoveTable, wild: int, text: str) -> str | None:
    """The standard spelling of one move, or else None. Ambiguous cards with wilds count as one move."""
    with suppress(InputError):
        return str(move_of_play(table, read_play(table, text, wild), wild))
    with suppress(InputError):
        if wild and readings(table, cards := parse_cards(text), wild):
            return format_cards(cards)
    return None


def names_seats(log: object) -> bool:
    return isinstance(log, str) and bool(_NAMES_SEATS.search(log))


@Blaming("moves")
def seated_moves(text: str, seats: int) -> list[str]:
    """The moves of a log such as `0,33;2,55`, or of lines such as `landlord: 33`. Skipped seats passed."""
    moves: list[str] = []
    for entry in _lines(re.sub("[;；]", "\n", text)):
        name, *move = re.split("[,，:：]", entry, maxsplit=1)
        place = _place_of(name, seats) if move else None
        if place is None:
            choices = f"{', '.join(ROLES[:seats])}, or a seat from 0 to {seats - 1}"
            raise InputError(f"{entry!r:.60} does not begin with who played: name {choices}")
        if place and not moves:
            raise InputError(f"it begins with {entry!r:.60}, but the landlord, at seat 0, plays first")
        moves += passes_until(place, len(moves), seats) + move
    return moves


def _place_of(name: str, seats: int) -> int | None:
    with suppress(InputError):
        return ROLES.index(typed_role(name, ROLES[:seats]))
    place = _SEAT_NAMES.get(_folded(name), seats)
    return place if place < seats else None


def passes_until(place: int, turns: int, seats: int) -> list[str]:
    """The passes needed after `turns` turns, until the player `place` seats after the landlord is to act."""
    return ["pass"] * ((place - turns) % seats)
