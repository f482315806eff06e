"""A brain that searches in a worker process.

A busy server never shortens the search. Instead, the lobby limits how many tables have such a brain.
"""

from ddz_agents.advice import has_a_choice_of_cards
from ddz_env import InputError, Move, View

from ..serving.offers import AgentOffer
from ..serving.slow_queue import SlowQueue
from . import table_limits
from .brains import Brain


class SearchingBrain(Brain):
    def __init__(self, policy: Brain, offer: AgentOffer, searches: SlowQueue) -> None:
        """`policy` makes the bids and the forced moves, as it does inside a search agent."""
        seconds = max(policy.think_seconds, table_limits.HUNG_SEARCH_SECONDS)
        super().__init__(policy.name, policy.agent, seconds)
        self._policy, self._offer, self._searches = policy, offer, searches

    async def act_with_others(self, view: View) -> Move | str:
        if not has_a_choice_of_cards(view):
            return await self._policy.act_with_others(view)
        return await self._in_time(self._searches.run(_searched_move, self._offer, view))


def _searched_move(offer: AgentOffer, view: View) -> Move | str:
    try:
        return offer.agent.act(view)
    except InputError as error:  # The table built the view, so the fault is the robot's.
        raise RuntimeError(error) from None
