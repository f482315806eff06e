"""A function from an environment's observation and mask to an action, as an agent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ddz_env import IllegalMoveError, InputError, Move, Rules, View, load_rules
from ddz_env.envs.actions import (
    NO_MOVE,
    SEVERAL_MOVES,
    Actions,
    action_table,
    move_after,
    note_action,
    show_choices,
)
from ddz_env.errors import whole_number
from ddz_env.game.views import move_of
from ddz_env.rules.options import MOVE_OPTIONS, RulesSpec, has_new_words, rules_text

from .features.positions import Positions
from .protocol import Agent, WithHeuristicBids

Choose = Callable[[NDArray[np.int8], NDArray[np.int8]], Any]


def as_agent(
    choose: Choose, actions: Actions = "full", *, rules: RulesSpec | None = None, can_bid: bool = True
) -> Agent:
    """Turn `choose(observation, mask) -> action` into an agent, such as a network from another library.

    `choose` gets the two `int8` arrays that an environment with these `actions` would show.

    Args:
        rules: the rules that `choose` was trained under. The agent then refuses rules with other actions or
            observations.
        can_bid: False leaves the auction and the doubling to the heuristic.
    """
    agent = FunctionAgent(choose, actions, None if rules is None else load_rules(rules))
    return agent if can_bid else WithHeuristicBids(agent)


class FunctionAgent:
    def __init__(self, choose: Choose, actions: Actions, rules: Rules | None) -> None:
        if not callable(choose):
            raise InputError(f"as_agent needs a function of an observation and a mask, not {choose!r:.60}")
        self._choose, self._actions, self._rules = (
            choose,
            action_table(rules or "classic", actions).kind,
            rules,
        )

    def check_rules(self, rules: Rules) -> None:
        if self._rules is not None and _interface_of(rules) != _interface_of(self._rules):
            raise InputError(
                f"this agent knows the actions and observations of the {self._rules.name} rules, and those "
                f"of the {rules.name} rules differ: add --rules {rules_text(self._rules)}"
            )

    def act(self, view: View) -> Move:
        self.check_rules(view.rules)
        actions, position = action_table(view.rules, self._actions), Positions.of([view])
        legal = position.actions[position.actions < len(actions.table)]
        if not len(legal):  # the host game allows only house moves here, and those have no action id
            return view.legal_moves()[0]
        seen, taken, move = position.observations()[0], actions.empty_paths(), SEVERAL_MOVES
        while move == SEVERAL_MOVES:
            observation, mask = actions.empty_rows()
            observation[: len(seen)] = seen
            show_choices(actions.table.record, actions.paths, legal, taken, observation, mask)
            answer = self._choose(observation, mask)
            action = whole_number("the chosen action", answer, 0, len(actions) - 1, IllegalMoveError)
            move = move_after(actions.paths, legal, taken, action)
            if move == NO_MOVE:
                raise IllegalMoveError(f"the mask forbids the chosen action {action}, {actions.name(action)}")
            note_action(taken, action, move)
        return move_of(view, move)


def _interface_of(rules: Rules) -> list[object]:
    """The options that decide the actions and the observations."""
    options = (*MOVE_OPTIONS, "wild_cards", "players")
    return [has_new_words(rules), *(getattr(rules, option) for option in options)]
