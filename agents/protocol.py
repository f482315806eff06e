"""The `Agent` protocol, and helpers that call any agent in the same way."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Protocol

from ddz_env import IllegalMoveError, InputError, Move, Rules, View
from ddz_env.game.views import as_move, may_play

from .heuristic import Heuristic


class Agent(Protocol):
    """Anything with `act`. These members are optional:

    - `act_batch(views) -> moves` decides many views at once;
    - `batch_size` is the most views that the agent gets in one `act_batch`;
    - `rank(view) -> [(move, probability)]` orders the legal moves, best first;
    - `win_chance(view) -> float` gives the win probability of the seat to act;
    - `new_seat() -> Agent` makes an instance for one seat of one game; any `close()` is called afterwards;
    - `check_rules(rules)` raises `InputError` for rules that the agent does not know;
    - `can_bid = False` leaves the auction and the doubling to the heuristic;
    - `identity` is a string that says which agent this is, such as a model's name. Results record it.
    """

    def act(self, view: View) -> Move | str: ...


class AgentUnavailableError(Exception):
    """Raise this from an agent that cannot answer for now, as when its server is down.

    A match then stops, and can be resumed. The move is never scored as a failure.
    """


class WithHeuristicBids:
    """Wraps an agent that only plays cards. The heuristic bids and doubles for it."""

    can_bid = True

    def __init__(self, player: Agent) -> None:
        self._player, self._bidder = player, Heuristic()

    def act(self, view: View) -> Move | str:
        return (self._bidder if view.is_bidding else self._player).act(view)

    def __getattr__(self, name: str) -> Any:
        # The optional members exist only where the player has them.
        member = getattr(self.__dict__.get("_player"), name)
        if name == "new_seat":
            return lambda: WithHeuristicBids(member())
        return self._act_batch if name == "act_batch" else member

    def _act_batch(self, views: Sequence[View]) -> list[Move | str]:
        player: Any = self._player
        playing = [view for view in views if not view.is_bidding]
        moves = list(player.act_batch(playing)) if playing else []
        if len(moves) != len(playing):
            raise InputError(f"act_batch gave {len(moves)} moves for {len(playing)} views")
        cards = iter(moves)
        return [self._bidder.act(view) if view.is_bidding else next(cards) for view in views]


def with_bids(agent: Agent) -> Agent:
    return agent if getattr(agent, "can_bid", True) else WithHeuristicBids(agent)


def card_player(agent: Agent) -> Agent:
    """The agent that plays the cards, without any `WithHeuristicBids` around it."""
    return card_player(agent._player) if isinstance(agent, WithHeuristicBids) else agent


def check_rules(agent: Agent, rules: Rules) -> None:
    """Raise `InputError` if the agent cannot play under these rules."""
    if hasattr(agent, "check_rules"):
        agent.check_rules(rules)


def batch_size_of(agent: Agent, name: str) -> int | None:
    """The most views that the agent takes in one call; None for any number."""
    if not hasattr(agent, "act_batch"):
        return 1
    size = getattr(agent, "batch_size", None)
    if size is not None and (not isinstance(size, Integral) or isinstance(size, bool) or int(size) < 1):
        raise InputError(f"the batch_size of {name} must be a whole number from 1, or None, not {size!r:.60}")
    return None if size is None else int(size)


def act_in_batches(agent: Any, name: str, views: list[View]) -> list[Move | str]:
    """Ask an agent that has `act_batch` for its moves, in batches no larger than its `batch_size`."""
    size = batch_size_of(agent, name) or len(views)
    return [move for at in range(0, len(views), size) for move in agent.act_batch(views[at : at + size])]


def checked_move(view: View, answer: Move | str) -> Move:
    """An agent's answer as a `Move`; `IllegalMoveError` if it may not be played."""
    move = as_move(view, answer)
    if not may_play(view, move):
        raise IllegalMoveError(f"the agent chose the illegal move {move}")
    return move


def take_seat(agent: Agent) -> Agent:
    """The instance that plays one seat of one game. Hand it to `leave_seat` afterwards."""
    return agent.new_seat() if hasattr(agent, "new_seat") else agent


def leave_seat(agent: Agent, seated: Agent) -> None:
    if seated is not agent and hasattr(seated, "close"):
        seated.close()
