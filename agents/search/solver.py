"""The exact solver for open hands (残局)."""

import time
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ddz_env import Game, InputError, Move, Rules, kernel, move_table
from ddz_env.errors import positive_number, whole_number
from ddz_env.game.plays import move_of_play, natural_play, read_trick
from ddz_env.rules.cards import parse_cards, rank_counts
from ddz_env.rules.options import RulesSpec

from ..features.plan import new_splits
from . import minimax
from .minimax import LANDLORD_WINS, UNKNOWN
from .spendings import unlisted_moves

SECONDS, MEGABYTES = 10.0, 256
PUZZLE_RULES = "rlcard"  # published puzzles do not let the rocket carry kickers
MAX_SECONDS, MAX_MEGABYTES = 86_400, 16_384
_FIRST_ENTRIES, _GROWTH = 1 << 14, 4  # a small table stays in the cache
_LONGEST_SLICE = 1 << 17  # positions between looks at the clock


@dataclass(frozen=True)
class Solution:
    """The result of perfect play for the side to act. The farmers play as a team."""

    wins: bool | None
    """Whether the side to act wins, or None if the budget ran out first."""
    winning_moves: tuple[Move, ...]
    """The moves that win. Those that use a wild in place of a card in the hand come last."""
    undecided_moves: tuple[Move, ...]
    """The moves that were not solved within the budget. A move in neither list loses."""
    line: tuple[tuple[int, Move], ...]
    """(seat, move) to the end of the game, in which the winners make no mistake. Empty if unknown."""
    positions: int
    """How many positions were searched."""
    rules: Rules
    """The rules that the position was solved under."""


class OutOfBudget(Exception):
    pass


