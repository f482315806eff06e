"""Features of wild cards, for the policy and for the critic.

With this block, the basic features show only natural cards, and the hand plans use the wilds (`plan.py`).
"""

import numpy as np

from ddz_env import kernel
from ddz_env.game.layout import Field, Layout
from ddz_env.jit import jit, jit_batch
from ddz_env.kernel import PASS, SEATS, SOFT_BOMB, WILD_BOMB, WILDS
from ddz_env.rules.cards import JOKERS, above, at_least, highest, without

from .block import Block, Games, Row, Sizes, Start, Turns
from .critic import first_seat
from .encoding import SUITED, put_at_least, put_level
from .rank_sets import count_ranks

_CLASSES = WILD_BOMB  # soft, hard and wild
TABLE_WILDS = Layout(
    in_rules=Field(1, "these rules have wild cards"),
    rank=Field(SUITED, "the wild rank, once it is shown"),
    trick_class=Field(_CLASSES, "the class of the bomb to beat: soft, hard or wild"),
    hard_bombs=Field(1, "bombs played that multiplied the stake by 4"),
)
HELD = Layout(
    wilds=Field(WILDS, "a bit for each wild held"),
    soft_bombs=Field(2, "at least one rank could become a soft bomb; at least two could"),
)
_TABLE, _HELD, _HELD_SIZE = TABLE_WILDS.at, HELD.at, HELD.size
STATE = Layout(
    table=Field(TABLE_WILDS.size, "the public facts about wilds"),
    held=Field(HELD.size, "own wilds"),
    unseen=Field(WILDS, "a bit for each unseen wild"),
    played=Field(2, "wilds played by the next seat, and by the previous one"),
    bottom=Field(1, "wilds of the bottom that the landlord must still hold"),
    spare=Field(1, "padding, for faster matrix products"),
)
MOVE = Layout(
    spent=Field(WILDS, "a bit for each wild that the move uses"),
    as_kickers=Field(1, "the move uses a wild as a kicker"),
    bomb_class=Field(_CLASSES, "the move's class, if it is a bomb: soft, hard or wild"),
    soft_outranked=Field(1, "the unseen cards allow a higher soft bomb"),
    after=Field(HELD.size, "the wilds afterwards"),
    spare=Field(1, "padding, for faster matrix products"),
)
CRITIC = Layout(
    table=Field(TABLE_WILDS.size, "the public facts about wilds"),
    held=Field(SEATS * HELD.size, "a HELD for each seat, in the order of the critic's hands"),
    bombs_the_trick=Field(SEATS, "each seat has a soft bomb that could be played now"),
    spare=Field(1, "padding, for faster matrix products"),
)
_STATE, _MOVE, _CRITIC = STATE.at, MOVE.at, CRITIC.at


@jit
def _soft_bombs(hand: int, wild: int) -> int:
    """The ranks of which the hand could make a soft bomb."""
    wilds, plain = kernel.count_wilds(hand, wild), kernel.naturals(hand, wild) & ~JOKERS
    return at_least(plain, max(4 - wilds, 1)) & ~at_least(plain, 4)


@jit
def _put_held(row: Row, at: int, hand: int, wild: int) -> None:
    put_at_least(row, at + _HELD.wilds, kernel.count_wilds(hand, wild), WILDS)
    put_at_least(row, at + _HELD.soft_bombs, count_ranks(_soft_bombs(hand, wild)), 2)


@jit
def _put_table(row: Row, table: np.void, public: np.void) -> None:
    row[_TABLE.in_rules] = table["wild_cards"]
    if public["wild"]:
        row[_TABLE.rank + public["wild"] - 1] = 1
        row[_TABLE.hard_bombs] = public["hard_bombs"]
    if public["trick"] != PASS and SOFT_BOMB <= public["trick_class"] <= WILD_BOMB:
        put_level(row, _TABLE.trick_class, public["trick_class"] - SOFT_BOMB, _CLASSES)


@jit_batch
def put_for_actor(states: Row, moves: Row, start: Start, turns: Turns) -> None:
    tables, publics, hands, legal, offsets, spent, _, _ = turns
    table = tables[0]
    for index in range(len(hands)):
        row, public, hand = states[index, start.state :], publics[index], hands[index]
        wild, unseen = kernel.wild_card(public), kernel.unseen_cards(public, hand)
        _put_table(row, table, public)
        if not wild:
            continue
        _put_held(row, _STATE.held, hand, wild)
        put_at_least(row, _STATE.unseen, kernel.count_wilds(unseen, wild), WILDS)
        for place in (1, 2):
            played = public["played"][(public["turn"] + place) % SEATS]
            row[_STATE.played + place - 1] = kernel.count_wilds(played, wild)
        row[_STATE.bottom] = kernel.count_wilds(kernel.unplayed_bottom(public), wild)
        for at in range(offsets[index], offsets[index + 1]):
            _put_move(moves[at, start.move :], table, legal[at], spent[at], wild, unseen)
            _put_held(moves[at], start.move + _MOVE.after, hand - spent[at], wild)


@jit
def _put_move(row: Row, table: np.void, action: int, cards: int, wild: int, unseen: int) -> None:
    if action < table["first_card"]:
        return
    reading = table["cards"][action]
    own_class = kernel.bomb_class(table, action, kernel.fewest_stars(reading, cards, wild), wild)
    put_at_least(row, _MOVE.spent, kernel.count_wilds(cards, wild), WILDS)
    kickers = reading - kernel.body_of(table, action)
    row[_MOVE.as_kickers] = without(kickers, kernel.naturals(cards, wild)) != 0
    if SOFT_BOMB <= own_class <= WILD_BOMB:
        row[_MOVE.bomb_class + own_class - SOFT_BOMB] = 1
    if own_class == SOFT_BOMB:
        row[_MOVE.soft_outranked] = _soft_bombs(unseen, wild) & above(table["rank"][action]) != 0


@jit_batch
def put_for_critic(features: Row, start: Start, games: Games) -> None:
    table, states = games.tables[0], games.states
    for index in range(len(states)):
        row, public = features[index, start.critic :], states[index]["public"]
        wild, trick = kernel.wild_card(public), public["trick"]
        _put_table(row, table, public)
        for place in range(SEATS if wild else 0):
            hand = states[index]["hands"][(first_seat(public) + place) % SEATS]
            _put_held(row, _CRITIC.held + place * _HELD_SIZE, hand, wild)
            ranks = _soft_bombs(hand, wild)
            if ranks:
                best = table["first_bomb"] + highest(ranks)
                may_play = kernel.outclasses(table, best, SOFT_BOMB, trick, public["trick_class"])
                row[_CRITIC.bombs_the_trick + place] = may_play


BLOCK = Block(
    "wild",
    Sizes(STATE.size, MOVE.size, CRITIC.size),
    {"TABLE_WILDS": TABLE_WILDS, "HELD": HELD, "WILD_STATE": STATE, "WILD_MOVE": MOVE},
    put_for_actor,
    put_for_critic,
)
