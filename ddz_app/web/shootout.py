"""The penalty shoot-out over a WebSocket. A match lives as long as its connection."""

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


@dataclass(frozen=True)
class Opponent:
    strategy: Strategy | None  # None is the computer player, who follows its habits
    odds: Odds


class Start(Message):
    type: Literal["start"]
    side: Side = "red"
    first: Side = "red"
    takes: Annotated[int, Field(ge=1, le=5)] | Literal["all"] = "all"
    see_habits: bool = False
    known: bool = False
    opponent: str = "computer"


class Kick(Message):
    """`number` counts the kicks so far, so a repeat is refused. No direction watches a team-mate."""

    type: Literal["kick"]
    number: int
    direction: Direction | None = None


_MESSAGES: TypeAdapter[Any] = TypeAdapter(Annotated[Start | Kick, Field(discriminator="type")])


async def serve(connection: Connection, opponents: Mapping[str, Opponent]) -> None:
    session: _Session | None = None

    async def handle(message: Start | Kick) -> None:
        nonlocal session
        if isinstance(message, Start):
            if message.opponent not in opponents:
                raise Refused("not_offered", "the server does not offer that opponent")
            session = _Session(message, opponents[message.opponent])
            match = session.match
            connection.send(session.state(None, [session.say(lambda voice: voice.prologue(match))]))
        elif session is None or message.number != len(session.match.kicks):
            raise Refused("stale", "there is no such kick to take")
        else:
            connection.send(session.kick(message.direction))

    await connection.serve(_MESSAGES, handle)


class _Session:
    def __init__(self, start: Start, opponent: Opponent) -> None:
        self.match = Match(first=start.first, odds=opponent.odds)
        self.duel = Duel(
            self.match,
            start.side,
            takes=start.takes,
            see_habits=start.see_habits,
            known=start.known,
            opponent=opponent.strategy,
        )
        seed = secrets.randbits(32)  # shared, so that both languages say the same
        self.voices = {language: Commentary(language, seed) for language in LANGUAGES}

    def say(self, line: Callable[[Commentary], str]) -> dict[str, str]:
        return {language: line(voice) for language, voice in self.voices.items()}

    def kick(self, direction: Direction | None) -> dict[str, Any]:
        try:
            kick = self.duel.step(direction)
        except PenaltyError as error:
            raise Refused("bad_kick", str(error)) from None
        shown = {"side": kick.side, "shot": kick.shot, "dive": kick.dive, "outcome": kick.outcome}
        return self.state(shown, [self.say(lambda voice: voice.outcome(kick))])

    def state(self, kick: dict[str, Any] | None, lines: list[dict[str, str]]) -> dict[str, Any]:
        match = self.match
        closing = self.say(lambda voice: voice.victory(match) if match.winner else voice.introduction(match))
        return {
            "type": "state",
            "number": len(match.kicks),
            "kick": kick,
            "lines": [*lines, closing],
            "goals": {
                side: [each.outcome == "goal" for each in match.kicks if each.side == side] for side in SIDES
            },
            "winner": match.winner,
            "kicking": match.kicking,
            "round": match.round,
            "your_part": self.duel.part,
            "habits": self.duel.opponent_habits(),
        }
