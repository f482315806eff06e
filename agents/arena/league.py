"""Every pair of agents on the same deals, and what can be said from the results."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import Any, BinaryIO

from ddz_env import InputError, load_rules
from ddz_env.rules import RulesSpec

from ..protocol import Agent, check_rules, with_bids
from ..specs import load
from .deals import Deals, benchmark_seed
from .play import CHUNK, AgentError, Entrant, play_deals
from .ratings import fit_ratings, interval
from .tally import Tally, describe_habits
from .workers import Contender, Task, run_tasks

ANCHOR = "heuristic"
MAX_AGENTS = 64


def evaluate(
    agent: Agent | str | os.PathLike[str],
    against: Agent | str | os.PathLike[str] = ANCHOR,
    *,
    deals: int = 1000,
    rules: RulesSpec = "classic",
    bidding: bool = True,
    seed: int = 0,
) -> dict[str, Any]:
    """Play duplicate deals in this process. The result has the measures of `evaluate.py --json`."""
    setting = Deals(deals, load_rules(rules), bidding, benchmark_seed(seed))
    entrants = [_entrant(agent), _entrant(against)]
    for entrant in entrants:
        check_rules(entrant.agent, setting.rules)
    return sum((play_deals(entrants, setting, numbers)[0] for numbers in _chunks(deals)), Tally()).summary()


def _entrant(agent: Agent | str | os.PathLike[str]) -> Entrant:
    if isinstance(agent, str | os.PathLike):
        return Entrant(os.fspath(agent), load(agent))
    return Entrant(type(agent).__name__, with_bids(agent))


def _chunks(count: int) -> Iterator[range]:
    return (range(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK))


@dataclass
class League:
    """An agent that fails leaves the league with all its matches; the rest are kept."""

    contenders: Sequence[Contender]
    deals: Deals
    rated: bool = True
    failures: dict[str, AgentError] = field(default_factory=dict)
    _tallies: dict[tuple[str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))
    _wins: dict[tuple[str, str], Any] = field(default_factory=lambda: defaultdict(int))

    def __post_init__(self) -> None:
        if len(self.contenders) > MAX_AGENTS:
            raise InputError(f"a league holds {MAX_AGENTS} agents at most, not {len(self.contenders)}")

    def play(
        self,
        workers: int,
        timeout: float,
        on_progress: Callable[[float], None],
        records: BinaryIO | None = None,
    ) -> None:
        pairs = list(combinations(self.contenders, 2))
        # Tasks with no deals come first, so that a spec that cannot load stops everything at once.
        loads = (
            Task((each, each), self.deals.only(range(0)), range(0), False, False) for each in self.contenders
        )
        matches = (
            Task(pair, self.deals.only(numbers), numbers, self.rated, records is not None)
            for pair in pairs
            for numbers in _chunks(self.deals.count)
        )
        for task, result in run_tasks(chain(loads, matches), workers, timeout, self._is_wanted):
            if isinstance(result, AgentError):
                self.failures[result.agent] = result
            elif task.numbers:
                names = task.pair[0].name, task.pair[1].name
                self._tallies[names] += result.tally
                self._wins[names] += result.wins if self.rated else 0
                if records is not None:
                    records.write(result.records)
                on_progress((pairs.index(task.pair) + task.numbers.stop / self.deals.count) / len(pairs))

    def _is_wanted(self, task: Task) -> bool:
        return not any(each.name in self.failures for each in task.pair)

    def results(self) -> dict[str, Any]:
        names = [each.name for each in self.contenders if each.name not in self.failures]
        tallies = {pair: self._tallies[pair] for pair in combinations(names, 2)}
        habits: dict[str, Counter[Any]] = {name: Counter() for name in names}
        for pair, tally in tallies.items():
            for side, name in enumerate(pair):
                habits[name].update(tally.habits(side))
        return {
            "matches": [
                {"agent": pair[0], "against": pair[1], **tally.summary()} for pair, tally in tallies.items()
            ],
            **(self._ratings(names) if self.rated and tallies else {}),
            "agents": {name: describe_habits(sums) for name, sums in habits.items()},
            "failures": [
                {"agent": f.agent, "deal": f.deal, "cause": f.cause} for f in self.failures.values()
            ],
        }

    def _ratings(self, names: list[str]) -> dict[str, Any]:
        pairs = list(combinations(range(len(names)), 2))
        wins = {(first, second): self._wins[names[first], names[second]] for first, second in pairs}
        ratings = fit_ratings(wins, len(names), names.index(ANCHOR) if ANCHOR in names else 0)
        order = sorted(range(len(names)), key=lambda at: -ratings[0, at])
        rows = []
        for at in order:
            low, high = interval(ratings[:, at])
            rows.append({"agent": names[at], "rating": float(ratings[0, at]), "low": low, "high": high})
        gaps = {pair: interval(ratings[:, pair[0]] - ratings[:, pair[1]]) for pair in combinations(order, 2)}
        within_noise = [
            [names[first], names[second]]
            for (first, second), (low, high) in gaps.items()
            if low <= 1e-6 and high >= -1e-6
        ]
        return {"ratings": rows, "within_noise": within_noise}
