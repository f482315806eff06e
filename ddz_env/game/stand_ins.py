"""What the kernel's record holds in place of a house move, which has no action id."""

import numpy as np

from .. import kernel
from ..errors import InputError
from ..jit import jit
from ..kernel import MAX_LEGAL, PASS
from ..rules.cards import LANDLORD_SIZE, count_cards, parse_cards
from ..rules.moves import Kind, Move
from .move_table import MoveTable
from .plays import Play


def stand_in(table: MoveTable, move: Move, wild: int = 0) -> Play:
    """The largest move within a house move's cards that is no bomb. Any other move stands for itself."""
    if move.kind is not Kind.FOREIGN:
        stars = kernel.fewest_stars(parse_cards(move.reading), parse_cards(move.cards), wild) if wild else 0
        return Play(table.id(move), stars)
    if len(move.cards) > LANDLORD_SIZE:
        raise InputError(f"{move} is more than the {LANDLORD_SIZE} cards that a hand can hold")
    return Play(_largest_within(table.records, parse_cards(move.cards), wild))


@jit
def _largest_within(tables: np.ndarray, cards: int, wild: int) -> int:
    """The id of the largest move within these cards that is not a bomb. Wilds count at their own rank."""
    table, within, best = tables[0], np.empty(MAX_LEGAL, np.int32), PASS
    for action in within[: kernel.list_card_moves(table, cards, PASS, within, 0)]:
        is_larger = count_cards(table["cards"][action]) > count_cards(table["cards"][best])
        if (
            is_larger
            and action < table["first_bomb"]
            and (not wild or kernel.may_stand_for(table, action, 0, wild))
        ):
            best = action
    return best
