"""The penalty shoot-out over a WebSocket. A match outlasts its connection, and its token resumes it."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from penalty_env import Commentary, Duel, Match, Odds, PenaltyError
from penalty_env.commentary import LANGUAGES
from penalty_env.duel import Strategy
from penalty_env.rules import SIDES, Direction, Side

from .connection import Connection, Message, Refused

KEPT_MATCHES = 2000  # docs/reference/table.md states this limit.


@dataclass(frozen=True)
class Opponent:
    strategy: Strategy | None  # None is the computer player, who follows its habits.
    odds: Odds


class Start(Message):
    type: Literal["start"]
    side: Side = "red"
    first: Side = "red"
    takes: Annotated[int, Field(ge=1, le=5)] | Literal["all"] = "all"
    see_habits: bool = False
    known: bool = False
    opponent: str = "computer"


class Resume(Message):
    type: Literal["resume"]
    token: str


class Kick(Message):
    """`number` counts the kicks so far, so a repeat is refused. Omit `direction` when a team-mate acts."""

    type: Literal["kick"]
    number: int
    direction: Direction | None = None


_MESSAGES: TypeAdapter[Any] = TypeAdapter(Annotated[Start | Resume | Kick, Field(discriminator="type")])


class Shootouts:
    """Keeps recent matches so that they can be resumed. An evicted match goes on while it is connected."""

    def __init__(self, opponents: Mapping[str, Opponent]) -> None:
        self._opponents = opponents
        self._kept: dict[str, _Session] = {}  # By token, the least recently used first.

    async def serve(self, connection: Connection) -> None:
        session: _Session | None = None

        async def handle(message: Start | Resume | Kick) -> None:
            nonlocal session
            kick = None
            if isinstance(message, Start):
                session = self._start(message, session)
            elif isinstance(message, Resume):
                if message.token not in self._kept:
                    raise Refused("no_match", "the server no longer has that match")
                session = self._kept[message.token]
            elif session is None or message.number != len(session.match.kicks):
                raise Refused("stale", "there is no such kick to take")
            else:
                kick = session.kick(message.direction)
            self._keep(session)
            connection.send(session.state(kick))

        try:
            await connection.serve(_MESSAGES, handle)
        finally:
            if session:
                self._keep(session)

    def _start(self, start: Start, replaced: "_Session | None") -> "_Session":
        if start.opponent not in self._opponents:
            raise Refused("not_offered", "the server does not offer that opponent")
        if replaced:
            self._kept.pop(replaced.token, None)
        return _Session(start, self._opponents[start.opponent])

    def _keep(self, session: "_Session") -> None:
        self._kept.pop(session.token, None)
        self._kept[session.token] = session
        while len(self._kept) > KEPT_MATCHES:
            del self._kept[next(iter(self._kept))]


class _Session:
    def __init__(self, start: Start, opponent: Opponent) -> None:
        self.token = secrets.token_urlsafe(12)
        self.match = Match(first=start.first, odds=opponent.odds)
        self.duel = Duel(
            self.match,
            start.side,
            takes=start.takes,
            see_habits=start.see_habits,
            known=start.known,
            opponent=opponent.strategy,
        )
        seed = secrets.randbits(32)  # Both languages share the seed, so they say the same thing.
        self.voices = {language: Commentary(language, seed) for language in LANGUAGES}
        self.lines: list[dict[str, str]] = []
        self.comment(lambda voice: voice.prologue(self.match))

    def comment(self, line: Callable[[Commentary], str]) -> None:
        """Add this line of commentary, and then announce the next kick or the winner."""
        match = self.match
        for each in line, lambda voice: voice.victory(match) if match.winner else voice.introduction(match):
            self.lines.append({language: each(voice) for language, voice in self.voices.items()})

    def kick(self, direction: Direction | None) -> dict[str, Any]:
        try:
            kick = self.duel.step(direction)
        except PenaltyError as error:
            raise Refused("bad_kick", str(error)) from None
        self.comment(lambda voice: voice.outcome(kick))
        return {"side": kick.side, "shot": kick.shot, "dive": kick.dive, "outcome": kick.outcome}

    def state(self, kick: dict[str, Any] | None) -> dict[str, Any]:
        """Everything that the page shows. `kick` is the kick just taken, which the page animates."""
        match = self.match
        return {
            "type": "state",
            "token": self.token,
            "side": self.duel.side,
            "number": len(match.kicks),
            "kick": kick,
            "lines": self.lines,
            "goals": {
                side: [each.outcome == "goal" for each in match.kicks if each.side == side] for side in SIDES
            },
            "winner": match.winner,
            "kicking": match.kicking,
            "round": match.round,
            "your_part": self.duel.part,
            "habits": self.duel.opponent_habits(),
        }
