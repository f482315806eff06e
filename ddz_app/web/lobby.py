"""The open tables, and the routing of each connection's messages to its table."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from . import snapshots, table_limits
from .brains import log
from .connection import Connection, Refused
from .house import House
from .page_messages import (
    TABLE_MESSAGES,
    Act,
    Auto,
    Configure,
    Create,
    Free,
    Join,
    Practise,
    Rename,
    Request,
    Settings,
)
from .review import review
from .seating import Person
from .table import Table


class Lobby:
    def __init__(self, house: House) -> None:
        self.house = house
        self.tables: dict[str, Table] = {}
        self.is_warm = asyncio.Event()
        """Set once a game under any rules can be played without waiting for the compiler."""
        self._running: WeakSet[Table] = WeakSet()  # A freed table runs on until its game is saved.

    async def serve(self, connection: Connection) -> None:
        visit = _Visit(self, connection)
        try:
            await connection.serve(TABLE_MESSAGES, visit.handle)
        finally:
            if visit.seat and visit.seat[1].connection is connection:
                visit.seat[0].disconnect(visit.seat[1], connection.heard_at)

    def open_table(self, message: Create) -> Table:
        if len(self.tables) >= table_limits.MAX_TABLES:
            self.sweep(table_limits.WANTED_TABLE_SECONDS)
        if len(self.tables) >= table_limits.MAX_TABLES:
            raise Refused("server_full", f"all {table_limits.MAX_TABLES} tables are taken")
        table = Table(self.house, self.admit(message.settings))
        table.on_change = lambda: _broadcast(table)
        self.tables[table.id] = table
        self._running.add(table)
        return table

    def admit(self, asked: Settings, table: Table | None = None, for_practice: bool = False) -> Settings:
        """Check a table's settings. A searching robot is refused if too many other tables have one.

        A practice game has rules of its own, so it may use both robots even at a table for two.
        """
        settings = self.house.resolve(asked)
        if self.house.any_searches(settings.brains if for_practice else self.house.brains_in_use(settings)):
            others = [each for each in self.tables.values() if each is not table and each.searches]
            if len(others) >= self.house.searching_tables:
                longest_empty = max(others, key=_empty_seconds)
                if _empty_seconds(longest_empty) < table_limits.WANTED_TABLE_SECONDS:
                    raise Refused("no_room_to_search", f"all {len(others)} tables with search are taken")
                self.tables.pop(longest_empty.id).abandon()
            self.house.searches.start()  # The worker loads during the deal and the auction.
        return settings

    def table_holding(self, key: str) -> Table | None:
        """A table that holds a seat for this browser: one with a game in progress, or else the newest."""
        holding = [
            each for each in self.tables.values() if each.seating.find(None, key) in each.seating.seated
        ]
        return max(reversed(holding), key=lambda table: table.in_play, default=None)

    async def shut_down(self) -> None:
        await asyncio.gather(*(table.shut_down() for table in self._running))

    def sweep(self, after_seconds: float) -> None:
        """Free the tables that have been empty for this long."""
        for table in list(self.tables.values()):
            if _empty_seconds(table) >= after_seconds:
                self.tables.pop(table.id).abandon()


def _empty_seconds(table: Table) -> float:
    if table.present or table.is_playing_out:
        return -math.inf
    people = table.seating.seated + table.seating.waiting
    return time.monotonic() - max((person.left_at for person in people), default=-math.inf)


def _broadcast(table: Table) -> None:
    for person in table.seating.present:
        person.tell(snapshots.state_for(table, person))
    for place, person in enumerate(table.seating.waiting, 1):
        person.tell({"type": "waiting", "place": place, "token": person.token})


class _Visit:
    def __init__(self, lobby: Lobby, connection: Connection) -> None:
        self.lobby, self.connection = lobby, connection
        self.seat: tuple[Table, Person] | None = None

    async def handle(self, message: Any) -> None:
        if isinstance(message, Practise):
            await self.lobby.is_warm.wait()
        if isinstance(message, Create | Join):
            self._sit(message)
            return
        if self.seat is None or self.seat[1].connection is not self.connection:
            raise Refused("not_seated", "create or join a table first")
        (table, person), advisor = self.seat, self.lobby.house.advisor.agent
        if person in table.seating.waiting and message.type not in ("rename", "leave"):
            raise Refused("not_seated", "you are waiting for a seat")
        match message:
            case Free():
                table.free(person, message.person)
            case Rename():
                table.rename(person, message.profile)
            case Act():
                if choices := table.require_game(person).act(person, message):
                    self.connection.send(snapshots.readings(choices, message.cards, message.ply))
            case Auto():
                table.set_auto(person, message.on)
            case Configure():
                table.require_host(person)
                table.configure(person, self.lobby.admit(message.settings, table))
            case Practise():
                self.lobby.admit(table.settings_for(table.seat_of(person)), table, for_practice=True)
                table.practise(person, message)
            case Request(type="come_back"):
                table.come_back(person)
            case Request(type="ready"):
                table.set_ready(person)
            case Request(type="go_on"):
                table.go_on(person)
            case Request(type="hint"):
                (live := table.require_game(person)).require_turn(person)
                position = live.game.view(), list(live.suited.hands[live.game.turn]), live.ply
                await self._advise(lambda: snapshots.hints(advisor, *position))
            case Request(type="arrange"):
                if person in (live := table.require_game(person)).players:
                    seat = live.players.index(person)
                    own = live.game.view(seat), list(live.suited.hands[seat])
                    # The first call may have to compile the planner, which must not stall the other tables.
                    self.connection.send(await asyncio.to_thread(snapshots.arrangement, *own))
            case Request(type="review"):
                finished = table.practices.get(person, table.finished)
                if finished is None or not finished.game.is_over:
                    raise Refused("wrong_phase", "there is no finished game to review")
                own_seat = finished.players.index(person) if person in finished.players else None
                self.connection.send(review(finished.suited) | {"seat": own_seat})
            case Request(type="leave"):
                table.leave(person)
                self.connection.close("left")
                self.lobby.sweep(table_limits.EMPTY_TABLE_SECONDS)

    def _sit(self, message: Create | Join) -> None:
        if self.seat:
            raise Refused("already_seated")
        if isinstance(message, Create):
            table = self.lobby.open_table(message)
        elif message.table in self.lobby.tables:
            table = self.lobby.tables[message.table]
        else:
            raise Refused("no_table", "there is no such table; it may have been idle too long")
        self.seat = table, table.sit(self.connection, message)

    async def _advise(self, question: Callable[[], dict[str, Any]]) -> None:
        advisor = self.lobby.house.advisor
        try:
            self.connection.send(await advisor.think(question))
        except RuntimeError as error:
            log.warning("%s gave no advice (%s)", advisor.name, error)
            raise Refused("no_advice") from None
