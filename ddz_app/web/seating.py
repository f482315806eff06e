"""Who sits at a table, who waits for a seat, and who is the host."""

import math
import secrets
import time
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from . import table_limits
from .connection import Connection, Refused
from .page_messages import Profile

# A disconnected person keeps their seat, place in line and role as host for long enough to reload the page.
SEAT_HELD_SECONDS = 15.0
IDLE_SECONDS = 60.0  # After waiting this long for someone, the others may go on without them.
WARNING_SECONDS = 15.0  # That person is warned this long before.


@dataclass(eq=False)
class Person:
    profile: Profile
    key: str | None  # The browser's secret, under which this person's games are kept.
    number: int  # Unlike a seat, this never passes to someone else at the table.
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    connection: Connection | None = None
    left_at: float = 0
    asked_at: float = 0  # When they sat down, or were last asked to agree to new settings.
    ready_at: float | None = None
    news: dict[str, str] | None = None  # The notice of new settings, kept until they get ready again.

    @property
    def ready(self) -> bool:
        return self.ready_at is not None

    @property
    def held_until(self) -> float:
        return math.inf if self.connection else self.left_at + SEAT_HELD_SECONDS

    @property
    def is_gone(self) -> bool:
        """Whether they have been away for longer than a place is held."""
        return self.held_until <= time.monotonic()

    def tell(self, message: dict[str, Any]) -> None:
        if self.connection:
            self.connection.send(message)

    def ask_again(self, rules: str, rules_changed: bool) -> None:
        """Withdraw this person's Ready, since the host has changed the settings."""
        has_new_rules = rules_changed or (self.news and self.news["code"] == "new_rules")
        self.ready_at, self.asked_at = None, time.monotonic()
        self.news = {
            "type": "notice",
            "code": "new_rules" if has_new_rules else "new_settings",
            "rules": rules,
        }
        self.tell(self.news)

    def is_known_by(self, token: str | None, key: str | None) -> bool:
        pairs = (self.token, token), (self.key, key)
        return any(
            own and given and secrets.compare_digest(own.encode(), given.encode()) for own, given in pairs
        )


class Seating:
    def __init__(self, table_id: str, seats: int) -> None:
        self._table_id, self._numbers = table_id, count()
        self.seats: list[Person | None] = [None] * seats
        self.seated: list[Person] = []  # In the order of their arrival.
        self.waiting: list[Person] = []

    @property
    def present(self) -> list[Person]:
        return [person for person in self.seated if person.connection]

    @property
    def host(self) -> int:
        """The seat of the person who has sat the longest and is not gone."""
        candidates = [person for person in self.seated if not person.is_gone] or self.seated
        return self.seats.index(candidates[0]) if candidates else 0

    def find(self, token: str | None, key: str | None) -> Person | None:
        return next((each for each in self.seated + self.waiting if each.is_known_by(token, key)), None)

    def arrive(self, connection: Connection, profile: Profile, token: str | None, key: str | None) -> Person:
        """Return a known person to their place, or put a new one at the end of the line."""
        if (person := self.find(token, key)) is None:
            self.waiting.append(person := Person(profile, key, next(self._numbers)))
        elif person.connection:
            person.connection.close("replaced")
        person.connection, person.profile = connection, profile
        if person in self.seated:
            self._welcome(person)
        return person

    def refuse_if_full(self, person: Person, may_wait: bool) -> None:
        if person in self.waiting and (not may_wait or len(self.waiting) > table_limits.MAX_WAITING):
            self.waiting.remove(person)
            raise Refused("table_full")

    def remove(self, person: Person, news: str) -> None:
        """`news` is the code of the notice that the others get."""
        person.connection = None
        if person in self.waiting:
            self.waiting.remove(person)
            return
        seat = self.seats.index(person)
        self.seats[seat] = None
        self.seated.remove(person)
        for other in self.seated:
            other.tell({"type": "notice", "code": news, "seat": seat, "name": person.profile.name})

    def absent(self) -> list[Person]:
        """The seated people who are not connected, starting with the one who left first."""
        return sorted((each for each in self.seated if not each.connection), key=lambda each: each.left_at)

    def all_are_ready(self) -> bool:
        """The table waits for an absent person for as long as their seat is held."""
        awaited = [person for person in self.seated if not person.is_gone]
        return bool(awaited) and all(person.connection and person.ready for person in awaited)

    def awaited_since(self) -> dict[Person, float]:
        """The people who are present but not ready while someone else is, and since when."""
        ready_at = [person.ready_at for person in self.present if person.ready_at is not None]
        late = [person for person in self.present if ready_at and not person.ready]
        return {person: max(min(ready_at), person.asked_at) for person in late}

    def free_absent_seats(self, most: int | None = None) -> None:
        for person in [each for each in self.absent() if each.is_gone][:most]:
            self.remove(person, "freed")

    def shorten_queue(self) -> None:
        self.waiting = [person for person in self.waiting if not person.is_gone]

    def resize(self, seats: int) -> None:
        """A person whose seat is removed moves to a free one."""
        moving = [person for person in self.seats[seats:] if person]
        self.seats = [*self.seats, *[None] * seats][:seats]
        for person in moving:
            self.seats[self.seats.index(None)] = person

    def seat_those_waiting(self, room: int) -> None:
        """Seat people from the front of the line until `room` people sit."""
        while self.waiting and len(self.seated) < room:
            person = self.seats[self.seats.index(None)] = self.waiting.pop(0)
            person.asked_at = time.monotonic()
            self.seated.append(person)
            self._welcome(person)

    def _welcome(self, person: Person) -> None:
        person.tell({"type": "seated", "table": self._table_id, "token": person.token})
        if person.news:  # The notice may have been lost with their last connection.
            person.tell(person.news)
