"""One table: its settings, its running scores, and when it deals. Everything runs on the event loop."""

import asyncio
import math
import secrets
import time
from itertools import count
from typing import Literal

from ddz_env import Game, InputError
from ddz_env.game.game import is_from_a_deal
from ddz_env.game.recording import from_record

from . import seating
from .alarm import Alarm
from .connection import Connection, Refused
from .house import House
from .live_game import LiveGame
from .page_messages import Create, Join, Practise, Profile, Settings
from .seating import Person, Seating
from .suited import SuitedGame


class Table:
    def __init__(self, house: House, settings: Settings) -> None:
        self.id, self.house = secrets.token_urlsafe(9), house
        self.settings = settings
        """The settings for the next deal. Only the countdown applies to a game in progress."""
        self.seating = Seating(self.id, house.seats_under(settings))
        self.totals = [0] * len(self.seating.seats)
        """The running scores of the latest game's players, since they came together."""
        self.current: LiveGame | None = None
        self.finished: LiveGame | None = None
        """The last game that ended. It can still be reviewed during the next one."""
        self.practices: dict[Person, LiveGame] = {}
        """Each person's practice game, continued from a turn of a review. The person keeps their seat."""
        self.on_change = lambda: None
        self._levels = self._levels_by_seat()
        self._deal_numbers, self._seat_alarm = count(1), Alarm()
        self._saving: set[asyncio.Task[None]] = set()

    @property
    def playing(self) -> LiveGame | None:
        """The table's own game, while it is in progress."""
        return self.current if self.current and not self.current.game.is_over else None

    @property
    def in_play(self) -> bool:
        return self.playing is not None

    @property
    def present(self) -> list[Person]:
        """Everybody who is connected, including those who wait for a seat."""
        return self.seating.present + [person for person in self.seating.waiting if person.connection]

    @property
    def is_playing_out(self) -> bool:
        """Whether everybody has left, and the robots are finishing the game so that it can be saved."""
        return self.in_play and not self.seating.seated

    @property
    def idle(self) -> list[Person]:
        """The people who have kept the others waiting for so long that the others may go on without them."""
        return [person for person, due in self._idle_at().items() if due <= time.monotonic()]

    @property
    def searches(self) -> bool:
        """Whether a robot searches in a game here, or would search in the next one."""
        games = [each for each in (self.current, *self.practices.values()) if each and not each.game.is_over]
        playing = [robot.brain.name for each in games for robot in each.robots]
        return self.house.any_searches([*playing, *self.house.brains_in_use(self.settings)])

    @property
    def why_scores_restart(self) -> Literal["seats", "players"] | None:
        """What will have changed at the next deal, if that deal will set the running scores back to 0."""
        if not (self.current and any(self.totals)):
            return None
        if self.house.seats_under(self.settings) != len(self.totals):
            return "seats"
        staying = [None if person and person.is_gone else person for person in self.seating.seats]
        return "players" if staying != self.current.players else None

    @property
    def _has_warm_rules(self) -> bool:
        return self.settings.rules in self.house.warm_rules

    def seat_of(self, person: Person) -> int:
        return self.seating.seats.index(person)

    def brain_at(self, seat: int) -> str:
        return self.playing.robots[seat].brain.name if self.playing else self._levels[seat]

    def game_of(self, person: Person) -> LiveGame | None:
        """The game that this person's page shows. A game that ended before they sat down is not shown."""
        is_shown = self.current and person in self.current.audience
        return self.practices.get(person, self.current if is_shown else None)

    def is_warned(self, person: Person) -> bool:
        """Whether this person is idle, or soon will be."""
        return self._idle_at().get(person, math.inf) - seating.WARNING_SECONDS <= time.monotonic()

    def settings_for(self, seat: int) -> Settings:
        """The settings as seen from a seat: `brains` names the robots to its right and to its left."""
        others = self._levels[seat + 1 :] + self._levels[:seat]
        return self.settings.model_copy(update={"brains": (*others, *self.settings.brains[len(others) :])})

    def sit(self, connection: Connection, message: Create | Join) -> Person:
        token, may_wait = (message.token, message.wait) if isinstance(message, Join) else (None, False)
        lost_place = token is not None and self.seating.find(token, message.key) is None
        person = self.seating.arrive(connection, message.profile, token, message.key)
        self._fill_seats()
        self.seating.refuse_if_full(person, may_wait)
        self._changed()
        if lost_place:
            person.tell({"type": "notice", "code": "place_lost"})
        return person

    def rename(self, person: Person, profile: Profile) -> None:
        person.profile = profile
        self._changed()

    def disconnect(self, person: Person, heard_at: float) -> None:
        person.connection, person.left_at = None, heard_at
        self._changed()

    def leave(self, person: Person) -> None:
        self.seating.remove(person, "left")
        self._changed()

    def free(self, host: Person, number: int) -> None:
        """The host may free another person's seat between games, and an absent person's at any time."""
        self.require_host(host)
        other = next((each for each in self.seating.seated if each.number == number), None)
        if other is None:
            raise Refused("stale", "that person does not sit here any more")
        if other is host or (self.in_play and other.connection):
            raise Refused(
                "cannot_free", "you cannot free your own seat, or a connected player's during a game"
            )
        self._unseat(other, "freed")
        self._changed()

    def go_on(self, person: Person) -> None:
        """Stop waiting for idle people. In a game they go on auto-play; between games they are unseated."""
        if not (idle := self.idle) or person in idle or not (self.in_play or person.ready):
            raise Refused("wrong_phase", "nobody has kept you waiting for long")
        for other in idle:
            if self.playing:
                self.playing.on_auto_play.add(other)
            else:
                self._unseat(other, "left_behind")
        self._changed()

    def configure(self, host: Person, settings: Settings) -> None:
        """Choose the settings for the next deal. The guests have to get ready again."""
        seats, people = self.house.seats_under(settings), len(self.seating.seated)
        if people > seats:
            raise Refused("too_many_people", f"those rules have {seats} seats, and {people} people sit here")
        before, self.settings = self.settings_for(self.seat_of(host)), settings
        self._levels = self._levels_by_seat()
        for guest in self.seating.seated:
            if guest is not host and settings != before:
                guest.ask_again(str(settings.rules), rules_changed=settings.rules != before.rules)
        self._changed()

    def require_host(self, person: Person) -> None:
        if self.seat_of(person) != self.seating.host:
            raise Refused("host_only", "only the host can do that")

    def require_game(self, person: Person) -> LiveGame:
        if (live := self.game_of(person)) is None:
            raise Refused("not_your_turn", "no game has been dealt")
        return live

    def set_auto(self, person: Person, on: bool) -> None:
        people = self.require_game(person).on_auto_play
        (people.add if on else people.discard)(person)
        self._changed()

    def set_ready(self, person: Person) -> None:
        """Getting ready also brings a person back from practice."""
        if self.in_play or person.ready:
            raise Refused("wrong_phase", "the game is under way, or you are ready already")
        self._end_practice(person)
        person.ready_at, person.news = time.monotonic(), None
        self._changed()
        if self.house.is_compiling and not self._has_warm_rules:
            person.tell({"type": "notice", "code": "compiling"})

    def practise(self, person: Person, wanted: Practise) -> None:
        """Play on from a turn of a recorded game, against the robots that this table has."""
        suited = _replayed(wanted)
        rules, brains = suited.game.rules, self.settings_for(self.seat_of(person)).brains
        players = [person if seat == wanted.seat else None for seat in range(rules.players)]
        name = next((name for name, offered in self.house.rules.items() if offered == rules), "custom")
        self._end_practice(person)
        levels = _round_from(wanted.seat, brains, rules.players)
        self.practices[person], person.ready_at = self._begin(suited, name, players, levels), None
        self._changed()

    def come_back(self, person: Person) -> None:
        self._end_practice(person)
        self._changed()

    def abandon(self) -> None:
        """Remove everybody, since nobody will come back. The robots then finish any game in progress."""
        for person in self.seating.waiting + self.seating.seated:
            self.seating.remove(person, "left")
        self._changed()

    async def shut_down(self) -> None:
        """Stop every game here. The table's own game is saved, even if it is unfinished."""
        self._seat_alarm.stop()
        for live in filter(None, (self.current, *self.practices.values())):
            live.close()
        if playing := self.playing:
            self.current = None  # Otherwise a later change at the table would resume the game.
            await playing.save()
        await asyncio.gather(*self._saving)

    async def look_again(self) -> None:
        """Update the table without a player's message, as when a timer ends or the rules have compiled."""
        self._changed()

    def _levels_by_seat(self) -> list[str]:
        """The levels are kept by seat, so that a robot keeps its level when the host changes."""
        return _round_from(self.seating.host, self.settings.brains, len(self.seating.seats))

    def _lay_seats(self) -> None:
        """Give the table as many seats as the next deal has. A change clears the last game and the scores."""
        if (seats := self.house.seats_under(self.settings)) != len(self.seating.seats):
            self.settings = self.settings_for(self.seating.host)
            self.seating.resize(seats)
            self._levels = self._levels_by_seat()
            self.current, self.totals = None, [0] * seats
            self._fill_seats()

    def _unseat(self, person: Person, reason: str) -> None:
        if person.connection:
            person.connection.close(reason)
        self.seating.remove(person, "freed")

    def _end_practice(self, person: Person) -> None:
        if practice := self.practices.pop(person, None):
            practice.close()

    def _idle_at(self) -> dict[Person, float]:
        """The time at which each person whom the others are waiting for will count as idle."""
        since = {} if self.playing else self.seating.awaited_since()
        if self.playing and not self.settings.countdown and len(self.seating.present) > 1:
            person = self.playing.person_to_move
            if person and person.connection and person not in self.practices:
                since[person] = self.playing.turn_opens
        return {person: start + seating.IDLE_SECONDS for person, start in since.items()}

    def _fill_seats(self) -> None:
        """Seat people from the line, but give nobody a seat that the next deal would take away."""
        room = min(len(self.seating.seats), self.house.seats_under(self.settings))
        self.seating.shorten_queue()
        if not self.in_play:
            self.seating.free_absent_seats(max(len(self.seating.waiting + self.seating.seated) - room, 0))
        self.seating.seat_those_waiting(room)

    def _deal_if_all_are_ready(self) -> None:
        # Changing the number of seats clears the last game and the scores. So if there was a game, that waits
        # until everybody is ready.
        if self.current is None or self.seating.all_are_ready():
            self._lay_seats()
        if not (self.seating.all_are_ready() and self._has_warm_rules):
            return
        self.seating.free_absent_seats()
        people, name = self.seating.seats, str(self.settings.rules)
        if self.current is None or people != self.current.players:
            self.totals = [0] * len(people)
        for person in self.seating.seated:
            person.ready_at = None
        first = self.seating.host if self.settings.first_bidder == "host" else None
        game = Game.deal(rules=self.house.rules[name], first_bidder=first)
        self.current = self._begin(SuitedGame(game), name, people, self._levels)

    def _begin(
        self, suited: SuitedGame, rules_name: str, players: list[Person | None], levels: list[str]
    ) -> LiveGame:
        return LiveGame(self.house, suited, rules_name, players, levels, self._deal_numbers, self._changed)

    def _finish(self, live: LiveGame) -> None:
        self.finished = live
        self.totals = [total + score for total, score in zip(self.totals, live.game.scores, strict=True)]
        self._saving.add(task := asyncio.create_task(live.save()))
        task.add_done_callback(self._saving.discard)

    def _changed(self) -> None:
        now = time.monotonic()  # Read first, so that the alarm covers deadlines that pass in this call.
        if self.current and not self.in_play and self.finished is not self.current:
            self._finish(self.current)
        self._fill_seats()
        if not self.in_play:
            self._deal_if_all_are_ready()
        self._schedule_games()
        self._set_seat_alarm(now)
        self.on_change()

    def _schedule_games(self) -> None:
        seated = self.seating.seated
        for person, practice in list(self.practices.items()):
            if person in seated:
                practice.schedule([person], [person] if person.connection else [], countdown=False)
            else:
                self._end_practice(person)
        if self.playing:
            watching = [person for person in self.present if person not in self.practices]
            self.playing.audience.update(seated)
            self.playing.schedule(seated, watching, self.settings.countdown)

    def _set_seat_alarm(self, now: float) -> None:
        """Look again when a place is no longer held, when a warning is due, or when someone becomes idle."""
        holds = [person.held_until for person in self.seating.seated + self.seating.waiting]
        idle = self._idle_at().values()
        warnings = [due - seating.WARNING_SECONDS for due in idle]
        self._seat_alarm.stop()
        if coming := [due for due in (*holds, *warnings, *idle) if now < due < math.inf]:
            self._seat_alarm.set(self.look_again, min(coming))


def _round_from(own_seat: int, brains: tuple[str | None, ...], seats: int) -> list[str]:
    """A level for each seat, given the `brains` to the right and to the left of `own_seat`."""
    return [str(brains[max((seat - own_seat) % seats - 1, 0)]) for seat in range(seats)]


def _replayed(wanted: Practise) -> SuitedGame:
    try:
        game = from_record(wanted.record)
    except InputError as error:
        raise Refused("bad_record", str(error)) from None
    suited = SuitedGame.replayed(game, wanted.turn)
    if suited.game.is_over or not is_from_a_deal(game):
        raise Refused("bad_record", "only a dealt game can be played on, and only before its end")
    if wanted.seat >= game.rules.players:
        raise Refused("bad_record", f"that game has {game.rules.players} seats, counted from 0")
    return suited
