"""Training considers only some of the kickers that a body could carry. In play, all are considered.

Moves with kickers are nearly half of all moves, and under a tenth of those played. Each body keeps its two
cheapest sets of kickers, and sometimes a random third, so that the policy also learns what the others are
worth.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ddz_env import kernel
from ddz_env.jit import jit, jit_batch
from ddz_env.rules.cards import at_least, copies, lowest

from ..features.assumptions import ANY_KICKERS
from ..features.plan import keep_sparing, list_splits, new_splits, shortest_plan
from ..features.positions import Positions

CHEAPEST, CHANCE_OF_ANOTHER = 2, 1 / 3
# A kicker costs its rank, plus these penalties. SPENDS_A_BOMB is more than the ranks of any four singles.
BREAKS_A_PAIR, BREAKS_MORE, SPENDS_A_BOMB = 7, 14, 56
SPENDS_A_WILD = 28


def shortlisted(positions: Positions, rng: np.random.Generator) -> Positions:
    arrays = positions.table.record, positions.publics, positions.hands, positions.legal, positions.offsets
    legal, offsets = _shortlist(rng.random(len(positions)), *arrays)
    return replace(positions, legal=legal, offsets=offsets)


@jit
def _cost(kickers: int, spare: int) -> int:
    """The cost of these kickers. `spare` is what the best plan leaves outside its chains, after the body."""
    ranks, cost = at_least(kickers, 1), 0
    while ranks:
        rank = lowest(ranks)
        ranks &= ranks - 1
        held, spent = copies(spare, rank), copies(kickers, rank)
        cost += rank + (0 if held == spent else BREAKS_A_PAIR if held == 2 else BREAKS_MORE)
        cost += SPENDS_A_BOMB * (spent == 4)
    return cost


@jit_batch
def _shortlist(
    uniforms: np.ndarray,
    table: np.void,
    publics: np.ndarray,
    hands: np.ndarray,
    legal: np.ndarray,
    offsets: np.ndarray,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    kept, new_offsets, splits = np.empty_like(legal), np.zeros_like(offsets), new_splits()
    total = 0
    for index in range(len(hands)):
        end, num_splits = offsets[index], 0
        while end < offsets[index + 1]:
            start, shape, rank = end, table["shapes"][table["shape"][legal[end]]], table["rank"][legal[end]]
            end += 1
            if legal[start] >= table["first_card"] and shape["kicker_width"]:
                while end < offsets[index + 1] and legal[end] < shape["first"][rank + 1]:
                    end += 1
            if end - start <= CHEAPEST:
                for at in range(start, end):
                    kept[total], total = legal[at], total + 1
                continue
            num_splits = num_splits or list_splits(hands[index], 0, splits)
            body, hand, wild = (
                kernel.body_of(table, legal[start]),
                hands[index],
                kernel.wild_card(publics[index]),
            )
            body = kernel.cards_with(body, kernel.fewest_stars(body, hand, wild), wild)
            spare = shortest_plan(splits, keep_sparing(splits, num_splits, body), body, 0, ANY_KICKERS)[1]
            first = second = 1 << 62  # each packs a cost and an index
            for at in range(start, end):
                kickers = kernel.spent_cards(table, publics[index], hand, legal[at]) - body
                key = _cost(kickers, spare) + SPENDS_A_WILD * kernel.count_wilds(kickers, wild) << 32 | at
                first, second = min(first, key), min(second, max(first, key))
            another = start + int(uniforms[index] / CHANCE_OF_ANOTHER * (end - start))
            for at in range(start, end):
                kept[total] = legal[at]
                total += at == first & 0xFFFFFFFF or at == second & 0xFFFFFFFF or at == another
        new_offsets[index + 1] = total
    return kept[:total], new_offsets