class Solver:
    """Solves one game and any position that follows from it, and caches what it has proved."""

    def __init__(self, game: Game, megabytes: int = MEGABYTES) -> None:
        if game.phase != "playing":
            raise InputError("only a game whose cards are in play can be solved")
        self._table = move_table(game.rules)
        self._search = np.zeros(1, minimax.SEARCH)[0]
        self._search["place_values"] = minimax.place_values(_counts(game))
        self._search["players"], self._search["landlord"] = sum(map(bool, game.hands)), game.landlord
        self._search["handicap"] = game.handicap or 0
        self._search["wild"] = self._wild = parse_cards(game.wild or "")
        # While the table grows, the one before it takes up memory too.
        budget = whole_number("megabytes", megabytes, 1, MAX_MEGABYTES) << 20
        self._most_entries = budget // 8 * _GROWTH // (_GROWTH + 1)
        self._entries, self._splits = np.zeros(_FIRST_ENTRIES, np.int64), new_splits()
        # Past either limit, a query that is not yet proved raises `OutOfBudget`. The clock is
        # `time.monotonic`.
        self.deadline, self.most_positions = np.inf, np.inf

    @property
    def positions(self) -> int:
        return int(self._search["positions"])

    def moves(self, game: Game) -> list[Move]:
        """The legal moves in the order that the search tries them, including every way to use the wilds."""
        self._set_root(game)
        table, hand, wild = self._table, parse_cards(game.hands[game.turn]), self._wild
        order = minimax.natural_order(table.record, self._search, self._splits).tolist()
        if not wild:
            return [table[action] for action in order]
        listed = [move_of_play(table, natural_play(table, action, hand, wild), wild) for action in order]
        return [*listed, *unlisted_moves(game, listed)]

    def wins_with(self, game: Game, move: Move) -> bool:
        after = game.copy()
        after.play(move)
        return after.is_over or self._landlord_wins(after) == (game.turn == game.landlord)

    def winning_moves(self, game: Game) -> list[Move]:
        return [move for move in self.moves(game) if self.wins_with(game, move)]

    def best_move(self, game: Game) -> Move:
        """The first winning move in the search's order.

        In a lost game, play cards rather than pass, unless the move to beat is the partner's.
        """
        moves = self.moves(game)
        if self._landlord_wins(game) == (game.turn == game.landlord):
            return self._going_out(game, moves) or next(move for move in moves if self.wins_with(game, move))
        opposed = game.landlord in (game.turn, game.to_beat_seat)
        return next((move for move in moves if move.cards and opposed), moves[0])

    def line(self, game: Game) -> list[tuple[int, Move]]:
        game, turns = game.copy(), []
        while not game.is_over:
            turns.append((game.turn, self.best_move(game)))
            game.play(turns[-1][1])
        return turns

    def _going_out(self, game: Game, moves: list[Move]) -> Move | None:
        """A move that goes out, if any. With a handicap there may be several, and a bomb then scores most."""
        to_go, first_bomb = game.cards_to_go[game.turn], self._table.record["first_bomb"]
        going_out = (move for move in moves if len(move.cards) >= to_go)
        return max(going_out, key=lambda move: self._table.id(move) >= first_bomb, default=None)

    def _set_root(self, game: Game) -> None:
        root = self._search["path"][0]
        root["hands"] = _packed_hands(game)
        root["code"] = (_counts(game) * self._search["place_values"]).sum()
        root["turn"], root["owner"] = game.turn, game.to_beat_seat or 0
        trick, record = read_trick(self._table, game.to_beat, self._wild), self._table.record
        root["trick"] = trick.action
        root["trick_class"] = self._wild and kernel.bomb_class(record, *trick, self._wild)
        minimax.set_key(record, root, self._wild)
        self._search["depth"] = -1

    def _landlord_wins(self, game: Game) -> bool:
        self._set_root(game)
        while True:
            positions = min(len(self._entries) // _GROWTH, _LONGEST_SLICE)
            if self.positions > _LONGEST_SLICE and self._is_past_its_budget():
                positions = 0  # stop here, or thousands of short searches could each miss the budget check
            winner = minimax.search_on(
                self._table.record, self._search, self._entries, self._splits, positions
            )
            if 2 * self._search["entries"] > len(self._entries) < self._most_entries:
                self._grow()
            if winner != UNKNOWN:
                return winner == LANDLORD_WINS
            if self._is_past_its_budget():
                raise OutOfBudget

    def _is_past_its_budget(self) -> bool:
        return time.monotonic() > self.deadline or self.positions > self.most_positions

    def _grow(self) -> None:
        size = self._most_entries
        while size // _GROWTH > len(self._entries):
            size //= _GROWTH
        self._entries = minimax.enlarged(self._entries, size)


def _packed_hands(game: Game) -> list[int]:
    """The packed hands of all three seats. In a two-player game the third is empty."""
    return [*map(parse_cards, game.hands), 0][: kernel.SEATS]


def _counts(game: Game) -> np.ndarray:
    return np.array(list(map(rank_counts, _packed_hands(game))), np.int64)


def solve(
    hands: Sequence[str] | Game,
    *,
    landlord: int | None = None,
    to_beat: Move | str | None = None,
    to_beat_seat: int | None = None,
    rules: RulesSpec | None = None,
    wild: str | None = None,
    handicap: int | None = None,
    seconds: float = SECONDS,
    megabytes: int = MEGABYTES,
) -> Solution:
    """Solve two or three open hands, as `Game.from_position` takes them, or a game as it stands.

    With hands, the first is the landlord's and the rules are `rlcard`, unless you say otherwise. Rules with
    wild cards need the `wild` rank, and those for two players need the `handicap`. After `seconds` the solver
    returns what it has proved, and never guesses. Once its table fills `megabytes` it forgets positions, and
    so gets slower.
    """
    seconds = positive_number("seconds", seconds, MAX_SECONDS)
    keywords: dict[str, Any] = {
        "landlord": landlord,
        "to_beat": to_beat,
        "to_beat_seat": to_beat_seat,
        "rules": rules,
        "wild": wild,
        "handicap": handicap,
    }
    given = {name: value for name, value in keywords.items() if value is not None}
    if not isinstance(hands, Game):
        game = Game.from_position(hands, **{"rules": PUZZLE_RULES, **given})
    elif given:
        name = next(iter(given))
        raise InputError(f"a Game has its own position and rules, so {name}= would have no effect")
    else:
        game = hands
    solver = Solver(game, megabytes)
    undecided, winning = deque(solver.moves(game)), []
    line: list[tuple[int, Move]] = []
    solver.deadline = time.monotonic() + seconds
    try:
        while undecided:
            if solver.wins_with(game, undecided[0]):
                winning.append(undecided[0])
            del undecided[0]
            if not line and (winning or not undecided):
                line = solver.line(game)
    except OutOfBudget:
        pass
    wins = True if winning else None if undecided else False
    in_order = (_in_listed_order(game, moves) for moves in (winning, undecided))
    return Solution(wins, next(in_order), next(in_order), tuple(line), solver.positions, game.rules)


def _in_listed_order(game: Game, moves: Iterable[Move]) -> tuple[Move, ...]:
    table, listed = move_table(game.rules), set(game.legal_moves())
    return tuple(sorted(moves, key=lambda move: (move not in listed, table.id(move))))
