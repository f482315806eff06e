"""The policy's input: features of the position and of each legal move.

They are computed from the public record and one hand, so they cannot hold a hidden card.
"""

import numpy as np

from ddz_env import kernel
from ddz_env.game.layout import Field, Layout, put_counts
from ddz_env.jit import jit, jit_batch
from ddz_env.kernel import MAX_BID, NOBODY, PASS, SEATS
from ddz_env.rules.cards import (
    JOKERS,
    NUM_RANKS,
    ONES,
    above,
    at_least,
    copies,
    count_cards,
    run_starts,
)

from . import numeric
from .assumptions import Assumptions, is_opponent
from .block import Row, Start, Turns, known_wild
from .clues import CLUES, put_clues
from .encoding import (
    ACTION,
    BID_BITS,
    CARD_BITS,
    OUTLOOK,
    OUTRANKED_LEVELS,
    SIZE_BITS,
    SUITED,
    put_action,
    put_bids,
    put_cards,
    put_level,
    put_outlook,
    put_outranked,
    put_size,
    put_steps,
)
from .plan import (
    bombs_in,
    keep_sparing,
    list_splits,
    new_splits,
    pairs_of,
    shortest_plan,
    singles_of,
    slot,
    triples_of,
    within_reach,
)
from .rank_sets import count_ranks
from .risk import CERTAIN, Outlook, Risks, estimate_risks, new_risks, risk_of, safest_plan, weigh_chains

_ACTION_BITS = ACTION.size
_RISK_STEPS = (0.0, 0.15, 0.4, 0.7, 0.92)
_RISK_BITS = len(_RISK_STEPS)
# `size_after` is set only if every card left is of the two lowest ranks, so it is almost always 0. The limit
# must stay, since policies with the layouts before `ddz-3` were trained with it.
_SIZED_RANKS = 2
_PASSED_BITS = NUM_RANKS + SUITED

STATE = Layout(
    hand=Field(CARD_BITS, "own cards"),
    unseen=Field(CARD_BITS, "unseen cards"),
    next_played=Field(CARD_BITS, "the next seat's played cards"),
    previous_played=Field(NUM_RANKS, "the previous seat's played cards, as counts"),
    bottom=Field(NUM_RANKS, "bottom cards not yet played"),
    cards_left=Field(SEATS * SIZE_BITS, "each seat's number of cards, starting with this seat"),
    role=Field(SEATS + 1, "landlord, farmer_down, farmer_up, or in the auction"),
    bids=Field(BID_BITS, "each seat's bid if it is known, starting with this seat"),
    recent=Field(SEATS * _ACTION_BITS, "the last three turns, latest first"),
    trick=Field(SEATS, "one-hot: this seat leads, or which other seat played the move to beat"),
    partners_trick=Field(1, "the partner played the move to beat"),
    let_pass=Field(2 * _PASSED_BITS, "opponents' singles and pairs that each other seat passed on"),
    bombs_played=Field(3, "one-hot: no bomb has been played, one has, or more have"),
    bombs_unseen=Field(4, "bombs that the unseen cards allow"),
    rocket_unseen=Field(1, "both jokers are unseen"),
    fewest=Field(10, "fewest moves to go out"),
    singles=Field(NUM_RANKS, "the singles outside the chains of that shortest plan"),
    pairs=Field(SUITED, "the pairs outside those chains"),
    outranked=Field(2 * OUTRANKED_LEVELS, "those singles and pairs, by how many unseen ranks beat them"),
    bombs_held=Field(1, "own bombs"),
    spare=Field(5, "padding, for faster matrix products"),
)
RISK_STATE = Layout(
    outlook=Field(OUTLOOK.size, "the OUTLOOK of the safest plan"),
    clues=Field(2 * CLUES.size, "what each other seat's moves give away"),
)
MOVE = Layout(
    action=Field(_ACTION_BITS, "shape and rank"),
    bid=Field(MAX_BID, "the bid"),
    higher=Field(4, "higher bodies of this shape that an opponent might hold"),
    rival_size=Field(4, "for each other seat: it holds fewer cards than the move has; exactly as many"),
    rank_left=Field(3, "copies of the move's rank that stay in hand"),
    kickers=Field(NUM_RANKS, "the kickers' ranks"),
    after=Field(NUM_RANKS, "the hand afterwards, as counts"),
    size_after=Field(3, "one, two, or three to four cards are left, and all are 3s or 4s"),
    fewest=Field(8, "fewest moves to go out afterwards"),
    change=Field(4, "the change in the fewest moves"),
    singles=Field(NUM_RANKS, "the singles outside the chains of that shortest plan"),
    pairs=Field(SUITED, "the pairs outside those chains"),
    outranked=Field(2 * OUTRANKED_LEVELS, "those singles and pairs, by how many unseen ranks beat them"),
    triples=Field(1, "the number of triples outside those chains"),
    bombs_held=Field(1, "own bombs afterwards"),
    bombs_spent=Field(1, "bombs that the move plays or breaks"),
    weak=Field(2, "at most one, and at most two, of the plan's moves can be outranked"),
)
RISK_MOVE = Layout(
    risk=Field(2 * _RISK_BITS, "the probability that each other seat can beat the move"),
    outlook=Field(OUTLOOK.size, "the OUTLOOK of the safest plan after the move"),
)
_STATE, _MOVE = STATE.at, MOVE.at
_RISK_STATE, _RISK_MOVE = RISK_STATE.at, RISK_MOVE.at
_STATE_END, _MOVE_END = STATE.size, MOVE.size  # in a layout with risks, their columns start here
_NUMERIC_STATE, _NUMERIC_MOVE = _STATE_END + RISK_STATE.size, _MOVE_END + RISK_MOVE.size


