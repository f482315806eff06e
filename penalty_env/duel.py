"""A person's match against the computer."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from .rules import (
    DIRECTIONS,
    ROUNDS,
    Direction,
    Habits,
    Kick,
    Match,
    PenaltyError,
    Side,
    checked_direction,
    checked_side,
    draw_direction,
    other,
)

Strategy: TypeAlias = Callable[[Match, Side], Habits]
PATIENCE = 2  # after this many of the person's choices, a learning opponent counters them half the time


class Duel:
    """A match in which you play for one side, against the computer.

    Args:
        takes: your place in the order of strikers, 1 to 5, or `all` for every kick and every save.
        see_habits: whether `opponent_habits` reveals the opponent's probabilities; if not, it returns None.
        known: whether the opponents learn from your past choices.
        opponent: the opponents' strategy; by default each follows its own habits.
    """

    def __init__(
        self,
        match: Match,
        side: Side = "red",
        *,
        takes: int | Literal["all"] = "all",
        see_habits: bool = False,
        known: bool = False,
        opponent: Strategy | None = None,
    ) -> None:
        if takes not in ("all", *range(1, ROUNDS + 1)):
            raise PenaltyError(f"takes is a kick from 1 to {ROUNDS}, or 'all', not {takes!r}")
        self.match, self.side = match, checked_side(side)
        self._takes, self._see_habits, self._known = takes, see_habits, known
        self._opponent: Strategy = opponent or (lambda match, side: match.player(side).habits)
        self._past = {"shoot": np.zeros(3), "save": np.zeros(3)}

    @property
    def part(self) -> Literal["shoot", "save"] | None:
        """What you do at the next kick; None if you watch."""
        match = self.match
        if match.winner:
            return None
        if match.kicking != self.side:
            return "save" if self._takes == "all" else None
        place = match.teams[self.side].strikers.index(match.striker) + 1
        return "shoot" if self._takes in ("all", place) else None

    def opponent_habits(self) -> Habits | None:
        """The opponent's probability of each direction at the next kick, given what it learned of you."""
        return self._opponent_chances(self.part) if self._see_habits and not self.match.winner else None

    def step(self, direction: Direction | int | None = None) -> Kick:
        """Play the next kick. Give your direction if you shoot or save it, and None if `part` is None."""
        match, part = self.match, self.part
        if match.winner:
            raise PenaltyError(f"the match is over: {match.winner} has won")
        if part is None and direction is not None:
            raise PenaltyError("this kick is not yours")
        ours = checked_direction(direction) if part else match.habitual(self.side)
        theirs = draw_direction(self._opponent_chances(part), match.choices)
        if part:
            self._past[part][DIRECTIONS.index(ours)] += 1
        return match.kick(ours, theirs) if match.kicking == self.side else match.kick(theirs, ours)

    def _opponent_chances(self, part: str | None) -> Habits:
        habits = np.array(self._opponent(self.match, other(self.side)))
        if self._known and part:
            past, goals = self._past[part], self.match.odds.goal_chances()
            gains = -past @ goals if part == "shoot" else goals @ past
            best = np.isclose(gains, gains.max())
            habits += past.sum() / (past.sum() + PATIENCE) * (best / best.sum() - habits)
        return tuple(habits.tolist())
