"""One game in progress: the players' moves, the robots' moves and the countdown."""

import asyncio
import random
import time
from collections.abc import Callable, Collection, Iterator, Sequence

from ddz_env import Game, IllegalMoveError, InputError, Move, move_table

from .alarm import Alarm
from .brains import SeatedBrain, log
from .connection import Refused
from .house import House
from .page_messages import Act
from .readings import playable_readings
from .seating import Person
from .suited import SuitedGame, Turn

DEAL_PAUSE, DRAW_PAUSE, THINK_PAUSE, RETURN_GRACE = 2.0, 1.5, (0.8, 1.3), 8.0  # seconds at pace 1


class LiveGame:
    """A table's own game, or one person's practice game. It calls `on_change` after each move.

    `players` has the person who was dealt into each seat, or None where a robot plays. `levels` names the
    brain of each seat's robot. Each deal takes a number from `deal_numbers`, so that the page can recognise
    a new deal.
    """

    def __init__(
        self,
        house: House,
        suited: SuitedGame,
        rules_name: str,
        players: Sequence[Person | None],
        levels: Sequence[str],
        deal_numbers: Iterator[int],
        on_change: Callable[[], None],
    ) -> None:
        self.suited, self.rules_name, self.players = suited, rules_name, list(players)
        self.robots = [
            SeatedBrain(house.advisor if person else house.brains[level], self._announce_stand_in)
            for person, level in zip(players, levels, strict=True)
        ]
        suited.game.players = tuple(
            person.profile.name or "player" if person else level
            for person, level in zip(players, levels, strict=True)
        )
        suited.game.people = tuple(seat for seat, person in enumerate(players) if person)
        self.audience = {person for person in players if person}
        """The players, and those who sat down at the table while the game was in progress."""
        self.on_auto_play: set[Person] = set()
        self.deal = self.ply = 0
        self.latest: Turn | None = None
        self.timed_out = False
        """Whether the countdown made the latest move."""
        self.save_failed = False
        self.deadline: float | None = None
        self.turn_opens = self._think_pause = 0.0
        self._house, self._deal_numbers, self._on_change = house, deal_numbers, on_change
        self._alarm, self._is_paused, self._has_countdown = Alarm(), False, False
        self._next_turn(new_deal=True)

    @property
    def game(self) -> Game:
        return self.suited.game

    @property
    def person_to_move(self) -> Person | None:
        """None if the game is over, or if a robot or auto-play has the turn."""
        person = None if self.game.is_over else self.players[self.game.turn]
        return None if person in self.on_auto_play else person

    def require_turn(self, person: Person) -> None:
        if self.game.is_over or self.players[self.game.turn] is not person:
            raise Refused("not_your_turn")

    def act(self, person: Person, message: Act) -> list[Move]:
        """Play the person's move. If wild cards make it ambiguous, play nothing and return the choices."""
        self.require_turn(person)
        if message.ply != self.ply:
            raise Refused("stale", "that move was for an earlier turn")
        if sum(map(bool, (message.bid, message.word, message.cards))) > 1:
            raise Refused("bad_message", "a move has only one of bid, word and cards")
        try:
            if len(meant := _moves_meant(self.suited, message)) > 1:
                return meant
            self._play(meant[0], message.cards)
        except IllegalMoveError as error:
            raise Refused(error.rule, str(error)) from None
        return []

    def schedule(self, seated: Collection[Person], watching: Collection[Person], countdown: bool) -> None:
        """Decide what happens next if no message comes.

        `seated` are the people who still hold a seat, and `watching` are those whose page shows this game.
        The game waits while nobody is watching. Once everybody has left, the robots finish it.
        """
        is_paused = bool(seated) and not watching
        if self._is_paused or (countdown and not self._has_countdown):  # The turn starts afresh.
            self.turn_opens = max(self.turn_opens, time.monotonic())
        self._is_paused, self._has_countdown, self.deadline = is_paused, countdown, None
        alarm, person, due = self._alarm, self.person_to_move, self.turn_opens + self._think_pause
        if self.game.is_over or is_paused:
            alarm.stop()
        elif not seated:  # Nobody would see a pause.
            alarm.set(self._robot_moves, 0, self.ply)
        elif person is None or person not in seated or (person.connection and person not in watching):
            alarm.set(self._robot_moves, due, self.ply)
        elif person.connection is None:
            alarm.set(self._robot_moves, max(due, person.left_at + RETURN_GRACE * self._house.pace), self.ply)
        elif countdown:
            self.deadline = self.turn_opens + self._house.turn_seconds
            alarm.set(self._time_runs_out, self.deadline, self.ply)
        else:
            alarm.stop()

    async def save(self) -> None:
        """Write the record as the game stands, finished or not."""
        keys = {seat: person.key for seat, person in enumerate(self.players) if person and person.key}
        try:
            await asyncio.to_thread(self._house.store.save, self.game, self.rules_name, keys)
        except InputError as error:
            log.warning("a game was not saved: %s", error)
            self.save_failed = True
            self._on_change()

    def close(self) -> None:
        self._alarm.stop()
        for robot in self.robots:
            robot.leave()

    def _play(self, move: Move, cards: list[int] | None = None, timed_out: bool = False) -> None:
        """`cards` are those that a person picked. They are None for the move of a robot or the clock."""
        suited, game = self.suited, self.game
        if cards is None and self.players[game.turn]:
            game.unchosen.add(len(suited.turns))
        wild = game.wild
        self.latest, self.timed_out = suited.play(move, cards), timed_out
        self._next_turn(new_deal=not suited.turns, wild_drawn=game.wild != wild)
        if game.is_over:
            self.close()
        self._on_change()

    def _next_turn(self, new_deal: bool, wild_drawn: bool = False) -> None:
        self.ply += 1
        if new_deal:
            self.deal = next(self._deal_numbers)
        pause = new_deal * DEAL_PAUSE + wild_drawn * DRAW_PAUSE
        self.turn_opens = time.monotonic() + pause * self._house.pace
        # A robot pauses before a forced move too, so that its speed reveals nothing about its hand.
        self._think_pause = random.uniform(*THINK_PAUSE) * self._house.pace

    async def _robot_moves(self) -> None:
        self._play(await self.robots[self.game.turn].choose(self.game.view()))

    async def _time_runs_out(self) -> None:
        game, person = self.game, self.person_to_move
        if person and person.connection and person.connection.is_quiet:  # Their connection has failed.
            await self._robot_moves()
        else:  # Pass if that is allowed, or else lead the lowest card that is not wild.
            self._play(min(game.legal_moves(), key=lambda move: game.wild in set(move.cards)), timed_out=True)

    def _announce_stand_in(self) -> None:
        for person in self.audience:
            person.tell({"type": "notice", "code": "stood_in"})


def _moves_meant(suited: SuitedGame, message: Act) -> list[Move]:
    game, chosen = suited.game, message.reading
    if message.cards and game.wild and not game.is_bidding:
        moves = playable_readings(game.view(), suited.move_of(message.cards))
    else:
        table = move_table(game.rules)
        moves = [table[message.bid or table.id(message.word or suited.move_of(message.cards))]]
    if chosen is None:
        return moves
    if named := [move for move in moves if (move.kind, move.rank) == (chosen.kind, chosen.rank)]:
        return named
    raise Refused("not_a_move", "those cards cannot be played as a move of that kind and rank")
