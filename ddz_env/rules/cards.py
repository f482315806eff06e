"""Cards as text, and as 15 four-bit counts packed in one integer (the 3s in the lowest bits)."""

import re
from functools import cache

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from ..errors import InputError
from ..jit import jit
from .notation import card_names

RANKS = "3456789TJQKA2BR"
NUM_RANKS = len(RANKS)
ACE, TWO, SMALL_JOKER, BIG_JOKER = (RANKS.index(name) for name in "A2BR")
HAND_SIZE, BOTTOM_SIZE = 17, 3
LANDLORD_SIZE = HAND_SIZE + BOTTOM_SIZE

ONES = 0x111111111111111  # one card of each rank; a "set of ranks" is a subset of these bits
GUARDS = 8 * ONES  # a spare high bit for each count, which a borrow clears
DECK = 0x114444444444444
JOKERS = 0x110000000000000
THREES_AND_FOURS = 0x44  # the deck for two players lacks them
_PLAIN = re.compile("".join(f"{name}{{0,4}}" for name in RANKS))  # as `format_cards` writes them
_ONE_CARD = {name: 1 << 4 * rank for rank, name in enumerate(RANKS)}


def parse_cards(text: str) -> int:
    """Pack cards typed in any of the usual ways: `33344`, `3 3 10 j`, `♠3,10♥`, `Kd Qh`, `小王大王`, `XD`."""
    if isinstance(text, str) and _PLAIN.fullmatch(text):
        cards = sum(map(_ONE_CARD.__getitem__, text))
        if _is_within_deck(cards):
            return cards
    names = card_names(text)
    return sum(_within_deck(rank, names.count(name)) << 4 * rank for rank, name in enumerate(RANKS))


def join_cards(*parts: int) -> int:
    """Add sets of cards that must all come from one deck."""
    joined = 0
    for part in parts:
        joined += part
        if not _is_within_deck(joined):
            for rank, counts in enumerate(zip(*map(rank_counts, parts), strict=True)):
                _within_deck(rank, sum(counts))
    return joined


def _is_within_deck(cards: int) -> bool:
    """Whether one deck has all these cards. Each count must be 8 or less."""
    return ((DECK | GUARDS) - cards) & GUARDS == GUARDS


def _within_deck(rank: int, count: int) -> int:
    limit = DECK >> 4 * rank & 15
    if count > limit:
        raise InputError(f"{count} copies of {RANKS[rank]}, but the deck has {limit}")
    return count


def rank_counts(cards: int) -> list[int]:
    return [cards >> shift & 15 for shift in range(0, 4 * NUM_RANKS, 4)]


def format_cards(cards: int) -> str:
    return _format(cards & 0xFFFFF) + _format(cards & 0xFFFFF << 20) + _format(cards & 0xFFFFF << 40)


@cache
def _format(cards: int) -> str:
    """Format five ranks. They have few enough sets of cards that every text can be cached."""
    return "".join([name * count for name, count in zip(RANKS, rank_counts(cards), strict=True)])


@jit
def holds(hand: int, cards: int) -> bool:
    return ((hand | GUARDS) - cards) & GUARDS == GUARDS


@jit
def without(hand: int, cards: int) -> int:
    """Remove those of `cards` that the hand holds."""
    difference = (hand | GUARDS) - cards
    return difference & ((difference >> 3) & ONES) * 7


@jit
def copies(cards: int, rank: int) -> int:
    return (cards >> 4 * rank) & 15


@jit
def count_cards(cards: int) -> int:
    by_byte = (cards + (cards >> 4)) & 0x0F0F0F0F0F0F0F0F
    # The product is unsigned, since the compiler may assume that a signed one never overflows.
    return int(np.int64(np.uint64(by_byte) * np.uint64(0x0101010101010101) >> np.uint64(56)))


@jit
def at_least(cards: int, count: int) -> int:
    """The set of ranks held `count` times or more."""
    return ((cards + (8 - count) * ONES) >> 3) & ONES


@jit
def count_bombs(hand: int) -> int:
    return count_cards(at_least(hand, 4)) + (hand & JOKERS == JOKERS)


@jit
def run_starts(ranks: int, length: int) -> int:
    """The ranks of a set at which `length` ranks in a row begin."""
    for _ in range(length - 1):
        ranks &= ranks >> 4
        if not ranks:
            break
    return ranks


@jit
def above(rank: int) -> int:
    """The set of ranks higher than `rank`."""
    return (ONES >> 4 * (rank + 1)) << 4 * (rank + 1)


@jit
def lowest(ranks: int) -> int:
    return trailing_zeros(ranks) >> 2


@jit
def highest(ranks: int) -> int:
    return (63 - leading_zeros(ranks)) >> 2
