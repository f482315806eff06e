"""Features of the two-player game, for the policy and for the critic.

The hand plans here face one opponent. A farmer's plans leave out its weakest cards, as many as the handicap.
"""

import numpy as np

from ddz_env import kernel
from ddz_env.game.layout import Field, Layout
from ddz_env.jit import jit, jit_batch
from ddz_env.kernel import MAX_HANDICAP
from ddz_env.rules.cards import ONES, count_cards, lowest

from .block import Block, Games, Row, Sizes, Start, Turns
from .encoding import OUTLOOK, SIZE_BITS, put_at_least, put_level, put_outlook, put_size
from .plan import (
    LOW_RANKS,
    Splits,
    keep_sparing,
    list_splits,
    new_splits,
    pairs_of,
    shortest_plan,
    singles_of,
)
from .risk import Risks, estimate_risks, exact_risks, new_risks, safest_plan, weigh_chains

_FEWEST_LEVELS, _NEAR_THE_END = 8, 7
PLAN = Layout(
    fewest=Field(_FEWEST_LEVELS, "fewest moves to win"),
    outlook=Field(OUTLOOK.size, "the OUTLOOK of the safest plan"),
)
STATE = Layout(
    handicap=Field(MAX_HANDICAP, "a bit for each card of the handicap; zeros with three players"),
    to_go=Field(2 * SIZE_BITS, "how many cards this seat must still play, then the other seat"),
    plan=Field(PLAN.size, "the PLAN of the hand"),
    spare=Field(5, "padding, for faster matrix products"),
)
MOVE = Layout(
    to_go=Field(_NEAR_THE_END, "how many cards must still be played after the move, one-hot from 0"),
    lets_out=Field(1, "the other seat would win by beating the move"),
    plan=Field(PLAN.size, "the PLAN of the hand after the move"),
    spare=Field(2, "padding, for faster matrix products"),
)
CRITIC = Layout(
    handicap=Field(MAX_HANDICAP, "a bit for each card of the handicap; zeros with three players"),
    to_go=Field(SIZE_BITS, "the cards that the farmer must still play"),
    plan=Field(PLAN.size, "the PLAN of the farmer's hand"),
    spare=Field(1, "padding, for faster matrix products"),
)
_PLAN, _STATE, _MOVE, _CRITIC = PLAN.at, STATE.at, MOVE.at, CRITIC.at


@jit
def _weakest(loose: int, spared: int) -> int:
    """Up to `spared` of the cards outside a plan's chains: low singles, low pairs, then the others."""
    cards = 0
    for ranks_now in (LOW_RANKS, ONES ^ LOW_RANKS):
        for width in (1, 2):
            ranks = (singles_of(loose) if width == 1 else pairs_of(loose)) & ranks_now
            while ranks and width <= spared:
                cards += width << 4 * lowest(ranks)
                ranks, spared = ranks & (ranks - 1), spared - width
    return cards


@jit
def _put_plan(
    row: Row, at: int, splits: Splits, count: int, cards: int, spared: int, kickers: int, risks: Risks
) -> None:
    """Describe the plans for the hand that is left once `cards` are played."""
    if spared:
        cards += _weakest(
            shortest_plan(splits, keep_sparing(splits, count, cards), cards, 0, kickers)[1], spared
        )
    kept = keep_sparing(splits, count, cards)
    put_level(row, at + _PLAN.fewest, shortest_plan(splits, kept, cards, 0, kickers)[0] - 1, _FEWEST_LEVELS)
    put_outlook(row, at + _PLAN.outlook, safest_plan(splits, kept, cards, 0, kickers, risks))


@jit
def cards_to_go(public: np.void, seat: int) -> int:
    return public["cards_left"][seat] - kernel.cards_spared(public, seat)


@jit_batch
def put_for_actor(states: Row, moves: Row, start: Start, turns: Turns) -> None:
    publics, hands, offsets, spent = turns.true_publics, turns.hands, turns.offsets, turns.cards
    splits, risks, (kickers, clumping, _) = new_splits(), new_risks(1)[0], turns.assumed
    for index in range(len(hands)):
        row, public, hand = states[index, start.state :], publics[index], hands[index]
        if not kernel.has_two_players(public):
            continue
        turn, other = public["turn"], 1 - public["turn"]
        known = 0 if turn == public["landlord"] else kernel.unplayed_bottom(public)
        pool = kernel.unseen_cards(public, hand) - known
        estimate_risks(risks, hand, known, pool, public["cards_left"][other], clumping)
        count, spared = list_splits(hand, 0, splits), kernel.cards_spared(public, turn)
        weigh_chains(splits, count, risks)
        put_at_least(row, _STATE.handicap, public["handicap"], MAX_HANDICAP)
        put_size(row, _STATE.to_go, cards_to_go(public, turn))
        put_size(row, _STATE.to_go + SIZE_BITS, cards_to_go(public, other))
        _put_plan(row, _STATE.plan, splits, count, 0, spared, kickers, risks)
        for at in range(offsets[index], offsets[index + 1]):
            move, cards = moves[at, start.move :], spent[at]
            put_level(move, _MOVE.to_go, cards_to_go(public, turn) - count_cards(cards), _NEAR_THE_END)
            move[_MOVE.lets_out] = (
                cards_to_go(public, other) <= count_cards(cards) <= public["cards_left"][other]
            )
            _put_plan(move, _MOVE.plan, splits, count, cards, spared, kickers, risks)


@jit_batch
def put_for_critic(features: Row, start: Start, games: Games) -> None:
    states, splits, risks = games.true_states, new_splits(), new_risks(1)[0]
    for index in range(len(states)):
        row, public, hands = features[index, start.critic :], states[index]["public"], states[index]["hands"]
        put_at_least(row, _CRITIC.handicap, public["handicap"], MAX_HANDICAP)
        if not kernel.has_two_players(public) or public["phase"] == kernel.BIDDING:
            continue
        farmer = 1 - public["landlord"]
        count = list_splits(hands[farmer], 0, splits)
        exact_risks(risks, hands[farmer], hands[public["landlord"]], 0)
        weigh_chains(splits, count, risks)
        put_size(row, _CRITIC.to_go, cards_to_go(public, farmer))
        _put_plan(row, _CRITIC.plan, splits, count, 0, public["handicap"], games.assumed.kickers, risks)


BLOCK = Block(
    "handicap",
    Sizes(STATE.size, MOVE.size, CRITIC.size),
    {"SPARED_PLAN": PLAN, "HANDICAP_STATE": STATE, "HANDICAP_MOVE": MOVE},
    put_for_actor,
    put_for_critic,
)
