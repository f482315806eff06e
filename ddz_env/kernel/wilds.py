"""Wild cards. An action id names a *reading*: the ordinary move that the cards stand for.

`wild` is one card of the wild rank, packed. `stars` are the cards of a reading that wilds stand for; a wild
at its own rank is no star.
"""

import numpy as np
from numpy.typing import NDArray

from ..jit import jit, jit_apart
from ..rules.cards import JOKERS, ONES, above, at_least, count_cards, holds, lowest, run_starts, without
from .records import PASS, WILDS

# The classes of bombs, lowest first. Any other move has 0.
SOFT_BOMB, HARD_BOMB, WILD_BOMB, ROCKET = range(1, 5)


@jit
def wild_card(public: np.void) -> int:
    """One packed card of the wild rank. It is 0 until the rank is shown, and under rules without wilds."""
    return 1 << 4 * int(np.int64(public["wild"])) >> 4


@jit
def naturals(cards: int, wild: int) -> int:
    return cards & ~(15 * wild)


@jit
def count_wilds(cards: int, wild: int) -> int:
    return count_cards(cards & 15 * wild)


@jit
def fewest_stars(reading: int, hand: int, wild: int) -> int:
    """The cards of the reading that wilds must stand for, if the hand uses its natural cards first."""
    return naturals(without(reading, hand), wild)


@jit
def cards_with(reading: int, stars: int, wild: int) -> int:
    """The cards that leave the hand: the reading, with a wild in place of each star."""
    return reading - stars + count_cards(stars) * wild


@jit
def body_of(table: np.void, action: int) -> int:
    shape = table["shapes"][table["shape"][action]]
    return shape["width"] * (ONES - above(shape["length"] - 1)) << 4 * table["rank"][action]


@jit
def lacks_a_natural(table: np.void, action: int, stars: int, wild: int) -> bool:
    """Whether the body is all wilds that stand for another rank, which the rules forbid."""
    body = body_of(table, action)
    return not naturals(without(body, stars), wild) and naturals(body, wild) != 0


@jit
def is_only_a_bomb(table: np.void, action: int, stars: int, wild: int) -> bool:
    """Whether four cards that could be a bomb are played as another move, which the rules forbid."""
    reading = table["cards"][action]
    plain = at_least(naturals(reading - stars, wild), 1)
    is_four_of_a_rank = count_cards(reading) == 4 and not plain & (plain - 1) and not plain & JOKERS
    return is_four_of_a_rank and action < table["first_bomb"]


@jit
def may_stand_for(table: np.void, action: int, stars: int, wild: int) -> bool:
    """Whether the rules let wilds stand for these stars, which must be among the reading's cards."""
    return (
        not stars & JOKERS
        and count_cards(stars) + count_wilds(table["cards"][action], wild) <= WILDS
        and not lacks_a_natural(table, action, stars, wild)
        and not is_only_a_bomb(table, action, stars, wild)
    )


@jit
def bomb_class(table: np.void, action: int, stars: int, wild: int) -> int:
    if action < table["first_bomb"]:
        return 0
    reading = table["cards"][action]
    return (
        ROCKET
        if reading == JOKERS
        else WILD_BOMB
        if reading == 4 * wild
        else SOFT_BOMB
        if stars
        else HARD_BOMB
    )


@jit
def outclasses(table: np.void, action: int, own_class: int, trick: int, trick_class: int) -> bool:
    """Whether a move may be played on `trick`."""
    if trick == PASS:
        return True
    if own_class != trick_class:
        return own_class > trick_class
    return table["shape"][action] == table["shape"][trick] and table["rank"][action] > table["rank"][trick]


@jit_apart
def may_spend(table: np.void, public: np.void, hand: int, action: int, stars: int) -> bool:
    """Whether a move of cards is legal with these stars."""
    wild = wild_card(public)
    own_class = bomb_class(table, action, stars, wild)
    return (
        may_stand_for(table, action, stars, wild)
        and holds(hand, cards_with(table["cards"][action], stars, wild))
        and outclasses(table, action, own_class, public["trick"], public["trick_class"])
    )


