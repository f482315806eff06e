"""One table: the game, whose turn it is, and the clock. Everything runs on the event loop."""

import asyncio
import math
import random
import secrets
import time
from functools import partial

from ddz_env import Game, IllegalMoveError, InputError, Move, move_table
from ddz_env.game.game import is_from_a_deal
from ddz_env.game.recording import from_record

from . import seating
from .alarm import Alarm
from .brains import SeatedBrain, log
from .connection import Connection, Refused
from .house import House
from .page_messages import Act, Create, Join, Resumption, Settings
from .readings import playable_readings
from .seating import Person, Seating
from .suited import SuitedGame, Turn

DEAL_PAUSE, DRAW_PAUSE, THINK_PAUSE, RETURN_GRACE = 2.0, 1.5, (0.8, 1.3), 8.0  # seconds at pace 1


class Table:
    def __init__(self, house: House, settings: Settings) -> None:
        self.id, self.house = secrets.token_urlsafe(9), house
        self.settings = settings
        self.seating = Seating(self.id, house.seats_under(settings))
        self.players = list(self.seating.seats)  # of the latest game, whoever sits there now
        self.totals = [0] * len(self.players)  # of those players, since they came together
        self._levels = self._levels_by_seat()
        self.current: SuitedGame | None = None
        self.finished: SuitedGame | None = None
        self.finished_by = self.players
        self.rules_name, self.is_practice = "", False
        self.robots: list[SeatedBrain] = []
        self.deals = self.ply = 0
        self.latest: Turn | None = None
        self.deadline: float | None = None
        self.on_change = lambda: None
        self._turn_opens = self._think_pause = 0.0
        self._turn_alarm, self._seat_alarm = Alarm(), Alarm()
        self._saving: set[asyncio.Task[None]] = set()

    @property
    def in_play(self) -> bool:
        return self.current is not None and not self.current.game.is_over

    @property
    def present(self) -> list[Person]:
        """Those who wait for a seat included."""
        return self.seating.present + [person for person in self.seating.waiting if person.connection]

    @property
    def is_playing_out(self) -> bool:
        """Whether everybody has left a game that is to be saved."""
        return self.in_play and not self.is_practice and not self.seating.seated

    @property
    def idle(self) -> list[Person]:
        """Those who have kept the others waiting for too long."""
        return [person for person, due in self._idle_at().items() if due <= time.monotonic()]

    @property
    def searches(self) -> bool:
        """Whether a robot searches in this game, or would in the next."""
        playing = [robot.brain.name for robot in self.robots if self.in_play]
        return self.house.any_searches([*playing, *self.house.brains_in_use(self.settings)])

    @property
    def _has_warm_rules(self) -> bool:
        return self.settings.rules in self.house.warm_rules

    def seat_of(self, person: Person) -> int:
        return self.seating.seats.index(person)

    def brain_at(self, seat: int) -> str:
        return self.robots[seat].brain.name if self.in_play else self._levels[seat]

    def settings_for(self, seat: int) -> Settings:
        """With the robots to the right and the left of that seat. One that has no seat stays as chosen."""
        others = self._levels[seat + 1 :] + self._levels[:seat]
        return self.settings.model_copy(update={"brains": (*others, *self.settings.brains[len(others) :])})

    def sit(self, connection: Connection, message: Create | Join) -> Person:
        if not self.present:  # the game has stood still
            self._turn_opens = time.monotonic()
        token, may_wait = (message.token, message.wait) if isinstance(message, Join) else (None, False)
        resumed = _resumed(message.resume) if isinstance(message, Create) and message.resume else None
        if resumed:
            self._lay_seats(resumed[0].game.rules.players)
        lost_place = token is not None and self.seating.find(token, message.key) is None
        person = self.seating.arrive(connection, message.profile, token, message.key)
        self._fill_seats(resumed[1] if resumed else None)
        self.seating.refuse_if_full(person, may_wait)
        if resumed:
            self._levels = self._levels_by_seat()
            offered = (name for name, rules in self.house.rules.items() if rules == resumed[0].game.rules)
            self._begin(resumed[0], next(offered, "custom"), is_practice=True)
        self._changed()
        if lost_place:
            person.tell({"type": "notice", "code": "place_lost"})
        return person

    def disconnect(self, person: Person, heard_at: float) -> None:
        person.connection, person.left_at = None, heard_at
        self._changed()

    def leave(self, person: Person) -> None:
        self.seating.remove(person, "left")
        self._changed()

    def free(self, person: Person, seat: int) -> None:
        """The host may free another's seat between games, and an absent one's at any time."""
        self.require_host(person)
        other = self.seating.seats[seat] if seat < len(self.seating.seats) else None
        if other is None or other is person or (self.in_play and other.connection):
            raise Refused("cannot_free", "free another person's seat, between games unless they are away")
        self._unseat(other, "freed")
        self._changed()

    def go_on(self, person: Person) -> None:
        """Without the idle: auto-play takes their cards, and between games they lose their seats."""
        if not (idle := self.idle) or person in idle or not (self.in_play or person.ready):
            raise Refused("wrong_phase", "nobody has kept you waiting for long")
        for other in idle:
            if self.in_play:
                other.auto = True
            else:
                self._unseat(other, "left_behind")
        self._changed()

    def configure(self, host: Person, settings: Settings) -> None:
        """The countdown changes at once, the rest with the next deal. The guests have to agree again."""
        seats, people = self.house.seats_under(settings), len(self.seating.seated)
        if people > seats:
            raise Refused("too_many_people", f"those rules have {seats} seats, and {people} people sit here")
        before, self.settings = self.settings_for(self.seat_of(host)), settings
        self._levels = self._levels_by_seat()
        if not self.in_play:
            self._lay_seats(seats)
        news = "new_rules" if settings.rules != before.rules else "new_settings"
        for guest in self.seating.seated:
            if guest is not host and settings != before:
                guest.ready_at = None
                guest.tell({"type": "notice", "code": news, "rules": settings.rules})
        if self.settings.countdown and not before.countdown:
            self._turn_opens = time.monotonic()
        self._changed()

    def require_host(self, person: Person) -> None:
        if self.seat_of(person) != self.seating.host:
            raise Refused("host_only")

    def set_auto(self, person: Person, on: bool) -> None:
        person.auto = on
        self._changed()

    def set_ready(self, person: Person) -> None:
        if self.in_play or person.ready:
            raise Refused("wrong_phase", "the game is under way, or you are ready already")
        person.ready_at = time.monotonic()
        self._changed()
        if self.house.is_compiling and not self._has_warm_rules:
            person.tell({"type": "notice", "code": "compiling"})

    def require_turn(self, person: Person) -> SuitedGame:
        current = self.current
        if not (current and self.in_play and person.dealt_in and current.game.turn == self.seat_of(person)):
            raise Refused("not_your_turn")
        return current

    def act(self, person: Person, message: Act) -> list[Move]:
        """If the person has yet to choose among several readings, nothing is played and they are returned."""
        current = self.require_turn(person)
        if message.ply != self.ply:
            raise Refused("stale", "that move was for an earlier turn")
        if sum(map(bool, (message.bid, message.word, message.cards))) > 1:
            raise Refused("bad_message", "a move is a bid, a word or cards, and only one of them")
        try:
            if len(meant := _moves_meant(current, message)) > 1:
                return meant
            self._play(meant[0], message.cards)
        except IllegalMoveError as error:
            raise Refused(error.rule, str(error)) from None
        return []

    def abandon(self) -> None:
        """Nobody will come back, so the robots finish any game that is to be saved."""
        for person in self.seating.waiting + self.seating.seated:
            self.seating.remove(person, "left")
        self._changed()
        if not self.is_playing_out:
            self.close()

    def close(self) -> None:
        self._turn_alarm.stop()
        self._seat_alarm.stop()
        for robot in self.robots:
            robot.leave()

    def _levels_by_seat(self) -> list[str]:
        """The settings go round from the host's right. A seat keeps its level if the host changes."""
        seats, host, brains = len(self.seating.seats), self.seating.host, self.settings.brains
        return [str(brains[max((seat - host) % seats - 1, 0)]) for seat in range(seats)]

    def _lay_seats(self, seats: int) -> None:
        """Between games. A game for another number is cleared away, though it can still be reviewed."""
        if seats != len(self.seating.seats):
            self.settings = self.settings_for(self.seating.host)
            self.seating.resize(seats)
            self._levels = self._levels_by_seat()
            self.current, self.players, self.totals = None, list(self.seating.seats), [0] * seats

    def _unseat(self, person: Person, reason: str) -> None:
        if person.connection:
            person.connection.close(reason)
        self.seating.remove(person, "freed")

    def _idle_at(self) -> dict[Person, float]:
        """When each of those whom others are waiting for will count as idle."""
        since = {} if self.in_play else self.seating.awaited_since()
        if self.current and self.in_play and not self.settings.countdown and len(self.seating.present) > 1:
            person = self.seating.seats[self.current.game.turn]
            if person and person.connection and person.dealt_in and not person.auto:
                since[person] = self._turn_opens
        return {person: start + seating.IDLE_SECONDS for person, start in since.items()}

    def _fill_seats(self, wanted: int | None = None) -> None:
        """Nobody gets a seat that the next deal would take away."""
        room = min(len(self.seating.seats), self.house.seats_under(self.settings))
        self.seating.shorten_queue()
        if not self.in_play:
            self.seating.free_absent_seats(max(len(self.seating.waiting + self.seating.seated) - room, 0))
        self.seating.seat_those_waiting(room, wanted)

    def _deal(self) -> None:
        self.seating.free_absent_seats()
        first = self.seating.host if self.settings.first_bidder == "host" else None
        name = str(self.settings.rules)
        self._begin(SuitedGame(Game.deal(rules=self.house.rules[name], first_bidder=first)), name)

    def _begin(self, suited: SuitedGame, rules_name: str, is_practice: bool = False) -> None:
        house, people = self.house, list(self.seating.seats)
        stood_in = partial(self._notify, "stood_in")
        self.robots = [
            SeatedBrain(house.advisor if person else house.brains[self.brain_at(seat)], stood_in)
            for seat, person in enumerate(people)
        ]
        suited.game.players = tuple(
            person.profile.name or "player" if person else self.brain_at(seat)
            for seat, person in enumerate(people)
        )
        for person in self.seating.seated:
            person.dealt_in, person.ready_at = True, None
        if people != self.players:
            self.totals = [0] * len(people)
        self.players, self.rules_name, self.is_practice = people, rules_name, is_practice
        self.current, self.latest = suited, None
        self._next_turn(new_deal=True)

    def _play(self, move: Move, cards: list[int] | None = None) -> None:
        """Without `cards`, no person chose it."""
        assert self.current is not None
        current, game = self.current, self.current.game
        if cards is None and self.players[game.turn]:
            current.unchosen.add(len(current.turns))
        wild = game.wild
        self.latest = current.play(move, cards)
        self._next_turn(new_deal=not current.turns, wild_drawn=game.wild != wild)
        if game.is_over:
            self._finish(current)
        self._changed()

    def _finish(self, suited: SuitedGame) -> None:
        self.finished, self.finished_by = suited, self.players
        for person in self.seating.seated:
            person.auto = False
        self.close()
        if not self.is_practice:
            self.totals = [
                total + score for total, score in zip(self.totals, suited.game.scores, strict=True)
            ]
            self._saving.add(task := asyncio.create_task(self._save(suited, self.rules_name, self.players)))
            task.add_done_callback(self._saving.discard)

    def _next_turn(self, new_deal: bool, wild_drawn: bool = False) -> None:
        self.ply += 1
        self.deals += new_deal
        pause = new_deal * DEAL_PAUSE + wild_drawn * DRAW_PAUSE
        self._turn_opens = time.monotonic() + pause * self.house.pace
        self._think_pause = random.uniform(*THINK_PAUSE) * self.house.pace  # a forced move takes as long

    async def _save(self, suited: SuitedGame, rules: str, players: list[Person | None]) -> None:
        keys = {seat: person.key for seat, person in enumerate(players) if person and person.key}
        robots = [seat for seat, person in enumerate(players) if person is None]
        try:
            await asyncio.to_thread(self.house.store.save, suited.game, rules, keys, suited.unchosen, robots)
        except InputError as error:
            log.warning("a game was not saved: %s", error)
            self._notify("not_saved")

    def _notify(self, code: str) -> None:
        for person in self.seating.seated:
            person.tell({"type": "notice", "code": code})

    def _changed(self) -> None:
        now = time.monotonic()  # taken first, so that nothing falls due unseen before the alarm is set
        self._fill_seats()
        if not self.in_play and self.seating.all_are_ready() and self._has_warm_rules:
            self._lay_seats(self.house.seats_under(self.settings))  # only now, so that all saw the ending
            self._fill_seats()
            if self.seating.all_are_ready():  # unless a new seat went to someone in line
                self._deal()
        self._set_turn_alarm()
        self._set_seat_alarm(now)
        self.on_change()

    def _set_seat_alarm(self, now: float) -> None:
        """For when a place is held no longer, or someone becomes idle."""
        holds = [person.held_until for person in self.seating.seated + self.seating.waiting]
        self._seat_alarm.stop()
        if coming := [due for due in (*holds, *self._idle_at().values()) if now < due < math.inf]:
            self._seat_alarm.set(self.look_again, min(coming))

    def _set_turn_alarm(self) -> None:
        """Decide what happens next if no message comes. While everybody is away, the game waits."""
        alarm, self.deadline = self._turn_alarm, None
        if not (self.current and self.in_play and (self.present or self.is_playing_out)):
            alarm.stop()
            return
        game, pace = self.current.game, self.house.pace
        person, due = self.seating.seats[game.turn], self._turn_opens + self._think_pause
        if self.is_playing_out:  # nobody sees the pauses
            alarm.set(self._robot_moves, 0, self.ply)
        elif person is None or person.auto or not person.dealt_in:
            alarm.set(self._robot_moves, due, self.ply)
        elif person.connection is None:
            alarm.set(self._robot_moves, max(due, person.left_at + RETURN_GRACE * pace), self.ply)
        elif self.settings.countdown:
            self.deadline = self._turn_opens + self.house.turn_seconds
            alarm.set(self._time_runs_out, self.deadline, self.ply)
        else:
            alarm.stop()

    async def _robot_moves(self) -> None:
        assert self.current is not None
        game = self.current.game
        self._play(await self.robots[game.turn].choose(game.view()))

    async def _time_runs_out(self) -> None:
        assert self.current is not None
        game = self.current.game
        person = self.seating.seats[game.turn]
        if person and person.connection and person.connection.is_quiet:  # cut off, and not merely slow
            await self._robot_moves()
        else:  # the pass if there is one, else the lowest card, with the wilds kept for last
            self._play(min(game.legal_moves(), key=lambda move: game.wild in set(move.cards)))

    async def look_again(self) -> None:
        """Do what has become due or possible, though no message came."""
        self._changed()


