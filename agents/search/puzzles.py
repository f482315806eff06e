"""Open-hand puzzles with exactly one winning first move, made and proved by the solver."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from typing import Literal, NamedTuple

import numpy as np

from ddz_env import Game, InputError, Move, load_rules, move_table
from ddz_env.kernel import MAX_HANDICAP
from ddz_env.rules.cards import format_cards
from ddz_env.rules.options import RulesSpec

from .solver import PUZZLE_RULES, OutOfBudget, Solver

Grade = Literal["easy", "medium", "hard"]
FEWEST_CHOICES = 4  # legal first moves; with fewer, a player could just guess
MOST_POSITIONS = 100_000  # a deal that needs more is dropped, so that every puzzle is quick to play


class Demands(NamedTuple):
    cards: range  # in each hand of a two-hand puzzle; three hands share the same total
    only_moves: range  # turns of the best line at which exactly one of several moves wins
    first_is_natural: bool  # whether the answer may be the move that the solver tries first


GRADES: dict[Grade, Demands] = {
    "easy": Demands(range(4, 8), range(1, 3), first_is_natural=True),
    "medium": Demands(range(6, 11), range(3, 4), first_is_natural=False),
    "hard": Demands(range(8, 13), range(4, 99), first_is_natural=False),
}


@dataclass(frozen=True)
class Puzzle:
    """The first hand is the landlord's, and leads."""

    hands: tuple[str, ...]
    answer: Move
    only_moves: int
    wild: str | None = None
    handicap: int | None = None


def make_puzzles(
    grade: Grade, seed: int, players: int = 2, rules: RulesSpec = PUZZLE_RULES
) -> Iterator[Puzzle]:
    """Yield puzzles without end. The same arguments give the same puzzles.

    Under wild cards, the wild rank is drawn from the ranks in the hands. A farmer with a handicap is dealt
    that many more cards.
    """
    deck, rules = list(format_cards(move_table(rules).deck)), load_rules(rules)
    if players > rules.players:
        raise InputError(f"the {rules.name} rules are for {rules.players} players, not {players}")
    for attempt in count():
        rng = np.random.default_rng([seed, list(GRADES).index(grade), attempt])
        sizes = rng.choice(GRADES[grade].cards, players) * 2 // players
        handicap = int(rng.integers(MAX_HANDICAP)) + 1 if rules.players == 2 else None
        sizes[-1] += handicap or 0
        heaps = np.split(rng.permutation(deck), sizes.cumsum())[:players]
        wild = rng.choice(np.setdiff1d(np.concatenate(heaps), ["B", "R"])) if rules.wild_cards else None
        game = Game.from_position(
            [" ".join(heap) for heap in heaps], rules=rules, wild=wild, handicap=handicap
        )
        with suppress(OutOfBudget):
            if puzzle := _as_puzzle(game, grade):
                yield puzzle


def _as_puzzle(game: Game, grade: Grade) -> Puzzle | None:
    demands, solver, hands = GRADES[grade], Solver(game), tuple(filter(None, game.hands))
    solver.most_positions, moves = MOST_POSITIONS, solver.moves(game)
    if len(moves) < FEWEST_CHOICES or (not demands.first_is_natural and solver.wins_with(game, moves[0])):
        return None
    winning = list(islice((move for move in moves if solver.wins_with(game, move)), 2))
    if len(winning) != 1:
        return None
    only_moves = _count_only_moves(solver, game)
    if only_moves not in demands.only_moves:
        return None
    return Puzzle(hands, winning[0], only_moves, game.wild, game.handicap)


def _count_only_moves(solver: Solver, game: Game) -> int:
    """Count the landlord's turns with several legal moves of which only one wins, except the final turn."""
    found = 0
    for seat, move in solver.line(game)[:-1]:
        found += seat == 0 and len(game.legal_moves()) > 1 and len(solver.winning_moves(game)) == 1
        game.play(move)
    return found
