"""An uploaded record file: its games and their players, or what is wrong with it."""

import json
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ddz_agents.specs.text import is_built_in, unwrapped
from ddz_env import Game, InputError, read_records
from ddz_env.files import unknown_version
from ddz_env.game.recording import to_record

from . import table_limits


class BadFile(InputError):
    """An upload that cannot be read. The page translates `code`. Unpickling needs the default arguments."""

    def __init__(self, cause: str, code: str = "", line: int = 0) -> None:
        super().__init__(cause)
        self.code, self.line = code, line


def games_in_file(content: bytes, brains: Collection[str]) -> list[dict[str, Any]]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "records.jsonl")
        path.write_bytes(content)
        try:
            games = [_summary(game, brains) for game in read_records(path)]
        except InputError as error:
            cause = str(error).removeprefix(f"{path}, ")
            line = int(cause.removeprefix("line ").partition(":")[0])
            raise BadFile(cause, _fault_of(content.split(b"\n")[line - 1], cause), line) from None
    if not games:
        raise BadFile("the file holds no game", "empty_file")
    return games


def names_in(game: Game) -> list[str]:
    return [name[: 2 * table_limits.MAX_NAME] for name in game.players]


def robots_in(game: Game, brains: Collection[str]) -> list[int]:
    """The robots' seats. If the record does not say, a seat that is named like a robot is taken for one."""
    if game.people is not None:
        return [seat for seat in range(game.rules.players) if seat not in game.people]
    return [seat for seat, name in enumerate(game.players) if name in brains or is_built_in(unwrapped(name))]


def _summary(game: Game, brains: Collection[str]) -> dict[str, Any]:
    return {
        "record": to_record(game),
        "rules": game.rules.name,
        "seats": game.rules.players,
        "names": names_in(game),
        "robots": robots_in(game, brains),
        "landlord_won": game.scores[game.landlord or 0] > 0 if game.is_over else None,
    }


def _fault_of(line: bytes, cause: str) -> str:
    try:
        version = json.loads(line.decode("utf-8-sig"))["version"]
    except UnicodeDecodeError:
        return "not_text"
    except (ValueError, TypeError, KeyError, RecursionError):
        return "not_a_record"
    return "unknown_version" if cause.endswith(unknown_version(version)) else "impossible_game"
