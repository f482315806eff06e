"""How few moves a hand needs to go out, if nobody interferes.

A *split* is a choice of straights and pair chains from a hand. The splits of the hand after a move are the
splits of the whole hand that leave the move's cards free, so one list serves all the moves of a position.

`wild` is one packed card of the wild rank, or 0 to plan without wilds. Wilds fill gaps in chains, and those
left over join singles, pairs or triples. `kickers` says what a triple may carry, as in `Assumptions`.
"""

import numpy as np
from numpy.typing import NDArray

from ddz_env.jit import jit, jit_apart
from ddz_env.kernel import WILDS, count_wilds, naturals
from ddz_env.rules.cards import (
    ACE,
    JOKERS,
    ONES,
    above,
    at_least,
    copies,
    count_cards,
    holds,
    lowest,
    run_starts,
    without,
)

from .assumptions import PAIR_KICKERS, SINGLE_KICKERS
from .rank_sets import count_ranks

CHAIN_RANKS = ONES >> 4 * (14 - ACE)
LOW_RANKS = CHAIN_RANKS >> 8  # up to the queen
SHORTEST_CHAIN = (0, 5, 3, 2)  # by width
_PER_MOVE = 32  # a plan's cost for each move; it outweighs the cost of low cards, which only breaks ties

Splits = NDArray[np.int64]  # a row for each split, with these columns:
REST, CHAINS = 0, 1  # the cards that the split leaves; how many chains it has
PARENT, BODY = 2, 3  # the row of the split without its latest chain; that chain's `slot`
RISK, WORST_RISK = 4, 5  # its chains' summed and highest risk, which `risk.weigh_chains` fills in
SPARING = 6  # the rows that `keep_sparing` found
MAX_SPLITS = 2048  # a hand of 20 cards has 751 splits at most
ENOUGH_WITH_WILDS = 128  # with wilds, no more chains are tried beyond this many splits


@jit
def slot(width: int, length: int, rank: int) -> int:
    """A unique index for a body of this width, length and lowest rank."""
    return (width * 16 + length) * 16 + rank


@jit
def new_splits() -> Splits:
    return np.empty((MAX_SPLITS, SPARING + 1), np.int64)


@jit
def singles_of(hand: int) -> int:
    """The ranks held exactly once, the rocket aside."""
    ranks = at_least(hand, 1) ^ at_least(hand, 2)
    return ranks ^ JOKERS * (ranks & JOKERS == JOKERS)


@jit
def pairs_of(hand: int) -> int:
    return at_least(hand, 2) ^ at_least(hand, 3)


@jit
def triples_of(hand: int) -> int:
    return at_least(hand, 3) ^ at_least(hand, 4)


@jit
def list_splits(hand: int, wild: int, splits: Splits) -> int:
    """List a hand's splits in `splits`, and return their number.

    Among equally good splits the earlier one is chosen, so trained policies depend on this order.
    """
    count, waiting = np.uint64(0), np.uint64(MAX_SPLITS - 1)  # pending splits are stacked from the last row
    one = np.uint64(1)
    splits[waiting, REST], splits[waiting, CHAINS], splits[waiting, PARENT] = hand, 0, 0
    splits[waiting, BODY] = 0
    while waiting < MAX_SPLITS:
        for column in range(RISK):
            splits[count, column] = splits[waiting, column]
        rest, chains, floor = splits[count, REST], splits[count, CHAINS], splits[count, BODY] % 16
        may_grow = not wild or np.int64(count) + MAX_SPLITS - np.int64(waiting) <= ENOUGH_WITH_WILDS
        for width in range(1, 3 if may_grow else 0):
            ranks = at_least(naturals(rest, wild), width) & CHAIN_RANKS
            starts = run_starts(ranks, SHORTEST_CHAIN[width]) & above(floor - 1)
            while starts:
                start, length = lowest(starts), SHORTEST_CHAIN[width]
                starts &= starts - 1
                while copies(ranks, start + length - 1):
                    splits[waiting, REST] = rest - (width * (ONES - above(length - 1)) << 4 * start)
                    splits[waiting, CHAINS], splits[waiting, PARENT] = chains + 1, count
                    splits[waiting, BODY] = slot(width, length, start)
                    waiting, length = waiting - one, length + 1
        if may_grow and rest & 15 * wild:
            parent, free = int(np.int64(count)), int(np.int64(waiting))
            waiting = np.uint64(_stack_chains_with_wilds(splits, parent, free, wild))
        count, waiting = count + one, waiting + one
    return int(np.int64(count))


