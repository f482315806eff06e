"""One table: who sits where, whose turn it is, and the clock. Everything runs on the event loop."""

import asyncio
import random
import secrets
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field

from ddz_env import Game, IllegalMoveError, Move, move_table, write_records

from .brains import SeatedBrain, log
from .connection import Connection, Refused
from .house import House
from .messages import Act, Profile, Settings
from .suited import SuitedGame, Turn

DEAL_PAUSE, THINK_PAUSE, RETURN_GRACE = 2.0, (0.8, 1.3), 8.0  # seconds at pace 1


@dataclass
class Person:
    profile: Profile
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    connection: Connection | None = None
    left_at: float = 0
    dealt_in: bool = False  # one who arrives during a game sees no hand until the next
    auto: bool = False
    ready: bool = False


class Table:
    def __init__(self, house: House, settings: Settings) -> None:
        self.id, self.house = secrets.token_urlsafe(9), house
        self.settings = house.resolve(settings)
        self.people: list[Person | None] = [None] * 3
        self.totals = [0] * 3
        self.current: SuitedGame | None = None
        self.finished: SuitedGame | None = None
        self.robots: list[SeatedBrain] = []
        self.deals = self.ply = 0
        self.latest: Turn | None = None
        self.deadline: float | None = None
        self.on_change = lambda: None
        self._turn_opens = self._think_pause = 0.0
        self._timer_plan: object = None
        self._timer: asyncio.Task[None] | None = None

    @property
    def in_play(self) -> bool:
        return self.current is not None and not self.current.game.is_over

    @property
    def present(self) -> list[Person]:
        return [person for person in self.people if person and person.connection]

    @property
    def host(self) -> int:
        """The first person's seat."""
        return next((seat for seat, person in enumerate(self.people) if person), 0)

    def seat_of(self, person: Person) -> int:
        return next(seat for seat, each in enumerate(self.people) if each is person)

    def brain_at(self, seat: int) -> str:
        """Seat 0 is a robot's only after the first host has left."""
        return self.robots[seat].brain.name if self.in_play else str(self.settings.brains[seat == 2])

    def sit(self, connection: Connection, profile: Profile, token: str | None) -> Person:
        holders = (
            each
            for each in self.people
            if each and secrets.compare_digest(each.token.encode(), (token or "").encode())
        )
        person = next(holders, None)
        if person is None:
            if all(self.people):
                raise Refused("table_full")
            seat = self.people.index(None)
            person = self.people[seat] = Person(profile)
            self.totals[seat] = 0
        if not self.present:  # the game has stood still
            self._turn_opens = time.monotonic()
        if person.connection:
            person.connection.close("replaced")
        person.connection = connection
        connection.send({"type": "seated", "table": self.id, "token": person.token})
        self._changed()
        return person

    def disconnect(self, person: Person) -> None:
        person.connection, person.left_at, person.ready = None, time.monotonic(), False
        self._changed()

    def leave(self, person: Person) -> None:
        self.people[self.seat_of(person)], person.connection = None, None
        self._changed()

    def configure(self, person: Person, settings: Settings) -> None:
        """The countdown changes at once, the rest with the next deal."""
        if self.seat_of(person) != self.host:
            raise Refused("host_only")
        before, self.settings = self.settings, self.house.resolve(settings)
        if self.settings.countdown and not before.countdown:
            self._turn_opens = time.monotonic()
        self._changed()

    def set_auto(self, person: Person, on: bool) -> None:
        person.auto = on
        self._changed()

    def set_ready(self, person: Person) -> None:
        if self.in_play or person.ready:
            raise Refused("wrong_phase", "the game is under way, or you are ready already")
        person.ready = True
        self._changed()

    def require_turn(self, person: Person) -> SuitedGame:
        current = self.current
        if not (current and self.in_play and person.dealt_in and current.game.turn == self.seat_of(person)):
            raise Refused("not_your_turn")
        return current

    def act(self, person: Person, message: Act) -> None:
        current = self.require_turn(person)
        if message.ply != self.ply:
            raise Refused("stale", "that move was for an earlier turn")
        if message.bid and message.cards:
            raise Refused("bad_message", "a move is a bid or cards, not both")
        moves = move_table(current.game.rules)
        try:
            self._play(moves[message.bid or moves.id(current.move_of(message.cards))], message.cards)
        except IllegalMoveError as error:
            raise Refused(error._rule, str(error)) from None

    def close(self) -> None:
        self._stop_timer()
        for robot in self.robots:
            robot.leave()

    def _deal(self) -> None:
        house, settings = self.house, self.settings
        first = self.host if settings.first_bidder == "host" else None
        self.robots = [
            SeatedBrain(house.advisor if person else house.brains[self.brain_at(seat)])
            for seat, person in enumerate(self.people)
        ]
        game = Game.deal(rules=house.rules[str(settings.rules)], first_bidder=first)
        game.players = tuple(
            person.profile.name or "player" if person else self.brain_at(seat)
            for seat, person in enumerate(self.people)
        )
        for person in filter(None, self.people):
            person.dealt_in, person.ready = True, False
        self.current, self.latest = SuitedGame(game), None
        self._next_turn(new_deal=True)

    def _play(self, move: Move, cards: list[int] | None = None) -> None:
        assert self.current is not None
        game = self.current.game
        self.latest = self.current.play(move, cards)
        self._next_turn(new_deal=not self.current.turns)
        if game.is_over:
            self.finished = self.current
            for seat, person in enumerate(self.people):
                self.totals[seat] += game.scores[seat] if not person or person.dealt_in else 0
                if person:
                    person.auto = False
            self.close()
            asyncio.get_running_loop().run_in_executor(None, self._save, game)
        self._changed()

    def _next_turn(self, new_deal: bool) -> None:
        self.ply += 1
        self.deals += new_deal
        self._turn_opens = time.monotonic() + new_deal * DEAL_PAUSE * self.house.pace
        self._think_pause = random.uniform(*THINK_PAUSE) * self.house.pace  # a forced move takes as long

    def _save(self, game: Game) -> None:
        try:
            self.house.records.mkdir(parents=True, exist_ok=True)
            write_records(
                self.house.records / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}.jsonl", [game]
            )
        except OSError as error:
            log.warning("a game was not saved: %s", error)

    def _changed(self) -> None:
        if not self.in_play and self.present and all(person.ready for person in self.present):
            self._deal()
        self._set_timer()
        self.on_change()

    def _set_timer(self) -> None:
        """Decide who makes the next move if no message does. With nobody present, the game waits."""
        if not (self.current and self.in_play and self.present):
            self._stop_timer()
            return
        game, pace = self.current.game, self.house.pace
        person, due = self.people[game.turn], self._turn_opens + self._think_pause
        if person is None or person.auto or not person.dealt_in:
            self._start_timer(self._robot_moves, game, due)
        elif person.connection is None:
            self._start_timer(self._robot_moves, game, max(due, person.left_at + RETURN_GRACE * pace))
        elif self.settings.countdown:
            self._start_timer(
                self._time_runs_out, game, deadline := self._turn_opens + self.house.turn_seconds
            )
            self.deadline = deadline
        else:
            self._stop_timer()

    def _start_timer(
        self, action: Callable[..., Coroutine[None, None, None]], game: Game, due: float
    ) -> None:
        if self._timer_plan != (action, self.ply, due):  # else a robot that is thinking would start again
            self._stop_timer()
            self._timer, self._timer_plan = asyncio.create_task(action(game, due)), (action, self.ply, due)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._timer_plan = self.deadline = None

    async def _robot_moves(self, game: Game, due: float) -> None:
        await asyncio.sleep(due - time.monotonic())
        move = await self.robots[game.turn].choose(game.view())
        self._timer = None
        self._play(move)

    async def _time_runs_out(self, game: Game, deadline: float) -> None:
        await asyncio.sleep(deadline - time.monotonic())
        self._timer = None
        self._play(game.legal_moves()[0])  # the pass if there is one, else the lowest card
