"""The critic's input features, which show every hand. A search gives them guessed hands."""

import numpy as np

from ddz_env import kernel
from ddz_env.game.layout import Field, Layout, put_counts
from ddz_env.jit import jit, jit_batch
from ddz_env.kernel import NOBODY, PASS, SEATS
from ddz_env.rules.cards import NUM_RANKS, above, at_least, copies, count_cards, highest, run_starts

from .block import Games, Row, Start, known_wild
from .encoding import (
    ACTION,
    BID_BITS,
    CARD_BITS,
    OUTLOOK,
    OUTRANKED_LEVELS,
    SIZE_BITS,
    put_action,
    put_bids,
    put_cards,
    put_level,
    put_outlook,
    put_outranked,
    put_size,
)
from .plan import bombs_in, keep_sparing, list_splits, new_splits, shortest_plan, within_reach
from .risk import exact_risks, new_risks, safest_plan, weigh_chains

_TOP_SINGLES, _TOP_PAIRS = 6, 4
_TOP_BITS = _TOP_SINGLES + _TOP_PAIRS
HAND = Layout(
    cards=Field(CARD_BITS, "the hand's cards"),
    size=Field(SIZE_BITS, "the number of cards"),
    fewest=Field(9, "fewest moves to go out"),
    bombs=Field(1, "bombs held"),
    outbombs=Field(1, "the hand's best bomb beats the other side's best"),
    answers=Field(1, "the hand has a higher body of the same shape as the move to beat"),
    outranked=Field(2 * OUTRANKED_LEVELS, "singles and pairs, by how many of the other side's outrank them"),
    weak=Field(6, "moves of its plan that are not sure to win a trick"),
    acts=Field(1, "this seat is to act"),
    owns_trick=Field(1, "this seat played the move to beat"),
    opponent=Field(3, "a frozen opponent has this seat, then two bits of its index; zeros in self-play"),
)
CRITIC = Layout(
    hands=Field(SEATS * HAND.size, "a HAND for each seat, starting with the landlord or else the bidder"),
    trick=Field(ACTION.size, "the move to beat"),
    bombs_played=Field(5, "0 to 4 or more"),
    bidding=Field(1, "the card play has not begun"),
    bids=Field(BID_BITS, "the bids, in the order of the hands"),
    bottom=Field(NUM_RANKS, "the bottom, during the auction"),
)
RISK_CRITIC = Layout(
    outlooks=Field(SEATS * OUTLOOK.size, "the OUTLOOK of each hand's safest plan against the other side"),
    tops=Field(
        SEATS * _TOP_BITS, "each hand's copies of the highest ranks in play, then of the highest pairs"
    ),
)
_OUTLOOK_SIZE = OUTLOOK.size
_HAND, _HAND_SIZE, _CRITIC = HAND.at, HAND.size, CRITIC.at
_OUTLOOKS, _TOPS = (CRITIC.size + at for at in RISK_CRITIC.at)  # the risks follow the basics


@jit
def _best_bomb(hand: int) -> int:
    """A number that is higher for a hand with a higher bomb, and 0 for a hand with none."""
    return at_least(hand, 4) | run_starts(at_least(hand, 1) & above(NUM_RANKS - 3), 2)


@jit
def first_seat(public: np.void) -> int:
    """The seat whose hand is listed first: the landlord, or in the auction the seat to act."""
    return public["turn"] if public["phase"] == kernel.BIDDING else public["landlord"]


@jit
def _hands_for_play(table: np.void, state: np.void, hands: np.ndarray) -> None:
    """Copy the hands into `hands`. A landlord who has yet to take the bottom is shown with it."""
    public = state["public"]
    for seat in range(SEATS):
        hands[seat] = state["hands"][seat]
    if public["phase"] == kernel.DOUBLING and table["bottom_after_doubling"]:
        hands[public["landlord"]] += state["bottom"]


