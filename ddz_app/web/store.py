"""Saved games: a record file for each, and a database that says whose games they are."""

import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ddz_env import Game, InputError, read_records, write_records
from ddz_env.files import unknown_version

from . import table_limits

FILE_NAME, VERSION = "players.sqlite", 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS seats (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,     -- the SHA-256 of the key that the player's browser keeps
    record TEXT NOT NULL,    -- a file of this folder
    seat INTEGER NOT NULL,
    unchosen TEXT NOT NULL,  -- JSON: the turns, from 0, that the clock or auto-play took for any player
    robots TEXT NOT NULL,    -- JSON: the seats that robots held
    ended REAL NOT NULL,     -- seconds since 1970
    rules TEXT NOT NULL,
    is_landlord INTEGER NOT NULL,
    score INTEGER NOT NULL   -- 0 only for an unfinished game
);
CREATE INDEX IF NOT EXISTS seats_by_owner ON seats (owner, id);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class OwnGame(NamedTuple):
    game: Game
    seat: int


class Store:
    """These methods wait for the disk, so call them in a thread. A failure raises `InputError`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / FILE_NAME

    def save(self, game: Game, rules: str, keys: Mapping[int, str]) -> None:
        """`keys` has the browser key of each person who played, by seat."""
        record = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.jsonl"
        with self._blaming():
            self._folder.mkdir(parents=True, exist_ok=True)
            write_records(self._folder / record, [game])
        if not keys:
            return
        robots = [seat for seat in range(game.rules.players) if seat not in (game.people or keys)]
        shared = json.dumps(sorted(game.unchosen)), json.dumps(robots), time.time(), rules
        with self._database() as database:
            for seat, key in keys.items():
                score = game.scores[seat] if game.is_over else 0
                row = _owner(key), record, seat, *shared, seat == game.landlord, score
                database.execute("INSERT INTO seats VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def list_games(self, key: str, before: int) -> dict[str, Any]:
        """A page of one player's games, latest first, and their results as landlord and as farmer."""
        if not self._path.exists():
            return {"games": [], "record": []}
        with self._database() as database:
            games = database.execute(
                "SELECT id, ended, rules, is_landlord, score,"
                " id = (SELECT min(id) FROM seats WHERE owner = :owner) AS is_oldest"
                " FROM seats WHERE owner = :owner AND id < :before ORDER BY id DESC LIMIT :page",
                {"owner": _owner(key), "before": before, "page": table_limits.GAMES_A_PAGE},
            )
            record = database.execute(
                "SELECT is_landlord, count(*) AS games, sum(score > 0) AS wins, sum(score) AS score"
                " FROM seats WHERE owner = ? AND score != 0 GROUP BY is_landlord ORDER BY is_landlord DESC",
                (_owner(key),),
            )
            return {"games": list(map(dict, games)), "record": list(map(dict, record))}

    def own_game(self, key: str, number: int) -> OwnGame | None:
        """Return None if the game is not this player's, or if its record has been removed."""
        if not self._path.exists():
            return None
        with self._database() as database:
            row = database.execute(
                "SELECT * FROM seats WHERE owner = ? AND id = ?", (_owner(key), number)
            ).fetchone()
            if row is None or not (path := self._folder / row["record"]).is_file():
                return None
            game = next(read_records(path), None)
        if game is None:
            return None
        # A record from before version 3 lacks `unchosen` and `people`, so they come from the database.
        robots, game.unchosen = json.loads(row["robots"]), set(json.loads(row["unchosen"]))
        game.people = tuple(seat for seat in range(game.rules.players) if seat not in robots)
        return OwnGame(game, row["seat"])

    def check(self) -> None:
        if self._path.exists():
            with self._database():
                pass

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with self._blaming(), closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version == 0:
                database.executescript(_SCHEMA)
            elif version != VERSION:
                raise InputError(f"{self._path}: {unknown_version(version)}")
            yield database

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._folder}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise InputError(f"{self._path}: {error}") from None


def _owner(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