@jit
def _find_lowest_passed(ranks: np.ndarray, table: np.void, public: np.void) -> None:
    """Set `ranks[place, width]` to the lowest opposing single or pair that a seat passed on, or NUM_RANKS."""
    turn, length, landlord = public["turn"], public["history_length"], public["landlord"]
    trick, owner = PASS, NOBODY
    ranks[:] = NUM_RANKS
    for at in range(length):
        seat, action = (turn - length + at) % SEATS, public["history"][at]
        if action != PASS:
            trick, owner = action, seat
        elif (seat == landlord or owner == landlord) and table["shape"][trick] < 2:
            place, width = (seat - turn) % SEATS, table["shape"][trick] + 1
            ranks[place, width] = min(ranks[place, width], table["rank"][trick])


@jit
def _put_let_pass(row: Row, lowest_passed: np.ndarray) -> None:
    """A pass on an opponent's single or pair hints that the seat has no higher one: mark that rank and up."""
    for place in (1, 2):
        start = _STATE.let_pass + (place - 1) * _PASSED_BITS
        for rank in range(lowest_passed[place, 1], NUM_RANKS):
            row[start + rank] = 1
        for rank in range(lowest_passed[place, 2], SUITED):
            row[start + NUM_RANKS + rank] = 1


@jit
def _put_state(
    row: Row, table: np.void, public: np.void, hand: int, wild: int, fewest: int, rest: int
) -> None:
    turn, landlord, owner = public["turn"], public["landlord"], public["trick_owner"]
    unseen = kernel.naturals(kernel.unseen_cards(public, hand), wild)
    put_cards(row, _STATE.hand, kernel.naturals(hand, wild))
    put_cards(row, _STATE.unseen, unseen)
    put_cards(row, _STATE.next_played, public["played"][(turn + 1) % SEATS])
    put_counts(row, _STATE.previous_played, public["played"][(turn + 2) % SEATS])
    put_counts(row, _STATE.bottom, kernel.unplayed_bottom(public))
    for place in range(SEATS):
        put_size(row, _STATE.cards_left + place * SIZE_BITS, public["cards_left"][(turn + place) % SEATS])
        if place < public["history_length"]:
            action = public["history"][public["history_length"] - 1 - place]
            put_action(row, _STATE.recent + place * _ACTION_BITS, table, action)
    row[_STATE.role + (SEATS if public["phase"] == kernel.BIDDING else (turn - landlord) % SEATS)] = 1
    put_bids(row, _STATE.bids, table, public, turn)
    row[_STATE.trick + (0 if owner == NOBODY else (owner - turn) % SEATS)] = 1
    row[_STATE.partners_trick] = owner != NOBODY and owner != landlord and turn != landlord
    put_level(row, _STATE.bombs_played, public["bombs"], 3)
    put_level(row, _STATE.bombs_unseen, bombs_in(unseen), 4)
    row[_STATE.rocket_unseen] = unseen & JOKERS == JOKERS
    put_level(row, _STATE.fewest, fewest - 1, 10)
    put_counts(row, _STATE.singles, singles_of(rest))
    put_counts(row, _STATE.pairs, pairs_of(rest))  # the next field overwrites the jokers' two columns
    put_outranked(row, _STATE.outranked, rest, at_least(unseen, 1), at_least(unseen, 2))
    row[_STATE.bombs_held] = bombs_in(hand)


