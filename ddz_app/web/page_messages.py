"""The messages that a page may send to a Dou Dizhu table. static/js/types.d.ts describes the answers."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from ddz_env.kernel import SEATS

from .connection import Message
from .table_limits import MAX_NAME

KEY_PATTERN = r"^[0-9a-f]{32,64}$"
Key = Annotated[str, Field(pattern=KEY_PATTERN)]  # A secret that a browser makes up and keeps.
Seat = Annotated[int, Field(ge=0, lt=SEATS)]  # Rules for two players have one seat fewer.


def _visible(name: str) -> str:
    return "".join(filter(str.isprintable, name)).strip()


class Profile(Message):
    name: Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_visible)] = ""
    avatar: Literal["male", "female"] = "male"


class Settings(Message):
    """`brains` and `rules` are names that the server offers, or None for its default.

    `brains` names the robots to the right and to the left of the person who sends or receives the settings.
    Rules for two players use only the first.
    """

    brains: tuple[str | None, str | None] = (None, None)
    rules: str | None = None
    first_bidder: Literal["host", "random"] = "host"
    countdown: bool = True


class Create(Message):
    type: Literal["create"]
    profile: Profile = Profile()
    settings: Settings = Settings()
    key: Key | None = None


class Join(Message):
    """With `wait`, a person who finds the table full waits in line and is not refused."""

    type: Literal["join"]
    table: str
    token: str | None = None
    profile: Profile = Profile()
    key: Key | None = None
    wait: bool = False


class Free(Message):
    """The host removes a player from their seat.

    `person` is the player's `number` in the state, not a seat, so that a repeated message cannot remove
    the seat's next occupant.
    """

    type: Literal["free"]
    person: int


class Rename(Message):
    type: Literal["rename"]
    profile: Profile


class Practise(Message):
    """Play on from just before one of a recorded game's turns, which are counted from 0."""

    type: Literal["practise"]
    record: str
    turn: int = Field(ge=0)
    seat: Seat


class Configure(Message):
    type: Literal["configure"]
    settings: Settings


class Reading(Message):
    kind: str
    rank: str


class Act(Message):
    """A move: a bid, a `word` such as a call or a double, some cards, or none of these for a pass.

    `ply` is the state's count of turns, so that a repeated message is refused. If wild cards let the cards
    make several moves, `reading` chooses one. Without it, the answer lists those moves.
    """

    type: Literal["act"]
    ply: int
    bid: int = Field(0, ge=0, le=3)
    word: Literal["call", "grab", "double", "super double", "redouble"] | None = None
    cards: list[int] = Field([], max_length=20)
    reading: Reading | None = None


class Auto(Message):
    type: Literal["auto"]
    on: bool


class Request(Message):
    type: Literal["ready", "go_on", "hint", "arrange", "review", "come_back", "leave"]


TABLE_MESSAGES: TypeAdapter[Any] = TypeAdapter(
    Annotated[
        Create | Join | Free | Rename | Practise | Configure | Act | Auto | Request,
        Field(discriminator="type"),
    ]
)
