"""Card play with the host as the referee: the host lists the legal moves, and its log is trusted.

A house move, of the kind `FOREIGN`, is a set of cards that the rule set has no action id for. The kernel's
record holds a stand-in for it: the largest ordinary move among its cards.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from .. import kernel
from ..errors import Blaming, IllegalMoveError, InputError
from ..kernel import MAX_LEGAL, PASS
from ..rules.cards import RANKS, count_cards, format_cards, join_cards, parse_cards, without
from ..rules.moves import Kind, Move, WildMove
from ..rules.notation import card_names, may_have_a_suit, normalise
from .move_table import MoveTable
from .plays import move_of_play, natural_play, read_play, wild_of
from .stand_ins import stand_in

MAX_ENTRIES = 20_000  # a host that tells suits apart lists the same move many times


def read_move(table: MoveTable, text: Move | str, wild: int = 0) -> Move:
    """Read a move of the rule set, or else a house move. Ambiguous cards with wilds are a house move too."""
    try:
        return move_of_play(table, read_play(table, text, wild), wild)
    except IllegalMoveError:
        text = str(text) if isinstance(text, Move) else text
        with suppress(InputError):
            if wild and "*" in normalise(text):
                return _starred_house_move(normalise(text), format_cards(wild))
            cards = parse_cards(text)
            if cards and cards not in table._id_of_cards and not may_have_a_suit(text):
                return Move(Kind.FOREIGN, format_cards(cards))
        if may_have_a_suit(text):
            raise IllegalMoveError(f"{text!r} may be one card with its suit: leave the suit out") from None
        raise


def _starred_house_move(text: str, wild: str) -> Move:
    """A house move that keeps its stars, so that the host gets back the text that it gave."""
    *pieces, rest = map(card_names, text.split("*"))
    stars = [piece[-1] for piece in pieces if piece and piece[-1] != wild]
    if not stars or not all(pieces):
        raise InputError("no wild stands for another rank")
    plain = "".join([*(piece[:-1] for piece in pieces), rest, wild * (len(pieces) - len(stars))])
    cards = parse_cards(" ".join(plain + wild * len(stars)))
    spelling = "".join(name * plain.count(name) + f"{name}*" * stars.count(name) for name in RANKS)
    return WildMove(Kind.FOREIGN, format_cards(cards), text=spelling)


@Blaming("moves")
def record_on_trust(table: MoveTable, public: np.void, log: Sequence[str]) -> list[Move]:
    """Record the log without checking its rules. Return the real move behind each entry of the history."""
    history: list[Move] = []
    wild = wild_of(public)
    for number, text in enumerate(log, 1):
        try:
            move = read_move(table, text, wild)
            _check_possible(table, public, move)
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
        if not move.cards and public["trick"] == PASS:
            # The history cannot hold a pass on the lead, or an endless run of passes, so it starts again.
            public["turn"] = (public["turn"] + 1) % table.seats
            kernel.forget_history(public)
            history.clear()
            continue
        (action, stars), seat = stand_in(table, move, wild), public["turn"]
        if move.kind is Kind.FOREIGN:
            rest = parse_cards(move.cards) - int(table.record["cards"][action])
            public["played"][seat] += rest
            public["cards_left"][seat] -= count_cards(rest)
        kernel.record_cards(table.record, public, action, stars)
        history += [move, table[PASS]][: public["history_length"] - len(history)]  # an empty seat passes
    return history


def _check_possible(table: MoveTable, public: np.void, move: Move) -> None:
    if public["phase"] == kernel.OVER:
        raise InputError("the game is over")
    if not move.cards and move.kind is not Kind.PASS:
        raise InputError(f"cannot {move}: the bidding is over")
    if len(move.cards) > (left := public["cards_left"][public["turn"]]):
        raise InputError(f"{move} is more than the {left} cards that its player had left")
    join_cards(table.from_deck(parse_cards(move.cards)), *public["played"].tolist())


@Blaming("allowed")
def allowed_cards(table: MoveTable, hand: int, wild: int, entries: Sequence[str]) -> dict[Move, int]:
    """Map each allowed move to the index of its first entry.

    The moves are sorted by action id. Those without an id for this hand come last, sorted by their cards.
    """
    firsts: dict[str, int] = {}
    for index, text in enumerate(entries):
        firsts.setdefault(text, index)
    moves: dict[tuple[int, int], tuple[Move, int]] = {}
    for text, index in firsts.items():
        move = read_move(table, text, wild)
        cards = parse_cards(move.cards)
        if not cards and move.kind is not Kind.PASS:
            raise InputError(f"cannot {move}: the bidding is over")
        if missing := without(cards, hand):
            raise InputError(f"cannot play {move}: the hand lacks {format_cards(missing)}")
        action = len(table) if move.kind is Kind.FOREIGN else table.id(move)
        moves.setdefault((0 if has_an_id(table, move, hand, wild) else cards, action), (move, index))
        if len(moves) > MAX_LEGAL:
            raise InputError(f"it may hold {MAX_LEGAL:,} different moves at most")
    return dict(moves[key] for key in sorted(moves))


def has_an_id(table: MoveTable, move: Move, hand: int, wild: int) -> bool:
    """Whether an id names this move: not if it is a house move, or uses a wild in place of a held card."""
    if move.kind is Kind.FOREIGN:
        return False
    return not wild or stand_in(table, move, wild) == natural_play(table, table.id(move), hand, wild)
