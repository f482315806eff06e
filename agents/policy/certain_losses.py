"""Moves that lose in every deal that fits the view, and what a policy plays in their place.

Such a move lets an opponent who needs one or two more cards go out, before the mover's side can stop it. The
policy masks such moves, and chooses among the rest as usual. If only bombs avoid the loss, it bombs only if
its expected score is then better than losing at the current stake, since a bomb that fails costs more.
"""

import numpy as np
from numpy.typing import NDArray

from ddz_env import kernel
from ddz_env.jit import jit, jit_apart
from ddz_env.kernel import MAX_LEGAL, NOBODY, PASS, SEATS
from ddz_env.rules.cards import NUM_RANKS, copies, count_cards, lowest

from ..features.assumptions import is_opponent
from ..features.handicap import cards_to_go
from ..features.positions import Positions
from .network import Forward
from .sparse import Floats
from .sure_wins import doublings_of

# Only an opponent who needs at most this many cards is a threat, since longer moves depend on house rules.
FEW_CARDS = 2


def without_certain_losses(
    positions: Positions, logits: Floats, win_logits: Floats, network: Forward
) -> tuple[Floats, Floats]:
    """The network's outputs, with minus infinity for a ruled-out move's logit and a lost game's win logit."""
    hosted = np.zeros(len(positions), bool) if positions.hosted is None else positions.hosted.positions
    logits, win_logits, bombs = _rule_out(logits, win_logits, positions.actions, hosted, *positions.arrays())
    if len(bombs):
        indices, offsets = positions.owners()[bombs], positions.offsets
        publics, hands = positions.publics.take(indices), positions.hands[indices]
        factors = _play_bombs(positions.table.records, publics, hands, positions.legal[bombs])
        afterwards = network(Positions.of_records(positions.table, publics, hands))[1]
        for index, bomb, factor, win_logit in zip(indices, bombs, factors, afterwards, strict=True):
            if factor * np.tanh(win_logit / 2) > -1:  # the tanh is P(win) - P(loss)
                logits[offsets[index] : offsets[index + 1]] = -np.inf
                logits[bomb], win_logits[index] = 0, win_logit
    return logits, win_logits


@jit
def _play_bombs(tables: np.ndarray, publics: np.ndarray, hands: np.ndarray, bombs: np.ndarray) -> np.ndarray:
    """Play each bomb and let the others pass, in place. Return the factor by which each raises the stake."""
    table, factors = tables[0], np.empty(len(bombs), np.int64)
    for index in range(len(bombs)):
        public, bomb = publics[index], bombs[index]
        stars = kernel.natural_stars(table, public, hands[index], bomb)
        factors[index] = 1 << doublings_of(table, bomb, stars, kernel.wild_card(public))
        hands[index] -= kernel.spent_cards(table, public, hands[index], bomb)
        kernel.record_cards(table, public, bomb, stars)
        while public["trick"] != PASS:
            kernel.record_cards(table, public, PASS, 0)
    return factors


@jit
def _lowest_cards(pool: int, count: int) -> int:
    cards = 0
    for _ in range(min(count, count_cards(pool))):
        cards += 1 << 4 * lowest(pool - cards)
    return cards


@jit
def _next_draw(draw: int, pool: int) -> int:
    """The next set of as many cards from the pool, or NOBODY. `_lowest_cards` is the first."""
    lower = 0
    for rank in range(NUM_RANKS):
        if lower and copies(draw, rank) < copies(pool, rank):
            return ((draw >> 4 * rank) + 1 << 4 * rank) + _lowest_cards(pool, lower - 1)
        lower += copies(draw, rank)
    return NOBODY


@jit_apart
def _longest_move(
    table: np.void, hand: int, wild: int, trick: int, trick_class: int, moves: np.ndarray
) -> int:
    """The most cards that this hand can play on the trick."""
    if wild:
        count = kernel.list_readings(table, hand, wild, trick, trick_class, moves, 0)
    else:
        count = kernel.list_card_moves(table, hand, trick, moves, 0)
    longest = 0
    for at in range(count):
        longest = max(longest, count_cards(table["cards"][moves[at]]))
    return longest


