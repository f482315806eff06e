"""Adapters in both directions between this project's agents and RLCard's."""

import importlib.util
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

from ddz_env import InputError, Move, Rules, View, move_table
from ddz_env.game.views import require_turn

from ..protocol import Agent
from .peers import from_landlord, import_peer, require_moves, seeded_by, unplayed_bottom, whole_bottom


@cache
def _environment() -> Any:
    return import_peer("rlcard").make("doudizhu")


def raw_state(view: View) -> dict[str, Any]:
    """The view as RLCard's game describes it. There the landlord is always seat 0."""
    landlord = view.landlord or 0
    return {
        "seen_cards": unplayed_bottom(view),
        "landlord": 0,
        "trace": [((seat - landlord) % 3, str(move)) for seat, move in view.history],
        "played_cards": from_landlord(view, view.played),
        "self": (view.seat - landlord) % 3,
        "current_hand": view.hand,
        "others_hand": view.unseen,
        "num_cards_left": from_landlord(view, view.cards_left),
        "actions": list(map(str, view.legal_moves())),
    }


class FromRLCard:
    """Drives one RLCard agent, or three (landlord first), with RLCard's own observation encoder."""

    can_bid = False

    def __init__(self, agents: Any, *, needs_observation: bool = True) -> None:
        self._agents = list(agents) if isinstance(agents, Sequence) else [agents] * 3
        if len(self._agents) != 3 or not all(hasattr(each, "eval_step") for each in self._agents):
            raise InputError("an RLCard factory must return an agent with eval_step, or three of them")
        self._needs_observation = needs_observation

    def check_rules(self, rules: Rules) -> None:
        require_moves("an RLCard agent", rules, "rlcard")

    def act(self, view: View) -> Move:
        self.check_rules(view.rules)
        require_turn(view)
        raw = raw_state(view)
        agent = self._agents[raw["self"]]
        with seeded_by(view):
            action, _ = agent.eval_step(self._encode(raw) if self._needs_observation else {"raw_obs": raw})
        table = move_table(view.rules)
        return table[table.id(str(action) if agent.use_raw else _environment()._decode_action(action))]

    @staticmethod
    def _encode(raw: dict[str, Any]) -> dict[str, Any]:
        environment = _environment()
        environment.game.state = raw
        return environment._extract_state(raw)


class RuleAgent(FromRLCard):
    """RLCard's own rule agent."""

    def __init__(self) -> None:
        super().__init__(_rule_models().DouDizhuRuleAgentV1(), needs_observation=False)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle without RLCard's class, since `_rule_models` does not leave its module imported."""
        return RuleAgent, ()


@cache
def _rule_models() -> Any:
    """Import RLCard's rule agent without its package's `__init__`, which needs pip and distutils."""
    import_peer("rlcard")
    package = "rlcard.models"
    if package in sys.modules:
        return import_peer(f"{package}.doudizhu_rule_models")
    found = importlib.util.find_spec(package)
    assert found is not None
    sys.modules[package] = importlib.util.module_from_spec(found)
    try:
        return import_peer(f"{package}.doudizhu_rule_models")
    finally:  # remove the stub, so that a later import of the package runs its `__init__`
        for name in [name for name in sys.modules if name.startswith(package)]:
            del sys.modules[name]


class AsRLCardAgent:
    """Wraps an agent for RLCard's `env.set_agents`."""

    use_raw = True

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def step(self, state: dict[str, Any]) -> str:
        raw = state["raw_obs"]
        moves = [move for _, move in raw["trace"]]
        bottom = whole_bottom(raw["seen_cards"], raw["played_cards"][0])
        view = View.from_history(raw["current_hand"], moves, bottom=bottom, rules="rlcard")
        table = move_table(view.rules)
        return str(table[table.id(self._agent.act(view))])

    def eval_step(self, state: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return self.step(state), {}
