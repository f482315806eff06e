"""Moves in which wilds stand for other ranks.

A hand with wilds may have hundreds of such moves, and few come up twice, so compiled code writes their text.
"""

import numpy as np
from numpy.typing import NDArray

from .. import kernel
from ..jit import jit
from ..kernel import SOFT_BOMB, WILD_BOMB
from ..rules.cards import RANKS, copies, lowest
from ..rules.moves import Kind, Move, WildMove
from .move_table import MoveTable

_LETTERS, _STAR, _SPACE = np.frombuffer(RANKS.encode(), np.uint8), ord("*"), ord(" ")
_MOST_LETTERS = 3 * kernel.MAX_HAND + 2  # of one move: its cards, its reading, its stars and two spaces
# A frozen dataclass takes twice as long to fill its slots through `__init__`.
_set_kind, _set_cards, _set_rank, _set_bid, _set_text = (
    getattr(WildMove, name).__set__ for name in ("kind", "cards", "rank", "bid", "text")
)


def moves_with_wilds(table: MoveTable, actions: NDArray[np.int32], hand: int, wild: int) -> list[Move]:
    """What these ids mean if wilds stand for every card that the hand lacks."""
    columns, letters = _spell(table.records, actions, hand, wild)
    words, shapes, moves = iter(letters.tobytes().decode().split()), table._shapes, []
    for action, has_stars, shape, rank, bomb_class in zip(*columns.tolist(), strict=True):
        if has_stars:
            move: Move = object.__new__(WildMove)
            _set_kind(move, Kind.SOFT_BOMB if bomb_class == SOFT_BOMB else shapes[shape].kind)
            _set_cards(move, next(words))
            _set_rank(move, RANKS[rank])
            _set_bid(move, 0)
            _set_text(move, next(words))
        elif bomb_class == WILD_BOMB:
            move = Move(Kind.WILD_BOMB, table[action].cards, RANKS[rank])
        else:
            move = table[action]
        moves.append(move)
    return moves


@jit
def _spell(
    tables: np.ndarray, actions: NDArray[np.int32], hand: int, wild: int
) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return `[5, moves]` numbers: each move's id, whether it has stars, its shape, rank and bomb class.

    Also return the cards and the text of each move with stars, as ASCII with spaces between.
    """
    table, columns = tables[0], np.empty((5, len(actions)), np.int64)
    letters, end = np.empty(_MOST_LETTERS * len(actions), np.uint8), 0
    for at in range(len(actions)):
        action = actions[at]
        reading = table["cards"][action]
        stars = kernel.fewest_stars(reading, hand, wild)
        columns[0, at], columns[1, at] = action, stars != 0
        columns[2, at], columns[3, at] = table["shape"][action], table["rank"][action]
        columns[4, at] = kernel.bomb_class(table, action, stars, wild)
        if stars:
            end = _write(kernel.cards_with(reading, stars, wild), 0, letters, end)
            end = _write(reading, stars, letters, end)
    return columns, letters[:end]


@jit
def _write(cards: int, stars: int, letters: NDArray[np.uint8], end: int) -> int:
    """Append the cards' text to `letters[:end]`, and return the new end. In each rank, stars come last."""
    while cards:
        rank = lowest(cards)
        letters[end], letters[end + 1] = _LETTERS[rank], _STAR
        end += 1 + (copies(cards, rank) <= copies(stars, rank))
        cards -= 1 << 4 * rank
    letters[end] = _SPACE
    return end + 1
