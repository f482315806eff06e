"""The actions of an environment: one for each move, or a compact set that spells a move in a few steps.

A move's *path* is the actions that spell it. A full path is the move's id. A compact path is the move's body,
and then the rank of each kicker, from the lowest. A move is played as soon as only one legal move has a path
that starts with the actions taken so far.
"""

from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import kernel
from ..errors import IllegalMoveError, InputError, whole_number
from ..game.layout import Field, Layout, put_counts
from ..game.move_table import KEPT_TABLES, MoveTable, move_table
from ..game.observation import observation_layout, observe
from ..game.refusals import refusal
from ..jit import jit, jit_apart
from ..kernel import MAX_LEGAL, NOBODY
from ..rules.cards import NUM_RANKS, RANKS, count_cards, format_cards, without
from ..rules.moves import Move
from ..rules.options import RulesSpec

Actions: TypeAlias = Literal["full", "compact"]
Path: TypeAlias = NDArray[np.int32]  # padded with NOBODY
MAX_KICKERS = 6  # a shuttle of three fours carries six
# What `move_after` gives in place of a move's id.
NO_MOVE, SEVERAL_MOVES = NOBODY, -2

BEGUN_MOVE = Layout(
    body=Field(NUM_RANKS, "the cards of the body that waits for its kickers", 4),
    kickers=Field(NUM_RANKS, "the cards of the kickers chosen so far", 4),
    kickers_left=Field(1, "how many kickers it still needs", MAX_KICKERS),
    kicker_width=Field(1, "1 if they are singles, and 2 if they are pairs", 2),
)
_AT, _BEGUN_SIZE = BEGUN_MOVE.at, BEGUN_MOVE.size


