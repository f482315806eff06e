"""Game records: one JSON line for each game. A line of plain text with the hands and a log is read too."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import InputError, whole_number
from ..files import describe, prepare_output, unknown_version, write_together
from ..kernel import MAX_GRABS, MAX_HISTORY, SEATS
from ..rules.cards import format_cards
from ..rules.options import Rules, RulesSpec, load_rules, load_stored_rules, stored_rules
from .game import Game, chosen_doubles, is_from_a_deal, rewind
from .plays import wild_of
from .text_games import from_text

MAX_LINE_BYTES = 1 << 16
MAX_NAME = 1000


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Position(_Strict):
    landlord: int
    to_beat: str | None
    to_beat_seat: int | None
    handicap: int | None = None


class _Deal(_Strict):
    hands: list[str]
    bottom: str
    first_bidder: int | None
    position: _Position | None = None
    wild: str | None = None


class _Record(_Strict):
    version: Literal[1, 2, 3]  # each version added only optional keys, so an older record takes the defaults
    rules: str | dict[str, Any]
    deal: _Deal
    bids: list[int | str] = Field(max_length=2 + MAX_GRABS)
    doubles: list[str] = Field([], max_length=SEATS)
    moves: list[str] = Field(max_length=MAX_HISTORY)
    scores: list[int] | None
    players: list[Annotated[str, Field(max_length=MAX_NAME)]] = Field([], max_length=SEATS)
    people: list[int] | None = None
    unchosen: list[int] = []


def to_record(game: Game) -> str:
    """The game as one line of JSON. Deals in which everybody passed are left out."""
    start, moves = rewind(game)
    bids, doubles = [move for _, move in game.auction], [str(move) for _, move in chosen_doubles(game)]
    record = _Record(
        version=3,
        rules=stored_rules(game.rules),
        deal=_deal_of(start),
        bids=[move.bid if game.rules.auction == "points" else str(move) for move in bids],
        doubles=doubles,
        moves=[str(move) for move in moves[len(bids) + len(doubles) :]],
        scores=list(game.scores) if game.is_over else None,
        players=[name[:MAX_NAME] for name in game.players],
        people=None if game.people is None else _indices("people", game.people, game.rules.players),
        unchosen=_indices("unchosen", game.unchosen, len(moves)),
    )
    return record.model_dump_json(exclude_defaults=True)


def _indices(key: str, numbers: Iterable[int], count: int) -> list[int]:
    """Sort the seats or turns under this key, and check that the game has them."""
    return sorted({whole_number(f"an entry of {key}", number, 0, count - 1) for number in numbers})


def _deal_of(start: Game) -> _Deal:
    wild = format_cards(wild_of(start._state)) or None  # recorded even before the players see it
    if is_from_a_deal(start):
        bottom = format_cards(int(start._state["bottom"]))
        return _Deal(hands=list(start.hands), bottom=bottom, first_bidder=start.first_bidder, wild=wild)
    to_beat = None if start.to_beat is None else str(start.to_beat)
    position = _Position(
        landlord=start.landlord or 0,
        to_beat=to_beat,
        to_beat_seat=start.to_beat_seat,
        handicap=start.handicap,
    )
    deal = _Deal(
        hands=list(filter(None, start.hands)), bottom="", first_bidder=None, position=position, wild=wild
    )
    if start.turn != 0 or _dealt(deal, start.rules).view() != start.view():
        raise InputError("a game sampled from a view without its bidding or its moves cannot be recorded")
    return deal


def from_record(line: str) -> Game:
    """Replay a line, checking every move and the scores. `undo` then steps back through the game."""
    try:
        record = _Record.model_validate_json(line)
    except ValidationError as error:
        for each in error.errors():  # an unknown version explains any other faults, so it is named first
            if each["loc"] == ("version",) and each["type"] != "missing":
                raise InputError(unknown_version(each["input"])) from None
        raise InputError(describe(error, _Record)) from None
    rules = load_stored_rules(record.rules)
    game = _dealt(record.deal, rules)
    if len(record.players) > rules.players:
        raise InputError(f"players has {len(record.players)} names for {rules.players} seats")
    game.players = tuple(record.players)
    bids = [bid if isinstance(bid, str) else f"bid {bid}" if bid else "pass" for bid in record.bids]
    for kind, phase, moves in (
        ("bid", "bidding", bids),
        ("double", "doubling", record.doubles),
        ("move", "playing", record.moves),
    ):
        for number, move in enumerate(moves, 1):
            try:
                if game.phase not in (phase, "over"):
                    too_early = game.phase == "bidding" or phase == "playing"
                    raise InputError(f"the {game.phase} is not over" if too_early else f"the {phase} is over")
                game.play(move)
                if game.redeals:
                    raise InputError("all pass, so this deal was never played")
            except InputError as error:
                raise InputError(f"{kind} {number}: {error}") from None
    scores = list(game.scores) if game.is_over else None
    if record.scores != scores:
        raise InputError(
            f"the scores are {record.scores}, but the moves give {scores or 'an unfinished game'}"
        )
    if record.people is not None:
        game.people = tuple(_indices("people", record.people, rules.players))
    turns = len(bids) + len(record.doubles) + len(record.moves)
    game.unchosen = set(_indices("unchosen", record.unchosen, turns))
    return game


def _dealt(deal: _Deal, rules: Rules) -> Game:
    if deal.position is not None:
        if deal.bottom or deal.first_bidder is not None:
            raise InputError("a position has no bottom and no first bidder")
        return Game.from_position(deal.hands, **dict(deal.position), rules=rules, wild=deal.wild)
    first, wild = deal.first_bidder or 0, deal.wild or ""  # a record must name its wild rank
    game = Game.from_hands(deal.hands, deal.bottom, rules, first_bidder=first, wild=wild)
    if game.first_bidder != deal.first_bidder:
        raise InputError("first_bidder must be a seat with hands of 17, and null with a landlord's 20")
    return game


def write_records(path: str | os.PathLike[str], games: Iterable[Game], *, overwrite: bool = False) -> None:
    """Stream games into a file, which appears only once it is whole."""
    prepare_output(path := Path(path), overwrite)
    write_together({path: (to_record(game).encode() + b"\n" for game in games)}, replace=overwrite)


def read_records(
    path: str | os.PathLike[str],
    *,
    on_bad_line: Callable[[InputError], None] | None = None,
    rules: RulesSpec | None = None,
) -> Iterator[Game]:
    """Stream the games of a file, or of a folder's `.jsonl` files in the order of their names.

    A line may also be plain text: the three hands of 17 from the landlord on, the bottom and the log, all
    separated by semicolons. `rules` are for such lines, and default to `classic`.

    A bad line raises `InputError` with its number and the cause. If `on_bad_line` is given, it is called
    with the error instead, and the reading goes on.
    """
    path, rules = Path(path), None if rules is None else load_rules(rules)
    if not path.is_dir():
        yield from _read_file(path, on_bad_line, rules)
        return
    for each in sorted(path.iterdir()):
        if each.suffix.lower() == ".jsonl" and each.is_file() and not each.name.startswith("."):
            yield from _read_file(each, on_bad_line, rules)


def _read_file(
    path: Path, on_bad_line: Callable[[InputError], None] | None, rules: Rules | None
) -> Iterator[Game]:
    with path.open("rb") as file:
        pieces = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
        for number, line in enumerate(pieces, 1):
            try:
                game = _read_line(line, rules)
            except InputError as error:
                named = InputError(f"{path}, line {number}: {error}")
                if on_bad_line is None:
                    raise named from None
                on_bad_line(named)
                while not line.endswith(b"\n"):  # the rest of a line that is too long
                    line = next(pieces, b"\n")
                continue
            if game is not None:
                yield game


def _read_line(line: bytes, rules: Rules | None) -> Game | None:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"longer than {MAX_LINE_BYTES} bytes")
    try:
        text = line.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8") from None
    if not text.startswith("{"):
        return from_text(text, rules or Rules()) if text.strip('"; ') else None  # a spreadsheet's empty row
    if rules is not None:
        raise InputError("a record has its own rules, so give none: rules are only for games in plain text")
    return from_record(text)