@jit
def _put_hand(
    row: Row, table: np.void, public: np.void, hands: np.ndarray, seat: int, fewest: int, rest: int
) -> None:
    hand = hands[seat]
    landlord, trick = public["landlord"], public["trick"]
    rival_singles = rival_pairs = rival_bomb = 0
    for other in range(SEATS):
        if other != seat and (landlord in (NOBODY, seat, other)):
            rival_singles |= at_least(hands[other], 1)
            rival_pairs |= at_least(hands[other], 2)
            rival_bomb |= _best_bomb(hands[other])
    put_cards(row, _HAND.cards, hand)
    put_size(row, _HAND.size, public["cards_left"][seat])
    put_level(row, _HAND.fewest, fewest - 1, 9)
    row[_HAND.bombs] = bombs_in(hand)
    row[_HAND.outbombs] = _best_bomb(hand) > rival_bomb
    if trick != PASS:
        shape = table["shapes"][table["shape"][trick]]
        bodies = run_starts(at_least(hand, shape["width"]), shape["length"]) & shape["ranks"]
        higher = bodies & above(table["rank"][trick])
        row[_HAND.answers] = higher != 0 and public["cards_left"][seat] >= shape["size"]
    put_outranked(row, _HAND.outranked, rest, rival_singles, rival_pairs)
    sure = row[_HAND.outranked] + row[_HAND.outranked + OUTRANKED_LEVELS] + bombs_in(rest)
    put_level(row, _HAND.weak, fewest - sure, 6)
    row[_HAND.acts] = seat == public["turn"]
    row[_HAND.owns_trick] = seat == public["trick_owner"]


@jit
def _put_tops(row: Row, hands: np.ndarray, first: int) -> None:
    """Write who holds the highest ranks still in play, so that a top king looks the same as a top joker."""
    for width, at, count in ((1, _TOPS, _TOP_SINGLES), (2, _TOPS + _TOP_SINGLES, _TOP_PAIRS)):
        ranks = at_least(hands[0], width) | at_least(hands[1], width) | at_least(hands[2], width)
        for step in range(min(count, count_cards(ranks))):
            rank = highest(ranks)
            ranks ^= 1 << 4 * rank
            for place in range(SEATS):
                row[at + place * _TOP_BITS + step] = copies(hands[(first + place) % SEATS], rank) >> width - 1


@jit_batch
def put_for_critic(features: Row, start: Start, games: Games) -> None:
    """Fill the basics, and the risks if the layout has them."""
    table, states, kickers = games.tables[0], games.states, games.assumed.kickers
    splits, risks, hands = new_splits(), new_risks(1)[0], np.empty(SEATS, np.int64)
    for index in range(len(states)):
        state, row = states[index], features[index]
        public = state["public"]
        in_auction, first = public["phase"] == kernel.BIDDING, first_seat(public)
        wild = known_wild(start, public)
        _hands_for_play(table, state, hands)
        for place in range(SEATS):
            seat = (first + place) % SEATS
            count = keep_sparing(splits, list_splits(hands[seat], wild, splits), 0)
            fewest, rest = shortest_plan(splits, count, 0, wild, kickers)
            _put_hand(row[_CRITIC.hands + place * _HAND_SIZE :], table, public, hands, seat, fewest, rest)
            if start.has_risks:
                if in_auction or place == 0:
                    rival, other = hands[(seat + 1) % SEATS], hands[(seat + 2) % SEATS]
                else:
                    rival, other = hands[first], 0
                exact_risks(risks, within_reach(hands[seat], wild), rival, other)
                weigh_chains(splits, count, risks)
                outlook = safest_plan(splits, count, 0, wild, kickers, risks)
                put_outlook(row, _OUTLOOKS + place * _OUTLOOK_SIZE, outlook)
        put_action(row, _CRITIC.trick, table, public["trick"])
        put_level(row, _CRITIC.bombs_played, public["bombs"], 5)
        put_bids(row, _CRITIC.bids, table, public, first)
        row[_CRITIC.bidding] = kernel.is_before_play(public)
        if in_auction:
            put_counts(row, _CRITIC.bottom, state["bottom"])
        if start.has_risks:
            _put_tops(row, hands, first)


@jit_batch
def places_of_seats(states: np.ndarray) -> np.ndarray:
    """`[n, 3]` each seat's index in the critic's `hands`. With two players, column 2 repeats column 1."""
    places = np.empty((len(states), SEATS), np.int64)
    for index in range(len(states)):
        public = states[index]["public"]
        first, has_two = first_seat(public), kernel.has_two_players(public)
        for seat in range(SEATS):
            places[index, seat] = min(seat, 1) ^ first if has_two else (seat + SEATS - first) % SEATS
    return places


@jit
def mark_opponents(features: Row, places: np.ndarray, players: np.ndarray) -> None:
    """Mark the hands that frozen opponents play. `players`, `[n, 3]`, is negative for the learner's seats."""
    for index in range(len(features)):
        for seat in range(SEATS):
            player, at = players[index, seat], _CRITIC.hands + places[index, seat] * _HAND_SIZE
            if player >= 0:
                code = 1 + 2 * player
                for bit in range(3):
                    features[index, at + _HAND.opponent + bit] = code >> bit & 1
