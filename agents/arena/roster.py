"""The agents that a caller gives, as specs or as objects, and the processes in which they play."""

import os
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from typing import TypeAlias

from ddz_env import InputError, Rules, load_rules
from ddz_env.errors import whole_number
from ddz_env.rules.options import RulesSpec

from ..policy.agent import Policy
from ..protocol import Agent, with_bids
from ..specs.loading import load
from ..specs.provenance import default_rules
from ..specs.text import as_spec
from .workers import MAX_WORKERS, TIMEOUT, Runner, ThisProcess, Workers

AgentOrSpec: TypeAlias = Agent | str | os.PathLike[str]


class Roster:
    def __init__(self) -> None:
        self._given: dict[str, AgentOrSpec] = {}

    def enter(self, agent: AgentOrSpec) -> str:
        """Add an agent and return its spec. An object is named after its class, as in `Greedy()`."""
        if isinstance(agent, str | os.PathLike):
            spec = as_spec(agent)
        elif hasattr(agent, "act") or hasattr(agent, "new_seat"):
            spec, repeat = f"{type(agent).__name__}()", 1
            while spec in self._given:
                repeat += 1
                spec = f"{type(agent).__name__}() ({repeat})"
        else:
            raise InputError(f"{agent!r:.60} is neither a spec nor an agent with act(view)")
        self._given[spec] = agent
        return spec

    def rules(self, asked: RulesSpec | None, specs: Iterable[str]) -> Rules:
        """The rules that were asked for, or else those that the agents were trained under."""
        if asked is not None:
            return load_rules(asked)
        paths = [str(each.path) for each in self._given.values() if isinstance(each, Policy) and each.path]
        return default_rules([*specs, *paths])

    def runner(
        self, workers: int | None, timeout: float = TIMEOUT, tasks: int = MAX_WORKERS
    ) -> "closing[Runner]":
        """Play in this process, or in `workers` others. No more workers start than there are `tasks`."""
        if not timeout > 0:
            raise InputError(f"timeout must be above 0, not {timeout}")
        if workers is None:
            load_once = cache(self._load)
            return closing(ThisProcess(lambda each: load_once(each.spec, each.trust_code)))
        self.require_specs("workers")
        return closing(Workers(min(whole_number("workers", workers, 1, MAX_WORKERS), tasks), timeout))

    def require_specs(self, keyword: str) -> None:
        """Refuse agent objects: a worker cannot receive them, and resuming cannot tell if they changed."""
        if not all(isinstance(agent, str | os.PathLike) for agent in self._given.values()):
            raise InputError(
                f"{keyword}= takes specs, such as 'file.py:factory': for agent objects, leave it out"
            )

    def _load(self, spec: str, trust_code: bool) -> Agent:
        agent = self._given.get(spec, spec)
        return (
            load(agent, trust_code=trust_code) if isinstance(agent, str | os.PathLike) else with_bids(agent)
        )
