"""Sure wins: sequences of moves that no deal of the unseen cards can beat.

Nobody can answer any move of the sequence but the last, which goes out. A partner counts as a seat that might
answer, since it need not follow the plan. Under wild cards, a move uses a wild only for a card that the hand
lacks, as when it is played by action id.
"""

import numpy as np
from numpy.typing import NDArray

from ddz_env import kernel
from ddz_env.jit import jit, jit_apart
from ddz_env.kernel import HARD_BOMB, MAX_LEGAL, NOBODY, PASS, ROCKET, SEATS, SOFT_BOMB, WILDS
from ddz_env.rules.cards import (
    JOKERS,
    LANDLORD_SIZE,
    above,
    at_least,
    copies,
    count_bombs,
    count_cards,
    holds,
    lowest,
    run_starts,
    without,
)

from ..features.positions import Positions

MAX_STEPS = 200_000  # a search that takes more keeps the best sequence so far
# One move of the sequence that is being tried. `last` holds the cards that are kept for the final move.
# `spared` is how many more cards a farmer's handicap lets it leave unplayed.
LINK = np.dtype([(field, np.int64) for field in ("rest", "untried", "doublings", "last", "spared")])
LONGEST_LINE = LANDLORD_SIZE + 1


@jit
def might_beat(table: np.void, action: int, pool: int, size: int) -> bool:
    """Whether some `size` cards of `pool` could beat the action, assuming that kickers are available."""
    rank, is_bomb = table["rank"][action], action >= table["first_bomb"]
    if size >= 2 and pool & JOKERS == JOKERS:
        return True
    if size >= 4 and at_least(pool, 4) & (above(rank) if is_bomb else -1):
        return True
    shape = table["shapes"][table["shape"][action]]
    bodies = run_starts(at_least(pool, shape["width"]), shape["length"]) & shape["ranks"]
    return size >= shape["size"] and bodies & above(rank) != 0


@jit_apart
def might_beat_with_wilds(
    table: np.void, action: int, own_class: int, pool: int, size: int, wild: int
) -> bool:
    """As `might_beat`, under wild cards.

    `own_class` is the action's class as a bomb, such as soft or hard.
    """
    plain, wilds, higher = (
        kernel.naturals(pool, wild),
        kernel.count_wilds(pool, wild),
        above(table["rank"][action]),
    )
    if size >= 2 and pool & JOKERS == JOKERS:
        return True
    if size >= 4 and own_class < ROCKET:
        if wilds == WILDS:
            return True
        if own_class <= HARD_BOMB and at_least(plain, 4) & (higher if own_class == HARD_BOMB else -1):
            return True
        if own_class <= SOFT_BOMB and at_least(plain & ~JOKERS, 4 - wilds) & (higher if own_class else -1):
            return True
    shape = table["shapes"][table["shape"][action]]
    ranks = shape["ranks"] & higher if size >= shape["size"] and not own_class else 0
    while ranks:
        body = kernel.body_of(table, action) << 4 * (lowest(ranks) - table["rank"][action])
        lacking = without(body, plain)
        has_its_rank = lacking != body or not kernel.naturals(body, wild)
        if count_cards(lacking) <= wilds and not lacking & JOKERS and has_its_rank:
            return True
        ranks &= ranks - 1
    return False


@jit
def is_safe(table: np.void, public: np.void, unseen: int, action: int, stars: int) -> bool:
    turn, landlord, wild = public["turn"], public["landlord"], kernel.wild_card(public)
    not_the_farmers = 0 if turn == landlord else kernel.unplayed_bottom(public)
    for place in (1, 2):
        seat = (turn + place) % SEATS
        pool, size = unseen if seat == landlord else unseen - not_the_farmers, public["cards_left"][seat]
        if wild:
            own_class = kernel.bomb_class(table, action, stars, wild)
            if might_beat_with_wilds(table, action, own_class, pool, size, wild):
                return False
        elif might_beat(table, action, pool, size):
            return False
    return True


@jit
def doublings_of(table: np.void, action: int, stars: int, wild: int) -> int:
    """How often a move doubles the stake."""
    if action < table["first_bomb"]:
        return 0
    return 2 if wild and not stars else 1


@jit
def doubling_bound(hand: int, wild: int) -> int:
    """An upper bound on how often this hand can double the stake. Each soft bomb needs a wild."""
    if not wild:
        return count_bombs(hand)
    return 2 * count_bombs(kernel.naturals(hand, wild)) + kernel.count_wilds(hand, wild)


