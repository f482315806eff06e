"""The ways to play a move under wild cards besides the listed one, which spends natural cards first.

A solver needs them all. With 7 wild, the only win of `77TJQKAB` may be `TJQKA*`: an ace and a wild are a
higher pair than two wilds.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ddz_env import Game, Kind, Move, kernel
from ddz_env.game.move_table import move_table
from ddz_env.game.plays import Play, move_of_play, read_play, read_trick
from ddz_env.jit import jit, jit_apart
from ddz_env.rules.cards import JOKERS, at_least, copies, count_cards, lowest, parse_cards


@jit
def _next_choice(chosen: int, pool: int, most: int) -> int:
    """The next subset of `pool` with up to `most` cards. The sequence starts and ends with the empty set."""
    ranks = at_least(pool, 1)
    while ranks:
        rank = lowest(ranks)
        if count_cards(chosen) < most and copies(chosen, rank) < copies(pool, rank):
            return chosen + (1 << 4 * rank)
        chosen &= ~(15 << 4 * rank)
        ranks &= ranks - 1
    return 0


@jit_apart
def next_spared(
    table: np.void, hand: int, wild: int, trick: int, trick_class: int, action: int, spared: int
) -> int:
    """The next choice of natural cards that a listed move may leave in the hand, by spending more wilds.

    Pass `spared=0` to get the first choice. The result is 0 when there are no more.
    """
    reading = table["cards"][action]
    fewest = kernel.fewest_stars(reading, hand, wild)
    cards = kernel.cards_with(reading, fewest, wild)
    pool, spare_wilds = kernel.naturals(cards, wild) & ~JOKERS, kernel.count_wilds(hand - cards, wild)
    while True:
        spared = _next_choice(spared, pool, spare_wilds)
        own_class = kernel.bomb_class(table, action, fewest + spared, wild)
        if not spared or (
            kernel.may_stand_for(table, action, fewest + spared, wild)
            and kernel.outclasses(table, action, own_class, trick, trick_class)
        ):
            return spared


def effect(move: Move) -> tuple[str, Kind, str]:
    """The move's cards, kind and rank. Moves with equal effects differ only in their wild kickers' ranks."""
    return move.cards, move.kind, move.rank


def unlisted_moves(game: Game, listed: Iterable[Move]) -> Iterator[Move]:
    """Given all the legal moves of the seat to act, yield one move for each `effect` that they lack."""
    if not game.wild or game.wild not in game.hands[game.turn]:
        return
    table, hand, wild = move_table(game.rules), parse_cards(game.hands[game.turn]), parse_cards(game.wild)
    trick, listed = read_trick(table, game.to_beat, wild), list(listed)
    position = table.record, hand, wild, trick.action, kernel.bomb_class(table.record, *trick, wild)
    known = set(map(effect, listed))
    for natural in listed:
        (action, fewest), spared = read_play(table, natural, wild), 0
        while spared := next_spared(*position, action, spared):
            move = move_of_play(table, Play(action, fewest + spared), wild)
            if effect(move) not in known:
                known.add(effect(move))
                yield move
