"""Helpers that agents use on views, and the view whose legal moves come from a host."""

from collections.abc import Sequence

import numpy as np

from .. import kernel
from ..errors import InputError
from ..rules.moves import Kind, Move
from .foreign import has_an_id, read_move
from .game import View
from .host_auction import stand_in_word
from .move_table import MoveTable, move_table
from .plays import Play, essence, move_of_play, read_play
from .stand_ins import stand_in

_NOTHING_TO_DECIDE = "there is nothing to decide: the game is over, or it is another seat's turn"


class HostedView(View):
    """A view whose legal moves are those that a host allows. It shows house moves as they were played."""

    __slots__ = ("_allowed", "_indices", "_log")

    def __init__(
        self,
        table: MoveTable,
        public: bytes,
        seat: int,
        hand: int,
        allowed: Sequence[Move],
        log: Sequence[Move],
        indices: Sequence[int] = (),
    ) -> None:
        """`log` has the real earlier moves. `indices` has each allowed move's index in the host's list."""
        super().__init__(table, public, seat, hand)
        self._allowed, self._log, self._indices = tuple(allowed), tuple(log), tuple(indices)

    @property
    def history(self) -> tuple[tuple[int, Move], ...]:
        return self._with_seats(self._log)

    @property
    def to_beat(self) -> Move | None:
        return next(move for move in reversed(self._log) if move.cards) if self._public["trick"] else None

    def legal_moves(self) -> list[Move]:
        return list(self._allowed)

    def allowed_index(self, move: Move | str) -> int | None:
        if not self._indices:
            return None
        if (move := as_move(self, move) if isinstance(move, str) else move) not in self._allowed:
            raise InputError(f"{move} is not among the allowed moves")
        return self._indices[self._allowed.index(move)]

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (*self._key(), self._indices)

    def _key(self) -> tuple[object, ...]:
        return *super()._key(), self._allowed, self._log


def listed_action(view: View, move: Move) -> int:
    """The id under which an environment lists a legal move. Natural cards are used before wild ones."""
    action = view._table.id(move)
    if not (wild := view.wild):
        return action
    natural = view._move_of(action, view._hand)
    if wild not in natural.cards:
        return action
    # A wild kicker may stand for several ranks, and only one of those ids is listed.
    return view._table.id(next(each for each in view.legal_moves() if essence(each) == essence(natural)))


def move_of(view: View, action: int) -> Move:
    """The move with this action id. Ids past the end of the table are house moves that a host allows."""
    if isinstance(view, HostedView) and view.is_bidding:
        return next(
            (word for word in view._allowed if play_of(view, word).action == action), view._table[action]
        )
    if action >= len(view._table):
        return unnamed_moves(view)[action - len(view._table)]
    return view._move_of(action, view._hand) if view._table.rules.wild_cards else view._table[action]


def unnamed_moves(view: View) -> list[Move]:
    """The moves that a host allows but that have no action id. They come last among the legal moves."""
    moves, wild = view._allowed if isinstance(view, HostedView) else (), view._wild
    return [move for move in moves if not has_an_id(view._table, move, view._hand, wild)]


def play_of(view: View, move: Move) -> Play:
    """The action id and the stars of a move. A house move or a host's bid gives those of its stand-in."""
    if isinstance(view, HostedView) and view.is_bidding:
        allowed = set(map(view._table.id, view._allowed))
        return Play(stand_in_word(view._table, view._public, view._table.id(move), allowed))
    return stand_in(view._table, move, view._wild)


def as_move(view: View, answer: Move | str) -> Move:
    """Parse an agent's answer or a person's text into a `Move`, which need not be legal."""
    table, wild = view._table, view._wild
    if isinstance(view, HostedView):
        return read_move(table, answer, wild)
    return move_of_play(table, read_play(table, answer, wild), wild)


def may_play(view: View, move: Move) -> bool:
    """Whether a move is legal. With wilds any fitting cards may be used, not only the listed ones."""
    if not view.wild or isinstance(view, HostedView) or move.kind is Kind.FOREIGN or view.turn != view.seat:
        return move in view.legal_moves()
    return kernel.is_legal_with(view._table.record, view._public, view._hand, *play_of(view, move))


def nearest_allowed(view: View, wanted: Move) -> Move:
    """Return `wanted` if it is legal, or else a similar legal move, for an agent that assumes other rules."""
    if may_play(view, wanted):
        return wanted
    legal = view.legal_moves()
    if view.is_bidding:
        lower = [word for word in legal if play_of(view, word).action <= view._table.id(wanted)]
        return lower[-1] if lower else legal[0]
    if going_out := move_that_goes_out(view):
        return going_out
    within = [move for move in legal if all(move.cards.count(c) <= wanted.cards.count(c) for c in move.cards)]
    return max(within, key=lambda move: len(move.cards), default=legal[0])


def move_that_goes_out(view: View) -> Move | None:
    to_go = view.cards_to_go[view.seat]
    return next((move for move in view.legal_moves() if len(move.cards) >= to_go), None)


def require_turn(view: View) -> None:
    if view.is_over or view.turn != view.seat:
        raise InputError(_NOTHING_TO_DECIDE)


def stack_views(views: Sequence[View]) -> tuple[MoveTable, np.ndarray, np.ndarray]:
    """Views of seats to act as the kernel's arrays: the table, `PUBLIC[n]` and the hands `[n]`."""
    if not isinstance(views, Sequence | np.ndarray) or not all(isinstance(view, View) for view in views):
        raise InputError("expected a list of views, such as [game.view()]")
    table = views[0]._table if len(views) else move_table()
    publics = np.frombuffer(bytearray().join([view._memory for view in views]), kernel.PUBLIC)
    if any(view._table is not table for view in views):
        raise InputError("the views of one batch must share a rule set")
    if ((publics["phase"] == kernel.OVER) | (publics["turn"] != [view._seat for view in views])).any():
        raise InputError(_NOTHING_TO_DECIDE)
    return table, publics, np.array([view._hand for view in views], np.int64)


def view_bytes(view: View) -> bytes:
    return view._memory + view._hand.to_bytes(8)
