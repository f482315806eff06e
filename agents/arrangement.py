"""`ddz_agents.arrange`: a hand grouped into the moves of the robot's shortest plan.

`features/plan.py` chooses the straights and pair chains, and the ranks that the other wilds stand for. It
only counts the moves that the remaining cards make, so this module spells those moves out.
"""

from ddz_env import InputError, Move, Rules, move_table
from ddz_env.game.plays import cards_of_play, move_of_play, natural_play, typed_wild
from ddz_env.rules.cards import (
    ACE,
    JOKERS,
    LANDLORD_SIZE,
    RANKS,
    count_cards,
    format_cards,
    parse_cards,
    rank_counts,
)
from ddz_env.rules.moves import BOMBS
from ddz_env.rules.options import RulesSpec

from .features import plan
from .features.assumptions import PAIR_KICKERS, SINGLE_KICKERS, assumptions_under


def arrange(hand: str, rules: RulesSpec = "classic", *, wild: str | None = None) -> list[Move]:
    """Group a hand into few moves: chains, triples with their kickers, pairs and singles (理牌).

    The robot's features group a hand in the same way, to count the moves that it needs to go out. The list
    has the bombs first, and then the longest moves.

    Args:
        hand: up to 20 cards, such as `"34456778TTTBR"`.
        wild: the wild rank, once it is drawn.
    """
    table = move_table(rules)
    cards, wild_card = table.from_deck(parse_cards(hand)), 0 if wild is None else typed_wild(table, wild)
    if count_cards(cards) > LANDLORD_SIZE:
        raise InputError(f"a hand holds {LANDLORD_SIZE} cards at most, not {count_cards(cards)}")
    chains, rest = _shortest_plan(cards, wild_card, table.rules)
    moves = []
    for group in chains + _groups(rest, table.rules):
        play = natural_play(table, table.id(format_cards(group)), cards, wild_card)
        cards -= cards_of_play(table, play, wild_card)
        moves.append(move_of_play(table, play, wild_card))

    def importance(move: Move) -> tuple[int, ...]:
        rank = RANKS.index(move.rank)
        return (1, rank) if move.kind in BOMBS else (0, len(move.cards), rank)

    return sorted(moves, key=importance, reverse=True)


def _shortest_plan(cards: int, wild: int, rules: Rules) -> tuple[list[int], int]:
    """The plan's straights and pair chains, and the other cards. A wild counts as the rank it stands for."""
    splits = plan.new_splits()
    count = plan.keep_sparing(splits, plan.list_splits(cards, wild, splits), 0)
    _, rest = plan.shortest_plan(splits, count, 0, wild, assumptions_under(rules).kickers)
    leaving = [row for row in splits[:count] if plan.with_wilds_placed(row[plan.REST], wild, False) == rest]
    split, chains = min(leaving, key=lambda row: row[plan.CHAINS]), []
    while split[plan.CHAINS]:
        width, length, rank = (int(split[plan.BODY]) >> shift & 15 for shift in (8, 4, 0))  # See `plan.slot`.
        chains.append(sum(width << 4 * each for each in range(rank, rank + length)))
        split = splits[split[plan.PARENT]]
    return chains[::-1], rest


def _groups(cards: int, rules: Rules) -> list[int]:
    """Group the cards that lie outside the straights and pair chains into moves. Bombs stay whole."""
    rocket = [JOKERS] if cards & JOKERS == JOKERS else []
    counts = rank_counts(cards - sum(rocket))
    small, triples, bombs = (
        [count << 4 * rank for rank, count in enumerate(counts) if count in sizes]
        for sizes in ((1, 2), (3,), (4,))
    )
    return rocket + bombs + _with_kickers(triples, small, assumptions_under(rules).kickers)


def _with_kickers(triples: list[int], small: list[int], kickers: int) -> list[int]:
    """The fewest moves that triples, pairs and singles can make. A body carries the lowest kickers."""
    if not triples:
        return small
    choices = []
    for length in range(1, len(triples) + 1):
        top = triples[length - 1]
        if length > 1 and (top != triples[length - 2] << 4 or top > 3 << 4 * ACE):
            break
        loads: list[list[int]] = [[]]
        for width, kind in ((1, SINGLE_KICKERS), (2, PAIR_KICKERS)):
            fitting = [each for each in small if count_cards(each) == width]
            if kickers & kind and len(fitting) >= length:
                loads.append(fitting[:length])
        for load in loads:
            others = _with_kickers(triples[length:], [each for each in small if each not in load], kickers)
            choices.append([sum(triples[:length] + load), *others])
    # Among equally short groupings, prefer the one that keeps the highest cards as moves of their own.
    # Packed cards compare by their highest rank, so a sum finds it.
    return min(
        choices, key=lambda moves: (len(moves), -sum(each for each in moves if each in small + triples))
    )
