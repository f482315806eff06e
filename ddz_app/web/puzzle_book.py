"""Endgame puzzles against a perfect defence. `ddz solve --make --json` wrote puzzles.jsonl."""

import json
import time
from functools import cache
from pathlib import Path
from typing import Any

from ddz_agents.search.solver import SECONDS, OutOfBudget, Solver
from ddz_env import Game

from .snapshots import shown_turn
from .suited import SuitedGame

MEGABYTES = 64


@cache
def puzzles() -> list[dict[str, Any]]:
    """The puzzles, without their solutions."""
    lines = Path(__file__).with_name("puzzles.jsonl").read_text("utf-8").splitlines()
    return [{"hands": row["hands"], "grade": row["grade"]} for row in map(json.loads, lines)]


def play_puzzle(number: int, own_moves: list[str]) -> dict[str, Any]:
    """The position after the landlord's moves and the farmers' replies, which are deterministic."""
    suited = SuitedGame(game := Game.from_position(puzzles()[number]["hands"]), shuffled=False)
    solver = Solver(game, MEGABYTES)
    solver.deadline = time.monotonic() + 6 * SECONDS  # The first call has to compile the solver.
    try:
        for text in own_moves:
            after = game.copy()
            after.play(text)
            suited.play(after.history[-1][1])
            while not game.is_over and game.turn != 0:
                suited.play(solver.best_move(game))
        hint = None if game.is_over else solver.best_move(game)
        winnable = game.winner == 0 if hint is None else solver.wins_with(game, hint)
    except OutOfBudget:
        raise TimeoutError("the solver ran out of time") from None
    hands = len(puzzles()[number]["hands"])
    latest = {turn.seat: shown_turn(turn, game) for turn in suited.turns[-hands:]}
    return {
        "hands": list(map(sorted, suited.hands[:hands])),
        "shown": [latest.get(seat) for seat in range(hands)],
        "over": game.is_over,
        "winnable": winnable,
        "can_pass": game.to_beat is not None,
        "hint": hint.cards if hint and winnable else None,
    }
