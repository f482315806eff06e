"""The first move of a rollout. A host may allow a move that the built-in rules do not have."""

import numpy as np

from ddz_env import Move, kernel
from ddz_env.game.foreign import stand_in
from ddz_env.game.move_table import MoveTable
from ddz_env.game.plays import cards_of_play, wild_of
from ddz_env.kernel import CALL, GRAB, GRABBED, MAX_BID, MAX_HANDICAP, PASS
from ddz_env.kernel.bidding import say
from ddz_env.rules.cards import count_cards, parse_cards

from ..features.positions import Positions


def make_first_move(position: Positions, states: np.ndarray, move: Move) -> int:
    """Make the move in each of the states. Return the factor by which their scores must be multiplied."""
    table, public = position.table, position.publics.copy()[0]
    if public["phase"] == kernel.PLAYING:
        states["hands"][:, public["turn"]] -= parse_cards(move.cards)
        _record_cards(table, public, move)
        states["public"] = public
        return 1
    action, factor = table.id(move), 1
    if public["phase"] == kernel.BIDDING:
        action, factor = _fit_auction(table, public, action)
        states["public"] = public
    for state in states:
        say(table.record, state, action)
    return factor


def _record_cards(table: MoveTable, public: np.void, move: Move) -> None:
    """Record a move with exactly the wilds that it names.

    After a house move, the others must beat the built-in move that stands in for it.
    """
    seat, wild = public["turn"], wild_of(public)
    play = stand_in(table, move, wild)
    extra = parse_cards(move.cards) - cards_of_play(table, play, wild)
    public["played"][seat] += extra
    public["cards_left"][seat] -= count_cards(extra)
    kernel.record_cards(table.record, public, *play)


def _fit_auction(table: MoveTable, public: np.void, action: int) -> tuple[int, int]:
    """Change the record of a host's auction so that the kernel can finish it. Any other record stays as is.

    A host's stake need not follow from the bids in the record. Return the action to make, and the part of
    the stake that was taken out of the record.
    """
    stake, bids = int(public["bid"]), public["bids"]
    if not table.record["call_and_grab"]:
        if stake:
            public["bid"] = bids[bids.argmax()] = min(stake, MAX_BID)
        return action, 1
    has_grabs = public["handicap"] > 1 if table.rules.players == 2 else GRABBED in bids
    factor = 1 if has_grabs else max(stake, 1)
    public["bid"] //= factor
    if action == PASS:
        return action, factor
    # The kernel ends the auction when the handicap reaches `MAX_HANDICAP`, but a host may allow more grabs.
    # With this cap, such a grab is the one that ends the auction.
    public["handicap"] = min(public["handicap"], MAX_HANDICAP - 1)
    return GRAB if stake else CALL, factor