class ActionTable:
    """The actions of one rule set. `len` counts them."""

    def __init__(self, table: MoveTable, kind: Actions) -> None:
        self.table, self.kind = table, kind
        self.layout = observation_layout(table.rules)
        """The fields of the observation that goes with these actions."""
        if kind == "full":
            self.paths = np.arange(len(table), dtype=np.int32).reshape(-1, 1)
            self._first_kicker = self.size = len(table)
        else:
            self.paths = _compact_paths(table)
            self._first_kicker = int(self.paths[-1, 0]) + 1
            self.size = self._first_kicker + NUM_RANKS
            self.layout = Layout(**self.layout.fields, **BEGUN_MOVE.fields)

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[object, ...]:
        return action_table, (self.table.rules, self.kind)

    def name(self, action: int) -> str:
        """Such as `pass`, `34567`, `555 (triple with single)` or `kicker 9`."""
        action = whole_number("an action", action, 0, len(self) - 1)
        if action >= self._first_kicker:
            return f"kicker {RANKS[action - self._first_kicker]}"
        move = self._moves_of(action)[0]
        if (self.paths[move, 1:] == NOBODY).all():
            return str(self.table[move])
        return f"{format_cards(kernel.body_of(self.table.record, move))} ({self.table[move].kind})"

    def path(self, move: Move | str) -> list[int]:
        """The actions that spell a move. An environment skips the last ones once only one legal move fits."""
        return [action for action in self.paths[self.table.id(move)].tolist() if action != NOBODY]

    def observation_space(self) -> spaces.Space[NDArray[np.int8]]:
        return spaces.Box(0, self.layout.highs(), dtype=np.int8)

    def empty_paths(self, *shape: int) -> Path:
        """Allocate arrays for the actions taken so far towards a move."""
        return np.full((*shape, self.paths.shape[1]), NOBODY, np.int32)

    def empty_rows(self, *shape: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """Allocate zeroed arrays for observations and their masks."""
        return np.zeros((*shape, self.layout.size), np.int8), np.zeros((*shape, self.size), np.int8)

    def refusal(self, state: np.void, taken: Path, action: int) -> IllegalMoveError:
        """Why the seat to act may not take this action next."""
        record, public = self.table.record, state["public"]
        hand = int(state["hands"][public["turn"]])
        if taken[0] == NOBODY and action < self._first_kicker:
            # Of the moves with this body, explain the one for which the hand lacks the fewest cards.
            cards = record["cards"]
            nearest = min(self._moves_of(action), key=lambda move: count_cards(without(cards[move], hand)))
            return refusal(self.table, public, hand, nearest)
        cause = "a kicker comes after a body that needs one"
        if taken[0] != NOBODY:
            row, mask = self.empty_rows()
            observe_seat(record, self.paths, state, public["turn"], taken, True, row, mask)
            choices = ", ".join(RANKS[rank] for rank in np.flatnonzero(mask[self._first_kicker :]))
            cause = f"the next kicker of {self.name(taken[0])} must be one of {choices}"
        error = IllegalMoveError(f"cannot choose {self.name(action)}: {cause}")
        error.rule = "wrong_kicker"
        return error

    def _moves_of(self, body: int) -> range:
        """The ids of the moves whose paths start with this action."""
        return range(*np.searchsorted(self.paths[:, 0], [body, body + 1]).tolist())


def action_table(rules: RulesSpec, kind: Actions) -> ActionTable:
    if kind not in ("full", "compact"):
        raise InputError(f"actions must be 'full' or 'compact', not {kind!r:.60}")
    return _table_for(move_table(rules), kind)


def compact_actions(rules: RulesSpec = "classic") -> ActionTable:
    """The actions of an environment with `actions="compact"`."""
    return action_table(rules, "compact")


_table_for = lru_cache(maxsize=KEPT_TABLES)(ActionTable)


def _compact_paths(table: MoveTable) -> NDArray[np.int32]:
    """Each move's path, `[moves, steps]`. The bodies' actions come first, in id order, then the kickers'."""
    record, ranks = table.record, np.arange(NUM_RANKS)
    shape_ids, lowest, cards = (record[field][: len(table)] for field in ("shape", "rank", "cards"))
    starts_a_body = np.ones(len(table), np.bool_)
    starts_a_body[1:] = (np.diff(shape_ids) != 0) | (np.diff(lowest) != 0)
    starts_a_body[: record["first_card"] + 1] = True  # the pass and each bid have an action of their own
    bodies = starts_a_body.cumsum() - 1

    length, kicker_width = (record["shapes"][field][shape_ids, None] for field in ("length", "kicker_width"))
    in_body = (lowest[:, None] <= ranks) & (ranks < lowest[:, None] + length)
    kickers = np.where(in_body, 0, cards[:, None] >> 4 * ranks & 15) // np.maximum(kicker_width, 1)
    so_far = kickers.cumsum(1)
    steps = [
        np.where(so_far[:, -1] > number, bodies[-1] + 1 + (so_far > number).argmax(1), NOBODY)
        for number in range(so_far.max())
    ]
    return np.stack([bodies, *steps], 1).astype(np.int32)


@jit
def _count_steps(path: Path) -> int:
    steps = 0
    while steps < len(path) and path[steps] != NOBODY:
        steps += 1
    return steps


@jit
def _continues(paths: np.ndarray, move: int, taken: Path, steps: int) -> bool:
    for step in range(steps):  # noqa: SIM110  (Numba compiles no generators)
        if paths[move, step] != taken[step]:
            return False
    return True


@jit
def show_choices(
    table: np.void,
    paths: np.ndarray,
    legal: NDArray[np.int32],
    taken: Path,
    row: NDArray[np.int8],
    mask: NDArray[np.int8],
) -> None:
    """Set the mask for each action that leads to a legal move.

    If a move is half chosen, also describe it in the observation's last fields.
    """
    steps, example = _count_steps(taken), NO_MOVE
    for move in legal:
        if _continues(paths, move, taken, steps):
            mask[paths[move, steps]], example = 1, move
    if steps and example != NO_MOVE:
        at, width = len(row) - _BEGUN_SIZE, table["shapes"][table["shape"][example]]["kicker_width"]
        put_counts(row, at + _AT.body, kernel.body_of(table, example))
        for step in range(1, steps):
            row[at + _AT.kickers + taken[step] - (len(mask) - NUM_RANKS)] += width
        row[at + _AT.kickers_left] = _count_steps(paths[example]) - steps
        row[at + _AT.kicker_width] = width


@jit
def move_after(paths: np.ndarray, legal: NDArray[np.int32], taken: Path, action: int) -> int:
    """The id of the one legal move that is left after this action, or else NO_MOVE or SEVERAL_MOVES."""
    steps, found = _count_steps(taken), NO_MOVE
    for move in legal:
        if paths[move, steps] == action and _continues(paths, move, taken, steps):
            if found != NO_MOVE:
                return SEVERAL_MOVES
            found = move
    return found


@jit
def note_action(taken: Path, action: int, move: int) -> None:
    """Update the actions taken, given what `move_after` found."""
    if move == SEVERAL_MOVES:
        taken[_count_steps(taken)] = action
    elif move != NO_MOVE:
        taken[:] = NOBODY


@jit_apart
def legal_ids(table: np.void, state: np.void) -> NDArray[np.int32]:
    """The legal action ids of the seat to act."""
    public, legal = state["public"], np.empty(MAX_LEGAL, np.int32)
    return legal[: kernel.list_legal(table, public, state["hands"][public["turn"]], legal, 0)]


@jit_apart
def move_in_game(table: np.void, paths: np.ndarray, state: np.void, taken: Path, action: int) -> int:
    """As `move_after`, for the seat to act in a game."""
    if paths.shape[1] > 1:
        return move_after(paths, legal_ids(table, state), taken, action)
    # The action is a move's id. Under wild cards it may be legal without being listed.
    public = state["public"]
    return action if kernel.is_legal(table, public, state["hands"][public["turn"]], action) else NO_MOVE


@jit_apart
def observe_seat(
    table: np.void,
    paths: np.ndarray,
    state: np.void,
    seat: int,
    taken: Path,
    is_live: bool,
    row: NDArray[np.int8],
    mask: NDArray[np.int8],
) -> None:
    """Fill a zeroed observation and mask. Only the seat to act has actions or a half-chosen move."""
    observe(table, state["public"], seat, state["hands"][seat], row)
    if is_live and seat == state["public"]["turn"]:
        show_choices(table, paths, legal_ids(table, state), taken, row, mask)
