"""The probability that an opponent can beat a move, its *risk*, and a hand's plan of least risk.

A move's risk ignores bombs, and treats the hidden ranks as independent: it is an estimate for a network to
refine. A plan's *losers* are its moves that get beaten, and its *winners* are those that take a trick.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env.jit import jit
from ddz_env.rules.cards import (
    JOKERS,
    NUM_RANKS,
    TWO,
    above,
    at_least,
    copies,
    count_cards,
    highest,
    lowest,
    run_starts,
)

from .plan import (
    BODY,
    CHAIN_RANKS,
    CHAINS,
    PARENT,
    REST,
    RISK,
    SHORTEST_CHAIN,
    SPARING,
    WORST_RISK,
    Splits,
    bombs_in,
    pairs_of,
    possible_kickers,
    singles_of,
    slot,
    triples_of,
    with_wilds_placed,
)
from .rank_sets import count_ranks, sum_over

Risks = NDArray[np.int16]  # each body's risk, at its `slot`, where CERTAIN stands for 1
CERTAIN = 1024
BOMBS = 0  # no body has this slot, so it holds the rival's expected bombs
_PER_MOVE = CERTAIN // 16  # a small cost for each move, so that the shorter of two equally risky plans wins
_CHOOSE = np.array([[comb(pool, drawn) for drawn in range(21)] for pool in range(55)], np.float64)


class Outlook(NamedTuple):
    # The expected number of moves that get beaten, without the riskiest, which can be played last.
    losers: float
    winners: float  # expected singles, pairs and bombs that take a trick
    moves: int


@jit
def new_risks(rows: int) -> Risks:
    return np.zeros((rows, 4 * 16 * 16), np.int16)


@jit
def risk_of(risks: Risks, width: int, length: int, rank: int) -> int:
    return risks[np.uint64(slot(width, length, rank))]


@jit
def _choose(pool: int, drawn: int) -> float:
    return _CHOOSE[np.uint64(pool), np.uint64(drawn)]


@jit
def _fill_chances(chances: NDArray[np.float64], pool: int, drawn: int, clumping: float) -> None:
    """Fill `chances[there, wanted]`: the hypergeometric probability of drawing at least `wanted` copies.

    `drawn` cards are drawn from a `pool` that has `there` copies of the rank.
    """
    for there in range(5):
        ways = 0.0
        for wanted in range(4, 0, -1):
            if wanted <= there <= pool and wanted <= drawn:
                ways += _choose(there, wanted) * _choose(pool - there, drawn - wanted)
            chance = ways / _choose(pool, drawn)
            # The rank's cards may be drawn all together, or not at all.
            if clumping and wanted <= there <= min(drawn, pool - drawn):
                chance = (chance * pool + clumping * (drawn - chance * pool)) / pool
            chances[there, wanted] = chance
        chances[there, 0] = 1


@jit
def estimate_risks(risks: Risks, hand: int, known: int, pool: int, size: int, clumping: float) -> None:
    """Estimate the risks of the bodies in `hand` against `size` cards: `known`, and a draw from `pool`."""
    pooled, drawn, chances = count_cards(pool), size - count_cards(known), np.empty((5, 5))
    _fill_chances(chances, pooled, drawn, clumping)
    risks[BOMBS] = count_ranks(at_least(pool, 4)) * np.rint(chances[4, 4] * CERTAIN)
    risks[BOMBS] += (pool & JOKERS == JOKERS) * np.rint(chances[2, 2] * CERTAIN)
    for width in range(1, 4):
        none_higher = 1.0
        for rank in range(NUM_RANKS - 1, -1, -1):
            risks[np.uint64(slot(width, 1, rank))] = np.rint((1 - none_higher) * CERTAIN)
            holds = chances[np.uint64(copies(pool, rank)), np.uint64(max(width - copies(known, rank), 0))]
            # No body has length 0, so that slot stores the probability that the rival holds this rank.
            risks[np.uint64(slot(width, 0, rank))] = np.rint(holds * CERTAIN)
            if width > 1 or known >> 4 * rank:
                none_higher *= 1 - holds
            else:  # singles are computed exactly, since they decide so many endgames
                none_higher = _choose(pooled - count_cards(pool >> 4 * rank), drawn) / _choose(pooled, drawn)
        length = SHORTEST_CHAIN[width]
        starts = run_starts(at_least(hand, width) & CHAIN_RANKS, length)
        while starts:
            _estimate_chains(risks, width, length, lowest(starts), size)
            starts, length = starts & starts >> 4, length + 1


@jit
def _estimate_chains(risks: Risks, width: int, length: int, first: int, size: int) -> None:
    higher = 0.0
    for start in range(TWO - length, first - 1, -1):
        risks[slot(width, length, start)] = np.rint(min(higher, 1) * CERTAIN) * (size >= width * length)
        is_highest = 1.0 if start + length == TWO else 1 - risk_of(risks, width, 0, start + length) / CERTAIN
        for rank in range(start, start + length):
            is_highest *= risk_of(risks, width, 0, rank) / CERTAIN
        higher += is_highest


@jit
def _put_certain(risks: Risks, width: int, length: int, rivals: int) -> None:
    top = np.int16(highest(rivals | 1))
    for rank in range(16):
        risks[np.uint64(slot(width, length, rank))] = CERTAIN if np.int16(rank) < top else 0


@jit
def exact_risks(risks: Risks, hand: int, first: int, second: int) -> None:
    """Compute the exact risk of each body in `hand`, against two open hands."""
    for width in range(1, 4):
        own, ones, others = at_least(hand, width), at_least(first, width), at_least(second, width)
        _put_certain(risks, width, 1, ones | others)
        length = SHORTEST_CHAIN[width]
        own, ones = run_starts(own & CHAIN_RANKS, length), run_starts(ones & CHAIN_RANKS, length)
        others = run_starts(others & CHAIN_RANKS, length)
        while own:
            _put_certain(risks, width, length, ones | others)
            own, ones, others, length = own & own >> 4, ones & ones >> 4, others & others >> 4, length + 1


@jit
def weigh_chains(splits: Splits, count: int, risks: Risks) -> None:
    splits[0, RISK] = splits[0, WORST_RISK] = 0
    for row in range(1, count):
        parent, risk = np.uint64(splits[row, PARENT]), risks[np.uint64(splits[row, BODY])]
        splits[row, RISK] = splits[parent, RISK] + risk
        splits[row, WORST_RISK] = max(splits[parent, WORST_RISK], risk)


@jit
def _worst_risk(risks: Risks, width: int, ranks: int) -> int:
    """The risk of the lowest of these ranks. For no ranks it is 0, from the slot after the last rank."""
    return risk_of(risks, width, 1, lowest(ranks | 1 << 4 * NUM_RANKS))


@jit
def _without_chains(hand: int, kickers: int, risks: Risks) -> tuple[int, int, int, int]:
    """Plan the cards outside the chains, with the weakest singles and pairs as the triples' kickers.

    Return the summed risk, the worst risk, the expected winners and the number of moves.
    """
    singles, pairs, triples, bombs = singles_of(hand), pairs_of(hand), triples_of(hand), bombs_in(hand)
    alone = (singles | pairs) ^ possible_kickers(hand, kickers)
    singles, pairs = singles & ~alone, pairs & ~alone
    total = worst = planes = 0
    while triples:
        rank, length = lowest(triples), 1
        while rank + length < TWO and copies(triples, rank + length):
            length += 1
        triples &= above(rank + length - 1)
        risk = risk_of(risks, 3, length, rank)
        total, worst, planes = total + risk, max(worst, risk), planes + 1
        for _ in range(length):
            single = _worst_risk(risks, 1, singles) - (singles == 0)
            takes_pair = int(_worst_risk(risks, 2, pairs) > single)
            pairs, singles = pairs & (pairs - takes_pair), singles & (singles - 1 + takes_pair)
    singles, pairs = singles | singles_of(hand) & alone, pairs | pairs_of(hand) & alone
    small, beaten = count_ranks(singles | pairs), sum_over(risks, slot(1, 1, 0), singles)
    beaten += sum_over(risks, slot(2, 1, 0), pairs)
    worst = max(worst, _worst_risk(risks, 1, singles), _worst_risk(risks, 2, pairs))
    return total + beaten, worst, (bombs + small) * CERTAIN - beaten, bombs + planes + small


@jit
def safest_plan(splits: Splits, kept: int, cards: int, wild: int, kickers: int, risks: Risks) -> Outlook:
    """The outlook of the split with the fewest losers once `cards` are played. Each move costs a little."""
    best = 1 << 62
    for at in range(kept):
        row = np.uint64(splits[np.uint64(at), SPARING])
        rest = with_wilds_placed(splits[row, REST] - cards, wild, True)
        total, worst, winners, moves = _without_chains(rest, kickers, risks)
        losers = splits[row, RISK] + total - max(worst, splits[row, WORST_RISK])
        moves += splits[row, CHAINS]
        # The values are packed in one number, so that the minimum is found without a branch.
        best = min(best, (losers + moves * _PER_MOVE) << 40 | at << 24 | winners << 8 | moves)
    moves = best & 255
    return Outlook(((best >> 40) - moves * _PER_MOVE) / CERTAIN, (best >> 8 & 65535) / CERTAIN, moves)
