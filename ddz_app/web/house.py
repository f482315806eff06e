"""The robots and rules that the server offers. The page chooses among them by name, and loads no others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ddz_agents.policy.agent import Policy
from ddz_agents.protocol import check_rules
from ddz_agents.search.searcher import Search
from ddz_agents.specs.text import LEVELS, is_built_in
from ddz_env import InputError, Rules, load_rules
from ddz_env.rules.options import PRESETS

from ..serving.offers import AgentOffer, offered_agents, offered_rules, warm_up_all
from ..serving.slow_queue import SlowQueue, searching_workers
from . import table_limits
from .brains import Brain, ShippedBrain
from .connection import Refused
from .page_messages import Settings
from .searching import SearchingBrain
from .store import Store

ALWAYS_OFFERED = ("pretrained", "heuristic", "random", *LEVELS)
RULE_SETS = {**PRESETS, "no_shuffle": load_rules({"base": "happy", "no_shuffle": True})}


@dataclass
class House:
    """What all tables share. The first entries of `brains` and `rules` are the defaults."""

    brains: Mapping[str, Brain]
    rules: Mapping[str, Rules]
    specs: Sequence[str]
    """The agent spec of each brain, in the same order."""
    store: Store
    searches: SlowQueue
    searching_tables: int
    """How many tables may seat a robot that searches."""
    turn_seconds: float = 20
    pace: float = 1
    """A factor on the pauses that make the game easy to follow."""
    advisor: Brain = field(init=False)
    """The brain that gives hints and reviews, and plays for people who are away."""
    warm_rules: set[str] = field(init=False, default_factory=set)
    """The rule sets that are compiled and loaded. A table does not deal until its rules are among them."""
    is_compiling: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        self.advisor = next(
            brain
            for name, brain in self.brains.items()
            if hasattr(brain.agent, "rank")
            and not hasattr(brain.agent, "check_rules")
            and not isinstance(brain, SearchingBrain)
            and name not in ("easy", "medium")
        )
        check_rules(next(iter(self.brains.values())).agent, next(iter(self.rules.values())))
        self.store.check()

    def seats_under(self, settings: Settings) -> int:
        return self.rules[str(settings.rules)].players

    def brains_in_use(self, settings: Settings) -> tuple[str | None, ...]:
        return settings.brains[: self.seats_under(settings) - 1]

    def any_searches(self, names: Iterable[str | None]) -> bool:
        return any(name and isinstance(self.brains[name], SearchingBrain) for name in names)

    def resolve(self, settings: Settings) -> Settings:
        """Fill in the defaults, and refuse what is not on offer."""
        rules = settings.rules or next(iter(self.rules))
        brains = tuple(name or next(iter(self.brains)) for name in settings.brains)
        if rules not in self.rules or not all(name in self.brains for name in brains):
            raise Refused("not_offered", "the server does not offer that robot or those rules")
        resolved = settings.model_copy(update={"rules": rules, "brains": brains})
        try:
            for name in self.brains_in_use(resolved):
                check_rules(self.brains[str(name)].agent, self.rules[rules])
        except InputError as error:
            raise Refused("rules_unknown_to_brain", str(error)) from None
        return resolved


def open_house(
    robots: Sequence[str],
    rules: Sequence[str],
    records: Path,
    trust_code: bool,
    think_seconds: float,
    **timing: float,
) -> House:
    offers, workers = offered_agents(robots, ALWAYS_OFFERED, trust_code), searching_workers()
    searchers = [offer for offer in offers.values() if isinstance(offer.agent, Search)]
    searches = SlowQueue(workers, partial(warm_up_all, searchers), max_calls=table_limits.MAX_TABLES)

    def brain(name: str, offer: AgentOffer) -> Brain:
        agent = offer.agent
        kind = ShippedBrain if is_built_in(offer.spec) and isinstance(agent, Policy | Search) else Brain
        if isinstance(agent, Search):
            return SearchingBrain(kind(name, agent.policy, think_seconds), offer, searches)
        return kind(name, agent, think_seconds)

    brains = {name: brain(name, offer) for name, offer in offers.items()}
    tables = min(workers * table_limits.SEARCHING_TABLES_A_WORKER, table_limits.MAX_TABLES)
    specs = [offer.spec for offer in offers.values()]
    return House(brains, offered_rules(rules, RULE_SETS), specs, Store(records), searches, tables, **timing)
