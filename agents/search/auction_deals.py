"""Random deals that fit what a seat knows in the auction or the doubling, dealt as the rules deal them.

Without a shuffle the cards of a rank lie together, so a seat's own cards say much about where the rest are.
But such a deal treats all ranks below the jokers alike. So this module deals many times, keeps the deals in
which the seat's hand has the same pattern of bombs, triples, pairs and singles as its real hand, and renames
the ranks to match. If too few deals match exactly, the nearest ones are repaired by moving a card or two.
"""

import numpy as np
from numpy.typing import NDArray

from ddz_env import kernel
from ddz_env.game.move_table import MoveTable
from ddz_env.jit import jit
from ddz_env.kernel import SEATS
from ddz_env.kernel.dealing import shuffle
from ddz_env.rules.cards import (
    BOTTOM_SIZE,
    HAND_SIZE,
    NUM_RANKS,
    SMALL_JOKER,
    copies,
    count_cards,
    rank_counts,
    without,
)

from ..features.positions import Positions

# A row of piles holds the hands in playing order, starting with the seat to act, and then the bottom.
Piles = NDArray[np.int64]
OWN, BOTTOM = 0, SEATS
TRIES_PER_DEAL = 64
_PER_OWN_CARD = BOTTOM_SIZE + 1
_SHIFTS = 4 * np.arange(NUM_RANKS)


def deal_before_play(position: Positions, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `STATE[count]` for a batch of one position. Secret doublings are left at 0."""
    table, public = position.table, position.publics[0]
    hand, bottom = _known_cards(position, rng)
    piles = np.zeros((count, SEATS + 1), np.int64)
    if table.rules.no_shuffle:
        piles = _matching_deals(table, hand, bottom, count, rng)
    sizes = np.array([0, HAND_SIZE, HAND_SIZE * (table.seats == SEATS), 0 if bottom else BOTTOM_SIZE])
    piles[:, sizes == 0] = 0  # These piles are known, so they are not dealt.

    states = np.zeros(count, kernel.STATE)
    states["public"], states["doubles"] = public, public["doubles"]
    states["rng"] = rng.integers(1 << 63, size=count)
    _deal_the_rest(table.records, states, piles, sizes, table.deck - hand - bottom)
    piles[:, OWN] = hand
    states["hands"][:, : table.seats] = np.roll(piles[:, : table.seats], public["turn"], 1)
    states["bottom"] = bottom or piles[:, BOTTOM]
    if public["phase"] == kernel.DOUBLING:
        # A host may show the bottom sooner or later than the rules do. A rollout has to follow the rules.
        is_shown = not table.rules.bottom_after_doubling
        landlord, publics = public["landlord"], states["public"]
        publics["bottom"] = states["bottom"] * is_shown
        publics["cards_left"][:, landlord] = HAND_SIZE + BOTTOM_SIZE * is_shown
        states["hands"][:, landlord] += publics["bottom"]
        states["wild"] = public["wild"]
    return states


def _known_cards(position: Positions, rng: np.random.Generator) -> tuple[int, int]:
    """The 17 cards that the seat was dealt, and the bottom, which is 0 if the seat has not seen it."""
    hand, bottom = int(position.hands[0]), int(position.publics[0]["bottom"])
    if count_cards(hand) == HAND_SIZE:
        return hand, bottom
    if not bottom:  # The landlord did not say which three of its cards were the bottom.
        bottom = int(rng.choice(np.repeat(1 << _SHIFTS, rank_counts(hand)), BOTTOM_SIZE, replace=False).sum())
    return hand - bottom, bottom


def _matching_deals(table: MoveTable, hand: int, bottom: int, count: int, rng: np.random.Generator) -> Piles:
    """Of many deals, those that come nearest to the known cards, with their ranks renamed to match."""
    states = np.zeros(1, kernel.STATE)
    states["rng"] = rng.integers(1 << 63)
    piles = _deal_many(table.records, states, count * TRIES_PER_DEAL)
    suited = np.flatnonzero(rank_counts(table.deck)[:SMALL_JOKER])
    patterns = _patterns(piles[:, OWN], piles[:, BOTTOM] * bool(bottom))
    wanted = _patterns(np.array([hand]), np.array([bottom]))
    both = np.vstack([wanted, patterns])
    both[:, suited] = np.sort(both[:, suited])
    distances = sum(abs(counts[1:] - counts[0]).sum(1) for counts in divmod(both, _PER_OWN_CARD))
    nearest = np.argsort(distances, kind="stable")[:count]

    old = np.argsort(patterns[nearest][:, suited], kind="stable")
    new = np.argsort(wanted[:, suited] + rng.random(old.shape))  # Ranks with equal patterns are shuffled.
    rows, dealt = np.arange(count)[:, None], _counts(piles[nearest])
    renamed = dealt.copy()
    renamed[rows, :, suited[new]] = dealt[rows, :, suited[old]]
    return (renamed.astype(np.int64) << _SHIFTS).sum(-1)


def _patterns(hands: NDArray[np.int64], bottoms: NDArray[np.int64]) -> NDArray[np.int8]:
    """`[n, 15]` one number for each rank, which tells how many of its cards the hand and the bottom hold."""
    return _counts(hands) * np.int8(_PER_OWN_CARD) + _counts(bottoms)


def _counts(cards: NDArray[np.int64]) -> NDArray[np.int8]:
    return (cards[..., None] >> _SHIFTS & 15).astype(np.int8)


@jit
def _deal_many(tables: np.ndarray, states: np.ndarray, count: int) -> Piles:
    """Deal `count` times. The seat to act gets each hand in turn, since its place in the deal is unknown."""
    table, state, piles = tables[0], states[0], np.zeros((count, SEATS + 1), np.int64)
    for deal in range(count):
        shuffle(table, state)
        for place in range(table["seats"]):
            piles[deal, place] = state["hands"][(deal + place) % table["seats"]]
        piles[deal, BOTTOM] = state["bottom"]
    return piles


@jit
def _deal_the_rest(
    tables: np.ndarray, states: np.ndarray, piles: Piles, sizes: NDArray[np.int64], unseen: int
) -> None:
    """Drop the cards that are not `unseen` from the piles, fill them at random, and draw any wild rank."""
    for deal in range(len(states)):
        state, loose = states[deal], unseen
        for pile in range(len(sizes)):
            piles[deal, pile] -= without(piles[deal, pile], loose)
            loose -= piles[deal, pile]
        for pile in range(len(sizes)):
            for _ in range(sizes[pile] - count_cards(piles[deal, pile])):
                rank, drawn = 0, kernel.random_below(state, count_cards(loose))
                while drawn >= copies(loose, rank):
                    rank, drawn = rank + 1, drawn - copies(loose, rank)
                piles[deal, pile] += 1 << 4 * rank
                loose -= 1 << 4 * rank
        kernel.draw_wild(tables[0], state)