@jit
def _put_cards_played(
    row: Row, table: np.void, public: np.void, hand: int, unseen: int, action: int, cards: int
) -> None:
    turn, landlord = public["turn"], public["landlord"]
    shape, rank = table["shapes"][table["shape"][action]], table["rank"][action]
    answerable = False
    for place in (1, 2):
        seat = (turn + place) % SEATS
        size = public["cards_left"][seat]
        row[_MOVE.rival_size + 2 * place - 2] = size < shape["size"]
        row[_MOVE.rival_size + 2 * place - 1] = size == shape["size"]
        answerable |= size >= shape["size"] and (turn == landlord or seat == landlord)
    higher = run_starts(at_least(unseen, shape["width"]), shape["length"]) & shape["ranks"] & above(rank)
    put_level(row, _MOVE.higher, count_ranks(higher) * answerable, 4)
    for left in range(3):
        row[_MOVE.rank_left + left] = copies(hand - cards, rank) == left + 1
    body_ranks = (ONES >> 4 * (NUM_RANKS - shape["length"])) << 4 * rank
    # Count each wild as the rank that it stands for.
    shown = table["cards"][action] if public["wild"] else cards
    put_counts(row, _MOVE.kickers, at_least(shown, 1) ^ body_ranks)


@jit
def _put_hand_after(
    row: Row, hand: int, after: int, wild: int, unseen: int, change: int, fewest: int, rest: int
) -> None:
    put_counts(row, _MOVE.after, kernel.naturals(after, wild))
    size = count_cards(after)
    if size <= 4 and not after >> 4 * _SIZED_RANKS:
        put_level(row, _MOVE.size_after, size - 1, 3)
    put_level(row, _MOVE.fewest, fewest - 1, 8)
    put_level(row, _MOVE.change, change + 1, 4)
    put_counts(row, _MOVE.singles, singles_of(rest))
    put_counts(row, _MOVE.pairs, pairs_of(rest))
    put_outranked(row, _MOVE.outranked, rest, at_least(unseen, 1), at_least(unseen, 2))
    row[_MOVE.triples] = count_ranks(triples_of(rest))
    row[_MOVE.bombs_held] = bombs_in(after)
    row[_MOVE.bombs_spent] = bombs_in(hand) - bombs_in(after)
    sure = row[_MOVE.outranked] + row[_MOVE.outranked + OUTRANKED_LEVELS] + bombs_in(rest)
    row[_MOVE.weak] = fewest - sure <= 1
    row[_MOVE.weak + 1] = fewest - sure <= 2


@jit
def _estimate_all_risks(risks: Risks, public: np.void, hand: int, assumed: Assumptions) -> None:
    """Estimate the risks against the next seat (row 1), the previous one (2) and all opponents (0)."""
    turn, landlord = public["turn"], public["landlord"]
    bottom = 0 if landlord == turn else kernel.unplayed_bottom(public)
    pool = kernel.unseen_cards(public, hand) - bottom
    bodies = within_reach(hand, kernel.wild_card(public))
    for place in (1, 2):
        seat = (turn + place) % SEATS
        known = bottom * (seat == landlord)
        estimate_risks(risks[place], bodies, known, pool, public["cards_left"][seat], assumed.clumping)
    next_opposes = is_opponent(public, 1, assumed.players)
    previous_opposes = is_opponent(public, 2, assumed.players)
    # A sum is close enough, since two opponents seldom hold the same rank.
    for at in range(slot(1, 1, 0), slot(3, 7, 0)):
        both = (risks[1, at] if next_opposes else 0) + (risks[2, at] if previous_opposes else 0)
        risks[0, at] = min(np.int16(both), np.int16(CERTAIN))


