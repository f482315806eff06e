"""The HTTP routes for a player's past games, reviews and puzzles. Slow work runs in a worker process."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, HTTPException, Path, Query, Request
from pydantic import Field

from ddz_agents.advice import as_search
from ddz_env import InputError
from ddz_env.game.recording import MAX_LINE_BYTES
from ddz_env.kernel import MAX_HISTORY

from ..serving.slow_queue import QueueFull, SlowQueue, WorkFailed
from . import review
from .brains import log
from .connection import Message
from .house import House
from .page_messages import KEY_PATTERN
from .puzzle_book import play_puzzle, puzzles
from .record_files import BadFile, games_in_file
from .suited import SuitedGame

LAST_ID = (1 << 63) - 1
Key = Annotated[str, Header(alias="Player-Key", pattern=KEY_PATTERN)]


class Record(Message):
    record: str = Field(max_length=MAX_LINE_BYTES)


class RecordedTurn(Record):
    turn: int = Field(ge=0, le=2 * MAX_HISTORY)


class Attempt(Message):
    moves: list[str] = Field(max_length=MAX_HISTORY)


def study_routes(house: House) -> APIRouter:
    """An error's `detail` has a `code` for the page to translate, and may have a `cause` and a `line`."""
    routes, brains = APIRouter(), list(house.brains)
    # Reviews and puzzles have a worker of their own, so that no game waits behind them.
    studies = SlowQueue(1, partial(as_search, None))

    async def worked_out(function: Callable[..., Any], *args: Any) -> Any:
        try:
            return await studies.run(function, *args)
        except QueueFull:
            raise HTTPException(429, {"code": "busy"}) from None
        except BadFile as error:
            raise HTTPException(422, {"code": error.code, "line": error.line, "cause": str(error)}) from None
        except InputError as error:
            code = getattr(error, "rule", "bad_record")
            raise HTTPException(422, {"code": code, "cause": str(error)}) from None
        except WorkFailed as error:
            log.warning("%s failed (%s)", function.__name__, error)
            raise HTTPException(503, {"code": "no_advice"}) from None

    async def stored(function: Callable[..., Any], *args: Any) -> Any:
        try:
            return await asyncio.to_thread(function, *args)
        except InputError as error:
            log.warning("a game was not read: %s", error)
            raise HTTPException(503, {"code": "not_read"}) from None

    @routes.get("/games")
    async def list_games(key: Key, before: Annotated[int, Query(ge=0, le=LAST_ID)] = LAST_ID) -> Any:
        return await stored(house.store.list_games, key, before)

    @routes.get("/games/{number}")
    async def review_own_game(key: Key, number: Annotated[int, Path(ge=0, le=LAST_ID)]) -> Any:
        if (own := await stored(house.store.own_game, key, number)) is None:
            raise HTTPException(404, {"code": "no_game"})
        return await stored(review.review, SuitedGame.replayed(own.game)) | {"seat": own.seat}

    @routes.post("/records")
    async def open_file(request: Request) -> Any:
        return await worked_out(games_in_file, await request.body(), brains)

    @routes.post("/review")
    async def review_record(asked: Record) -> Any:
        return await worked_out(review.review_record, asked.record, brains)

    @routes.post("/review/cost")
    async def cost_of_turn(asked: RecordedTurn) -> Any:
        return await worked_out(review.cost_of_turn, asked.record, asked.turn)

    @routes.get("/puzzles/list")
    async def list_puzzles() -> Any:
        return puzzles()

    @routes.post("/puzzles/{number}")
    async def attempt_puzzle(number: Annotated[int, Path(ge=0, lt=len(puzzles()))], asked: Attempt) -> Any:
        return await worked_out(play_puzzle, number, asked.moves)

    return routes
