"""Plays a list of matches on the same deals, and gathers their results."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import combinations
from typing import Any

from ddz_env.game.knowledge import ROLES
from ddz_env.rules.options import stored_rules

from ..specs.provenance import agent_digest
from ..specs.text import runs_code
from .answers import AnswerFolder, ChunkFile, Identity, Setting
from .deals import Deals
from .player import AgentError, OnFailure
from .ratings import fit_ratings, interval
from .tally import Tally, describe_habits
from .tasks import Contender, Outcome, Task
from .workers import Runner

ANCHOR = "heuristic"

Match = tuple[Contender, ...]  # an agent and its opponent, or the three agents of a line-up, landlord first


@dataclass
class Tournament:
    """Plays all matches. If an agent stops, its matches are dropped and the other results are kept."""

    matches: Sequence[Match]
    deals: Deals
    rated: bool = False
    """Whether to fit ratings, which needs every pair of agents to play."""
    on_failure: OnFailure = "stop"
    failures: dict[str, AgentError] = field(default_factory=dict)
    identities: dict[str, Identity] = field(default_factory=dict)
    tallies: dict[Match, Tally] = field(default_factory=lambda: defaultdict(Tally))
    _wins: dict[tuple[str, ...], Any] = field(default_factory=lambda: defaultdict(int))

    def contenders(self) -> list[Contender]:
        """The contenders in the order in which they were named, which puts a common opponent last."""
        return list(dict.fromkeys(each for seat in zip(*self.matches, strict=True) for each in seat))

    def setting(self) -> Setting:
        matches = [[each.name for each in match] for match in self.matches]
        return Setting.of(self.deals, matches=matches, agents=self.identities, on_failure=self.on_failure)

    def load_agents(self, runner: Runner) -> None:
        """Load each agent and note its identity. An agent that cannot load raises `InputError` now."""
        tasks = (Task((each,), self.deals.only(range(0)), range(0)) for each in self.contenders())
        for task, outcome in runner.run(tasks, lambda task: True):
            assert isinstance(outcome, Outcome)
            name, spec, _ = task.agents[0]
            digest = agent_digest(spec)
            self.identities[name] = Identity(digest=digest, identity=outcome.identity)

    def play(
        self,
        runner: Runner,
        on_outcome: Callable[[Task, Outcome], None] = lambda task, outcome: None,
        on_progress: Callable[[float], None] = lambda share: None,
        records: bool = False,
        answers: AnswerFolder | None = None,
    ) -> None:
        """Play every match, a chunk of deals at a time. If every match fails, raise the first `AgentError`.

        Moves that are saved in `answers` are replayed without asking the agent, and new moves are added to
        it.
        """

        def tasks() -> Iterator[Task]:
            for place, match in enumerate(self.matches):
                for numbers in self.deals.chunks():
                    path = answers and answers.chunk_file(place, numbers.start)
                    deals, file = self.deals.only(numbers), ChunkFile(path, _costly(match)) if path else None
                    yield Task(match, deals, numbers, self.rated, records, self.on_failure, file)

        played = 0
        for task, outcome in runner.run(tasks(), lambda task: self._stands(task.agents)):
            if isinstance(outcome, AgentError):
                self.failures[outcome.agent] = outcome
                continue
            self.tallies[task.agents] += outcome.tally
            self._wins[tuple(each.name for each in task.agents)] += outcome.wins if self.rated else 0
            played += len(task.numbers)
            on_outcome(task, outcome)
            on_progress(played / self.deals.count / len(self.matches))
        if not any(map(self._stands, self.matches)):
            first, *others = self.failures.values()
            for other in others:
                first.add_note(str(other))
            raise first

    def drop_free_answers(self, answers: AnswerFolder) -> None:
        """Delete the saved answers of matches that ran no user's code, since answers can take gigabytes."""
        for path, place in answers.chunk_files().items():
            if place < len(self.matches) and not any(_costly(self.matches[place])):
                path.unlink()

    def _stands(self, match: Match) -> bool:
        return not any(each.name in self.failures for each in match)

    def conditions(self) -> dict[str, Any]:
        """The version, the rules, the bidding and the seed, which every result states."""
        deals = self.deals
        rules = stored_rules(deals.rules)
        return {"ddz_version": version("ddz"), "rules": rules, "bidding": deals.bidding, "seed": deals.seed}

    def measures(self, match: Match) -> dict[str, Any]:
        """The results of a match between two agents."""
        first, second = (self.identities[each.name].identity for each in match)
        return self.tallies[match].summary() | {"identity": first, "opponent_identity": second}

    def results(self) -> dict[str, Any]:
        names = [each.name for each in self.contenders() if each.name not in self.failures]
        tallies = {match: self.tallies[match] for match in self.matches if self._stands(match)}
        habits: dict[str, Counter[Any]] = {name: Counter() for name in names}
        first_failures: dict[str, str | None] = dict.fromkeys(names)
        for match, tally in tallies.items():
            for side, each in enumerate(match):
                habits[each.name].update(tally.habits(side))
                first_failures[each.name] = first_failures[each.name] or tally.first_failure(side)
        return {
            "on_failure": self.on_failure,
            "matches": list(map(self._summary, tallies)),
            **(self._ratings(names) if self.rated else {}),
            "agents": {
                name: describe_habits(sums, self.deals.rules.players)
                | {"first_failure": first_failures[name], **dict(self.identities[name])}
                for name, sums in habits.items()
            },
            "failures": [
                {"agent": f.agent, "deal": f.deal, "cause": f.cause} for f in self.failures.values()
            ],
        }

    def _summary(self, match: Match) -> dict[str, Any]:
        if len(match) == len(ROLES):
            lineup = {role: each.name for role, each in zip(ROLES, match, strict=True)}
            return {"lineup": lineup, **self.tallies[match].lineup_summary()}
        return {"agent": match[0].name, "against": match[1].name, **self.measures(match)}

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


def _costly(match: Match) -> tuple[bool, ...]:
    """Which agents run a user's code. Such an agent may cost money for each answer, even a quick one."""
    return tuple(runs_code(each.spec) for each in match)
