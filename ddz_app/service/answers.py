"""Building the replies.

A plain policy answers on the event loop, in one batch for all waiting requests. Anything slower runs in a
worker process.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise, starmap
from typing import Any, cast

from ddz_agents import Agent, analyse
from ddz_agents.policy.agent import Policy
from ddz_agents.policy.sampled import Sampled
from ddz_agents.protocol import check_rules, checked_move, leave_seat, take_seat
from ddz_agents.search.searcher import Search
from ddz_agents.specs.loading import with_search
from ddz_env import Move, Rules, View, load_rules
from ddz_env.game.views import HostedView, as_move, move_of, nearest_allowed
from ddz_env.rules.options import rules_text

from ..reports.analysis_tables import value_as_json
from ..serving.offers import AgentOffer
from .messages import LegalMoves, MoveReply, MoveRequest, PositionRequest, RankedMove

Ranking = tuple[
    list[tuple[int, float]], float
]  # action ids with their probabilities, and the win probability
_rules_text = lru_cache(rules_text)


async def rankings(policy: Policy, views: list[View]) -> list[Ranking]:
    return _rankings(policy, views)


def _rankings(policy: Policy, views: list[View]) -> list[Ranking]:
    judgement = policy.judge(views)
    order = judgement.best_first()
    moves = list(zip(judgement.legal[order].tolist(), judgement.probabilities[order].tolist(), strict=True))
    ranked = (moves[start:end] for start, end in pairwise(judgement.offsets.tolist()))
    return list(zip(ranked, judgement.win_chances.tolist(), strict=True))


def ranked_reply(ranking: Ranking, view: View, asked: MoveRequest, policy: Policy) -> MoveReply:
    ranked, chance = ranking
    listed = [_preferred(move_of(view, action), share) for action, share in ranked[: asked.top]]
    if asked.temperature is None:
        return _reply(view, listed[0][0], listed, chance)
    preferences = [share for _, share in sorted(ranked)]
    return _reply(
        view, Sampled(policy, asked.temperature, asked.seed).draw(view, preferences), listed, chance
    )


def view_of(asked: PositionRequest, rules: Rules) -> View:
    return asked.position(rules).view(rules)


def legal_reply(asked: PositionRequest, rules: Rules | dict[str, Any]) -> LegalMoves:
    return _list_of(view_of(asked, load_rules(rules)).legal_moves())


def candidates_reply(asked: PositionRequest, rules: Rules | dict[str, Any]) -> LegalMoves:
    rules = load_rules(rules)
    return _list_of(asked.position(rules).candidates(rules))


def _list_of(moves: Iterable[Move]) -> LegalMoves:
    return {"moves": [{"move": str(move), "kind": move.kind} for move in moves]}


def slow_reply(asked: MoveRequest, offer: AgentOffer, rules: Rules | dict[str, Any]) -> MoveReply:
    view, agent = view_of(asked, load_rules(rules)), offer.agent
    check_rules(agent, view.rules)
    if asked.search:
        values = analyse(view, _search_of(offer), deals=asked.deals, top=asked.top).moves
        listed = [(value.move, cast(RankedMove, value_as_json(value))) for value in values]
        return _reply(view, values[0].move, listed, values[0].win_chance)
    if isinstance(agent, Policy):
        return ranked_reply(_rankings(agent, [view])[0], view, asked, agent)
    return _agents_reply(agent, view, asked.top)


@cache
def _search_of(offer: AgentOffer) -> Search:
    return with_search(offer.agent, "the agent")


def _agents_reply(agent: Agent, view: View, top: int) -> MoveReply:
    if isinstance(agent, Search):
        ranked, chance = agent.think(view)
        return _reply(view, ranked[0][0], list(starmap(_preferred, ranked[:top])), chance)
    seated: Any = take_seat(agent)
    try:
        answer = seated.act(view)
        if isinstance(view, HostedView):  # The agent may ignore the host's list of allowed moves.
            answer = nearest_allowed(view, as_move(view, answer))
        move = checked_move(view, answer)
        ranked = seated.rank(view)[:top] if hasattr(seated, "rank") else [(move, 1.0)]
        own_chance = seated.win_chance(view) if hasattr(seated, "win_chance") else None
        return _reply(view, move, list(starmap(_preferred, ranked)), own_chance)
    finally:
        leave_seat(agent, seated)


def _preferred(move: Move, share: float) -> tuple[Move, RankedMove]:
    return move, {"move": str(move), "kind": move.kind, "preference": share}


def _reply(
    view: View, move: Move, listed: list[tuple[Move, RankedMove]], win_chance: float | None
) -> MoveReply:
    """`move` need not be the first that is listed, since it may have been sampled."""

    def index_of(each: Move) -> Any:
        return {} if (index := view.allowed_index(each)) is None else {"index": index}

    rest = {"moves": [row | index_of(each) for each, row in listed], "win_chance": win_chance}
    return cast(MoveReply, {"move": str(move), **index_of(move), **rest, "rules": _rules_text(view.rules)})
