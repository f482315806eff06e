"""Pieces that the policy's and the critic's features share. Each writes into a zeroed row."""

import numpy as np

from ddz_env.game.layout import Field, Layout, put_counts
from ddz_env.jit import jit
from ddz_env.kernel import MAX_BID, NOBODY, SEATS
from ddz_env.rules.cards import JOKERS, NUM_RANKS, TWO, at_least, highest

from .block import Row
from .plan import pairs_of, singles_of
from .rank_sets import count_ranks
from .risk import Outlook

SUITED = TWO + 1
CARD_BITS = 4 * SUITED + 2
SIZE_BITS = 12
BID_BITS = SEATS * (MAX_BID + 1)
OUTRANKED_LEVELS = 4

# A move is described by its width, length and kickers, and not by its kind, so that a kind which the policy
# never met in training still makes sense to it: a shuttle is seen as fours in a row, and not as a bomb.
ACTION = Layout(
    passes=Field(1, "a pass"),
    width=Field(4, "copies of each body rank"),
    kicker_width=Field(2, "single or pair kickers"),
    chain=Field(1, "the body has several ranks"),
    bomb=Field(1, "a bomb or the rocket"),
    size=Field(4, "at least 6, 7, 8 and 10 cards"),
    rank=Field(NUM_RANKS, "the body's lowest rank"),
)
OUTLOOK = Layout(
    losers=Field(9, "how many of the safest plan's moves are expected to be beaten"),
    winners=Field(5, "how many of its singles, pairs and bombs are expected to take a trick"),
    balance=Field(7, "winners less losers, one-hot"),
    moves=Field(1, "the number of moves in the plan"),
)
_ACTION, _OUTLOOK = ACTION.at, OUTLOOK.at
_LOSER_STEPS, _WINNER_STEPS = (0.0, 0.2, 0.5, 0.9, 1.3, 1.8, 2.5, 3.5, 4.5), (0.4, 0.9, 1.5, 2.3, 3.3)


@jit
def put_level(row: Row, at: int, value: int, levels: int) -> None:
    """Write a one-hot value. The last level also stands for all higher values."""
    row[np.uint64(at + min(max(value, 0), levels - 1))] = 1


@jit
def put_at_least(row: Row, at: int, value: int, levels: int) -> None:
    """Set a bit for each of "at least 1" to "at least `levels`" that holds."""
    for level in range(levels):
        row[at + level] = value > level


@jit
def put_steps(row: Row, at: int, value: float, steps: tuple[float, ...]) -> None:
    """Set a bit for each of the thresholds in `steps` that the value exceeds."""
    for place in range(len(steps)):
        row[np.uint64(at + place)] = value > steps[place]


@jit
def put_outlook(row: Row, at: int, outlook: Outlook) -> None:
    put_steps(row, at + _OUTLOOK.losers, outlook.losers, _LOSER_STEPS)
    put_steps(row, at + _OUTLOOK.winners, outlook.winners, _WINNER_STEPS)
    put_level(row, at + _OUTLOOK.balance, int(outlook.winners - outlook.losers + 4.5), 7)
    row[at + _OUTLOOK.moves] = outlook.moves


@jit
def put_cards(row: Row, at: int, cards: int) -> None:
    """For each n from 1 to 4, set a bit for each rank of which there are at least n cards.

    Each group of bits overwrites the jokers' columns of the group before, so the jokers come once, at the
    end.
    """
    for count in range(3):
        put_counts(row, at + count * SUITED, at_least(cards, count + 1))
    put_counts(row, at + 3 * SUITED, at_least(cards, 4) | cards & JOKERS)


@jit
def put_size(row: Row, at: int, size: int) -> None:
    """Write a hand's size: one-hot up to 6 cards, then bits for at least 7, 9, 11, 13, 15 and 17."""
    for step in range(6):
        row[np.uint64(at + step)] = max(size, 1) == step + 1
        row[np.uint64(at + 6 + step)] = size >= 7 + 2 * step


@jit
def put_bids(row: Row, at: int, table: np.void, public: np.void, first_seat: int) -> None:
    # Calls and grabs are left out, so a policy that knows only bids of points plays as in a game without
    # bidding.
    if table["call_and_grab"]:
        return
    for place in range(SEATS):
        bid = public["bids"][(first_seat + place) % SEATS]
        if bid != NOBODY:
            row[at + place * (MAX_BID + 1) + bid] = 1


@jit
def put_action(row: Row, at: int, table: np.void, action: int) -> None:
    if action < table["first_card"]:
        row[at + _ACTION.passes] = action == 0
        return
    shape = table["shapes"][table["shape"][action]]
    row[at + _ACTION.width + shape["width"] - 1] = 1
    for width in (1, 2):
        row[at + _ACTION.kicker_width + width - 1] = shape["kicker_width"] == width
    row[at + _ACTION.chain] = shape["length"] > 1
    row[at + _ACTION.bomb] = action >= table["first_bomb"]
    for step, size in enumerate((6, 7, 8, 10)):
        row[at + _ACTION.size + step] = shape["size"] >= size
    row[at + _ACTION.rank + table["rank"][action]] = 1


@jit
def put_outranked(row: Row, at: int, cards: int, rival_singles: int, rival_pairs: int) -> None:
    """Count the singles by how many rival ranks are higher: 0, 1, 2, or at least 3. Then count the pairs."""
    for own, rivals in ((singles_of(cards), rival_singles), (pairs_of(cards), rival_pairs)):
        for level in range(OUTRANKED_LEVELS - 1):
            top = 1 << 4 * highest(rivals | 1)
            row[np.uint64(at + level)] = count_ranks(own & -top)
            own, rivals = own & (top - 1), rivals & (top - 1)
        row[np.uint64(at + OUTRANKED_LEVELS - 1)] = count_ranks(own)
        at += OUTRANKED_LEVELS
