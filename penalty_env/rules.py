"""The rules of a shoot-out: teams, the odds of a kick, and when the match ends."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

Side: TypeAlias = Literal["red", "blue"]
Direction: TypeAlias = Literal["left", "centre", "right"]
Outcome: TypeAlias = Literal["goal", "saved", "wide"]
Habits: TypeAlias = tuple[float, ...]  # the probabilities of left, centre and right
Chance = Annotated[float, Field(ge=0, le=1)]

SIDES: tuple[Side, ...] = ("red", "blue")
DIRECTIONS: tuple[Direction, ...] = ("left", "centre", "right")  # as the striker sees them, for both players
ROUNDS = 5
HABIT_WEIGHTS = (0.95, 0.1, 0.95)

# The keeper's name comes first.
LINE_UPS = {
    "red": "Bear Tiger Falcon Wolf Leopard Stallion Fox Eagle Lion Stag Lynx Dragon",
    "blue": "Octopus Shark Dolphin Marlin Orca Otter Albatross Seal Manta Penguin Whale Heron",
}


class PenaltyError(ValueError):
    """A kick or a setting cannot be used. The match is unchanged."""


class Odds(BaseModel):
    """The probabilities of a kick. First the shot may go wide; if it is on target, it may be saved.

    A keeper who dives the wrong way never saves, and one who stands still always saves a centre shot.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    wide_side: Chance = 0.08
    wide_centre: Chance = 0.04
    save_same_side: Chance = 0.4
    save_side_from_centre: Chance = 0.1
    save_centre_while_diving: Chance = 0.1

    def wide(self, shot: Direction) -> float:
        return self.wide_centre if shot == "centre" else self.wide_side

    def save(self, shot: Direction, dive: Direction) -> float:
        if shot == "centre":
            return 1.0 if dive == "centre" else self.save_centre_while_diving
        return self.save_side_from_centre if dive == "centre" else self.save_same_side * (dive == shot)

    def _goal(self, shot: Direction, dive: Direction) -> float:
        return (1 - self.wide(shot)) * (1 - self.save(shot, dive))

    def goal_chances(self) -> NDArray[np.float64]:
        """The probability of a goal, `[shot, dive]`."""
        return np.array([[self._goal(shot, dive) for dive in DIRECTIONS] for shot in DIRECTIONS])


@dataclass(frozen=True)
class Player:
    name: str
    habits: Habits


@dataclass(frozen=True)
class Team:
    keeper: Player
    strikers: tuple[Player, ...]


@dataclass(frozen=True)
class Kick:
    side: Side
    striker: Player
    keeper: Player
    shot: Direction
    dive: Direction
    outcome: Outcome


def other(side: Side) -> Side:
    return "blue" if side == "red" else "red"


def checked_side(side: str) -> Side:
    if side not in SIDES:
        raise PenaltyError(f"a side is red or blue, not {side!r}")
    return "red" if side == "red" else "blue"


def checked_direction(direction: object) -> Direction:
    """A direction from its name or its index."""
    if isinstance(direction, int | np.integer) and not isinstance(direction, bool) and 0 <= direction <= 2:
        return DIRECTIONS[direction]
    name = direction.strip().lower().replace("center", "centre") if isinstance(direction, str) else None
    if name in DIRECTIONS:
        return name
    raise PenaltyError(f"a direction is left, centre or right (0, 1 or 2), not {direction!r}")


def draw_direction(chances: Habits, rng: np.random.Generator) -> Direction:
    return DIRECTIONS[min(int(np.searchsorted(np.cumsum(chances), rng.random(), "right")), 2)]


def is_decided(goals: tuple[int, int], kicks: tuple[int, int]) -> bool:
    """Whether one side cannot be caught by the end of the fifth round or, later, of the current round."""
    last_round = max(ROUNDS, *kicks)
    return any(goals[side] > goals[1 - side] + last_round - kicks[1 - side] for side in (0, 1))


class Match:
    """One shoot-out. The seed fixes every player's habits and the luck of every kick."""

    def __init__(self, seed: int | None = None, *, first: Side = "red", odds: Odds | None = None) -> None:
        self.first, self.odds = checked_side(first), odds or Odds()
        # There are two generators, so that asking what a computer player would do does not change the kicks'
        # luck.
        self._luck, self.choices = np.random.default_rng(seed).spawn(2)
        self.teams = {side: self._draw_team(LINE_UPS[side].split()) for side in SIDES}
        self.kicks: list[Kick] = []
        self.goals: dict[Side, int] = dict.fromkeys(SIDES, 0)

    def _draw_team(self, names: list[str]) -> Team:
        leanings = (1 - self._luck.random((len(names), 3))) * HABIT_WEIGHTS
        habits = (leanings / leanings.sum(1, keepdims=True)).tolist()
        keeper, *strikers = map(Player, names, map(tuple, habits))
        return Team(keeper, tuple(strikers))

    @property
    def round(self) -> int:
        """The round of the next kick, counted from 1."""
        return len(self.kicks) // 2 + 1

    @property
    def kicking(self) -> Side:
        return other(self.first) if len(self.kicks) % 2 else self.first

    @property
    def striker(self) -> Player:
        """The player who takes the next kick. After the last striker, the order starts again."""
        strikers = self.teams[self.kicking].strikers
        return strikers[(self.round - 1) % len(strikers)]

    @property
    def keeper(self) -> Player:
        return self.teams[other(self.kicking)].keeper

    @property
    def winner(self) -> Side | None:
        first, second, taken = self.goals[self.first], self.goals[other(self.first)], len(self.kicks)
        if not is_decided((first, second), ((taken + 1) // 2, taken // 2)):
            return None
        return self.first if first > second else other(self.first)

    def player(self, side: Side) -> Player:
        """Who faces the next kick for this side: its striker or its keeper."""
        return self.striker if checked_side(side) == self.kicking else self.keeper

    def habitual(self, side: Side) -> Direction:
        """The direction that the computer player chooses, drawn from its habits."""
        return draw_direction(self.player(side).habits, self.choices)

    def kick(self, shot: Direction | int, dive: Direction | int) -> Kick:
        if self.winner:
            raise PenaltyError(f"the match is over: {self.winner} has won")
        aim, guess = checked_direction(shot), checked_direction(dive)
        wide, saved = self._luck.random(2) < (self.odds.wide(aim), self.odds.save(aim, guess))
        outcome: Outcome = "wide" if wide else "saved" if saved else "goal"
        kick = Kick(self.kicking, self.striker, self.keeper, aim, guess, outcome)
        self.goals[kick.side] += kick.outcome == "goal"
        self.kicks.append(kick)
        return kick
