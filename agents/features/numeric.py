"""Estimates as small whole numbers, for the policy.

A network learns faster from one column that holds an amount than from a column for each threshold, and one
column costs less. Probabilities are in eighths or quarters, rounded so that only 0 means impossible. A move
*holds* if no opponent can beat it. `risk.py` explains losers and winners.
"""

from typing import NamedTuple

import numpy as np

from ddz_env import kernel
from ddz_env.game.layout import Field, Layout, put_counts
from ddz_env.jit import jit
from ddz_env.kernel import NOBODY, PASS, SEATS
from ddz_env.rules.cards import (
    NUM_RANKS,
    ONES,
    TWO,
    above,
    at_least,
    copies,
    count_cards,
    highest,
    lowest,
    run_starts,
)

from .assumptions import is_opponent
from .block import Row
from .plan import pairs_of, singles_of, slot
from .rank_sets import count_ranks, sum_over
from .risk import BOMBS, CERTAIN, Outlook, Risks, risk_of

_TOP_RANKS = (7, 5, 4)  # of singles, pairs and triples
_FEW_CARDS = 6
_LOW_CARDS, _MIDDLE_CARDS = 0xFFFFFFF, 0xFFF << 4 * 9  # the 3s to the 9s; the queens to the aces
PROSPECTS = Layout(
    losers=Field(1, "how many of the safest plan's moves are expected to be beaten, in eighths"),
    winners=Field(1, "how many of its singles, pairs and bombs are expected to take a trick, in eighths"),
    runs_out=Field(1, "a rough probability that none of the plan's moves is beaten"),
    keeps_lead=Field(1, "a rough probability that the winners make up for the losers"),
    fewest=Field(1, "fewest moves to go out"),
)
OTHER_SEAT = Layout(
    beats=Field(1, "the probability that the seat can top the move to beat"),
    bombs=Field(1, "the seat's expected number of bombs"),
    played=Field(3, "how many cards it has played of 3 to 9 (halved), of queen to ace, and of 2s and jokers"),
    passed=Field(2, "15 minus the rank of the lowest opposing single, and pair, that it passed on"),
    unseen_above=Field(2, "how many unseen singles, and pairs, are higher than those"),
)
CARDS_LEFT = Layout(
    few=Field(_FEW_CARDS, "the number of cards, one-hot, if it is 1 to 6"),
    half=Field(1, "half the number of cards"),
)
STATE = Layout(
    prospects=Field(PROSPECTS.size, "the PROSPECTS of the hand"),
    moves=Field(1, "the number of moves in the safest plan"),
    next_played=Field(NUM_RANKS, "the next seat's played cards, as counts"),
    tops=Field(
        2 * sum(_TOP_RANKS),
        "the highest singles, pairs and triples in play: two columns each, for own cards and for unseen ones",
    ),
    control=Field(3, "the probabilities that the highest own single, pair and triple hold"),
    trick=Field(
        2,
        "the probability that the move to beat holds; "
        "4 minus the number of unseen bodies that beat it, but at least 0",
    ),
    others=Field(2 * OTHER_SEAT.size, "an OTHER_SEAT for the next seat, then for the previous one"),
    opponent=Field(CARDS_LEFT.size, "the CARDS_LEFT of the opponent who has fewest"),
    partner=Field(CARDS_LEFT.size, "the CARDS_LEFT of the partner"),
)
MOVE = Layout(
    prospects=Field(PROSPECTS.size, "the PROSPECTS of the hand after the move"),
    changes=Field(4, "the change in the fewest moves, and in the safest plan's losers, winners and moves"),
    cards_after=Field(3, "one, two or three natural cards are left"),
    lows=Field(2, "the risks of the two lowest singles left"),
    highs=Field(2, "the probabilities that the highest single and pair left hold"),
    risks_left=Field(2, "the summed risks of the singles left, and of the pairs"),
    size=Field(1, "the number of cards in the move"),
    breaks=Field(3, "how many pairs, triples and fours the move breaks up"),
    high_cards=Field(1, "the 2s and jokers in the move"),
    unseen=Field(2, "the unseen cards of its rank; the square root of the number of higher unseen cards"),
    higher=Field(1, "higher bodies of its shape that stay in hand"),
    lower=Field(1, "a lower body of its shape stays in hand"),
    overshoot=Field(1, "by how many ranks it tops the move to beat, halved"),
    holds=Field(2, "the probability that the move holds; the same for the best higher body left in hand"),
    risk=Field(2, "the probability that each other seat can beat it"),
    lets_out=Field(2, "the probability that an opponent can go out by beating it; the same for the partner"),
    kickers=Field(
        2, "the rank of its highest kicker; how many possible kickers up to that rank stay in hand"
    ),
    # The rest describe a single or a pair.
    rank=Field(
        4, "half its rank plus 1, in one of four columns: a single or a pair as a lead, or as a reply"
    ),
    passed=Field(2, "each other seat has passed on an opponent's move this low"),
    planned=Field(
        3,
        "the move is part of the shortest plan; it is that plan's lowest playable move of its kind; "
        "how many higher moves of its kind the plan has",
    ),
    unseen_near=Field(
        3,
        "how many unseen ranks of its kind lie in three ranges: above the move, up to the plan's next higher "
        "one; at or below the move (halved); above the move to beat, up to this move",
    ),
)
_PROSPECTS, _OTHER, _OTHER_SIZE = PROSPECTS.at, OTHER_SEAT.at, OTHER_SEAT.size
_CARDS_LEFT, _STATE, _MOVE = CARDS_LEFT.at, STATE.at, MOVE.at