@jit
def most_doublings(
    table: np.void, public: np.void, unseen: int, hand: int, moves: np.ndarray, line: np.ndarray, steps: int
) -> tuple[int, int]:
    """The most doublings in a sure win for a hand that leads, or -1 if it has none; and the steps left.

    Moves that nobody can beat may come in any order. So each level of the search takes a move that holds the
    lowest natural card left, or else leaves that card unplayed under the handicap.
    """
    wild = kernel.wild_card(public)
    best, depth, limit = -1, 0, doubling_bound(hand, wild)
    line[0]["rest"], line[0]["untried"], line[0]["doublings"], line[0]["last"] = hand, len(moves), 0, 0
    line[0]["spared"] = kernel.cards_spared(public, public["turn"])
    while depth >= 0 and best < limit and steps > 0:
        link, steps = line[depth], steps - 1
        rest = link["rest"]
        is_out = kernel.is_out(rest, link["spared"])
        if is_out:
            best = max(best, link["doublings"])
        if is_out or link["doublings"] + doubling_bound(rest, wild) <= best:
            depth -= 1
            continue
        if link["untried"] == 0:
            if link["spared"]:
                link["rest"], link["untried"] = rest - (1 << 4 * lowest(rest)), len(moves)
                link["spared"] -= 1
            else:
                depth -= 1
            continue
        link["untried"] -= 1
        action = moves[link["untried"]]
        cards, stars = table["cards"][action], 0
        if wild:  # The cards kept for the final move are still in hand, and are spent before a wild.
            stars = kernel.fewest_stars(cards, rest + link["last"], wild)
            if not kernel.may_stand_for(table, action, stars, wild):
                continue
            cards = kernel.cards_with(cards, stars, wild)
        if not copies(cards, lowest(kernel.naturals(rest, wild) or rest)) or not holds(rest, cards):
            continue
        is_last = not is_safe(table, public, unseen, action, stars)
        if not (is_last and link["last"]):
            depth += 1
            line[depth]["rest"], line[depth]["untried"] = rest - cards, len(moves)
            line[depth]["doublings"] = link["doublings"] + doublings_of(table, action, stars, wild)
            line[depth]["last"] = cards if is_last else link["last"]
            line[depth]["spared"] = link["spared"]
    return best, steps


@jit
def _going_out(
    publics: np.ndarray, hands: np.ndarray, actions: np.ndarray, offsets: np.ndarray, cards: np.ndarray
) -> NDArray[np.int32]:
    chosen = np.full(len(hands), NOBODY, np.int32)
    for index in range(len(hands)):
        spared = kernel.cards_spared(publics[index], publics[index]["turn"])
        for at in range(offsets[index], offsets[index + 1]):  # bombs come last, and score more
            if kernel.is_out(hands[index] - cards[at], spared):
                chosen[index] = actions[at]
    return chosen


def moves_that_go_out(positions: Positions) -> NDArray[np.int32]:
    """For each position, the action id of a move that wins at once, or NOBODY."""
    return _going_out(
        positions.publics, positions.hands, positions.actions, positions.offsets, positions.cards
    )


@jit
def sure_moves(
    tables: np.ndarray,
    publics: np.ndarray,
    hands: np.ndarray,
    legal: np.ndarray,
    offsets: np.ndarray,
    cards: np.ndarray,
) -> NDArray[np.int32]:
    """For each position, the first move of the sure win with the highest stake, or NOBODY."""
    chosen, line = _going_out(publics, hands, legal, offsets, cards), np.empty(LONGEST_LINE, LINK)
    table, leads = tables[0], np.empty(MAX_LEGAL, np.int32)
    for index in range(len(hands)):
        public, hand = publics[index], hands[index]
        if public["phase"] != kernel.PLAYING:
            continue
        unseen, wild, best, steps = kernel.unseen_cards(public, hand), kernel.wild_card(public), -1, MAX_STEPS
        if chosen[index] != NOBODY:
            stars = kernel.natural_stars(table, public, hand, chosen[index])
            best = doublings_of(table, chosen[index], stars, wild)
        for at in range(offsets[index + 1] - 1, offsets[index] - 1, -1):  # bombs and long moves first
            action, rest = legal[at], hand - cards[at]
            stars = kernel.natural_stars(table, public, hand, action)
            first = doublings_of(table, action, stars, wild)
            if (
                action == PASS
                or first + doubling_bound(rest, wild) <= best
                or not is_safe(table, public, unseen, action, stars)
            ):
                continue
            if wild:
                count = kernel.list_readings(table, rest, wild, PASS, 0, leads, 0)
            else:
                count = kernel.list_card_moves(table, rest, PASS, leads, 0)
            later, steps = most_doublings(table, public, unseen, rest, leads[:count], line, steps)
            if later >= 0 and first + later > best:
                best, chosen[index] = first + later, action
    return chosen
