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
        None, description="landlord, farmer_down, farmer_up or bidder. Needed only with played."
    )
    moves: Annotated[str | list[Cards] | None, AS_TEXTS] = Field(
        None, description='Every move from the landlord\'s first. A pass is "pass" or "".'
    )
    played: Annotated[str | list[Cards] | None, AS_TEXT] = Field(
        None, description='In place of moves: all cards played, or those of each of left, as in "33/55/".'
    )
    left: Annotated[list[StrictInt] | None, AS_NUMBERS] = Field(
        None, description="Cards left for landlord, farmer_down and, with three players, farmer_up."
    )
    to_beat: Annotated[Cards | None, AS_TEXT] = Field(None, description="With played: the move to beat.")
    to_beat_by: str | Absent = Field(None, description="The role that played it.")
    bombs: StrictInt = Field(0, description="With played: bombs and rockets so far.")
    bottom: Annotated[Cards | None, AS_TEXT] = Field(None, description="The three bottom cards, if known.")
    bids: Annotated[str | list[str | StrictInt | None] | None, AS_TEXTS] = Field(
        None, description='All that was said before the first card, in speaking order; "?" if not known.'
    )
    stake: StrictInt | Absent = Field(
        None,
        description="In place of bids, what the auction has reached: the bid, or 1 doubled by each grab.",
    )
    rules: Annotated[str | dict[str, StrictBool | StrictInt | str] | None, AS_TEXT] = Field(
        None, description='A name from /v1/options, or a preset with options, such as "happy,spring=false".'
    )
    allowed: Annotated[str | list[Cards | StrictInt] | None, AS_TEXTS] = Field(
        None, description="What your game would accept now. The moves and the bids are then taken on trust."
    )
    wild: Annotated[str | StrictInt | None, AS_TEXT] = Field(
        None, description="The wild rank, once it is shown."
    )
    handicap: StrictInt | Absent = Field(
        None, description="With two players, the cards that the farmer need not play. bids give it too."
    )

    def position(self, rules: Rules) -> Position:
        """`rules` are those that the request names, if it names any."""
        named = None if self.rules is None else rules
        return Position(**{name: getattr(self, name) for name in POSITION_KEYS}, rules=named)


class MoveRequest(PositionRequest):
    """A position, and whom to ask."""

    model_config = ConfigDict(json_schema_extra={"examples": EXAMPLES})

    agent: str | Absent = Field(None, description="A name from /v1/options.")
    level: str | Absent = Field(None, description="Another name for agent: easy, medium, hard or master.")
    top: StrictInt = Field(5, ge=1, le=limits.MAX_TOP, description="How many moves to list.")
    search: StrictBool = Field(False, description="Add each move's chance of winning and expected score.")
    deals: StrictInt = Field(DEALS, ge=1, le=limits.MAX_DEALS, description="Guessed deals, with search.")
    temperature: Annotated[StrictFloat, Field(gt=0, le=MAX_TEMPERATURE)] | Absent = Field(
        None, description="Draw the move: 1 follows the preferences; less is tighter."
    )
    seed: StrictInt = Field(
        0,
        ge=0,
        le=MAX_SEED,
        json_schema_extra={"format": "int64"},
        description="With temperature: another seed draws anew.",
    )


Index: TypeAlias = Annotated[
    int, Field(description="With allowed: the index of this move's first entry, from 0.")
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
    mistake: NotRequired[bool]


class MoveReply(TypedDict):
    move: Annotated[str, Field(description='"33344", "pass", "bid 2", "call" and so on.')]
    index: NotRequired[Index]
    moves: Annotated[list[RankedMove], Field(description="Best first.")]
    win_chance: Annotated[
        float | None,
        WithJsonSchema({"type": ["number", "null"]}),
        Field(description="Null for an agent that gives none."),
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
    """The first of each is the default."""

    agents: list[str]
    rules: list[str]


class Refusal(TypedDict):
    detail: str
