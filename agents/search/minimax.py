"""Who wins with open hands: a depth-first search of the whole game tree, with a transposition table.

The search keeps its own stack, so it can stop after any number of positions and carry on later. Under wild
cards a node goes through its moves twice: first with natural cards wherever possible, and then with each
other choice of cards for the wilds to replace (a "spending").
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from ddz_env import kernel
from ddz_env.jit import jit, jit_apart
from ddz_env.kernel import HARD_BOMB, MAX_HISTORY, MAX_LEGAL, PASS, SEATS, SOFT_BOMB, WILD_BOMB
from ddz_env.rules.cards import (
    JOKERS,
    NUM_RANKS,
    above,
    at_least,
    copies,
    count_bombs,
    count_cards,
    highest,
    lowest,
    run_starts,
)

from ..features.assumptions import ANY_KICKERS
from ..features.plan import CHAIN_RANKS, Splits, plan
from ..policy.sure_wins import might_beat, might_beat_with_wilds
from .spendings import next_spared

UNKNOWN, FARMERS_WIN, LANDLORD_WINS = -1, 0, 1
MAX_DEPTH = MAX_HISTORY + 2
MAX_MOVES = 32 * MAX_LEGAL  # listed along one path; a hand's choices shrink fast as it plays
BUCKET = 4  # entries of the table that a key may use
# All the options together give 46 move shapes, and soft and wild bombs two more. A key fits no more.
MOST_SHAPES = 48
_TRICKS = MOST_SHAPES * 16
# The terms of the move-ordering cost, in units of a card's rank, tuned on random endgames. The move with the
# lowest cost is tried first.
_PER_MOVE_LEFT, _PER_TOP_MOVE_LEFT, _PER_CARD_PLAYED, _PER_BOMB_SPENT = 32, -16, -16, 24
_PASSES, _MAY_BE_BEATEN, _OVERTAKES_PARTNER = 32, 12, 36
_PER_WILD_SPENT = 16
_ACTION_BITS = 18
# The ways in which three hands can share the cards of one rank, and how many ranks fit in a key.
_SHARES, _MOST_RANKS = [share for share in product(range(5), repeat=SEATS) if sum(share) <= 4], 9
_NUM_SHARES, _SHARE_NUMBERS = len(_SHARES), np.zeros((5, 5, 5), np.int64)
_SHARE_NUMBERS[*zip(*_SHARES, strict=True)] = range(_NUM_SHARES)

NODE = np.dtype(
    [
        ("hands", np.int64, SEATS),
        ("code", np.int64),  # the three hands as one number; see `place_values`
        ("key", np.int64),
        ("turn", np.int64),
        ("trick", np.int64),
        ("trick_class", np.int64),  # the bomb class of the move to beat, under wild cards
        ("owner", np.int64),
        ("next_move", np.int64),  # its untried moves are `moves[next_move:end]`
        ("end", np.int64),
        ("sparing", np.int64),  # whether the listed moves are all tried, so that other spendings are next
        ("spared", np.int64),  # while `sparing`, the latest result of `next_spared` for the next move
    ]
)
SEARCH = np.dtype(
    [
        ("place_values", np.int64, (SEATS, NUM_RANKS)),
        ("players", np.int64),
        ("landlord", np.int64),
        ("handicap", np.int64),  # the same in every position of a search, so no key holds it
        ("wild", np.int64),  # one card of that rank, or 0
        ("depth", np.int64),  # -1 before the root is expanded
        ("positions", np.int64),
        ("entries", np.int64),
        ("path", NODE, MAX_DEPTH),
        ("moves", np.int32, MAX_MOVES),
    ]
)


def place_values(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The place values of a mixed radix that encodes any subset of these `[3, 15]` card counts as one number.

    With one deck the number is below 4 * 12 ** 13, so a table entry holds a whole position and keys never
    collide.
    """
    radices = counts.ravel() + 1
    return (radices.cumprod() // radices).reshape(counts.shape)


@jit
def _has_chain(hand: int) -> bool:
    ranks = hand & 15 * CHAIN_RANKS
    return (
        run_starts(at_least(ranks, 1), 5)
        | run_starts(at_least(ranks, 2), 3)
        | run_starts(at_least(ranks, 3), 2)
    ) != 0


@jit
def set_key(table: np.void, node: np.void, wild: int) -> None:
    """Positions that must have the same winner get the same key where that is easy to see.

    The kickers of the move to beat never matter. Once no hand holds a chain or a wild, only the order of the
    ranks matters, and not the ranks themselves.
    """
    first, second, third = node["hands"][0], node["hands"][1], node["hands"][2]
    trick, ranks = node["trick"], at_least(first + second + third, 1)
    cards, trick_rank = 2 * node["code"], table["rank"][trick]
    if count_cards(ranks) <= _MOST_RANKS and not (
        _has_chain(first) or _has_chain(second) or _has_chain(third) or ranks & wild
    ):
        trick_rank = count_cards(ranks & ~above(trick_rank))
        cards = 0
        while ranks:
            rank = lowest(ranks)
            cards = (
                cards * _NUM_SHARES
                + _SHARE_NUMBERS[copies(first, rank), copies(second, rank), copies(third, rank)]
            )
            ranks &= ranks - 1
        has_rocket = first & JOKERS == JOKERS or second & JOKERS == JOKERS or third & JOKERS == JOKERS
        cards = 4 * cards + 2 * has_rocket + 1
    situation = 2 * node["turn"] * _TRICKS
    if trick != PASS:
        one_passed = (node["owner"] + 1) % SEATS != node["turn"]
        shape = np.int64(table["shape"][trick])
        if node["trick_class"] == SOFT_BOMB or node["trick_class"] == WILD_BOMB:
            shape = table["num_shapes"] + (node["trick_class"] == WILD_BOMB)
        situation += one_passed * _TRICKS + shape * 16 + trick_rank + 1
    node["key"] = cards * 2 * SEATS * _TRICKS + situation + 1


@jit
def _spending(table: np.void, hand: int, wild: int, action: int, spared: int) -> tuple[int, int]:
    """The cards that leave the hand, and their class as a bomb."""
    if not wild:
        return table["cards"][action], 0
    stars = kernel.fewest_stars(table["cards"][action], hand, wild) + spared
    return kernel.cards_with(table["cards"][action], stars, wild), kernel.bomb_class(
        table, action, stars, wild
    )


@jit
def _list_moves(table: np.void, node: np.void, wild: int, moves: NDArray[np.int32], start: int) -> int:
    hand, trick_class = node["hands"][node["turn"]], node["trick_class"]
    if hand & 15 * wild or (trick_class and trick_class != HARD_BOMB):
        return kernel.list_readings(table, hand, wild, node["trick"], trick_class, moves, start)
    return kernel.list_card_moves(table, hand, node["trick"], moves, start)


@jit
def make_move(
    table: np.void, search: np.void, node: np.void, action: int, spared: int, child: np.void
) -> None:
    turn = node["turn"]
    cards, own_class = _spending(table, node["hands"][turn], search["wild"], action, spared)
    for seat in range(SEATS):
        child["hands"][seat] = node["hands"][seat]
    child["hands"][turn] -= cards
    child["turn"] = turn + 1 if turn + 1 < search["players"] else 0
    child["code"], child["trick"], child["owner"] = node["code"], node["trick"], node["owner"]
    child["trick_class"] = node["trick_class"]
    if action != PASS:
        child["trick"], child["trick_class"], child["owner"] = action, own_class, turn
        ranks = at_least(cards, 1)
        while ranks:
            child["code"] -= copies(cards, lowest(ranks)) * search["place_values"][turn, lowest(ranks)]
            ranks &= ranks - 1
    elif child["turn"] == node["owner"]:
        child["trick"], child["trick_class"] = PASS, 0
    set_key(table, child, search["wild"])


@jit
def _bucket_of(entries: NDArray[np.int64], key: int) -> int:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed >> np.uint64(32))) * (len(entries) // BUCKET) // (1 << 32) * BUCKET


@jit
def _look_up(entries: NDArray[np.int64], key: int) -> int:
    first = _bucket_of(entries, key)
    for at in range(first, first + BUCKET):
        if entries[at] >> 1 == key:
            return entries[at] & 1
    return UNKNOWN


@jit
def _store(entries: NDArray[np.int64], key: int, winner: int) -> None:
    """A full bucket forgets its oldest entry."""
    first = _bucket_of(entries, key)
    for at in range(first + BUCKET - 1, first, -1):
        entries[at] = entries[at - 1]
    entries[first] = key << 1 | winner


@jit_apart
def enlarged(entries: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    larger = np.zeros(size, np.int64)
    for entry in entries[::-1]:
        if entry:
            _store(larger, entry >> 1, entry & 1)
    return larger


@jit
def _count_top_moves(cards: int, first_rival: int, second_rival: int) -> int:
    """The singles and pairs that neither rival can outrank."""
    count = 0
    for width in (1, 2):
        own = at_least(cards, width) ^ at_least(cards, width + 1)
        rivals = at_least(first_rival, width) | at_least(second_rival, width)
        count += count_cards(own >> 4 * highest(rivals | 1))
    return count


@jit
def _can_beat(table: np.void, action: int, own_class: int, hand: int, wild: int) -> bool:
    if wild:
        return might_beat_with_wilds(table, action, own_class, hand, count_cards(hand), wild)
    return might_beat(table, action, hand, count_cards(hand))


@jit
def _cost(table: np.void, search: np.void, node: np.void, action: int, splits: Splits) -> int:
    """The move-ordering cost. Good moves get a low one, since one winning move settles a position."""
    turn, landlord, hands, wild = node["turn"], search["landlord"], node["hands"], search["wild"]
    cards, own_class = _spending(table, hands[turn], wild, action, 0)
    rival, other_rival = hands[landlord], 0
    if turn == landlord:
        rival, other_rival = hands[(turn + 1) % SEATS], hands[(turn + 2) % SEATS]
    fewest, rest = plan(hands[turn] - cards, wild, ANY_KICKERS, splits)
    cost = _PER_MOVE_LEFT * fewest + _PER_TOP_MOVE_LEFT * _count_top_moves(rest, rival, other_rival)
    if action == PASS:
        return cost + _PASSES
    cost += table["rank"][action] + _PER_CARD_PLAYED * count_cards(cards)
    cost += _PER_BOMB_SPENT * (count_bombs(hands[turn]) - count_bombs(hands[turn] - cards))
    if wild:
        cost += _PER_WILD_SPENT * kernel.count_wilds(cards, wild)
    if node["trick"] != PASS and landlord != turn and landlord != node["owner"]:
        cost += _OVERTAKES_PARTNER
    if _can_beat(table, action, own_class, rival, wild) or _can_beat(
        table, action, own_class, other_rival, wild
    ):
        cost += _MAY_BE_BEATEN
    return cost


@jit
def _sort_moves(
    table: np.void, search: np.void, node: np.void, moves: NDArray[np.int32], splits: Splits
) -> None:
    for count in range(len(moves)):
        keyed, at = _cost(table, search, node, moves[count], splits) << _ACTION_BITS | moves[count], count
        while at and moves[at - 1] > keyed:
            moves[at] = moves[at - 1]
            at -= 1
        moves[at] = keyed
    for at in range(len(moves)):
        moves[at] &= (1 << _ACTION_BITS) - 1


@jit_apart
def natural_order(table: np.void, search: np.void, splits: Splits) -> NDArray[np.int32]:
    """The root's legal moves, in the order in which the search would try them."""
    root, moves = search["path"][0], np.empty(MAX_LEGAL, np.int32)
    moves = moves[: _list_moves(table, root, search["wild"], moves, 0)]
    _sort_moves(table, search, root, moves, splits)
    return moves


@jit
def _expand(table: np.void, search: np.void, entries: NDArray[np.int64], splits: Splits) -> int:
    """List the deepest node's moves that are still open, or return its winner if one move shows that."""
    depth, moves = search["depth"], search["moves"]
    node, child = search["path"][depth], search["path"][depth + 1]
    hand, mover = node["hands"][node["turn"]], int(node["turn"] == search["landlord"])
    start = kept = search["path"][depth - 1]["end"] if depth else 0
    handicap = 0 if mover else search["handicap"]
    for at in range(start, _list_moves(table, node, search["wild"], moves, start)):
        if kernel.is_out(hand - _spending(table, hand, search["wild"], moves[at], 0)[0], handicap):
            return mover
        make_move(table, search, node, moves[at], 0, child)
        winner = _look_up(entries, child["key"])
        if winner == mover:
            return mover
        if winner == UNKNOWN:
            moves[kept] = moves[at]
            kept += 1
    node["next_move"], node["end"], node["sparing"], node["spared"] = start, kept, False, 0
    if kept - start > 1:
        _sort_moves(table, search, node, moves[start:kept], splits)
    return UNKNOWN


@jit_apart
def _find_other_spending(table: np.void, search: np.void) -> None:
    """Once the deepest node's listed moves have all lost, advance it to its next spending, if any."""
    depth, moves, wild = search["depth"], search["moves"], search["wild"]
    node = search["path"][depth]
    if not node["sparing"]:  # `_expand` has dropped some moves, whose other spendings may yet win
        start = search["path"][depth - 1]["end"] if depth else 0
        node["next_move"], node["end"] = start, _list_moves(table, node, wild, moves, start)
        node["sparing"] = True
    hand, trick, trick_class = node["hands"][node["turn"]], node["trick"], node["trick_class"]
    while node["next_move"] < node["end"]:
        action = moves[node["next_move"]]
        node["spared"] = next_spared(table, hand, wild, trick, trick_class, action, node["spared"])
        if node["spared"]:
            return
        node["next_move"] += 1


@jit_apart
def search_on(
    table: np.void, search: np.void, entries: NDArray[np.int64], splits: Splits, positions: int
) -> int:
    """Continue the search. Return the winner at `path[0]`, or UNKNOWN after `positions` more positions."""
    path, winner, limit = search["path"], UNKNOWN, search["positions"] + positions
    if search["depth"] < 0:
        winner = _look_up(entries, path[0]["key"])
        if winner != UNKNOWN:
            return winner
        search["depth"] = 0
        winner = _expand(table, search, entries, splits)
    while True:
        node = path[search["depth"]]
        mover = int(node["turn"] == search["landlord"])
        # `winner` is the result of the move last tried here, or of this node if `_expand` settled it.
        if winner != mover and search["positions"] >= limit:
            return UNKNOWN
        holds_a_wild = node["hands"][node["turn"]] & 15 * search["wild"]
        if holds_a_wild and winner != mover and (node["sparing"] or node["next_move"] == node["end"]):
            _find_other_spending(table, search)
        if winner == mover or node["next_move"] == node["end"]:
            winner = mover if winner == mover else 1 - mover
            _store(entries, node["key"], winner)
            search["entries"] += 1
            search["depth"] -= 1
            if search["depth"] < 0:
                return winner
        else:
            child = path[search["depth"] + 1]
            make_move(table, search, node, search["moves"][node["next_move"]], node["spared"], child)
            node["next_move"] += not node["sparing"]
            winner = _look_up(entries, child["key"])  # an earlier move may have reached it
            if winner == UNKNOWN:
                search["depth"] += 1
                search["positions"] += 1
                winner = _expand(table, search, entries, splits)
