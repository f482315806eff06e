"""`ddz_agents.analyse` and `ddz_agents.analyse_game`."""

import math
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeAlias

from ddz_env import Game, InputError, Move, View
from ddz_env.errors import whole_number
from ddz_env.game.game import chosen_turns
from ddz_env.kernel import SEATS

from .protocol import Agent
from .search.analysis import DEALS, TOP, Analysis, Decision, analyse_decision, analyse_view
from .search.searcher import DEALS as SEARCH_DEALS
from .search.searcher import Search
from .specs.loading import load, load_built_in, with_search
from .system.stopping import interruptible

Judge: TypeAlias = Agent | str | os.PathLike[str] | None


def analyse(
    view: View, agent: Judge = None, *, deals: int = DEALS, top: int = TOP, also: Sequence[Move | str] = ()
) -> Analysis:
    """The win probability and the expected points of the best moves or bids of the seat to act.

    If the view reveals every hand, as in an endgame with two hands, the exact solver answers when it can.

    Args:
        agent: the policy that plays the rest of each game, as an agent or a spec; `pretrained` by default.
        deals: how many deals of the hidden cards to sample and play out. Four times as many halve the
            intervals.
        top: how many of the policy's best moves to value.
        also: other moves to value.
    """
    if not isinstance(view, View):
        raise InputError("analyse takes a view, such as game.view(); analyse_game takes a whole game")
    with interruptible():
        return analyse_view(
            as_search(agent), view, deals, top, [also] if isinstance(also, str | Move) else also
        )


def analyse_game(
    game: Game | Iterable[tuple[View, Move]],
    agent: Judge = None,
    *,
    seats: Collection[int] | None = None,
    deals: int = DEALS,
) -> Iterator[Decision]:
    """Yield an analysis of each decision: how much worse the move made was than the best one.

    `seats` are the seats to analyse, by default all. Bids and doublings are included. Forced moves are left
    out, and so are the turns that a clock or auto-play took for a person (`game.unchosen`).
    """
    search, players = as_search(agent), game.rules.players if isinstance(game, Game) else SEATS
    seats = (
        range(players) if seats is None else [whole_number("a seat", each, 0, players - 1) for each in seats]
    )
    for view, move in chosen_turns(game) if isinstance(game, Game) else game:
        if view.seat in seats and has_a_choice(view):
            with interruptible():
                decision = analyse_decision(search, view, move, deals)
            yield decision


def has_a_choice(view: View) -> bool:
    return len(view.legal_moves()) > 1


def has_a_choice_of_cards(view: View) -> bool:
    return not view.is_bidding and has_a_choice(view)


def as_search(agent: Judge, trust_code: bool = False) -> Search:
    if agent is None:
        return _default_search()
    if isinstance(agent, str | os.PathLike):
        return named_search(load(agent, trust_code=trust_code), os.fspath(agent))
    return with_search(agent, type(agent).__name__)


def named_search(agent: Agent, spec: str) -> Search:
    """The search with which to analyse, for the agent that was loaded from `spec`."""
    search = with_search(agent, spec)
    if (search.deals, search.seconds) != (SEARCH_DEALS, math.inf):
        raise InputError(
            f"the budget in {spec} has no effect on an analysis: name the policy alone, and set the deals"
        )
    return search


@cache
def _default_search() -> Search:
    return with_search(load_built_in("pretrained"), "pretrained")