@jit_apart
def list_readings(
    table: np.void, hand: int, wild: int, trick: int, trick_class: int, out: NDArray[np.int32], end: int
) -> int:
    """As `list_card_moves`. Of readings with the same cards, kind and rank, only the lowest id is listed."""
    plain, wilds, size = naturals(hand, wild), count_wilds(hand, wild), count_cards(hand)
    index, bomb_shape = 0, table["num_shapes"] - 2
    if trick != PASS:
        out[end] = PASS
        end += 1
        index = min(table["shape"][trick], bomb_shape)
    while index < table["num_shapes"]:
        shape = table["shapes"][index]
        ranks = shape["ranks"] if shape["size"] <= size else 0
        if ranks and shape["width"] > wilds:  # each rank of the body needs some natural cards
            ranks &= run_starts(at_least(plain, shape["width"] - wilds), shape["length"])
        if trick != PASS and index < bomb_shape:
            ranks &= above(table["rank"][trick])
        run = shape["width"] * (ONES - above(shape["length"] - 1))
        while ranks:
            rank = lowest(ranks)
            ranks &= ranks - 1
            first, last = shape["first"][rank], shape["first"][rank + 1]
            gaps = without(run << 4 * rank, plain)
            if first == last or count_cards(gaps) > wilds:
                continue
            own_class = bomb_class(table, first, naturals(gaps, wild), wild)
            if outclasses(table, first, own_class, trick, trick_class):
                end = _list_with_body(table, hand, wild, gaps, first, last, out, end)
        index = index + 1 if trick == PASS else max(index + 1, bomb_shape)
    return end


@jit
def _list_with_body(
    table: np.void, hand: int, wild: int, gaps: int, first: int, last: int, out: NDArray[np.int32], end: int
) -> int:
    """Append the legal ids among `first` to `last`, which share a body. Wilds must fill the body's `gaps`."""
    plain, wilds, start = naturals(hand, wild), count_wilds(hand, wild), end
    has_a_spare_wild = count_cards(gaps) < wilds
    for action in range(first, last):
        reading, lacking = table["cards"][np.uint64(action)], gaps
        if not holds(plain + gaps, reading):  # a wild must be a kicker
            if not has_a_spare_wild:
                continue
            lacking = without(reading, plain)
            if count_cards(lacking) > wilds or _any_spends(table, plain, reading - lacking, out, start, end):
                continue
        if may_stand_for(table, action, naturals(lacking, wild), wild):
            out[end] = action
            end += 1
    return end


@jit
def _any_spends(table: np.void, plain: int, spent: int, ids: NDArray[np.int32], start: int, end: int) -> bool:
    """Whether a reading in `ids[start:end]` takes these natural cards, and so the same number of wilds."""
    for at in range(end - 1, start - 1, -1):
        reading = table["cards"][np.uint64(ids[np.uint64(at)])]
        if reading - without(reading, plain) == spent:
            return True
    return False


@jit_apart
def note_spending(table: np.void, public: np.void, action: int, stars: int) -> None:
    """Record the wilds of a move. Call it just before `record_turn`, which records the reading as played."""
    if action == PASS:
        return
    wild = wild_card(public)
    public["played"][public["turn"]] += count_cards(stars) * wild - stars
    public["trick_class"] = bomb_class(table, action, stars, wild)
    public["hard_bombs"] += public["trick_class"] > SOFT_BOMB
    for slot in range(WILDS):
        if stars and not public["star_turns"][slot]:
            public["star_turns"][slot], public["star_ranks"][slot] = (
                public["history_length"] + 1,
                lowest(stars),
            )
            stars -= 1 << 4 * lowest(stars)


@jit
def stars_at(public: np.void, place: int) -> int:
    """The stars of the move at this index of the history."""
    stars = 0
    for slot in range(WILDS):
        if public["star_turns"][slot] == place + 1:
            stars += 1 << 4 * int(np.int64(public["star_ranks"][slot]))
    return stars
