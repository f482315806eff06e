"""`ddz replay`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from ddz_env import Game, InputError, Kind, read_records
from ddz_env.envs.captions import headline
from ddz_env.errors import whole_number
from ddz_env.game.game import is_from_a_deal, rewind
from ddz_env.rules.options import rules_text

from ..reports.terminal import printable
from .flags import default, parse


@dataclass
class Replay:
    """Print the games of a record file, move by move."""

    file: tyro.conf.Positional[Path]
    """A record file, a folder of them such as the web table's, or a text file with one game on each line."""
    game: Annotated[int | None, default("all")] = None
    """Print only this game, counting from 1."""
    rules: Annotated[str | None, default("classic")] = None
    """For a text file of games: a preset with any options, or a rules file."""


def main(args: Sequence[str]) -> None:
    options = parse(Replay, args, "replay")
    for number, game in numbered_games(options.file, options.game, options.rules):
        print(f"Game {number}, {rules_text(game.rules)} rules", *_lines(game), "", sep="\n")


def numbered_games(path: Path, only: int | None, rules: str | None) -> Iterator[tuple[int, Game]]:
    """The recorded games with their numbers, or the one that `--game` names."""
    wanted = None if only is None else whole_number("game", only, 1, 1 << 40)
    number = 0
    for number, game in enumerate(read_records(path, rules=rules), 1):
        if wanted in (None, number):
            yield number, game
        if wanted == number:
            return
    if wanted or not number:
        raise InputError(f"{path} holds {number} games")


def _handicap(game: Game) -> list[str]:
    """A line about the handicap, once the auction has settled it."""
    return [f"  the farmer's handicap is {game.handicap}"] if game.handicap and not game.is_bidding else []


def _lines(game: Game) -> list[str]:
    start, replayed = rewind(game)
    names = [f"  ({printable(name)})" for name in game.players] + [""] * 3
    dealt = is_from_a_deal(start)
    lines = [
        f"  seat {seat} {'is dealt' if dealt else 'starts with'} {hand}{names[seat]}"
        for seat, hand in enumerate(start.hands)
        if hand
    ]
    if not dealt:
        trick = f"; seat {start.to_beat_seat} has played {start.to_beat}" if start.to_beat else ""
        lines.append(f"  seat {start.landlord} is the landlord{trick}")
    elif not start.is_bidding:
        lines.append(f"  seat 0 is the landlord; the bottom was {start.bottom or 'not recorded'}")
    if start.wild:
        lines.append(f"  {start.wild} is wild")
    lines += _handicap(start)
    for move in replayed:
        before = start.view()
        start.play(move)
        left = f"holds {start.hands[before.seat] or 'nothing'}" if move.cards else ""
        said = "no double" if before.phase == "doubling" and move.kind is Kind.PASS else str(move)
        lines.append(f"  seat {before.seat} {before.role or '':<11}  {said:<20} {left}".rstrip())
        news = ["is the landlord"] if start.landlord != before.landlord else []
        news += [f"takes {start.bottom}"] if start.bottom != before.bottom else []
        if news:
            lines += [f"  seat {start.landlord} {' and '.join(news)}", *_handicap(start)]
        if start.wild != before.wild:
            lines.append(f"  {start.wild} is wild")
    result = headline(game)
    ending = f"{result[0].upper()}{result[1:]}; scores {' '.join(f'{score:+}' for score in game.scores)}"
    return [*lines, f"  {ending if game.is_over else 'Unfinished'}"]
