"""A request for a move, and its reply."""

from dataclasses import fields
from typing import Annotated, Any, NotRequired, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from ddz_agents.policy.sampled import MAX_SEED, MAX_TEMPERATURE
from ddz_agents.search.analysis import DEALS
from ddz_env import Position, Rules

from . import limits

# The schema shows one plain type for each field, since generators of clients fail on a choice of types.
AS_TEXT = WithJsonSchema({"type": "string"})
AS_TEXTS = WithJsonSchema({"type": ["array", "null"], "items": {"type": "string"}})
AS_NUMBERS = WithJsonSchema({"type": ["array", "null"], "items": {"type": "integer"}})
Absent: TypeAlias = SkipJsonSchema[None]
Cards: TypeAlias = str | list[str | StrictInt]
POSITION_KEYS = [field.name for field in fields(Position) if field.name != "rules"]
EXAMPLES: list[Any] = [
    {"hand": "344566789TJQKA22B", "moves": ["33"]},
    {"hand": "344566789TJQKA22B", "moves": ["33"], "allowed": ["pass", "44", "66", "22"]},
    {"hand": "344566789TJQKA22B", "stake": 2, "allowed": ["pass", "grab"]},
    {"hand": "344566789TJQKA22B", "bids": ["call"], "rules": "happy", "agent": "easy"},
    {"hand": "5667789TJQKKAA22B", "moves": ["55"], "rules": "two-player", "handicap": 2},
]


class PositionRequest(BaseModel):
    """Cards are text such as "33TJB". A list such as ["3", "3", "10"] is accepted too."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": EXAMPLES[:1]})

    hand: Annotated[Cards, AS_TEXT] = Field(description="The cards held now.")
    role: str | Absent = Field(
        None,
        description="landlord, farmer_down, farmer_up or bidder. "
        "Needed with played, and when moves is a log that names the seats.",
    )
    moves: Annotated[str | list[Cards] | None, AS_TEXTS] = Field(
        None, description='Every move so far, the landlord\'s first. A pass is "pass" or "".'
    )
    played: Annotated[str | list[Cards] | None, AS_TEXT] = Field(
        None, description='In place of moves: all cards played, or a group for each player, as in "33/55/".'
    )
    left: Annotated[list[StrictInt] | None, AS_NUMBERS] = Field(
        None, description="Cards left for landlord, farmer_down and, with three players, farmer_up."
    )
    to_beat: Annotated[Cards | None, AS_TEXT] = Field(None, description="With played: the move to beat.")
    to_beat_by: str | Absent = Field(None, description="The role that played to_beat.")
    bombs: StrictInt = Field(0, description="With played: bombs and rockets so far.")
    bottom: Annotated[Cards | None, AS_TEXT] = Field(None, description="The three bottom cards, if known.")
    bids: Annotated[str | list[str | StrictInt | None] | None, AS_TEXTS] = Field(
        None, description='The bids and doublings so far, in speaking order; "?" if not known.'
    )
    stake: StrictInt | Absent = Field(
        None,
        description="In place of bids: the highest bid, or 1 for a call, doubled by each grab.",
    )
    rules: Annotated[str | dict[str, StrictBool | StrictInt | str] | None, AS_TEXT] = Field(
        None, description='A name from /v1/options, or a preset with options, such as "happy,spring=false".'
    )
    allowed: Annotated[str | list[Cards | StrictInt] | None, AS_TEXTS] = Field(
        None,
        description="The moves that your game accepts now. Earlier moves and bids are then not checked.",
    )
    wild: Annotated[str | StrictInt | None, AS_TEXT] = Field(
        None, description="The wild rank, once it is shown."
    )
    handicap: StrictInt | Absent = Field(
        None,
        description="With two players and no bids: how many cards the farmer need not play.",
    )

    def position(self, rules: Rules) -> Position:
        """`rules` is the loaded rule set. The position gets it only if the request named its rules."""
        named = None if self.rules is None else rules
        return Position(**{name: getattr(self, name) for name in POSITION_KEYS}, rules=named)


class MoveRequest(PositionRequest):
    """A position, and the agent that should answer."""

    model_config = ConfigDict(json_schema_extra={"examples": EXAMPLES})

    agent: str | Absent = Field(None, description="A name from /v1/options.")
    level: str | Absent = Field(None, description="Another name for agent: easy, medium, hard or master.")
    top: StrictInt = Field(5, ge=1, le=limits.MAX_TOP, description="How many moves to list.")
    search: StrictBool = Field(
        False, description="Add the win probability and expected points of each move or bid."
    )
    deals: StrictInt = Field(
        DEALS, ge=1, le=limits.MAX_DEALS, description="With search: how many deals to guess."
    )
    temperature: Annotated[StrictFloat, Field(gt=0, le=MAX_TEMPERATURE)] | Absent = Field(
        None,
        description="Sample the move. 1 uses the policy's probabilities, and less favours the best move.",
    )
    seed: StrictInt = Field(
        0,
        ge=0,
        le=MAX_SEED,
        json_schema_extra={"format": "int64"},
        description="With temperature: the seed of the sampling.",
    )


Index: TypeAlias = Annotated[
    int, Field(description="Where this move first appears in the request's list allowed, counting from 0.")
]


class RankedMove(TypedDict):
    move: str
    index: NotRequired[Index]
    kind: str
    preference: float
    win_chance: NotRequired[float]
    win_chance_ci: NotRequired[float]
    score: NotRequired[float]
    score_ci: NotRequired[float]
    cost: NotRequired[float]
    cost_ci: NotRequired[float]
    score_cost: NotRequired[float]
    score_cost_ci: NotRequired[float]
    loses_chances: NotRequired[bool]
    loses_points: NotRequired[bool]
    mistake: NotRequired[bool]


class MoveReply(TypedDict):
    move: Annotated[str, Field(description='"33344", "pass", "bid 2", "call" and so on.')]
    index: NotRequired[Index]
    moves: Annotated[list[RankedMove], Field(description="Best first.")]
    win_chance: Annotated[
        float | None,
        WithJsonSchema({"type": ["number", "null"]}),
        Field(description="Null if the agent does not estimate it."),
    ]
    rules: Annotated[
        str, Field(description="The rules that the advice is for, as a request would name them.")
    ]


class LegalMove(TypedDict):
    move: str
    kind: str


class LegalMoves(TypedDict):
    moves: list[LegalMove]


class Options(TypedDict):
    """The first entry of each list is the default."""

    agents: list[str]
    rules: list[str]


class Refusal(TypedDict):
    detail: str
