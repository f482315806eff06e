"""A job: everything that a run's worker processes need to know. Nothing here imports torch."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ddz_env import InputError

from ..arena.player import Entrant
from ..custom.kept_code import Code
from ..custom.user_code import IN_MEMORY, Parts, name_of, reference_to
from ..files.runs import Run
from ..learning.recipe import listed
from ..policy.storage import KEYWORDS
from ..protocol import check_rules, with_bids
from ..specs.loading import load
from ..specs.text import as_spec
from .config import TrainConfig, with_features_sorted
from .fine_tuning import Start


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    out: Path
    resume: bool = False
    overwrite: bool = False
    trust_code: bool = False
    start: Start | None = None
    code: dict[str, Code] = field(default_factory=dict)
    """The source of each custom component that is in a file, by its config key."""
    objects: Mapping[str, Any] = field(default_factory=dict)
    """Custom components and opponents that were passed as Python objects, by their names in the config."""
    notes: list[str] = field(default_factory=list)
    games: int = 0
    """The parallel games of all workers together.

    A resumed run keeps this, even if its budget or its number of workers changes.
    """

    def parts(self) -> Parts:
        def part(key: str, reference: str) -> Any:
            return self._find(reference, lambda _: self.code[key].load())

        return Parts(**{key: part(key, reference) for key, reference in self.config.references().items()})

    def digests(self, *keys: str) -> dict[str, str] | None:
        """The digests of the code that the run keeps for these custom components."""
        return {key: code.digest for key, code in self.code.items() if key in keys and code.files} or None

    def opponents(self) -> list[Entrant]:
        """The opponents from outside the run, followed by the partner if there is one."""
        find = partial(load, trust_code=self.trust_code)
        entrants = [
            Entrant(spec.removeprefix(IN_MEMORY), with_bids(self._find(spec, find)))
            for spec in self.config.outsiders()
        ]
        for entrant in entrants:
            for rules in self.config.kinds_of_rules:
                check_rules(entrant.agent, rules)
        return entrants

    def in_memory(self) -> list[str]:
        """The names of the objects that no other process could import."""
        return [name.removeprefix(IN_MEMORY) for name in self.objects if name.startswith(IN_MEMORY)]

    def _find(self, name: str, find: Callable[[str], Any]) -> Any:
        if name.startswith(IN_MEMORY) and name not in self.objects:
            raise InputError(
                f"the run was given the object {name.removeprefix(IN_MEMORY)!r}, which is in no file: "
                "pass it to ddz_agents.train again"
            )
        return self.objects[name] if name in self.objects else find(name)


def named_objects(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The overrides with a name in place of each object, and the objects by those names."""
    overrides = {key: value for key, value in with_features_sorted(options).items() if value is not None}
    objects: dict[str, Any] = {}

    def named(thing: Any, name: str) -> str:
        while objects.setdefault(name, thing) is not thing:  # two lambdas, or two agents of one class
            name += "'"
        return name

    parent = overrides.get("init")
    for key in Parts._fields:
        inherited = getattr(parent.parts, key) if isinstance(parent, Run) and key in KEYWORDS else None
        if inherited is not None and reference_to(inherited).startswith(IN_MEMORY):
            overrides.setdefault(key, inherited)
        if callable(part := overrides.get(key)):
            overrides[key] = named(part, reference_to(part))

    def spec_of(agent: Any) -> Any:
        if isinstance(agent, Run) and any(agent.parts):
            agent = load(agent)
        if hasattr(agent, "act") or hasattr(agent, "new_seat"):
            return named(agent, IN_MEMORY + name_of(agent))
        return as_spec(agent) if isinstance(agent, os.PathLike) else agent

    if "opponents" in overrides:
        overrides["opponents"] = list(map(spec_of, listed(overrides["opponents"])))
    if "partner" in overrides:
        overrides["partner"] = spec_of(overrides["partner"])
    return overrides, objects