class Plans(NamedTuple):
    """What the planner found for one hand."""

    cards: int  # the hand without its wilds; in this file, `unseen` has no wilds either
    fewest: int
    rest: int  # what the shortest plan leaves outside its chains
    safest: Outlook


@jit
def _eighths(risk: int) -> int:
    return (risk + CERTAIN // 8 - 1) // (CERTAIN // 8)


@jit
def _holds(opposed: Risks, width: int, length: int, ranks: int) -> int:
    """The probability, in quarters, that no opponent can beat the highest of these bodies."""
    return (8 - _eighths(risk_of(opposed, width, length, highest(ranks)))) // 2 if ranks else 0


@jit
def _put_prospects(row: Row, at: int, plans: Plans) -> None:
    losers, winners, _ = plans.safest
    row[at + _PROSPECTS.losers] = min(int(8 * losers + 0.5), 60)
    row[at + _PROSPECTS.winners] = min(int(8 * winners + 0.5), 60)
    row[at + _PROSPECTS.runs_out] = int(8 / (1 + losers + losers * losers) + 0.5)
    row[at + _PROSPECTS.keeps_lead] = int(5 * (winners - losers) / (1.5 + abs(winners - losers)) + 5)
    row[at + _PROSPECTS.fewest] = plans.fewest


@jit
def _put_cards_left(row: Row, at: int, cards: int) -> None:
    if 0 < cards <= _FEW_CARDS:
        row[at + _CARDS_LEFT.few + cards - 1] = 1
    row[at + _CARDS_LEFT.half] = (cards + 1) // 2


@jit
def _put_tops(row: Row, at: int, hand: int, unseen: int) -> None:
    """Write who holds the highest ranks still in play, so that a top king looks the same as a top joker."""
    for width in (1, 2, 3):
        ranks = at_least(hand, width) | at_least(unseen, width)
        for _ in range(_TOP_RANKS[width - 1]):
            if ranks:
                rank = highest(ranks)
                ranks ^= 1 << 4 * rank
                row[at] = copies(hand, rank) if width == 1 else copies(hand, rank) >= width
                row[at + 1] = copies(unseen, rank) >= width
            at += 2


@jit
def _put_trick(row: Row, at: int, table: np.void, public: np.void, unseen: int, risks: Risks) -> None:
    """Describe the move to beat, unless it is a chain: risks are estimated only for the hand's chains."""
    shape, rank = table["shapes"][table["shape"][public["trick"]]], table["rank"][public["trick"]]
    width = shape["width"]
    if public["trick"] == PASS or width == 4 or shape["length"] > 1:
        return
    row[at + _STATE.trick] = _holds(risks[0], width, 1, 1 << 4 * rank)
    row[at + _STATE.trick + 1] = max(4 - count_ranks(at_least(unseen, width) & above(rank)), 0)
    for place in (1, 2):
        if public["cards_left"][(public["turn"] + place) % SEATS] >= shape["size"]:
            beats = _eighths(risk_of(risks[place], width, 1, rank)) // 2
            row[at + _STATE.others + (place - 1) * _OTHER_SIZE + _OTHER.beats] = beats


@jit
def put_state(
    row: Row,
    at: int,
    table: np.void,
    public: np.void,
    unseen: int,
    plans: Plans,
    risks: Risks,
    lowest_passed: np.ndarray,
) -> None:
    turn, players = public["turn"], table["seats"]
    _put_prospects(row, at + _STATE.prospects, plans)
    row[at + _STATE.moves] = plans.safest.moves
    put_counts(row, at + _STATE.next_played, public["played"][(turn + 1) % SEATS])
    _put_tops(row, at + _STATE.tops, plans.cards, unseen)
    for width in (1, 2, 3):
        row[at + _STATE.control + width - 1] = _holds(risks[0], width, 1, at_least(plans.cards, width))
    _put_trick(row, at, table, public, unseen, risks)
    fewest_cards = kernel.MAX_HAND
    for place in (1, 2):
        seat, other = (turn + place) % SEATS, at + _STATE.others + (place - 1) * _OTHER_SIZE
        if is_opponent(public, place, players):
            fewest_cards = min(fewest_cards, public["cards_left"][seat])
        elif seat < players:
            _put_cards_left(row, at + _STATE.partner, public["cards_left"][seat])
        row[other + _OTHER.bombs] = _eighths(risks[place, BOMBS])
        played = public["played"][seat]
        row[other + _OTHER.played] = count_cards(played & _LOW_CARDS) // 2
        row[other + _OTHER.played + 1] = count_cards(played & _MIDDLE_CARDS)
        row[other + _OTHER.played + 2] = count_cards(played >> 4 * TWO)
        for width in (1, 2):
            rank = lowest_passed[place, width]
            if rank < NUM_RANKS:
                row[other + _OTHER.passed + width - 1] = NUM_RANKS - rank
                higher = count_ranks(at_least(unseen, width) & above(rank))
                row[other + _OTHER.unseen_above + width - 1] = min(higher, 5)
    _put_cards_left(row, at + _STATE.opponent, fewest_cards)


@jit
def put_hand_after(row: Row, at: int, before: Plans, after: Plans, opposed: Risks) -> None:
    _put_prospects(row, at + _MOVE.prospects, after)
    row[at + _MOVE.changes] = after.fewest - before.fewest
    row[at + _MOVE.changes + 1] = np.rint(4 * (after.safest.losers - before.safest.losers))
    row[at + _MOVE.changes + 2] = np.rint(4 * (after.safest.winners - before.safest.winners))
    row[at + _MOVE.changes + 3] = after.safest.moves - before.safest.moves
    for cards in (1, 2, 3):
        row[at + _MOVE.cards_after + cards - 1] = count_cards(after.cards) == cards
    singles = singles_of(after.rest)
    for width in (1, 2):
        ranks = singles if width == 1 else pairs_of(after.rest)
        row[at + _MOVE.risks_left + width - 1] = sum_over(opposed, slot(width, 1, 0), ranks) // (CERTAIN // 4)
        row[at + _MOVE.highs + width - 1] = _holds(opposed, width, 1, at_least(after.cards, width))
    for place in range(2):  # with no single left, this reads the slot after the last rank, which is 0
        row[at + _MOVE.lows + place] = _eighths(risk_of(opposed, 1, 1, lowest(singles | 1 << 60))) // 2
        singles &= singles - 1


@jit
def _put_risks(
    row: Row, at: int, table: np.void, public: np.void, action: int, own: int, risks: Risks
) -> None:
    """Write the move's risks. `own` has the higher bodies of its shape that stay in hand."""
    shape, rank = table["shapes"][table["shape"][action]], table["rank"][action]
    width, length, answerable = shape["width"], shape["length"], False
    for place in (1, 2):
        seat, opposes = (public["turn"] + place) % SEATS, is_opponent(public, place, table["seats"])
        if public["cards_left"][seat] >= shape["size"] and seat < table["seats"]:
            risk = _eighths(risk_of(risks[place], width, length, rank))
            row[at + _MOVE.risk + place - 1] = risk
            answerable |= opposes
            if public["cards_left"][seat] == shape["size"]:
                column = at + _MOVE.lets_out + (not opposes)
                row[column] = max(row[column], risk)
    row[at + _MOVE.holds] = 8 - _eighths(risk_of(risks[0], width, length, rank)) * answerable
    row[at + _MOVE.holds + 1] = _holds(risks[0], width, length, own)


@jit
def _put_single_or_pair(
    row: Row, at: int, width: int, rank: int, to_beat: int, unseen: int, rest: int, lowest_passed: np.ndarray
) -> None:
    """Write the columns of a single or a pair. `to_beat` is the rank to beat, or NOBODY for a lead."""
    planned, rivals = singles_of(rest) if width == 1 else pairs_of(rest), at_least(unseen, width)
    row[at + _MOVE.rank + 2 * (to_beat != NOBODY) + width - 1] = rank // 2 + 1
    for place in (1, 2):
        row[at + _MOVE.passed + place - 1] = lowest_passed[place, width] <= rank
    row[at + _MOVE.planned] = copies(planned, rank)
    row[at + _MOVE.planned + 1] = lowest(planned & above(to_beat) | 1 << 60) == rank
    row[at + _MOVE.planned + 2] = count_ranks(planned & above(rank))
    next_higher = lowest(planned & above(rank) | 1 << 4 * (NUM_RANKS - 1))
    row[at + _MOVE.unseen_near] = count_ranks(rivals & above(rank) & ~above(next_higher))
    row[at + _MOVE.unseen_near + 1] = count_ranks(rivals & ~above(rank)) // 2
    if to_beat != NOBODY:
        row[at + _MOVE.unseen_near + 2] = count_ranks(rivals & above(to_beat) & ~above(rank))


@jit
def put_cards_played(
    row: Row,
    at: int,
    table: np.void,
    public: np.void,
    action: int,
    cards: int,
    unseen: int,
    before: Plans,
    after: Plans,
    risks: Risks,
    lowest_passed: np.ndarray,
) -> None:
    shape, rank = table["shapes"][table["shape"][action]], int(np.int64(table["rank"][action]))
    width, is_bomb = int(np.int64(shape["width"])), action >= table["first_bomb"]
    to_beat = NOBODY if public["trick"] == PASS or is_bomb else int(np.int64(table["rank"][public["trick"]]))
    row[at + _MOVE.size] = count_cards(cards)
    broken = at_least(before.cards - after.cards, 1) & at_least(after.cards, 1)
    for held in (2, 3, 4):
        groups = at_least(before.cards, held) ^ at_least(before.cards, held + 1)
        row[at + _MOVE.breaks + held - 2] = count_ranks(broken & groups)
    row[at + _MOVE.high_cards] = count_cards(cards >> 4 * TWO)
    row[at + _MOVE.unseen] = copies(unseen, rank)
    row[at + _MOVE.unseen + 1] = int(np.sqrt(count_cards(unseen >> 4 * (rank + 1))) + 0.5)
    own = run_starts(at_least(after.cards, width), shape["length"]) & shape["ranks"]
    row[at + _MOVE.higher] = min(count_ranks(own & above(rank)), 3)
    row[at + _MOVE.lower] = own & ~above(rank - 1) != 0
    if to_beat != NOBODY:
        row[at + _MOVE.overshoot] = max(rank - to_beat + 1, 0) // 2
    if width < 4 and not is_bomb:
        _put_risks(row, at, table, public, action, own & above(rank), risks)
    if table["shape"][action] < 2:
        _put_single_or_pair(row, at, width, rank, to_beat, unseen, before.rest, lowest_passed)
    elif shape["kicker_width"]:
        body = (ONES >> 4 * (NUM_RANKS - shape["length"])) << 4 * rank
        top = highest(at_least(cards, 1) & ~body | 1)
        others = singles_of(after.rest) if shape["kicker_width"] == 1 else pairs_of(after.rest)
        row[at + _MOVE.kickers] = (top + 1) // 2
        row[at + _MOVE.kickers + 1] = count_ranks(others & ~above(top))
