"""The agents and rules that a server offers, under short labels that do not reveal its file paths."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ddz_agents import Agent
from ddz_agents.specs.loading import load_built_in, read_agent, warmed_up
from ddz_agents.specs.text import NAMES, is_built_in
from ddz_env import InputError, Rules, load_rules
from ddz_env.rules.options import typed_options


class AgentOffer(NamedTuple):
    """An agent, in a form that can be sent to a worker. Each process loads it once."""

    spec: str
    trust_code: bool = False

    @property
    def agent(self) -> Agent:
        try:
            return _loaded(self)
        except InputError as error:  # The agent loaded when the server started, so no client is at fault.
            raise RuntimeError(error) from None


@cache
def _loaded(offer: AgentOffer) -> Agent:
    return load_built_in(offer.spec) if offer.spec in NAMES else read_agent(offer.spec, offer.trust_code)


def warm_up_all(offers: Iterable[AgentOffer]) -> None:
    for offer in offers:
        warmed_up(_loaded(offer))


def _last_part(spec: str) -> str:
    return Path(spec).name[-32:] or "run"


def _name_of_rules(spec: str) -> str:
    """Label a rules file by its name. Keep text such as `happy,spring=false` whole: a part would mislead."""
    return spec.strip() if typed_options(spec) and Path(spec).name == spec else _last_part(spec)


def labels(
    given: Iterable[str], built_in: Collection[str], name: Callable[[str], str] = _last_part
) -> dict[str, str]:
    """Map labels to specs, with the `given` specs first. A built-in name never labels a custom spec."""
    found: dict[str, str] = {}
    specs = (
        spec.strip().lower() if spec.strip().lower() in built_in else spec for spec in [*given, *built_in]
    )
    for spec in dict.fromkeys(specs):
        label = name(spec)
        while label in found or (label != spec and (label.lower() in built_in or is_built_in(label))):
            label = f"{label} ({len(found) + 1})"
        found[label] = spec
    return found


def offered_agents(
    given: Sequence[str], built_in: Collection[str], trust_code: bool
) -> dict[str, AgentOffer]:
    if trust_code and all(map(is_built_in, given)):
        raise InputError("--trust-code has no effect without an agent of your own")
    for name in filter(is_built_in, given):
        read_agent(name)  # This refuses a name that is also a run in the working folder.
    offers = {label: AgentOffer(spec, trust_code) for label, spec in labels(given, built_in).items()}
    for offer in offers.values():
        _loaded(offer)
    return offers


def offered_rules(given: Sequence[str], built_in: Mapping[str, Rules]) -> dict[str, Rules]:
    specs = labels(given, built_in, _name_of_rules)
    return {label: load_rules(built_in.get(spec, spec)) for label, spec in specs.items()}
