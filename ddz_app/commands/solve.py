"""`ddz solve`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Literal

import tyro

from ddz_agents.search.puzzles import GRADES, Grade, Puzzle, make_puzzles
from ddz_agents.search.solver import MEGABYTES, PUZZLE_RULES, SECONDS, Solution, solve
from ddz_env import Game, InputError, Move, Rules, load_rules
from ddz_env.errors import whole_number
from ddz_env.rules.options import rules_text, stored_rules

from ..reports.analysis_tables import with_variant
from ..reports.terminal import say
from .flags import MAX_SEED, Flag, default, parse

MAX_PUZZLES = 10_000
COUNT, PLAYERS = 3, 2
SOLVING_FLAGS = ("landlord", "to_beat", "to_beat_by", "wild", "handicap", "seconds", "megabytes")
MAKING_FLAGS = ("grade", "count", "players", "seed")


@dataclass
class Solve:
    """Solve an endgame with open hands: who wins, every winning move, and a best line."""

    hands: Annotated[tyro.conf.Positional[tuple[str, ...]], default("none, with --make")] = ()
    """Two or three hands in playing order. The first is to act."""
    landlord: Annotated[int | None, default(0)] = None
    """Which hand is the landlord's, counting from 0."""
    to_beat: Annotated[str | None, default("the first hand leads")] = None
    """The move to beat."""
    to_beat_by: Annotated[int | None, default("the last")] = None
    """Which hand played --to-beat, counting from 0."""
    rules: str = PUZZLE_RULES
    """A preset with any options, such as classic,shuttles=true, or a rules file."""
    wild: Annotated[str | None, default("none")] = None
    """The wild rank, under rules that have one. Quote a move that has a star: "5555*"."""
    handicap: Annotated[int | None, default("none")] = None
    """With --rules two-player, how many cards the farmer need not play."""
    seconds: Annotated[float | None, default(SECONDS)] = None
    """The time limit. Moves that are not solved by then are reported as unknown."""
    megabytes: Annotated[int | None, default(MEGABYTES)] = None
    """Memory for the table of solved positions."""
    make: Flag = False
    """Make puzzles in which the landlord leads and exactly one move wins."""
    grade: Annotated[Grade | None, default("all three")] = None
    """How hard the puzzles are."""
    count: Annotated[int | None, default(COUNT)] = None
    """How many puzzles to make of each grade."""
    players: Annotated[Literal[2, 3] | None, default(PLAYERS)] = None
    """How many hands a puzzle has."""
    seed: Annotated[int | None, default(0)] = None
    """The same seed makes the same puzzles."""
    json: Flag = False
    """Print one JSON object, or a line of JSON for each puzzle."""


def main(args: Sequence[str]) -> None:
    options = parse(Solve, args, "solve")
    _refuse_idle_flags(options)
    if options.make:
        _make(options)
        return
    if len(options.hands) not in (2, 3):
        raise InputError(
            f"give two or three hands, such as 55688JJQ 4499B, not {len(options.hands)}; "
            "a hand with spaces needs quotes"
        )
    game = Game.from_position(
        options.hands,
        landlord=options.landlord or 0,
        to_beat=options.to_beat,
        to_beat_seat=options.to_beat_by,
        rules=options.rules,
        wild=options.wild,
        handicap=options.handicap,
    )
    solution = solve(
        game,
        seconds=SECONDS if options.seconds is None else options.seconds,
        megabytes=MEGABYTES if options.megabytes is None else options.megabytes,
    )
    say(
        json.dumps(_as_json(solution) | _variant_fields(game))
        if options.json
        else "\n".join(_lines(game, solution))
    )


def _refuse_idle_flags(options: Solve) -> None:
    if options.make and options.hands:
        raise InputError("--make deals its own hands")
    when = "with --make, which sets its own positions and budget" if options.make else "without --make"
    for name in SOLVING_FLAGS if options.make else MAKING_FLAGS:
        if getattr(options, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} has no effect {when}")
    if options.to_beat_by is not None and options.to_beat is None:
        raise InputError("--to-beat-by has no effect without --to-beat")


def _as_json(solution: Solution) -> dict[str, Any]:
    return {
        "wins": solution.wins,
        "winning_moves": list(map(str, solution.winning_moves)),
        "undecided_moves": list(map(str, solution.undecided_moves)),
        "line": [{"seat": seat, "move": str(move)} for seat, move in solution.line],
        "positions": solution.positions,
        "rules": stored_rules(solution.rules),
    }


def _variant_fields(ending: Game | Puzzle) -> dict[str, Any]:
    return {name: value for name in ("wild", "handicap") if (value := getattr(ending, name))}


def _under(rules: Rules, ending: Game | Puzzle) -> str:
    return f"under {rules_text(rules)} rules" + with_variant(ending.wild, ending.handicap)


def _lines(game: Game, solution: Solution) -> Iterable[str]:
    has_one_farmer = sum(map(bool, game.hands)) == 2
    farmers = "The farmer wins" if has_one_farmer else "The farmers win"
    under = _under(solution.rules, game)
    if solution.wins is None:
        yield f"Unknown {under}: time ran out after {solution.positions:,} positions. Raise --seconds."
    else:
        yield ("The landlord wins" if solution.wins == (game.landlord == 0) else farmers) + f" {under}."
        yield f"Winning moves for {game.hands[0]}: {_listed(solution.winning_moves) or 'none'}"
    if solution.undecided_moves:
        yield f"Still unknown: {_listed(solution.undecided_moves)}"
    if solution.line:
        yield "A best line:"
    for _, move in solution.line:
        view = game.view()
        game.play(move)
        left = f"holds {game.hands[view.seat] or 'nothing'}" if move.cards else ""
        role = "farmer" if has_one_farmer and view.role != "landlord" else view.role
        yield f"  {role:<12} {move!s:<12} {left}".rstrip()


def _listed(moves: Iterable[Move]) -> str:
    return ", ".join(map(str, moves))


def _make(options: Solve) -> None:
    count = COUNT if options.count is None else whole_number("count", options.count, 1, MAX_PUZZLES)
    seed, rules = whole_number("seed", options.seed or 0, 0, MAX_SEED), load_rules(options.rules)
    for grade in [options.grade] if options.grade else GRADES:
        for puzzle in islice(make_puzzles(grade, seed, options.players or PLAYERS, rules), count):
            fields = {
                "hands": puzzle.hands,
                "grade": grade,
                "winning_moves": [str(puzzle.answer)],
                "only_moves": puzzle.only_moves,
                "rules": stored_rules(rules),
                **_variant_fields(puzzle),
            }
            answer = f"answer {_under(rules, puzzle)}: {puzzle.answer}"
            line = f"{grade:<7} {' '.join(puzzle.hands):<30} {answer}"
            print(json.dumps(fields) if options.json else line, flush=True)
