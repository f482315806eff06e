"""Frozen agents in training: opponents, which play in some games, and a partner, which plays in all."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ddz_env import Batch, IllegalMoveError, InputError, View
from ddz_env.game.views import listed_action
from ddz_env.kernel import NOBODY, SEATS

from ..arena.player import Entrant
from ..features.positions import Positions
from ..policy.agent import Policy, best_actions
from ..protocol import Agent, act_in_batches, checked_move, leave_seat, take_seat
from .recipe import Recipe

LEARNER = -1
MAX_SEATED_GAMES = 16  # for an agent with `new_seat`, each of whose seats may be a process


class Opponents:
    """Assigns each frozen opponent a fixed share of the games, and asks it for its moves.

    An opponent plays seat 0 in half of its games, and the other two seats in the rest. Without bidding,
    seat 0 is the landlord. If only one side is being trained, the opponent always plays the other side.
    If the recipe has a partner, the partner is the last of the `entrants`.
    """

    def __init__(self, entrants: Sequence[Entrant], games: int, recipe: Recipe) -> None:
        self.entrants = list(entrants)
        self.players = np.full((games, SEATS), LEARNER)
        """Which entrant sits at each seat of each game."""
        trained, rivals = recipe.trained_seats, len(entrants) - bool(recipe.partner)
        if recipe.partner:
            if hasattr(entrants[-1].agent, "new_seat") and recipe.games > MAX_SEATED_GAMES:
                raise InputError(
                    f"the partner {entrants[-1].name} needs an instance for each game: set games to "
                    f"{MAX_SEATED_GAMES}"
                )
            self.players[:, trained.index(False, 1)] = rivals
        sides = [seats for seats, rest in (([0], trained[1:]), ([1, 2], trained[:1])) if any(rest)]
        shared = np.arange(round(recipe.opponent_share * games))
        for player, own in enumerate(np.array_split(shared, rivals) if rivals else []):
            own = own[:MAX_SEATED_GAMES] if hasattr(entrants[player].agent, "new_seat") else own
            for at, seats in enumerate(sides):
                self.players[own[at :: len(sides), None], seats] = player
        self._seated: dict[tuple[int, int], Agent] = {}

    def actions(self, positions: Positions, seats: NDArray[np.int8]) -> NDArray[np.int64]:
        """`[n]` the opponents' action ids, and NOBODY where the learner is to act."""
        actions, to_act = np.full(len(seats), NOBODY), self.players[np.arange(len(seats)), seats]
        for player, entrant in enumerate(self.entrants):
            games = np.flatnonzero(to_act == player)
            if len(games):
                actions[games] = self._ask(entrant, positions.subset(games), games.tolist())
        return actions

    def leave_finished(self, batch: Batch) -> None:
        for game, seat in list(self._seated):
            if batch.terminated[game] or batch.truncated[game]:
                self._leave(game, seat)

    def close(self) -> None:
        for game, seat in list(self._seated):
            self._leave(game, seat)

    def _ask(self, entrant: Entrant, positions: Positions, games: list[int]) -> Any:
        agent: Any = entrant.agent
        if isinstance(agent, Policy):
            return best_actions(agent, positions)
        views = positions.views()
        if hasattr(agent, "new_seat"):
            moves = [self._seat(agent, game, view).act(view) for game, view in zip(games, views, strict=True)]
        elif hasattr(agent, "act_batch"):
            moves = act_in_batches(agent, entrant.name, views)
        else:
            moves = list(map(agent.act, views))
        try:
            return [
                listed_action(view, checked_move(view, move)) for view, move in zip(views, moves, strict=True)
            ]
        except IllegalMoveError as error:
            raise InputError(f"the opponent {entrant.name}: {error}") from None

    def _seat(self, agent: Agent, game: int, view: View) -> Agent:
        if (game, view.seat) not in self._seated:
            self._seated[game, view.seat] = take_seat(agent)
        return self._seated[game, view.seat]

    def _leave(self, game: int, seat: int) -> None:
        leave_seat(self.entrants[self.players[game, seat]].agent, self._seated.pop((game, seat)))
