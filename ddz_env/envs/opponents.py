"""The players of the other seats, in the Gymnasium environments."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

from ..errors import IllegalMoveError, InputError
from ..game.game import Game, View
from ..rules.moves import Move

MAX_RESTARTS = 1000  # a game is dealt again if it ends before the learning seat's first turn


class _Agent(Protocol):
    def act(self, view: View) -> Move | str: ...


Act: TypeAlias = Callable[[View], Move | str]
Opponent: TypeAlias = Act | _Agent
Opponents: TypeAlias = Opponent | Sequence[Opponent | None] | None


def read_opponents(opponents: Opponents, count: int) -> list[Act | None]:
    """A callable for each other seat, in playing order. None stands for a random player."""
    given = opponents if isinstance(opponents, Sequence) else [opponents] * count
    acts: list[Any] = [each if callable(each) else getattr(each, "act", each) for each in given]
    if len(acts) != count or not all(each is None or callable(each) for each in acts):
        raise InputError(
            f"opponents must be an agent or a callable that takes a View, or a list of {count} of them"
        )
    return acts


def decide(act: Act, views: list[View]) -> Sequence[Move | str]:
    """Ask an opponent for its moves. An agent with `act_batch` gets all the views at once."""
    agent: Any = getattr(act, "__self__", None)
    if len(views) == 1 or not hasattr(agent, "act_batch") or act != agent.act:
        return [act(view) for view in views]
    moves = list(agent.act_batch(views))
    if len(moves) != len(views):
        raise InputError(f"an opponent's act_batch gave {len(moves)} moves for {len(views)} views")
    return moves


def play_answer(game: Game, move: Move | str) -> None:
    try:
        game.play(move)  # an action id would not say which wild cards the move uses
    except IllegalMoveError as error:
        raise IllegalMoveError(f"the opponent at seat {game.turn}: {error}") from None
