"""Error messages that say why the kernel refused a move."""

import numpy as np

from .. import kernel
from ..errors import IllegalMoveError
from ..rules.cards import format_cards, without
from ..rules.moves import Kind, Move
from .move_table import MoveTable
from .plays import Play, cards_of_play, move_of_play, natural_play, why_no_reading, wild_of

_DOUBLES = (Kind.DOUBLE, Kind.SUPER_DOUBLE, Kind.REDOUBLE)
_NO_DOUBLING = "these rules have no doubling"


def refusal(
    table: MoveTable, public: np.void, hand: int, action: int, stars: int | None = None
) -> IllegalMoveError:
    """The error for an illegal action. Without `stars`, natural cards are used before wild ones."""
    play = natural_play(table, action, int(hand), wild_of(public)) if stars is None else Play(action, stars)
    rule, message = _reason(table, public, int(hand), play)
    error = IllegalMoveError(message)
    error.rule = rule
    return error


def _reason(table: MoveTable, public: np.void, hand: int, play: Play) -> tuple[str, str]:
    action, wild = play.action, wild_of(public)
    if public["phase"] == kernel.OVER:
        return "wrong_phase", "the game is over"
    if not 0 <= action < len(table):
        return "not_a_move", f"action {action} is outside 0 to {len(table) - 1}"
    move = table[action]
    if public["phase"] == kernel.BIDDING:
        return _reason_in_auction(table, public, move)
    if public["phase"] == kernel.DOUBLING:
        return _reason_in_doubling(table, public, move)
    if move.kind in _DOUBLES:
        cause = "the doubling is over" if table.record["doubling"] else _NO_DOUBLING
        return "wrong_phase", f"cannot {move}: {cause}"
    if not move.cards and move.kind is not Kind.PASS:
        return "wrong_phase", f"cannot {move}: the bidding is over"
    if move.kind is Kind.PASS:
        return "must_lead", "the leader may not pass"
    if wild and (cause := why_no_reading(table, play, wild)):
        return "not_a_move", f"cannot play {move}: {cause}"
    move = move_of_play(table, play, wild)
    if missing := without(cards_of_play(table, play, wild), hand):
        for_stars = ", and a star needs a wild" if play.stars and kernel.count_wilds(missing, wild) else ""
        return "not_held", f"cannot play {move}: the hand lacks {format_cards(missing)}{for_stars}"
    place = np.flatnonzero(public["history"][: public["history_length"]])[-1]
    trick = move_of_play(table, Play(public["trick"], kernel.stars_at(public, place)), wild)
    loses = f"{move} does not beat {trick}"
    if trick.kind is Kind.ROCKET:
        return "rocket", f"{loses}: nothing beats the rocket"
    if move.kind is not trick.kind:
        return "wrong_kind", f"{loses}: a {move.kind} cannot answer a {trick.kind}"
    if len(move.cards) != len(trick.cards):
        return "wrong_length", f"{loses}: a reply must have the same number of cards, {len(trick.cards)}"
    return "too_low", f"{loses}: its rank, {move.rank}, must be higher than {trick.rank}"


def _reason_in_auction(table: MoveTable, public: np.void, move: Move) -> tuple[str, str]:
    grabbing = table.record["call_and_grab"]
    wanted = "a bid, such as 'bid 3'" if not grabbing else "'grab'" if public["bid"] else "'call'"
    advice = f"say 'pass' or {wanted}"
    if move.cards:
        return "wrong_phase", f"cannot play {move} during the bidding: {advice}"
    if move.kind in _DOUBLES:
        cause = "the doubling comes after the auction" if table.record["doubling"] else _NO_DOUBLING
        return "wrong_phase", f"cannot {move}: {cause}; {advice}"
    if not grabbing:
        if move.kind is Kind.BID:
            return "low_bid", f"{move} must exceed the standing bid of {public['bid']}"
        return "wrong_word", f"cannot {move}: this auction is for points; {advice}"
    causes = {
        Kind.BID: "this auction has no points",
        Kind.CALL: "someone has called",
        Kind.GRAB: "nobody has called",
    }
    return "wrong_word", f"cannot {move}: {causes[move.kind]}; {advice}"


def _reason_in_doubling(table: MoveTable, public: np.void, move: Move) -> tuple[str, str]:
    allowed = [word for word in range(kernel.REDOUBLE + 1) if kernel.may_say(table.record, public, word)]
    advice = "say " + " or ".join(f"'{table[word]}'" for word in allowed)
    if move.cards:
        return "wrong_phase", f"cannot play {move} during the doubling: {advice}"
    if move.kind not in _DOUBLES:
        return "wrong_phase", f"cannot {move}: the auction is over; {advice}"
    farmers_first = table.record["doubling"] == kernel.FARMERS_FIRST
    if farmers_first and (move.kind is Kind.REDOUBLE or public["turn"] == public["landlord"]):
        return "wrong_word", f"cannot {move}: the farmers double, and only the landlord redoubles; {advice}"
    return "wrong_word", f"cannot {move}: these rules have no {move}; {advice}"
