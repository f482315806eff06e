"""Words for why the kernel refused a move."""

import numpy as np

from . import kernel
from .cards import format_cards, without
from .errors import IllegalMoveError
from .moves import Kind
from .table import MoveTable


def refusal(table: MoveTable, public: np.void, hand: int, action: int) -> IllegalMoveError:
    rule, message = _reason(table, public, hand, action)
    error = IllegalMoveError(message)
    error._rule = rule
    return error


def _reason(table: MoveTable, public: np.void, hand: int, action: int) -> tuple[str, str]:
    if public["phase"] == kernel.OVER:
        return "wrong_phase", "the game is over"
    if not 0 <= action < len(table):
        return "not_a_move", f"action {action} is outside 0 to {len(table) - 1}"
    move = table[action]
    if public["phase"] == kernel.BIDDING:
        if move.cards:
            return (
                "wrong_phase",
                f"cannot play {move} during the bidding: say 'pass' or a bid, such as 'bid 3'",
            )
        return "low_bid", f"{move} must exceed the standing bid of {public['bid']}"
    if move.kind is Kind.BID:
        return "wrong_phase", f"cannot {move}: the bidding is over"
    if move.kind is Kind.PASS:
        return "must_lead", "the leader may not pass"
    if missing := without(table.record["cards"][action], hand):
        return "not_held", f"cannot play {move}: the hand lacks {format_cards(missing)}"
    trick = table[public["trick"]]
    loses = f"{move} does not beat {trick}"
    if trick.kind is Kind.ROCKET:
        return "rocket", f"{loses}: nothing beats the rocket"
    if move.kind is not trick.kind:
        return "wrong_kind", f"{loses}: a {move.kind} cannot answer a {trick.kind}"
    if len(move.cards) != len(trick.cards):
        return "wrong_length", f"{loses}: a reply must have the same number of cards, {len(trick.cards)}"
    return "too_low", f"{loses}: its rank, {move.rank}, must be higher than {trick.rank}"
