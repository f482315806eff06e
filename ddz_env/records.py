"""Game records: one JSON line for each game."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .cards import format_cards
from .errors import InputError
from .files import atomic_write, describe, unknown_version
from .game import Game, rewind
from .kernel import MAX_HISTORY, SEATS
from .rules import load_rules, stored_rules

MAX_LINE_BYTES = 1 << 16
MAX_NAME = 1000


class _Deal(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    hands: list[str]
    bottom: str
    first_bidder: int | None


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: Literal[1]
    rules: str | dict[str, Any]
    deal: _Deal
    bids: list[int] = Field(max_length=SEATS)
    moves: list[str] = Field(max_length=MAX_HISTORY)
    scores: list[int] | None
    players: list[Annotated[str, Field(max_length=MAX_NAME)]] = Field([], max_length=SEATS)


def to_record(game: Game) -> str:
    """The game as one line of JSON. Deals that all three passed are left out."""
    start, moves = rewind(game)
    bids = len(moves) - len(game.history)
    bottom = format_cards(int(start._state["bottom"]))
    record = _Record(
        version=1,
        rules=stored_rules(game.rules),
        deal=_Deal(hands=list(start.hands), bottom=bottom, first_bidder=game.first_bidder),
        bids=[move.bid for move in moves[:bids]],
        moves=[str(move) for move in moves[bids:]],
        scores=list(game.scores) if game.is_over else None,
        players=[name[:MAX_NAME] for name in game.players],
    )
    return record.model_dump_json(exclude_defaults=True)


def from_record(line: str) -> Game:
    """Replay a line, checking every move and the scores. `undo` then steps back through the game."""
    try:
        record = _Record.model_validate_json(line)
    except ValidationError as error:
        for each in error.errors():  # a newer record may have other faults too, but this is the cause
            if each["loc"] == ("version",) and each["type"] != "missing":
                raise InputError(unknown_version(each["input"])) from None
        raise InputError(describe(error, _Record)) from None
    game = _dealt(record)
    for kind, moves in (
        ("bid", [f"bid {bid}" if bid else "pass" for bid in record.bids]),
        ("move", record.moves),
    ):
        for number, move in enumerate(moves, 1):
            try:
                if game.is_bidding != (kind == "bid"):
                    raise InputError(f"the bidding is {'not ' if game.is_bidding else ''}over")
                game.play(move)
                if game.redeals:
                    raise InputError("all three pass, so this deal was not played")
            except InputError as error:
                raise InputError(f"{kind} {number}: {error}") from None
    scores = list(game.scores) if game.is_over else None
    if record.scores != scores:
        raise InputError(
            f"the scores are {record.scores}, but the moves give {scores or 'an unfinished game'}"
        )
    return game


def _dealt(record: _Record) -> Game:
    # As a base, a name can only be a preset: a record must not make us open a file.
    rules = load_rules({"base": record.rules} if isinstance(record.rules, str) else record.rules)
    deal = record.deal
    game = Game.from_hands(deal.hands, deal.bottom, rules, first_bidder=deal.first_bidder or 0)
    if game.first_bidder != deal.first_bidder:
        raise InputError("first_bidder must be a seat with hands of 17, and null with a landlord's 20")
    game.players = tuple(record.players)
    return game


def write_records(path: str | os.PathLike[str], games: Iterable[Game], *, overwrite: bool = False) -> None:
    """Stream games into a file, which appears only once it is whole."""
    path = Path(path)
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name or ask to overwrite it")
    with atomic_write(path) as file:
        for game in games:
            file.write(to_record(game).encode() + b"\n")


def read_records(path: str | os.PathLike[str]) -> Iterator[Game]:
    """Stream the games of a file, or of a folder's `.jsonl` files in the order of their names.

    A bad line raises `InputError` with its number and the cause.
    """
    path = Path(path)
    if not path.is_dir():
        yield from _read_file(path)
        return
    for each in sorted(path.iterdir()):
        if each.suffix.lower() == ".jsonl" and each.is_file() and not each.name.startswith("."):
            yield from _read_file(each)


def _read_file(path: Path) -> Iterator[Game]:
    with path.open("rb") as file:
        for number in count(1):
            line = file.readline(MAX_LINE_BYTES + 1)
            if not line:
                return
            try:
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(f"longer than {MAX_LINE_BYTES} bytes")
                text = line.decode("utf-8-sig").strip()
                game = from_record(text) if text else None
            except UnicodeDecodeError:
                raise InputError(f"{path}, line {number}: not UTF-8 text; save it as UTF-8") from None
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            if game is not None:
                yield game