@jit
def _loses_in_deal(
    table: np.void,
    public: np.void,
    hand: int,
    others: tuple[int, int],
    action: int,
    is_hosted: bool,
    moves: np.ndarray,
) -> bool:
    """Whether the action loses if the next two seats hold the cards in `others`.

    A host's house moves are unknown. So if `is_hosted`, assume that a partner can always answer, and that
    after a pass an opponent cannot beat the move on the table.
    """
    turn, wild = public["turn"], kernel.wild_card(public)
    trick, trick_class, owner = public["trick"], public["trick_class"], public["trick_owner"]
    if action != PASS:
        stars = kernel.natural_stars(table, public, hand, action)
        trick, trick_class, owner = action, kernel.bomb_class(table, action, stars, wild), turn
    for place in (1, 2):
        seat, cards = (turn + place) % SEATS, others[place - 1]
        to_go, may_answer = cards_to_go(public, seat), action != PASS or not is_hosted
        if not public["cards_left"][seat]:
            continue
        if not is_opponent(public, place, SEATS):
            if seat == owner or is_hosted or _longest_move(table, cards, wild, trick, trick_class, moves):
                return False
        elif seat == owner:
            return to_go <= FEW_CARDS and _longest_move(table, cards, wild, PASS, 0, moves) >= to_go
        elif (
            to_go <= FEW_CARDS
            and may_answer
            and _longest_move(table, cards, wild, trick, trick_class, moves) >= to_go
        ):
            return True
    return False


@jit_apart
def _loses(
    table: np.void, public: np.void, hand: int, action: int, is_hosted: bool, moves: np.ndarray
) -> bool:
    """Whether the action loses in every deal that fits the view.

    With a handicap, only as many cards as the next seat needs to go out are dealt to it, not its whole hand.
    """
    turn, landlord = public["turn"], public["landlord"]
    is_next = public["cards_left"][(turn + 1) % SEATS] > 0
    seat, unseen = (turn + 2 - is_next) % SEATS, kernel.unseen_cards(public, hand)
    bottom = 0 if turn == landlord else kernel.unplayed_bottom(public)
    known, pool = bottom * (seat == landlord), unseen - bottom
    draw = _lowest_cards(pool, cards_to_go(public, seat) - count_cards(known))
    while draw != NOBODY:
        cards = known + draw
        others = (cards, unseen - cards) if is_next else (0, cards)
        if not _loses_in_deal(table, public, hand, others, action, is_hosted, moves):
            return False
        draw = _next_draw(draw, pool)
    return True


@jit
def _is_threatened(public: np.void) -> bool:
    turn, found = public["turn"], False
    for place in (1, 2):
        seat = (turn + place) % SEATS
        found |= is_opponent(public, place, SEATS) and 0 < cards_to_go(public, seat) <= FEW_CARDS
    return found and public["phase"] == kernel.PLAYING


@jit
def _rule_out(
    logits: Floats,
    win_logits: Floats,
    actions: np.ndarray,
    hosted: np.ndarray,
    tables: np.ndarray,
    publics: np.ndarray,
    hands: np.ndarray,
    legal: np.ndarray,
    offsets: np.ndarray,
    cards: np.ndarray,
) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """Return the new logits and win logits, and the bombs that the caller should evaluate.

    If a move other than a bomb avoids the loss, the moves that lose for certain are masked. Otherwise the
    position is marked as lost, and its bombs are masked, unless it has no other move. If some bombs avoid the
    loss, the index of the one with the highest logit is listed.
    """
    table, moves, loses = tables[0], np.empty(MAX_LEGAL, np.int32), np.empty(len(legal), np.bool_)
    logits, win_logits, bombs, count = logits.copy(), win_logits.copy(), np.empty(len(hands), np.int64), 0
    for index in range(len(hands)):
        public, hand, own = publics[index], hands[index], range(offsets[index], offsets[index + 1])
        if not _is_threatened(public):
            continue
        has_way_out, has_ordinary, bomb = False, False, NOBODY
        for at in own:
            is_unclear = actions[at] != legal[at]  # a house move
            is_unclear |= count_cards(cards[at]) >= cards_to_go(public, public["turn"])
            loses[at] = not is_unclear and _loses(table, public, hand, legal[at], hosted[index], moves)
            has_ordinary |= legal[at] < table["first_bomb"]
            has_way_out |= is_unclear or (not loses[at] and legal[at] < table["first_bomb"])
            if not loses[at] and (bomb == NOBODY or logits[at] > logits[bomb]):
                bomb = at
        for at in own:
            if loses[at] if has_way_out else has_ordinary and legal[at] >= table["first_bomb"]:
                logits[at] = -np.inf
        if not has_way_out:
            win_logits[index], bombs[count] = -np.inf, bomb
            count += bomb != NOBODY
    return logits, win_logits, bombs[:count]
