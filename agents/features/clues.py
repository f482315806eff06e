"""What the other seats' moves give away about the cards that they still hold."""

import numpy as np

from ddz_env.game.layout import Field, Layout
from ddz_env.jit import jit
from ddz_env.kernel import NOBODY, PASS, SEATS
from ddz_env.rules.cards import NUM_RANKS, at_least, lowest

from .block import Row
from .encoding import SUITED

_KINDS = 4  # singles, pairs, triples and chains
CLUES = Layout(
    skipped_singles=Field(NUM_RANKS - 1, "ranks that the seat skipped by playing a higher single"),
    skipped_pairs=Field(SUITED - 1, "the same for pairs"),
    led=Field(_KINDS, "the kind of the seat's latest lead"),
    let_pass=Field(_KINDS, "the kinds of opposing move that the seat has passed on"),
    overtook=Field(1, "the seat has beaten its partner's move"),
    spare=Field(2, "padding, for faster matrix products"),
)
_CLUES, _SIZE = CLUES.at, CLUES.size


@jit
def _kind(shape: np.void) -> int:
    return _KINDS - 1 if shape["length"] > 1 or shape["width"] > 3 else shape["width"] - 1


@jit
def _mark_skipped(row: Row, at: int, width: int, low: int, played: int) -> None:
    for rank in range(low, played):
        row[at + (_CLUES.skipped_singles if width == 1 else _CLUES.skipped_pairs) + rank] = 1


@jit
def put_clues(row: Row, first: int, table: np.void, public: np.void) -> None:
    """Write the clues about the other two seats: the next seat's columns, then the previous seat's."""
    turn, length, landlord = public["turn"], public["history_length"], public["landlord"]
    trick, owner = PASS, NOBODY
    for step in range(length):
        seat, action = (turn - length + step) % SEATS, public["history"][step]
        at, leads = first + (seat - turn - 1) % SEATS * _SIZE, owner in (NOBODY, seat)
        opposed = landlord in (seat, owner)
        if seat != turn and action == PASS and opposed:
            row[at + _CLUES.let_pass + _kind(table["shapes"][table["shape"][trick]])] = 1
        elif seat != turn and action != PASS and action < table["first_bomb"]:
            shape, rank = table["shapes"][table["shape"][action]], table["rank"][action]
            if table["shape"][action] < 2:
                _mark_skipped(row, at, shape["width"], 0 if leads else table["rank"][trick] + 1, rank)
            elif shape["kicker_width"] and shape["length"] == 1:
                kickers = at_least(table["cards"][action], 1) ^ 1 << 4 * rank
                _mark_skipped(row, at, shape["kicker_width"], 0, lowest(kickers))
            if leads:
                for kind in range(_KINDS):
                    row[at + _CLUES.led + kind] = kind == _kind(shape)
            elif not opposed:
                row[at + _CLUES.overtook] = 1
        if action != PASS:
            trick, owner = action, seat
