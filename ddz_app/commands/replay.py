"""`ddz replay`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from ddz_env import Game, InputError, read_records
from ddz_env.captions import headline
from ddz_env.errors import whole_number
from ddz_env.game import rewind

from ..terminal import default, parse, printable


@dataclass
class Replay:
    """Print the games of a record file, move by move."""

    file: tyro.conf.Positional[Path]
    """A record file, or a folder of them such as the table's."""
    game: Annotated[int | None, default("all")] = None
    """Print only this one, counting from 1."""


def main(args: Sequence[str]) -> None:
    options = parse(Replay, args, "replay")
    wanted = None if options.game is None else whole_number("game", options.game, 1, 1 << 40)
    number = 0
    for number, game in enumerate(read_records(options.file), 1):
        if wanted in (None, number):
            print(f"Game {number}, {game.rules.name} rules", *_lines(game), "", sep="\n")
        if wanted == number:
            return
    if wanted or not number:
        raise InputError(f"{options.file} holds {number} games")


def _lines(game: Game) -> list[str]:
    start, replayed = rewind(game)
    names = [f"  ({printable(name)})" for name in game.players] + [""] * 3
    lines = [f"  seat {seat} is dealt {hand}{names[seat]}" for seat, hand in enumerate(start.hands)]
    if not start.is_bidding:
        lines.append(f"  seat 0 is the landlord; the bottom was {start.bottom or 'not recorded'}")
    for move in replayed:
        seat, was_bidding = start.turn, start.is_bidding
        start.play(move)
        left = f"holds {start.hands[seat] or 'nothing'}" if move.cards else ""
        role = "" if was_bidding else start.role_of(seat)
        lines.append(f"  seat {seat} {role:<11}  {move!s:<20} {left}".rstrip())
        if was_bidding and not start.is_bidding:
            lines.append(f"  seat {start.landlord} is the landlord and takes {start.bottom}")
    ending = f"{headline(game).capitalize()}; scores {' '.join(f'{score:+}' for score in game.scores)}"
    return [*lines, f"  {ending if game.is_over else 'Unfinished'}"]
