"""Moves, and the enumeration of every move that a rule set has."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from .cards import ACE, DECK, GUARDS, JOKERS, LANDLORD_SIZE, NUM_RANKS, ONES, SMALL_JOKER, TWO
from .options import Rules


class Kind(StrEnum):
    PASS = "pass"
    BID = "bid"
    CALL = "call"
    GRAB = "grab"
    DOUBLE = "double"
    SUPER_DOUBLE = "super double"
    REDOUBLE = "redouble"
    SINGLE = "single"
    PAIR = "pair"
    TRIPLE = "triple"
    TRIPLE_WITH_SINGLE = "triple with single"
    TRIPLE_WITH_PAIR = "triple with pair"
    STRAIGHT = "straight"
    PAIR_CHAIN = "pair chain"
    PLANE = "plane"
    PLANE_WITH_SINGLES = "plane with singles"
    PLANE_WITH_PAIRS = "plane with pairs"
    FOUR_WITH_SINGLES = "four with singles"
    FOUR_WITH_PAIRS = "four with pairs"
    ROCKET_WITH_SINGLES = "rocket with singles"
    ROCKET_WITH_PAIRS = "rocket with pairs"
    SHUTTLE = "shuttle"
    SHUTTLE_WITH_SINGLES = "shuttle with singles"
    SHUTTLE_WITH_PAIRS = "shuttle with pairs"
    SOFT_BOMB = "soft bomb"
    BOMB = "bomb"
    WILD_BOMB = "wild bomb"
    ROCKET = "rocket"
    FOREIGN = "foreign"  # a house move: cards that the host allows, but the rule set does not


BOMBS = (Kind.SOFT_BOMB, Kind.BOMB, Kind.WILD_BOMB, Kind.ROCKET)  # weakest first


@dataclass(frozen=True, slots=True)
class Move:
    """A pass, a bid, a call, a double or a set of cards. It means the same under every rule set."""

    kind: Kind
    cards: str = ""
    """The ranks that leave the hand, in rising order; empty for a pass, a bid, a call or a double."""
    rank: str = ""
    """The lowest rank of the body, which is what a reply must exceed."""
    bid: int = 0

    @property
    def reading(self) -> str:
        """The ranks that the cards stand for. They differ from `cards` only where wilds stand for others."""
        return str(self).replace("*", "") if self.cards else ""

    def __str__(self) -> str:
        return self.cards or (f"bid {self.bid}" if self.bid else self.kind.value)

    def __repr__(self) -> str:
        return f"<Move {self}>"


@dataclass(frozen=True, slots=True, repr=False)
class WildMove(Move):
    """A move in which wilds stand for other ranks."""

    text: str = ""
    """The ranks that the cards stand for, with `*` after each one that is a wild: `5555*`."""

    def __str__(self) -> str:
        return self.text


class Shape(NamedTuple):
    """Moves that can beat one another: a body of `length` ranks in a row, `width` of each, and kickers."""

    kind: Kind
    width: int
    length: int
    ranks: range
    kickers: int = 0
    kicker_width: int = 0

    @property
    def size(self) -> int:
        return self.width * self.length + self.kickers * self.kicker_width


def shapes(rules: Rules) -> list[Shape]:
    """Every shape, in the order of the action ids. The bomb and the rocket come last."""
    suited, jokers = range(TWO + 1), range(SMALL_JOKER, SMALL_JOKER + 1)

    def chains(kind: Kind, width: int, shortest: int, kickers: int = 0, kicker_width: int = 0) -> list[Shape]:
        return [
            Shape(kind, width, length, range(ACE + 2 - length), kickers * length, kicker_width)
            for length in range(shortest, ACE + 2)
        ]

    found = [
        Shape(Kind.SINGLE, 1, 1, range(NUM_RANKS)),
        Shape(Kind.PAIR, 2, 1, suited),
        Shape(Kind.TRIPLE, 3, 1, suited),
        Shape(Kind.TRIPLE_WITH_SINGLE, 3, 1, suited, 1, 1),
        Shape(Kind.TRIPLE_WITH_PAIR, 3, 1, suited, 1, 2),
        *chains(Kind.STRAIGHT, 1, 5),
        *chains(Kind.PAIR_CHAIN, 2, 3),
        *chains(Kind.PLANE, 3, 2),
        *chains(Kind.PLANE_WITH_SINGLES, 3, 2, 1, 1),
        *chains(Kind.PLANE_WITH_PAIRS, 3, 2, 1, 2),
        Shape(Kind.FOUR_WITH_SINGLES, 4, 1, suited, 2, 1),
        Shape(Kind.FOUR_WITH_PAIRS, 4, 1, suited, 2, 2),
    ]
    if rules.rocket_with_two:
        found.append(Shape(Kind.ROCKET_WITH_SINGLES, 1, 2, jokers, 2, 1))
        found.append(Shape(Kind.ROCKET_WITH_PAIRS, 1, 2, jokers, 2, 2))
    if rules.shuttles:
        found += chains(Kind.SHUTTLE, 4, 2)
        found += chains(Kind.SHUTTLE_WITH_SINGLES, 4, 2, 2, 1)
        found += chains(Kind.SHUTTLE_WITH_PAIRS, 4, 2, 2, 2)
    found += [Shape(Kind.BOMB, 4, 1, suited), Shape(Kind.ROCKET, 1, 2, jokers)]
    return [shape for shape in found if shape.size <= LANDLORD_SIZE and _may_carry(shape, rules)]


def _may_carry(shape: Shape, rules: Rules) -> bool:
    carried = rules.triple_kickers if shape.width == 3 else rules.four_kickers
    return not shape.kickers or carried in ("both", "singles" if shape.kicker_width == 1 else "pairs")


def moves_of(shape: Shape, rank: int, rules: Rules) -> Iterator[int]:
    """The packed cards of each move whose body starts at `rank`, lowest kickers first."""
    body_ranks = range(rank, rank + shape.length)
    body = _run(rank, shape.length) * shape.width
    kicker_ranks = range(NUM_RANKS if shape.kicker_width == 1 else TWO + 1)
    units = [shape.kicker_width << 4 * each for each in kicker_ranks if each not in body_ranks]
    repeats = rules.repeated_kickers if shape.kicker_width == 1 else rules.fours_as_kickers
    choose = combinations_with_replacement if repeats else combinations

    most = DECK if rules.fours_as_kickers else DECK - _run(0, TWO + 1)
    if shape.width == 3 and shape.kicker_width == 1:  # a third single beside a plane would lengthen it
        for beside in {rank - 1, body_ranks.stop}.intersection(range(ACE + 1)):
            most = most & ~(15 << 4 * beside) | 2 << 4 * beside
    may_clash = rules.fours_as_kickers and shape.width == 4 and shape.kickers
    for kickers in map(sum, choose(units, shape.kickers)):
        if ((most | GUARDS) - kickers) & GUARDS != GUARDS:
            continue
        if kickers & JOKERS == JOKERS and not rules.both_jokers_as_kickers:
            continue
        if not (may_clash and _reads_otherwise(body + kickers, shape, rank, rules)):
            yield body + kickers


def _run(rank: int, length: int) -> int:
    """One card of each of `length` ranks in a row, from `rank` up."""
    return ONES >> 4 * (NUM_RANKS - length) << 4 * rank


def _reads_otherwise(cards: int, shape: Shape, rank: int, rules: Rules) -> bool:
    """Whether fours with kickers also form a bare shuttle or a higher body, which then takes precedence."""
    if shape.length == 1 and cards & JOKERS == JOKERS:  # the rocket with two pairs
        return rules.rocket_with_two and rules.four_kickers == "both"
    fours = cards >> 2 & ONES
    length = fours.bit_count()
    if length == shape.length:
        return False
    if rules.shuttles and any(cards == 4 * _run(start, length) for start in range(ACE + 2 - length)):
        return True
    bodies = (_run(start, shape.length) for start in shape.ranks if start > rank)
    return any(fours & body == body for body in bodies)
