"""Words for why the kernel refused a move."""

import numpy as np

from . import kernel
from .cards import format_cards, without
from .errors import IllegalMoveError
from .moves import Kind
from .table import MoveTable


def refusal(table: MoveTable, public: np.void, hand: int, action: int) -> IllegalMoveError:
    return IllegalMoveError(_reason(table, public, hand, action))


def _reason(table: MoveTable, public: np.void, hand: int, action: int) -> str:
    if public["phase"] == kernel.OVER:
        return "the game is over"
    if not 0 <= action < len(table):
        return f"action {action} is outside 0 to {len(table) - 1}"
    move = table[action]
    if public["phase"] == kernel.BIDDING:
        if move.cards:
            return f"cannot play {move} during the bidding: say 'pass' or a bid, such as 'bid 3'"
        return f"{move} must exceed the standing bid of {public['bid']}"
    if move.kind is Kind.BID:
        return f"cannot {move}: the bidding is over"
    if move.kind is Kind.PASS:
        return "the leader may not pass"
    if missing := without(table.record["cards"][action], hand):
        return f"cannot play {move}: the hand lacks {format_cards(missing)}"
    trick = table[public["trick"]]
    if trick.kind is Kind.ROCKET:
        rule = "nothing beats the rocket"
    elif move.kind is not trick.kind:
        rule = f"a {move.kind} cannot answer a {trick.kind}"
    elif len(move.cards) != len(trick.cards):
        rule = f"a reply must have the same number of cards, {len(trick.cards)}"
    else:
        rule = f"its rank, {move.rank}, must be higher than {trick.rank}"
    return f"{move} does not beat {trick}: {rule}"