@jit
def _put_risk(row: Row, table: np.void, public: np.void, action: int, risks: Risks) -> None:
    shape = table["shapes"][table["shape"][action]]
    if shape["width"] == 4 or not table["first_card"] <= action < table["first_bomb"]:
        return
    for place in (1, 2):
        if public["cards_left"][(public["turn"] + place) % SEATS] >= shape["size"]:
            risk = risk_of(risks[place], shape["width"], shape["length"], table["rank"][action])
            at = _MOVE_END + _RISK_MOVE.risk + (place - 1) * _RISK_BITS
            put_steps(row, at, risk / CERTAIN, _RISK_STEPS)


@jit_batch
def put_for_actor(states: Row, moves: Row, start: Start, turns: Turns) -> None:
    """Fill the basics, and the risks and the numeric block if the layout has them.

    The three blocks are filled in one pass, so that they can share each hand's splits.
    """
    tables, publics, hands, legal, offsets, spent, _, assumed = turns
    table, kickers = tables[0], assumed.kickers
    splits, risks, lowest_passed = new_splits(), new_risks(SEATS), np.empty((SEATS, 3), np.int64)
    opposed, safest = risks[0], Outlook(0.0, 0.0, 0)
    for index in range(len(hands)):
        row, public, hand = states[index], publics[index], hands[index]
        wild = known_wild(start, public)
        unseen = kernel.naturals(kernel.unseen_cards(public, hand), wild)
        count = list_splits(hand, wild, splits)
        fewest, rest = shortest_plan(splits, keep_sparing(splits, count, 0), 0, wild, kickers)
        _find_lowest_passed(lowest_passed, table, public)
        _put_state(row, table, public, hand, wild, fewest, rest)
        _put_let_pass(row, lowest_passed)
        if start.has_risks:
            _estimate_all_risks(risks, public, hand, assumed)
            weigh_chains(splits, count, opposed)
            safest = safest_plan(splits, count, 0, wild, kickers, opposed)
            put_outlook(row, _STATE_END + _RISK_STATE.outlook, safest)
            put_clues(row, _STATE_END + _RISK_STATE.clues, table, public)
        before = numeric.Plans(kernel.naturals(hand, wild), fewest, rest, safest)
        if start.has_numeric:
            numeric.put_state(row, _NUMERIC_STATE, table, public, unseen, before, risks, lowest_passed)
        for at in range(offsets[index], offsets[index + 1]):
            row, action, cards = moves[at], legal[at], spent[at]
            put_action(row, _MOVE.action, table, action)
            if action >= table["first_card"]:
                _put_cards_played(row, table, public, hand, unseen, action, cards)
            elif PASS < action <= MAX_BID:
                row[_MOVE.bid + action - 1] = 1
            kept = keep_sparing(splits, count, cards)
            fewest, rest = shortest_plan(splits, kept, cards, wild, kickers)
            _put_hand_after(row, hand, hand - cards, wild, unseen, fewest - before.fewest, fewest, rest)
            if start.has_risks:
                safest = safest_plan(splits, kept, cards, wild, kickers, opposed)
                put_outlook(row, _MOVE_END + _RISK_MOVE.outlook, safest)
                _put_risk(row, table, public, action, risks)
            if start.has_numeric:
                after = numeric.Plans(kernel.naturals(hand - cards, wild), fewest, rest, safest)
                numeric.put_hand_after(row, _NUMERIC_MOVE, before, after, opposed)
                if action >= table["first_card"]:
                    numeric.put_cards_played(
                        row,
                        _NUMERIC_MOVE,
                        table,
                        public,
                        action,
                        cards,
                        unseen,
                        before,
                        after,
                        risks,
                        lowest_passed,
                    )