def _moves_meant(current: SuitedGame, message: Act) -> list[Move]:
    game, chosen = current.game, message.reading
    if message.cards and game.wild and not game.is_bidding:
        moves = playable_readings(game.view(), current.move_of(message.cards))
    else:
        table = move_table(game.rules)
        moves = [table[message.bid or table.id(message.word or current.move_of(message.cards))]]
    if chosen is None:
        return moves
    if named := [move for move in moves if (move.kind, move.rank) == (chosen.kind, chosen.rank)]:
        return named
    raise Refused("not_a_move", "those cards cannot be played with that reading")


def _resumed(wanted: Resumption) -> tuple[SuitedGame, int]:
    """The game, and the seat that its player takes."""
    try:
        game = from_record(wanted.record)
    except InputError as error:
        raise Refused("bad_record", str(error)) from None
    suited = SuitedGame.replayed(game, wanted.turn)
    if suited.game.is_over or not is_from_a_deal(game):
        raise Refused("bad_record", "only a dealt game can be played on, and only before its end")
    if wanted.seat >= game.rules.players:
        raise Refused("bad_record", f"that game has {game.rules.players} seats, counted from 0")
    suited.unchosen = {turn for turn in wanted.unchosen if turn < wanted.turn}
    return suited, wanted.seat