@jit_apart
def _stack_chains_with_wilds(splits: Splits, parent: int, waiting: int, wild: int) -> int:
    """Add the chains that need wilds to the stack of pending splits.

    A pair chain may use one wild. A straight may use up to two, if it absorbs more singles than wilds.
    """
    rest = splits[parent, REST]
    plain, wilds = naturals(rest, wild), count_wilds(rest, wild)
    for width in range(1, 3):
        shortest = SHORTEST_CHAIN[width]
        for start in range(splits[parent, BODY] % 16, ACE + 2 - shortest):
            for length in range(shortest, ACE + 2 - start):
                run, last = (ONES - above(length - 1)) << 4 * start, start + length - 1
                lacking = without(width * run, plain)
                taken = count_cards(lacking)
                if taken > min(wilds, 3 - width):
                    break
                # A wild may end a chain only to reach the shortest length, and at the high end if possible.
                starts_well = copies(plain, start) or (length == shortest and last == ACE)
                ends_well = copies(plain, last) or length == shortest
                is_worth_it = width == 2 or count_ranks(singles_of(plain) & run) > taken
                if taken and starts_well and ends_well and is_worth_it:
                    splits[waiting, REST] = rest - (width * run - lacking) - taken * wild
                    splits[waiting, CHAINS], splits[waiting, PARENT] = splits[parent, CHAINS] + 1, parent
                    splits[waiting, BODY] = slot(width, length, start)
                    waiting -= 1
    return waiting


@jit
def with_wilds_placed(hand: int, wild: int, bombs_first: bool) -> int:
    """Turn the wilds that no chain uses into the ranks that give the fewest moves.

    With `bombs_first`, they complete bombs where they can.
    """
    return _place_wilds(hand, wild, bombs_first) if hand & 15 * wild else hand


@jit_apart
def _place_wilds(hand: int, wild: int, bombs_first: bool) -> int:
    left, plain = count_wilds(hand, wild), naturals(hand, wild)
    if left == WILDS:
        return hand
    while left:
        singles, pairs, triples = singles_of(plain) & ~JOKERS, pairs_of(plain), triples_of(plain)
        another_triple_helps = count_ranks(singles_of(plain) | pairs) >= count_ranks(triples) + 2
        if bombs_first and (triples or (pairs and left >= 2) or (singles and left == 3)):
            ranks, added = (triples, 1) if triples else (pairs, 2) if pairs else (singles, 3)
        elif another_triple_helps and (pairs or (singles and left >= 2)):
            ranks, added = (pairs, 1) if pairs else (singles, 2)
        else:
            ranks, added = singles if singles else pairs if pairs else triples if triples else wild, 1
        plain, left = plain + (added << 4 * lowest(ranks)), left - added
    return plain


@jit
def within_reach(hand: int, wild: int) -> int:
    """The hand with its wilds added to every rank, so that it contains every body that they could make."""
    return hand + min(count_wilds(hand, wild), 3) * ONES if wild else hand


@jit
def keep_sparing(splits: Splits, count: int, cards: int) -> int:
    """List in the column SPARING the splits that leave these cards free, and return their number."""
    kept = np.uint64(0)
    for row in range(count):
        splits[kept, SPARING] = row
        kept += np.uint64(holds(splits[np.uint64(row), REST], cards))
    return int(np.int64(kept))


@jit
def possible_kickers(hand: int, kickers: int) -> int:
    """The ranks of the singles and pairs that a triple may carry."""
    return singles_of(hand) * (kickers & SINGLE_KICKERS != 0) | pairs_of(hand) * (kickers & PAIR_KICKERS != 0)


@jit
def _cost_without_chains(hand: int, kickers: int) -> int:
    """The cost of a hand's moves, if triples carry kickers, triples in a row join, and bombs stay whole."""
    singles, triples = singles_of(hand), triples_of(hand)
    small, joined = singles | pairs_of(hand), triples & (triples & CHAIN_RANKS) >> 4
    carried = min(count_ranks(possible_kickers(hand, kickers)), count_ranks(triples))
    moves = count_ranks(small | triples) - carried - count_ranks(joined) + bombs_in(hand)
    return moves * _PER_MOVE + count_ranks(small & LOW_RANKS) + count_ranks(singles & LOW_RANKS)


@jit
def bombs_in(hand: int) -> int:
    return count_ranks(at_least(hand, 4)) + (hand & JOKERS == JOKERS)


@jit
def shortest_plan(splits: Splits, kept: int, cards: int, wild: int, kickers: int) -> tuple[int, int]:
    """The fewest moves once `cards` are played, and the cards that the best split then leaves.

    Among equally short plans, the one that leaves the fewest low singles and pairs wins.
    """
    best = 1 << 60
    for at in range(kept):
        row = np.uint64(splits[np.uint64(at), SPARING])
        rest = with_wilds_placed(splits[row, REST] - cards, wild, False)
        cost = splits[row, CHAINS] * _PER_MOVE + _cost_without_chains(rest, kickers)
        best = min(best, cost * MAX_SPLITS + np.int64(row))
    rest = splits[np.uint64(best % MAX_SPLITS), REST] - cards
    return best // MAX_SPLITS // _PER_MOVE, with_wilds_placed(rest, wild, False)


@jit
def plan(hand: int, wild: int, kickers: int, splits: Splits) -> tuple[int, int]:
    """`shortest_plan` for a whole hand."""
    return shortest_plan(splits, keep_sparing(splits, list_splits(hand, wild, splits), 0), 0, wild, kickers)
