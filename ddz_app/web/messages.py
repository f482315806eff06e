"""What a player may say to a Dou Dizhu table. static/js/types.d.ts describes the answers."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from .connection import Message
from .limits import MAX_NAME


def _visible(name: str) -> str:
    return "".join(filter(str.isprintable, name)).strip()


class Profile(Message):
    name: Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_visible)] = ""
    avatar: Literal["male", "female"] = "male"


class Settings(Message):
    """Brains and rules are keys of what the server was started with; None is its default."""

    brains: tuple[str | None, str | None] = (None, None)
    rules: str | None = None
    first_bidder: Literal["host", "random"] = "host"
    countdown: bool = True


class Create(Message):
    type: Literal["create"]
    profile: Profile = Profile()
    settings: Settings = Settings()


class Join(Message):
    type: Literal["join"]
    table: str
    token: str | None = None
    profile: Profile = Profile()


class Configure(Message):
    type: Literal["configure"]
    settings: Settings


class Act(Message):
    """A bid, cards, or neither for a pass. `ply` echoes the state's, so a repeat is refused."""

    type: Literal["act"]
    ply: int
    bid: int = Field(0, ge=0, le=3)
    cards: list[int] = Field([], max_length=20)


class Auto(Message):
    type: Literal["auto"]
    on: bool


class Request(Message):
    type: Literal["ready", "hint", "review", "leave"]


TABLE_MESSAGES: TypeAdapter[Any] = TypeAdapter(
    Annotated[Create | Join | Configure | Act | Auto | Request, Field(discriminator="type")]
)
