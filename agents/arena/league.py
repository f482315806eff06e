"""`ddz_agents.evaluate`, `league` and `lineup`, which `ddz evaluate` calls too."""

import warnings
from collections.abc import Sequence
from typing import Any

from ddz_env import InputError
from ddz_env.rules.options import RulesSpec

from .evaluation import DEFAULT_DEALS, Evaluation
from .player import OnFailure
from .roster import AgentOrSpec, Roster
from .schedule import make_schedule, one_match
from .tournament import ANCHOR


class AgentWarning(UserWarning):
    """An agent stopped, and its league went on without it."""


def evaluate(
    agent: AgentOrSpec,
    against: AgentOrSpec = ANCHOR,
    *,
    deals: int = DEFAULT_DEALS,
    rules: RulesSpec | None = None,
    bidding: bool = True,
    seed: int = 0,
    on_failure: OnFailure = "stop",
    trust_code: bool = False,
) -> dict[str, Any]:
    """Play duplicate deals in this process. The result has the measures of `ddz evaluate --json`.

    The `rules` default to the one rule set that the given runs were trained under, or else to classic.

    An agent that raises or moves illegally stops the match with `AgentError`, unless `on_failure` is
    `"heuristic"`, which lets the heuristic make that move, or `"forfeit"`, which loses that game.
    """
    evaluation, roster = Evaluation(deals=deals, rules=rules, seed=seed, on_failure=on_failure), Roster()
    schedule = one_match([roster.enter(agent), roster.enter(against)], trust_code)
    tournament, _ = evaluation.run(schedule, roster, bidding)
    return tournament.measures(tournament.matches[0]) | tournament.conditions()


def league(
    agents: Sequence[AgentOrSpec],
    against: AgentOrSpec | None = None,
    *,
    bidding: bool = True,
    snapshots: bool = False,
    trust_code: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Play a league, or a study against one baseline, and return what `ddz evaluate AGENTS --json` prints.

    In a league, every pair of agents plays. In a study, each agent plays only the baseline; giving `against`
    or groups of runs (`NAME=PATTERN`) makes it a study. `Evaluation` lists the `options`, such as `deals`,
    `rules`, `workers` and `out`. An agent that fails is listed under `failures`, with a warning; if no match
    is left, its `AgentError` is raised.
    """
    if isinstance(agents, str) or not isinstance(agents, Sequence):
        raise InputError(f"agents must be a list, such as ['easy', 'hard'], not {agents!r:.60}")
    evaluation, roster = Evaluation(**options), Roster()
    specs, baseline = list(map(roster.enter, agents)), None if against is None else roster.enter(against)
    curves = evaluation.out is not None
    schedule = make_schedule(specs, baseline, snapshots=snapshots, curves=curves, trust_code=trust_code)
    tournament, result = evaluation.run(schedule, roster, bidding)
    for failure in tournament.failures.values():
        warnings.warn(f"{failure}, and left the league", AgentWarning, stacklevel=2)
    return result


def lineup(
    landlord: AgentOrSpec,
    farmer_down: AgentOrSpec,
    farmer_up: AgentOrSpec,
    *,
    trust_code: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Play three agents in fixed roles, without bidding, as `ddz evaluate --lineup --json` does.

    The result's top-level figures are the landlord's. The `options` are those of `league`.
    """
    evaluation, roster = Evaluation(**options), Roster()
    schedule = one_match(list(map(roster.enter, (landlord, farmer_down, farmer_up))), trust_code)
    return evaluation.run(schedule, roster, bidding=False)[1]
